"""`sograb foam`: fit force logs, and check the grippers that make them."""

import argparse
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name

from sograb_ros.cli.options import CSV_FILE, Commands, add_encoding, add_json, add_outputs, add_set

SIGNALS = {"robotiq_2f85": "Current (A)", "onrobot_rg6": "Target force (N)"}


def register(commands: Commands) -> None:
    """Add the command and its actions. They load SciPy, so they are imported late."""
    parser = commands.add_parser("foam", help="estimate a foam's elasticity and viscoelasticity")
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    for name, add_options, summary in (
        ("fit", _add_fit, "fit moduli and material models to force logs"),
        ("calibrate", _add_calibrate, "refit a gripper's force formula"),
        ("compare", _add_compare, "compare a run with a testing machine"),
    ):
        add_options(action := actions.add_parser(name, help=summary))
        add_encoding(action)
        action.set_defaults(run=lambda a, at=f"{__name__}.actions:{name}": resolve_name(at)(a))


def _add_fit(fit: argparse.ArgumentParser) -> None:
    logs = "text, XLSX, XLS or JSON; or a sheet that lists logs, with their samples and sizes"
    fit.add_argument("logs", type=Path, nargs="+", metavar="LOG", help=logs)
    area = "the area in contact: the jaw's or the sample's, whichever is smaller"
    fit.add_argument("--area-mm2", type=_size, metavar="A", help=area)
    fit.add_argument("--height-mm", type=_size, metavar="H", help="unsqueezed")
    fit.add_argument("--sample", default="", metavar="NAME", help="the logs are repeats of it")
    test = fit.add_argument_group("the test, where the log cannot say")
    contact = test.add_mutually_exclusive_group()
    contact.add_argument("--contact-mm", type=float, metavar="X", help="its position in the log")
    contact.add_argument("--preload-n", type=float, metavar="F", help="the force at the contact")
    window = {"nargs": 2, "metavar": ("FROM", "TO"), "help": "for the linear modulus and models"}
    test.add_argument("--strain-percent", type=float, **window)  # type: ignore[arg-type]
    test.add_argument("--cycle", type=int, metavar="N", help="to quote (default: the fourth)")
    test.add_argument("--speed-mm-s", type=float, metavar="V", help="of a log with no time")
    test.add_argument("--block", metavar="N", help="of several in a file: 2, or 2,3, or all")
    columns = fit.add_argument_group("columns, by name or number, where the header cannot say")
    columns.add_argument("--time", metavar="COLUMN", help="`none` leaves it out")
    position = columns.add_mutually_exclusive_group()
    position.add_argument("--gap", metavar="COLUMN", help="the distance between the jaws")
    position.add_argument("--displacement", metavar="COLUMN", help="their travel, from anywhere")
    load = columns.add_mutually_exclusive_group()
    load.add_argument("--force", metavar="COLUMN", help="of either sign")
    load.add_argument("--current", metavar="COLUMN", help="a 2F-85's motor current")
    for quantity, units in ("time", "s, ms"), ("length", "m, mm, um"), ("force", "N, kN, gf"):
        columns.add_argument(f"--{quantity}-unit", metavar="UNIT", help=f"such as {units}")
    formula = f"turns the column into newtons: {', '.join(SIGNALS)}, or coefficients as a,b,c"
    fit.add_argument("--calibration", type=_formula, metavar="FORMULA", help=formula)
    known = "place the sample among those of a run, or of a sheet of moduli"
    fit.add_argument("--known", type=Path, metavar="RUN_OR_SHEET", help=known)
    reference = "write each sample's figures, as a sheet for `foam compare` or --known"
    fit.add_argument("--reference", type=CSV_FILE, metavar="CSV", help=reference)
    fit.add_argument("--curves", type=CSV_FILE, metavar="CSV", help="write the cleaned curves")
    fit.add_argument("--cards", type=Path, metavar="DIR", help="for Abaqus, FEBio and MuJoCo")
    fit.add_argument("--export", type=Path, metavar="DIR", help="figures, tables and methods")
    add_set(fit, "contact=start")
    add_outputs(fit)


def _add_calibrate(calibrate: argparse.ArgumentParser) -> None:
    calibrate.add_argument("log", type=Path, metavar="LOG", help="the gripper's signal")
    sensor = "the reference, if not in LOG"
    calibrate.add_argument("sensor", type=Path, nargs="?", metavar="SENSOR_LOG", help=sensor)
    calibrate.add_argument("--device", choices=list(SIGNALS), required=True, type=str.lower)
    calibrate.add_argument("--signal", metavar="COLUMN", help="the current, or the target force")
    calibrate.add_argument("--reference", metavar="COLUMN", help="the reference sensor's force")
    add_outputs(calibrate)


def _add_compare(compare: argparse.ArgumentParser) -> None:
    compare.add_argument("folder", type=Path, metavar="RUN")
    compare.add_argument("sheet", type=Path, metavar="SHEET", help="sample, and modulus in kPa")
    add_json(compare)


def _size(text: str) -> float:
    with suppress(ValueError):
        if 1e-3 <= float(text) <= 1e7:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a size above zero, such as 12.5")


def _formula(text: str) -> tuple[float, ...]:
    from sograb_ros.foam.settings import PAPER_FORMULAS

    try:
        return PAPER_FORMULAS.get(text.lower()) or tuple(map(float, text.strip("[]").split(",")))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is no device and no list of numbers") from None
