"""`sograb foam calibrate`: refit a gripper's force formula."""

import argparse

import numpy as np

from sograb_ros import caveats
from sograb_ros.cli.commands.foam import SIGNALS
from sograb_ros.cli.output import finish, print_table
from sograb_ros.errors import naming
from sograb_ros.foam.calibration import read_pairs, refit
from sograb_ros.foam.settings import PAPER_FORMULAS
from sograb_ros.pages.page import write_page


def run(arguments: argparse.Namespace) -> None:
    """Print the refitted formula, and how well it fits."""
    paper, signal = PAPER_FORMULAS[arguments.device], SIGNALS[arguments.device]
    pairs = read_pairs(
        arguments.log, arguments.sensor, arguments.signal, arguments.reference, arguments.encoding
    )
    with naming(arguments.log):
        found = refit(*pairs, degree=len(paper) - 1)
    ours, theirs = found.residuals(), found.residuals(paper)
    if not arguments.json:
        rows = [
            (found.signal[band].mean(), ours[band].mean(), ours[band].std(), theirs[band].mean())
            for band in np.array_split(found.signal.argsort(), min(6, len(found.signal)))
        ]
        print_table("Residuals in N", (signal, "mean", "scatter", "mean, paper's formula"), rows)
    result: dict[str, object] = {"calibration": found.formula, "r_squared": found.r_squared}
    result |= {"rmse_n": found.rmse(), "paper_rmse_n": found.rmse(paper)}
    result |= {"residuals_n": ours.tolist(), **caveats.fields(found.warnings)}
    names = "log", "sensor", "device", "signal", "reference", "encoding"
    result["inputs"] = {name: str(given) for name in names if (given := getattr(arguments, name))}
    if arguments.report:
        from sograb_ros.pages.figures import figure_style  # Matplotlib loads slowly
        from sograb_ros.suites.foam.report.fits import calibration_section

        with figure_style():
            section = calibration_section(found, paper, signal, result)
        write_page(arguments.report, "Gripper calibration", [section], warnings=found.warnings)
    line = f"RMS residual {found.rmse():.2f} N; {found.rmse(paper):.2f} N with the paper's."
    finish(
        arguments, result, line, f"Give the squeezer in the rig file this line:\n  {found.rig_line}"
    )
