"""`sograb calibrate`: a rig's noise floor and bias, from control trials."""

import argparse
from statistics import fmean

import yaml

from sograb_ros.cli.commands.grasp import given_options
from sograb_ros.cli.output import finish, print_table, progress_bar
from sograb_ros.errors import InputError
from sograb_ros.grasp.options import Options
from sograb_ros.grasp.settings import GraspSettings
from sograb_ros.outputs import write_output
from sograb_ros.suites.grasp import floor, reference
from sograb_ros.suites.grasp.methods import reference_words
from sograb_ros.suites.grasp.sheet import FilePair
from sograb_ros.suites.grasp.sources import open_source


def run(arguments: argparse.Namespace) -> None:
    """Measure the controls, and print the floor that they give."""
    ring, clip = arguments.ring_mm or reference.RING_MM, arguments.clip_mm or reference.CLIP_MM
    if not ring / 2 < clip < ring:
        raise InputError("--clip-mm must be less than --ring-mm, and over half of it")
    options = Options.of(given_options(arguments))
    reading, settings, simulated = options.reading(), GraspSettings(), False
    trials = [
        floor.ControlTrial(str(after), kind, FilePair({"before": before, "after": after}, reading))
        for kind in floor.KINDS
        for before, after in getattr(arguments, kind) or ()
    ]
    if arguments.source:
        source = open_source(arguments.source, reading, controls=True)
        trials += floor.find_controls(source)
        settings, simulated = source.settings, bool(source.run and source.run.simulated)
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
