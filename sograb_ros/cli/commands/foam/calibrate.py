"""`sograb foam calibrate`: refit a gripper's force formula."""

import argparse
from pathlib import Path

from sograb_ros import caveats
from sograb_ros.cli.options import Commands, add_encoding, add_outputs
from sograb_ros.errors import naming

SIGNALS = {"robotiq_2f85": "Current (A)", "onrobot_rg6": "Target force (N)"}


def register(actions: Commands) -> None:
    """Add the action."""
    calibrate = actions.add_parser("calibrate", help="refit a gripper's force formula")
    calibrate.add_argument("log", type=Path, metavar="LOG", help="the gripper's signal")
    calibrate.add_argument(
        "sensor", type=Path, nargs="?", metavar="SENSOR_LOG", help="the reference, if not in LOG"
    )
    calibrate.add_argument("--device", choices=list(SIGNALS), required=True, type=str.lower)
    calibrate.add_argument("--signal", metavar="COLUMN", help="the current, or the target force")
    calibrate.add_argument("--reference", metavar="COLUMN", help="the reference sensor's force")
    add_outputs(calibrate)
    add_encoding(calibrate)
    calibrate.set_defaults(run=_calibrate)


def _calibrate(arguments: argparse.Namespace) -> None:
    import numpy as np

    from sograb_ros.cli.output import print_json, print_table, warn
    from sograb_ros.foam.calibration import read_pairs, refit
    from sograb_ros.foam.settings import PAPER_FORMULAS

    paper, signal = PAPER_FORMULAS[arguments.device], SIGNALS[arguments.device]
    pairs = read_pairs(
        arguments.log, arguments.sensor, arguments.signal, arguments.reference, arguments.encoding
    )
    with naming(arguments.log):
        found = refit(*pairs, degree=len(paper) - 1)
    # YAML reads 1e-05 as text, so every coefficient is written out.
    terms = (np.format_float_positional(c, 6, fractional=False, trim="0") for c in found.formula)
    rig_line = f"calibration: [{', '.join(terms)}]"
    if arguments.report:
        from sograb_ros.suites.foam.report.fits import write_calibration

        write_calibration(arguments.report, found, paper, signal, rig_line)
    if arguments.json:
        errors = {"rmse_n": found.rmse(), "paper_rmse_n": found.rmse(paper)}
        print_json(
            {"calibration": found.formula, "r_squared": found.r_squared, **errors}
            | {"residuals_n": found.residuals().tolist(), **caveats.fields(found.warnings)}
        )
    else:
        bands = np.array_split(found.signal.argsort(), min(6, len(found.signal)))
        ours, theirs = found.residuals(), found.residuals(paper)
        rows = [
            (found.signal[band].mean(), ours[band].mean(), ours[band].std(), theirs[band].mean())
            for band in bands
        ]
        print_table("Residuals in N", (signal, "mean", "scatter", "mean, paper's formula"), rows)
        print(f"RMS residual {found.rmse():.2f} N; {found.rmse(paper):.2f} N with the paper's.")
        print(f"Give the squeezer in the rig file this line:\n  {rig_line}")
    for warning in found.warnings:
        warn(warning)
