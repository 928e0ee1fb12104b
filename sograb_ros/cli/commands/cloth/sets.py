"""`sograb cloth sets`."""

import argparse

from sograb_ros.cli.output import finish, print_table
from sograb_ros.cloth.references import PUBLISHED_SETS
from sograb_ros.cloth.sets import diversity
from sograb_ros.cloth.sheet import load_cloths
from sograb_ros.suites.cloth.report.set_comparison import variety_table, write_sets_report


def sets(arguments: argparse.Namespace) -> None:
    """Write the report on the sheets, and print how varied each set is."""
    stems, named = [path.stem for path in arguments.sheets], {}
    for path in arguments.sheets:
        name = path.stem if stems.count(path.stem) == 1 else str(path)
        named[name] = load_cloths(path, arguments.encoding)
    write_sets_report(arguments.out, named)
    spans = {name: diversity(cloths) for name, cloths in named.items()}
    if not arguments.json:
        table = variety_table([*spans.items(), *PUBLISHED_SETS.items()])
        print_table("", table.columns, table.rows)
    described = [
        {"name": name, "variety": spans[name], "cloths": [c.model_dump(mode="json") for c in own]}
        for name, own in named.items()
    ]
    finish(arguments, {"sets": described, "report": str(arguments.out)}, f"Wrote {arguments.out}")
