"""How often the report calls equal grippers different, and how long reading and reporting take."""

import json
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np

from sograb_ros.report.write import write_report
from sograb_ros.suites.grasp.report.analysis import analyse
from sograb_ros.suites.grasp.report.scores import Score
from sograb_ros.tables import read_table, write_csv

DRAWS = 400
DESIGNS = {
    "5 repeats": {},
    "2 repeats": {"repeats": (2, 2)},
    "2 to 7 repeats": {"repeats": (2, 7)},
    "No repeats": {"repeats": (1, 1)},
    "Spreads that differ up to fourfold": {"spreads": (1, 2, 3, 4)},
    "A quarter of the grasps fail": {"failures": 0.25},
}


def equal_grippers(
    rng: np.random.Generator,
    objects: int = 6,
    repeats: tuple[int, int] = (5, 5),
    spreads: tuple[float, ...] = (1, 1, 1, 1),
    failures: float = 0.0,
) -> list[Score]:
    """Draw scores for four grippers with the same mean. Each object has its own level and noise."""
    levels, noises = rng.uniform(0.65, 0.85, objects), rng.uniform(0.002, 0.01, objects)
    scores = []
    for name, (gripper, spread) in product(range(objects), enumerate(spreads)):
        count = rng.integers(*repeats, endpoint=True)
        values = rng.normal(levels[name], noises[name] * spread, count)
        values[rng.random(count) < failures] = 0
        scores += [Score(value, f"O{name}", f"G{gripper}") for value in values.tolist()]
    return scores


def false_difference_rate(design: dict) -> float:
    """Return the share of reports that declare any difference."""
    rng = np.random.default_rng(0)
    analyses = (analyse(equal_grippers(rng, **design)) for _ in range(DRAWS))
    return sum(any(c.differs for c in a.overall + a.within) for a in analyses) / DRAWS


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
        "report_false_difference_rate": {n: false_difference_rate(d) for n, d in DESIGNS.items()},
    }


if __name__ == "__main__":
    print(json.dumps(run(), indent=2))
