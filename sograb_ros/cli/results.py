"""The table and the verdict that end a run, a replay or a rescoring."""

from sograb_ros.cli.output import print_table, warn, warn_of_trials
from sograb_ros.runs.folder import Run
from sograb_ros.suites.registry import benchmark_named

_TABLE_ROWS = 40


def print_results(run: Run) -> None:
    """Print the last trials of a run, and where the rest is."""
    rows, benchmark = run.results(), benchmark_named(run.benchmark)
    columns = ["trial", *benchmark.plan.columns]
    title = f"{'Simulated' if run.manifest['simulated'] else 'Measured'} {run.benchmark} results"
    if len(rows) > _TABLE_ROWS:
        title += f": the last {_TABLE_ROWS} of {len(rows)}"
    if rows:
        print_table(title, columns, ([row.get(c) for c in columns] for row in rows[-_TABLE_ROWS:]))
    warn_of_trials(rows)
    for cause in run.damaged().values():
        warn(f"left out: {cause}")
    print(f"{len(rows)} trial(s) in {run.path / 'results.csv'}\nReport: {run.path / 'report.html'}")
    if rows and (verdict := benchmark.standing(rows)):
        print(f"{'Simulated: ' * run.simulated}{verdict}")
