"""`sograb cloth sets` and `twin`."""

import argparse
from dataclasses import asdict, replace
from math import prod
from pathlib import Path
from typing import Any

from sograb_ros import caveats
from sograb_ros.caveats import ClothWarning
from sograb_ros.cli.output import finish, print_table, progress_bar
from sograb_ros.cloth.moves import expected_size
from sograb_ros.cloth.references import PUBLISHED_SETS
from sograb_ros.cloth.sets import diversity
from sograb_ros.cloth.sheet import Entry, load_samples
from sograb_ros.errors import InputError, naming
from sograb_ros.outputs import write_output
from sograb_ros.pages.methods import join
from sograb_ros.pages.page import write_page
from sograb_ros.paths import safe_name
from sograb_ros.report.export import export
from sograb_ros.suites.cloth.methods import SET_METHODS
from sograb_ros.suites.cloth.report import set_comparison as report


def sets(arguments: argparse.Namespace) -> None:
    """Write the report on the sheets, and print how varied each set is."""
    stems, named = [path.stem for path in arguments.sheets], {}
    for path in arguments.sheets:
        name = path.stem if stems.count(path.stem) == 1 else str(path)
        named[name] = load_samples(path, arguments.encoding)
    warnings = [each for own in named.values() for sample in own for each in sample.warnings]
    differences = report.differences(named)
    sections, written = report.sets_sections(named, differences), {"report": str(arguments.out)}
    write_page(arguments.out, "Cloth sets", sections, subtitle=", ".join(named), warnings=warnings)
    if arguments.export:
        text = "\n\n".join([SET_METHODS.text, *warnings])
        export(arguments.export, sections, replace(SET_METHODS, text=text), simulated=False)
        written["export"] = str(arguments.export)
    spans = {name: diversity([sample.cloth for sample in own]) for name, own in named.items()}
    if not arguments.json:
        table = report.variety_table([*spans.items(), *PUBLISHED_SETS.items()])
        print_table("", table.columns, table.rows)
    described = [
        {"name": name, "variety": spans[name], "cloths": list(map(report.described, own))}
        for name, own in named.items()
    ]
    result = {"sets": described, "differences": differences, **written, **caveats.fields(warnings)}
    finish(arguments, result, f"Wrote {' and '.join(written.values())}")


def twin(arguments: argparse.Namespace) -> None:
    """Fit and write a MuJoCo model of each cloth."""
    samples = load_samples(arguments.sheet, arguments.encoding)
    for entry in (sample.entry for sample in samples):
        if entry.stiffness is None or not (entry.short_cm and entry.long_cm):
            raise InputError(f"{arguments.sheet}: {entry.name} needs a size and a stiffness")
    twins, warnings = [], [each for sample in samples for each in sample.warnings]
    with progress_bar() as bar:
        for number, sample in enumerate(bar.track(samples, description="Draping twins"), start=1):
            with naming(name := sample.entry.name):
                stem = arguments.out / f"{number}_{safe_name(name)}"
                twins.append(_write_twin(sample.entry, stem, warnings))
    if not arguments.json:
        rows = [(t["name"], t["stiffness"], t["simulated_stiffness"], t["model"]) for t in twins]
        print_table("", ["Cloth", "Measured stiffness", "Simulated", "Model"], rows)
    finish(arguments, {"twins": twins, **caveats.fields(warnings)}, f"Wrote {arguments.out}")


def _write_twin(entry: Entry, stem: Path, warnings: list[caveats.Caveat]) -> dict[str, Any]:
    from sograb_ros.sim.cloth.fabric import Material  # MuJoCo loads slowly
    from sograb_ros.sim.cloth.twin import TOLERANCE, fit_twin

    size, stiffness = expected_size(entry), entry.stiffness or 0.0
    test = entry.drape_test(standard=True)
    fitted, drape = fit_twin(Material.of(entry, test.size[0]), test.size, test.plate, stiffness)
    if abs(drape - stiffness) > TOLERANCE:
        warnings.append(ClothWarning.TWIN_MISSES(twin=drape, cloth=stiffness).about(entry.name))
    if prod(test.size) < 0.99 * prod(size):
        warnings.append(ClothWarning.TWIN_FOLDED().about(entry.name))
    read = {"weight": entry.weight_g, "elasticity": entry.elasticity, "friction": entry.friction}
    if unknown := [name for name, value in read.items() if value is None]:
        warnings.append(ClothWarning.TWIN_TYPICAL(names=join(unknown)).about(entry.name))
    files = {"model": f"{stem}.xml", "drape_model": f"{stem}.drape.xml"}
    write_output(Path(files["model"]), fitted.table_scene(size).encode())
    write_output(Path(files["drape_model"]), fitted.drape_scene().encode())
    result = {"name": entry.name, "stiffness": stiffness, "simulated_stiffness": drape, **files}
    return result | asdict(fitted) | {"mujoco": fitted.material.elasticity}
