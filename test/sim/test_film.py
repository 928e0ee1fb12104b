"""Films of stored runs."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

from sograb_ros.sim.film import Shot, Take

RELEASED = Path(__file__).parents[1] / "released" / "format_1"


def frames(path):
    with Image.open(path) as film:
        return [np.array(frame.convert("RGB"), int) for frame in ImageSequence.Iterator(film)]


@pytest.fixture(autouse=True)
def small_films(monkeypatch):
    monkeypatch.setattr("sograb_ros.sim.film._FINER", 0.25)


def test_a_grasps_film_shows_the_object_rise_and_opens_the_report(sograb, tmp_path):
    run = shutil.copytree(RELEASED / "grasp", tmp_path / "run")
    status, _, errors = sograb("film", run)
    assert status == 0, errors
    first, *_, last = (frame[:320] for frame in frames(run / "film.gif"))
    rows = [np.nonzero(frame[..., 0] - frame[..., 2] > 25)[0].mean() for frame in (first, last)]
    assert rows[0] - rows[1] == pytest.approx(40 / (3.2 * 55) * 360, rel=0.2)  # 40 mm, in pixels
    page = (run / "report.html").read_text()
    assert page.index("data:image/gif") < page.index("<h2>Verdict")


@pytest.mark.parametrize("benchmark", ["cloth", "foam"])
def test_the_other_benchmarks_films_move(sograb, tmp_path, benchmark):
    status, _, errors = sograb(
        "film", RELEASED / benchmark, "--trial", 1, "--out", tmp_path / "a.gif"
    )
    assert status == 0, errors
    first, *others = frames(tmp_path / "a.gif")
    assert max(np.abs(frame - first).any(axis=2).mean() for frame in others) > 0.05


def test_takes_keep_in_step_when_one_lacks_a_phase():
    take = Take("no grasp")
    for caption in "abcd":
        take.add("close", Shot([], caption))
    assert [shot.caption for shot in take.cut({"descend": 1, "close": 2, "lift": 2})] == [*"abddd"]


def test_what_cannot_be_filmed_is_refused(sograb, tmp_path):
    run = shutil.copytree(RELEASED / "foam", tmp_path / "run")
    assert "no finished trial '7'" in sograb("film", run, "--trial", 7)[2]
    assert "ends in .gif" in sograb("film", run, "--out", run / "results.csv")[2]
    manifest = json.loads((run / "run.json").read_text()) | {"simulated": False}
    (run / "run.json").write_text(json.dumps(manifest))
    assert "not a simulated run" in sograb("film", run)[2]
