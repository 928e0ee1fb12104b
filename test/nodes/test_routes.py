"""One scene, as files and as a bag, gets the same figures and warnings by every route."""

import json

import numpy as np
import pytest
from grasp import squeezes
from grasp.cloud_files import save
from PIL import Image
from runs.foreign_bags import Messages

from sograb_ros.runs.folder import Run

pytestmark = pytest.mark.usefixtures("no_reports", "shared_fits")

EGG = squeezes.all_round(squeezes.shape("egg"), 1500).points.astype(np.float32)
RIVAL = 0.7 * (EGG[:900] - squeezes.CENTRE) + [0.65, 0, 0.04]
LIFT = np.array([0, 0, 0.1])


@pytest.fixture
def scene(tmp_path):
    """An egg beside another thing, then the egg lifted, then the other thing alone."""
    captures, bag = [np.vstack([EGG, RIVAL]), np.vstack([EGG + LIFT, RIVAL]), RIVAL], Messages()
    for time, points in enumerate(captures, 1):
        bag.cloud("/cloud", "world", time, points, coloured=False)
    files = [save(tmp_path / f"{n}.ply", points) for n, points in enumerate(captures)]
    return *files, bag.write(tmp_path / "bag")


def test_every_route_gives_the_same_warnings(scene, sograb, tmp_path):
    before, after, _, bag = scene
    assert "several things could be" in sograb("score", before, after)[2]
    box = "--box", 0, -1, -1, 1, 1, 1  # in which the largest is taken
    workspace = "bag.workspace={low: [0, -1, -1], high: [1, 1, 1]}"
    scored = json.loads(sograb("score", before, after, *box, "--json")[1])
    (warning,) = scored["warnings"]  # and so the lift is no cause for doubt
    assert "several things" in warning
    (tmp_path / "sheet.csv").write_text(f"before,after,outcome\n{before},{after},yes")
    routes = {
        "sheet": ("rescore", tmp_path / "sheet.csv", *box, "--jobs", 1),
        "replayed": ("replay", bag, "--before", 1, "--after", "1s", "--set", workspace),
        "rescored": ("rescore", tmp_path / "replayed", "--jobs", 1),
    }
    for name, command in routes.items():
        assert warning in sograb(*command, "--out", tmp_path / name)[2]
        (row,) = Run.open(tmp_path / name).results()
        assert row["warnings"] == warning
        assert row["score"] == pytest.approx(scored["score"], abs=0.001)
        assert row["noise_mm"] == pytest.approx(scored["noise_mm"], abs=0.002)
    assert warning in sograb("score", before, after, *box)[2]
    assert warning in sograb("preview", before, after, *box, "--out", tmp_path / "files.png")[2]


def test_an_empty_scene_settles_which_thing_is_the_object(scene, sograb, tmp_path):
    before, after, empty, bag = scene
    chosen = bag, "--before", 1, "--after", 2
    assert sograb("replay", *chosen, "--empty", 3, "--out", tmp_path / "run")[0] == 0
    assert Run.open(tmp_path / "run").results()[0]["warnings"] == ""
    picture = tmp_path / "preview.png"
    for source in (before, after, "--empty", empty), (*chosen, "--empty", 3), (tmp_path / "run",):
        result = json.loads(sograb("preview", *source, "--out", picture, "--json")[1])
        assert result["warnings"] == []
        for counts in result["points"].values():
            assert 0.9 * len(EGG) < counts["kept"] <= len(EGG)
            assert counts["kept"] + counts["dropped"] == len(EGG) + len(RIVAL)
    red, _, blue = np.asarray(Image.open(picture), int).T
    assert np.sum(red - blue > 100) > 1000  # the orange of what is kept

    unmet = "--set", "settings.filter.empty_scene=true", "--out", tmp_path / "unmet"
    assert "need /grasp/empty_scene" in sograb("replay", *chosen, *unmet)[2]
