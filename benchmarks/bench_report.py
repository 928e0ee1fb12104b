"""How often the report calls equal grippers different, and how long reading and reporting take."""

import gc
import json
import tempfile
import time
import timeit
import tracemalloc
from collections.abc import Callable
from functools import partial
from itertools import pairwise, product
from pathlib import Path

import numpy as np

from sograb_ros.report.write import write_report
from sograb_ros.runs.folder import RESULT, sealed
from sograb_ros.runs.writer import RunWriter, describe
from sograb_ros.suites.grasp.plan import GraspPlan
from sograb_ros.suites.grasp.report.analysis import Analysis
from sograb_ros.suites.grasp.report.scores import Score
from sograb_ros.suites.grasp.report.verdict import Verdict
from sograb_ros.suites.registry import load_job
from sograb_ros.tables import read_table, write_csv

DRAWS = 400
UNEQUAL = {"counts": (2, 10), "spreads": (4, 1)}
DESIGNS = {
    "5 repeats": {},
    "2 repeats": {"repeats": (2, 2)},
    "2 to 7 repeats": {"repeats": (2, 7)},
    "No repeats": {"repeats": (1, 1)},
    "Spreads that differ up to fourfold": {"spreads": (1, 2, 3, 4)},
    "2 repeats with four times the spread, against 10": UNEQUAL | {"objects": 1},
    "The same on six objects": UNEQUAL,
    "3 repeats each, with spreads of 10 and 1": {
        "objects": 1,
        "repeats": (3, 3),
        "spreads": (10, 1),
    },
    "A quarter of the grasps fail": {"failures": 0.25},
}


def equal_grippers(
    rng: np.random.Generator,
    objects: int = 6,
    repeats: tuple[int, int] = (5, 5),
    spreads: tuple[float, ...] = (1, 1, 1, 1),
    failures: float = 0.0,
    counts: tuple[int, ...] = (),
) -> list[Score]:
    """Draw scores for grippers with the same mean. Each object has its own level and noise."""
    levels, noises = rng.uniform(0.65, 0.85, objects), rng.uniform(0.002, 0.01, objects)
    scores = []
    for name, (gripper, spread) in product(range(objects), enumerate(spreads)):
        count = counts[gripper] if counts else rng.integers(*repeats, endpoint=True)
        values = rng.normal(levels[name], noises[name] * spread, count)
        values[rng.random(count) < failures] = 0
        scores += [Score(value, f"O{name}", f"G{gripper}") for value in values.tolist()]
    return scores


def false_difference_rate(design: dict) -> float:
    """Return the share of reports that declare any difference. One object is drawn more often."""
    rng, draws = np.random.default_rng(0), DRAWS * 6 // design.get("objects", 6)
    families = (Analysis(equal_grippers(rng, **design)).contrasts for _ in range(draws))
    return sum(any(c.differs for c in [*overall, *within]) for overall, within in families) / draws


def early_stop_rate(lead: float, draws: int = DRAWS) -> tuple[float, float]:
    """Return how often a run of up to 24 repeats finds a `lead` (SDs), and its mean repeats."""
    plan = GraspPlan(objects=[{"name": "O"}], grippers=["A", "B"], repeats=24, stop_early=True)
    rng, trials, found, repeats = np.random.default_rng(0), plan.trials(), 0, 0
    for _ in range(draws):
        rows = []
        for trial in trials:
            score = 0.8 + 0.01 * (rng.normal() + lead * (trial.labels["gripper"] == "A"))
            rows.append({"score": score, **trial.labels})
            if plan.settled(rows):
                break
        found, repeats = found + bool(Verdict.of_rows(rows).gentler), repeats + len(rows) / 2
    return found / draws, repeats / draws


def made_up_run(folder: Path, trials: int) -> Path:
    """Write a finished run of five objects, three hardnesses and two grippers."""
    objects = [{"name": f"O{seed}", "seed": seed} for seed in range(1, 6)]
    plan = {"objects": objects, "hardnesses": [40, 60, 85], "repeats": trials // 30}
    job = load_job("grasp_demo", "sim", {f"plan.{key}": value for key, value in plan.items()})
    rng = np.random.default_rng(0)
    with RunWriter(folder, describe(job)) as writer:
        for trial in job.plan.trials():  # by hand, since a writer waits for the disk each time
            score, mean_mm = rng.normal([0.8, 1], 0.01).tolist()
            row = {"trial": trial.id, **trial.labels, "outcome": "success", "score": score}
            row |= {"dcd": 2 - 2 * score, "deformation_mean_mm": mean_mm, "body_mean_mm": mean_mm}
            writer.run.trial_folder(trial.id).mkdir()
            (writer.run.trial_folder(trial.id) / RESULT).write_text(json.dumps(sealed(row)))
    return folder


def cost(work: Callable[[], object]) -> tuple[float, float]:
    """Return the least CPU seconds of three calls, and the most memory (MB) that a fourth takes."""
    seconds = min(timeit.repeat(work, "gc.enable()", time.process_time, 3, 1, {"gc": gc}))
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 1e6


def growth() -> dict:
    """Return the cost of 90, 900 and 9,000 trials, and the steeper of its two tenfold steps."""
    with tempfile.TemporaryDirectory() as folder:
        runs = [made_up_run(Path(folder, str(trials)), trials) for trials in (90, 900, 9000)]
        write_report(runs[:1], page := Path(folder, "report.html"))  # loads the libraries
        reports = [cost(partial(write_report, [each], page)) for each in runs]
        resumes = [cost(lambda each=each: RunWriter(each).close()) for each in runs]
    figures = {"report_9000_trials_s": round(reports[-1][0], 2)}
    for name, costs in ("report", reports), ("resume", resumes):
        for kind, values in zip(("time", "memory"), zip(*costs, strict=True), strict=True):
            figures[f"{name}_10x_{kind}_growth"] = round(max(b / a for a, b in pairwise(values)), 1)
    return figures


def run() -> dict:
    """Return the rates, and CPU seconds."""
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        log, sheet = Path(folder, "log.csv"), Path(folder, "scores.csv")
        np.savetxt(log, rng.random((100_000, 3)), "%.5f", ",", header="time,gap,force", comments="")
        write_csv(sheet, map(vars, equal_grippers(rng, objects=45)))
        began = time.process_time()
        for column in read_table(log).columns:
            column.numbers()
        read = time.process_time()
        write_report([sheet], Path(folder, "report.html"))
        written = time.process_time()
    return {
        "table_100k_rows_s": round(read - began, 3),
        "report_900_scores_s": round(written - read, 2),
        **growth(),
        "report_false_difference_rate": {n: false_difference_rate(d) for n, d in DESIGNS.items()},
        "early_stop_found_and_repeats": {f"{sd} SD": early_stop_rate(sd) for sd in (0, 1, 3)},
    }


if __name__ == "__main__":
    print(json.dumps(run(), indent=2))
