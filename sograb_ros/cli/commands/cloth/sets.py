"""`sograb cloth sets`."""

import argparse
from pathlib import Path

from sograb_ros.cli.commands.cloth.common import add_command, finish
from sograb_ros.cli.options import HTML_FILE, Commands, add_encoding
from sograb_ros.cli.output import print_table


def register(commands: Commands) -> None:
    """Add the subcommand."""
    summary = "a card for each cloth, and a radar chart against the published sets"
    parser = add_command(commands, "sets", "Write", summary, _run)
    sheets, out = "a CSV, XLSX or YAML file for each set", "default: %(default)s"
    parser.add_argument("sheets", nargs="*", type=Path, metavar="SHEET", help=sheets)
    parser.add_argument("--out", type=HTML_FILE, default="cloth_sets.html", help=out)
    add_encoding(parser)


def _run(arguments: argparse.Namespace) -> None:
    from sograb_ros.cloth.references import AXES, PUBLISHED_SETS
    from sograb_ros.cloth.sets import diversity
    from sograb_ros.cloth.sheet import load_cloths
    from sograb_ros.suites.cloth.report.set_comparison import write_sets_report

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
