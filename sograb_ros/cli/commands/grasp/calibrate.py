"""`sograb calibrate`: a rig's noise floor and bias, from control trials."""

import argparse
from pathlib import Path
from statistics import fmean
from typing import Any

from sograb_ros.cli.commands.grasp import common
from sograb_ros.cli.options import YAML_FILE, Commands, add_encoding, add_json, add_overwrite
from sograb_ros.cli.output import finish, print_table, progress_bar
from sograb_ros.errors import InputError
from sograb_ros.outputs import write_output


def register(commands: Commands) -> None:
    """Add the command."""
    summary = "measure a rig's noise floor and bias, from trials whose deformation is known"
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
    add("--reference", **pair, help="the reference ring, then in its clip; give two or more")
    add("--ring-mm", type=float, metavar="D", help="the ring's diameter, as measured (55)")
    add("--clip-mm", type=float, metavar="W", help="the clip's gap with the ring in it (49)")
    add_overwrite(parser)
    add(
        "--out",
        type=YAML_FILE,
        metavar="FILE",
        help="write the floor as YAML, for a rig or --floor",
    )
    common.add_scoring(parser, floor=False)
    common.add_jobs(parser)
    add_json(parser)
    add_encoding(parser)
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> None:
    import yaml

    from sograb_ros.grasp.settings import GraspSettings
    from sograb_ros.suites.grasp import floor, reference
    from sograb_ros.suites.grasp.methods import reference_words
    from sograb_ros.suites.grasp.sheet import FilePair
    from sograb_ros.suites.grasp.sources import open_source

    ring, clip = arguments.ring_mm or reference.RING_MM, arguments.clip_mm or reference.CLIP_MM
    if not ring / 2 < clip < ring:
        raise InputError("--clip-mm must be less than --ring-mm, and over half of it")
    options = common.options(arguments)
    reading, settings, simulated = options.reading(), GraspSettings(), False
    trials = [
        floor.ControlTrial(str(after), kind, FilePair(before, after, reading))
        for kind in floor.KINDS
        for before, after in getattr(arguments, kind)
    ]
    if arguments.source:
        source = open_source(arguments.source, reading, controls=True)
        trials += floor.find_controls(arguments.source, source)
        settings = source.settings
        simulated = bool(source.run and source.run.manifest.get("simulated"))
    if not trials:
        raise InputError(
            "give a run, a sheet, --untouched, --rigid or --reference; "
            "`sograb run grasp_controls --rig RIG --out DIR` records a run of controls"
        )
    settings, trials = options.settings(settings), floor.with_ring_controls(trials)
    with progress_bar() as bar:
        measured = floor.measure_controls(trials, settings, arguments.jobs, ring)
        controls = list(bar.track(measured, len(trials), description="Measuring"))
    found = floor.calibrate(controls, settings.dcd, ring - clip)
    own, result, by_kind = found.floor, found.floor.model_dump(), {}
    lines = [
        f"DCD floor        {own.dcd:.3f} ({own.metric} metric, alpha {own.alpha:g})",
        f"detectable from  mean {own.detection_mean_mm:.3f} mm, p95 {own.detection_p95_mm:.3f} mm",
        f"suitable alpha   {found.suggested_alpha:g} (to use it, calibrate again with --alpha)",
        *([reference_words(result["reference"])] if result["reference"] else []),
    ]
    if arguments.out:
        note = f"# A {'simulated ' * simulated}rig's floor, from {len(found.controls)} controls.\n"
        write_output(arguments.out, (note + yaml.safe_dump(result, sort_keys=False)).encode())
        lines.append(f"Wrote {arguments.out}: name it under grasp.floor in a rig, or with --floor.")
    for kind in dict.fromkeys(control.kind for control in found.controls):
        group = [vars(control) for control in found.controls if control.kind == kind]
        means = {key: fmean(each[key] for each in group) for key in ("dcd", "mean_mm", "p95_mm")}
        by_kind[kind] = {"count": len(group), **means}
    if not arguments.json:
        rows = ([kind, *figures.values()] for kind, figures in by_kind.items())
        columns = ["kind", "trials", "DCD", "mean (mm)", "p95 (mm)"]
        print_table("Controls" + " (simulated)" * simulated, columns, rows)
    result |= {"suggested_alpha": found.suggested_alpha, "controls": by_kind}
    finish(arguments, result | {"simulated": simulated, "warnings": found.warnings}, *lines)
