"""`sograb film`: a short film of simulated trials."""

import argparse
from pathlib import Path

from sograb_ros.cli.options import Commands, add_overwrite, file_ending


def register(commands: Commands) -> None:
    """Add the command."""
    parser = commands.add_parser("film", help="film trials of a simulated run, as a GIF")
    parser.add_argument("source", type=Path, metavar="RUN", help="a simulated run's folder")
    parser.add_argument(
        "--trial",
        nargs="+",
        default=[],
        metavar="ID",
        help="up to four trials, by id or number, to show side by side",
    )
    parser.add_argument(
        "--out",
        type=file_ending(".gif"),
        metavar="FILE",
        help="default: film.gif in the run's folder, where it opens the report",
    )
    add_overwrite(parser)
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> None:
    from sograb_ros.report.write import FILM, write_run_report
    from sograb_ros.runs.folder import Run
    from sograb_ros.suites.filming import write_film

    run = Run.open(arguments.source)
    out = arguments.out or run.path / FILM
    write_film(run, arguments.trial, out)
    print(f"Wrote {out}" if arguments.out else f"Wrote {out} and {write_run_report(run)}")
