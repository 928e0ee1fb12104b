"""What a release has promised: stored runs still open, and messages keep their fields.

Never regenerate a file of `released/` to make a test pass. Add a migration, or a new message.
"""

import json
import shutil
from pathlib import Path

import pytest

from sograb_ros.runs.bags import read_bag
from sograb_ros.runs.folder import Run
from sograb_ros.suites.registry import BENCHMARKS

RELEASED = Path(__file__).parent / "released"
ROOT = RELEASED.parents[1]
MAIN_FIGURE = {"grasp": "score", "cloth": "final_ratio", "foam": "linear_modulus_kpa"}


def fields_of(file):
    lines = (line.partition("#")[0].split() for line in file.read_text().splitlines())
    return [" ".join(words) for words in lines if words]


def test_interfaces_keep_their_fields():
    promised = json.loads((RELEASED / "interfaces.json").read_text())
    for name, fields in promised.items():
        now = iter(fields_of(ROOT / name))
        assert all(field in now for field in fields), name  # in order, with new ones among them


@pytest.mark.parametrize("benchmark", MAIN_FIGURE)
def test_a_format_1_run_opens_replays_and_reports(benchmark, tmp_path, sograb):
    run = Run.open(shutil.copytree(RELEASED / "format_1" / benchmark, tmp_path / "run"))
    assert [trial.id for trial in run.job(BENCHMARKS[benchmark].plan).plan.trials()] == run.trials()
    for trial in run.trials():
        assert all(record.decode() for record in read_bag(run.trial_folder(trial)))

    assert sograb("replay", run.path, "--out", tmp_path / "again")[0] == 0
    figure = MAIN_FIGURE[benchmark]
    stored = [row[figure] for row in run.results()]
    again = [row[figure] for row in Run.open(tmp_path / "again").results()]
    assert again == pytest.approx(stored, rel=0.01)

    if benchmark == "grasp":  # a rigid object, from before there was a whole-body fit
        assert Run.open(tmp_path / "again").results()[0]["body_mean_mm"] < 0.05

    assert sograb("report", run.path, "--out", tmp_path / "report.html")[0] == 0
    assert "simulated" in (tmp_path / "report.html").read_text().lower()
