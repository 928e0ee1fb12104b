"""The table and the verdict that end a run, a replay or a rescoring."""

from collections import defaultdict
from itertools import islice

from sograb_ros.cli.output import print_table, warn
from sograb_ros.runs.folder import Run
from sograb_ros.suites.registry import benchmark_named

_TABLE_ROWS, _MOST_WARNINGS = 40, 10


def print_results(run: Run) -> None:
    """Print the last trials of a run, and where the rest is."""
    rows, benchmark = run.results(), benchmark_named(run.benchmark)
    columns = ["trial", *benchmark.plan.columns]
    title = f"{'Simulated' if run.simulated else 'Measured'} {run.benchmark} results"
    if len(rows) > _TABLE_ROWS:
        title += f": the last {_TABLE_ROWS} of {len(rows)}"
    if rows:
        print_table(title, columns, ([row.get(c) for c in columns] for row in rows[-_TABLE_ROWS:]))
    alike = defaultdict(list)  # trials that have the same warnings
    for row in (row for row in rows if row.get("warnings")):
        alike[row["warnings"]].append(row["trial"])
    for text, (first, *others) in islice(alike.items(), _MOST_WARNINGS):
        warn(f"{first}{f' and {len(others)} more' if others else ''}: {text}")
    if rest := sum(map(len, list(alike.values())[_MOST_WARNINGS:])):
        warn(f"{rest} more trial(s) carry warnings, which the report lists")
    for cause in run.damaged().values():
        warn(f"left out: {cause}")
    print(f"{len(rows)} trial(s) in {run.path / 'results.csv'}\nReport: {run.path / 'report.html'}")
    if rows and (verdict := benchmark.standing(rows)):
        print(f"{'Simulated: ' * run.simulated}{verdict}")
