"""`sograb cloth sets`."""

import argparse
from pathlib import Path

from sograb_ros.cli.commands.cloth.common import finish
from sograb_ros.cli.options import Commands, add_encoding, add_json
from sograb_ros.cli.output import print_table
from sograb_ros.errors import InputError


def register(commands: Commands) -> None:
    """Add the subcommand."""
    summary = "a card for each cloth, and a radar chart against the published sets"
    parser = commands.add_parser("sets", help=summary, description=f"Write {summary}.")
    parser.add_argument(
        "sheets",
        nargs="*",
        type=Path,
        metavar="SHEET",
        help="a CSV, XLSX or YAML file for each set",
    )
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("cloth_sets.html"),
        metavar="FILE",
        help="default: %(default)s",
    )
    add_json(parser)
    add_encoding(parser)
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> None:
    from sograb_ros.cloth.references import AXES, PUBLISHED_SETS
    from sograb_ros.cloth.sets import diversity
    from sograb_ros.cloth.sheet import load_cloths
    from sograb_ros.suites.cloth.report.set_comparison import write_sets_report

    if arguments.out.suffix.lower() not in (".html", ".htm"):  # nor overwrite a sheet by mistake
        raise InputError(f"{arguments.out}: end the report's name in .html")
    stems = [path.stem for path in arguments.sheets]
    sets = {
        path.stem if stems.count(path.stem) == 1 else str(path): load_cloths(
            path, arguments.encoding
        )
        for path in arguments.sheets
    }
    write_sets_report(arguments.out, sets)
    spans = {name: diversity(cloths) for name, cloths in sets.items()}
    if not arguments.json:
        compared = [*spans.values(), *PUBLISHED_SETS.values()]
        rows = [
            [f"{axis.name} ({axis.unit})", *(_whole(one[axis.name]) for one in compared)]
            for axis in AXES
        ]
        print_table("", ["Range or count", *spans, *PUBLISHED_SETS], rows)
    described = [
        {
            "name": name,
            "variety": spans[name],
            "cloths": [c.model_dump(mode="json") for c in cloths],
        }
        for name, cloths in sets.items()
    ]
    finish(arguments, {"sets": described, "report": str(arguments.out)}, f"Wrote {arguments.out}")


def _whole(value: float | None) -> int | None:
    return None if value is None else round(value)
