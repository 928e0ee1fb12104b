"""`sograb calibrate`: a rig's noise floor, from control trials."""

import argparse
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any

from sograb_ros.cli.commands.grasp import common
from sograb_ros.cli.options import Commands, add_encoding, add_json
from sograb_ros.cli.output import print_json, print_table, progress_bar, warn
from sograb_ros.errors import InputError

if TYPE_CHECKING:
    from sograb_ros.suites.grasp.floor import Control


def register(commands: Commands) -> None:
    """Add the command."""
    summary = "measure a rig's noise floor from trials in which nothing deformed"
    parser = commands.add_parser("calibrate", help=summary, description=summary)
    add = parser.add_argument
    add(
        "source",
        type=Path,
        nargs="?",
        metavar="RUN_OR_SHEET",
        help="a run of grasp_controls, or a sheet with the columns before, after and control",
    )
    pair: dict[str, Any] = {"type": Path, "nargs": 2, "action": "append", "default": []}
    pair["metavar"] = ("BEFORE", "AFTER")
    add("--untouched", **pair, help="cloud files of an object scanned twice; may be repeated")
    add("--rigid", **pair, help="cloud files of a rigid object, then grasped; may be repeated")
    add("--out", type=Path, metavar="FILE", help="write the floor as YAML, for a rig or --floor")
    common.add_scoring(parser, floor=False)
    common.add_jobs(parser)
    add_json(parser)
    add_encoding(parser)
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> None:
    import yaml

    from sograb_ros.grasp.settings import GraspSettings
    from sograb_ros.suites.grasp.floor import (
        KINDS,
        ControlTrial,
        calibrate,
        find_controls,
        measure_controls,
    )
    from sograb_ros.suites.grasp.sheet import FilePair
    from sograb_ros.suites.grasp.sources import open_source

    if arguments.out:
        common.check_output(arguments.out, (".yaml", ".yml"), [])
    options = common.options(arguments)
    reading, settings, simulated = options.reading(), GraspSettings(), False
    trials = [
        ControlTrial(str(after), kind, FilePair(before, after, reading))
        for kind in KINDS
        for before, after in getattr(arguments, kind)
    ]
    if arguments.source:
        source = open_source(arguments.source, reading, controls=True)
        trials += find_controls(arguments.source, source)
        settings = source.settings
        simulated = bool(source.run and source.run.manifest.get("simulated"))
    if not trials:
        raise InputError(
            "give a run, a sheet, --untouched or --rigid; "
            "`sograb run grasp_controls --rig RIG --out DIR` records a run of controls"
        )
    settings = options.settings(settings)
    with progress_bar() as bar:
        measured = measure_controls(trials, settings, arguments.jobs)
        controls = list(bar.track(measured, len(trials), description="Measuring"))
    found = calibrate(controls, settings.dcd)
    controls, warnings = list(found.controls), list(found.warnings)

    if arguments.out:
        note = f"# A {'simulated ' * simulated}rig's noise floor, from {len(controls)} controls.\n"
        arguments.out.write_text(note + yaml.safe_dump(found.floor.model_dump(), sort_keys=False))
    result = found.floor.model_dump() | {"suggested_alpha": found.suggested_alpha}
    result |= {"controls": _by_kind(controls), "simulated": simulated, "warnings": warnings}
    if arguments.json:
        print_json(result)
        return
    _show(result)
    if arguments.out:
        print(f"Wrote {arguments.out}: name it under grasp.floor in the rig file, or with --floor.")
    for warning in warnings:
        warn(warning)


def _by_kind(controls: "list[Control]") -> dict[str, dict[str, float]]:

    summary = {}
    for kind in dict.fromkeys(control.kind for control in controls):
        group = [control for control in controls if control.kind == kind]
        means = {key: fmean(getattr(c, key) for c in group) for key in ("dcd", "mean_mm", "p95_mm")}
        summary[str(kind)] = {"count": len(group), **means}
    return summary


def _show(result: dict[str, Any]) -> None:

    print_table(
        "Controls" + " (simulated)" * result["simulated"],
        ["kind", "trials", "DCD", "mean (mm)", "p95 (mm)"],
        ([kind, *figures.values()] for kind, figures in result["controls"].items()),
    )
    lines = [
        "DCD floor        {dcd:.3f} ({metric} metric, alpha {alpha:g})",
        "detectable from  mean {detection_mean_mm:.3f} mm, or p95 {detection_p95_mm:.3f} mm",
        "suitable alpha   {suggested_alpha:g} (to use it, calibrate again with --alpha)",
    ]
    print("\n".join(lines).format(**result))
