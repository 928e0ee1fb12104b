"""`sograb_ros.measure`, against the command and on what programs really pass."""

import json
import pickle
import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import yaml
from grasp import squeezes
from grasp.cloud_files import save
from hypothesis import given, settings
from hypothesis import strategies as st
from nodes.quick import table
from PIL import Image

import sograb_ros
from sograb_ros.errors import InputError
from sograb_ros.geometry import View, transform_points
from sograb_ros.grasp.compare import compare
from sograb_ros.grasp.fusion import filter_scan
from sograb_ros.grasp.register import registration
from sograb_ros.grasp.scan import Scan
from sograb_ros.grasp.settings import FilterSettings

pytestmark = pytest.mark.usefixtures("no_reports")

EGG = squeezes.shape("egg")
BEFORE = squeezes.all_round(EGG, 2500).points.astype(np.float32)
AFTER = squeezes.all_round(squeezes.squeezed(EGG, 0.003), 2500, seed=1).points.astype(np.float32)
HALF = (0.5, -1, -1, 1, 1, 1)
OPTICS, DENT_MM = (600, 600, 80, 60), 2.0


def test_its_attributes_are_the_commands_json(sograb, tmp_path):
    files = save(tmp_path / "a.ply", BEFORE), save(tmp_path / "b.ply", AFTER)
    flags = "--outcome partial --t-dropped 3 --t-cycle 12 --alpha 0.5 --set filter.voxel=0.001"
    printed = json.loads(sograb("score", *files, *flags.split(), "--json")[1])
    options = {"outcome": "partial", "t_dropped": 3, "t_cycle": 12, "alpha": 0.5}
    for captures in files, map(str, files), (BEFORE, AFTER), (Scan(BEFORE), AFTER.tolist()):
        found = sograb_ros.measure(*captures, **options, set={"filter.voxel": 0.001})
        assert {key: getattr(found, key) for key in printed} == printed
    assert found.score == pytest.approx((1 - found.dcd) * 3 / 24)
    assert isinstance(found, sograb_ros.Measurement)


def test_colours_from_0_to_1_are_not_taken_for_black():
    fingers = np.random.default_rng(0).normal([0.53, 0, 0.04], 0.002, (400, 3))
    colours = np.repeat([[0.9, 0.5, 0.2], [0, 0, 0]], [len(AFTER), len(fingers)], axis=0)
    before, after = Scan(BEFORE, colours[: len(BEFORE)]), Scan(np.vstack([AFTER, fingers]), colours)
    as_bytes = (replace(s, colours=np.round(255 * s.colours).astype("u1")) for s in (before, after))
    found = sograb_ros.measure(before, after)
    assert found.dcd == sograb_ros.measure(*as_bytes).dcd
    assert found.scans.after.colours.any(axis=1).all()  # no finger is left
    assert len(found.scans.after) > 0.95 * len(AFTER)
    assert filter_scan(after, None, FilterSettings()).colours.max(axis=0).tolist() == [230, 128, 51]


def test_millimetres_are_refused_unless_named():
    views = [replace(view, points=1000 * view.points) for view in squeezes.views(EGG)]
    for capture in 1000 * BEFORE, Scan(1000 * BEFORE), views:
        with pytest.raises(InputError, match="--units mm"):
            sograb_ros.measure(capture, capture)
    with pytest.raises(InputError, match="--units mm"):
        compare(Scan(1000 * BEFORE), Scan(1000 * AFTER))
    in_mm = sograb_ros.measure(1000 * BEFORE, 1000 * AFTER, units="mm")
    assert in_mm.dcd == pytest.approx(sograb_ros.measure(BEFORE, AFTER).dcd, abs=1e-3)


def test_options_may_be_none_or_arrays():
    scans = [Scan(each, np.full(each.shape, (200, 60, 40), np.uint8)) for each in (BEFORE, AFTER)]
    options = {"keep_colour": np.array([200, 60, 40]), "box": np.repeat([-1, 1], 3)}
    found = sograb_ros.measure(*scans, mask=None, set=None, depth_scale=None, **options)
    assert found.dcd == sograb_ros.measure(BEFORE, AFTER).dcd


def test_a_whole_scene_loses_its_table_and_its_missing_points():
    x, y = np.mgrid[0.35:0.65:0.003, -0.15:0.15:0.003].reshape(2, -1)
    top = np.column_stack([x, y, np.full_like(x, BEFORE[:, 2].min() - 0.001)])
    scenes = [np.vstack([each, top, np.zeros((9, 3)), [[np.nan] * 3]]) for each in (BEFORE, AFTER)]
    found, alone = sograb_ros.measure(*scenes), sograb_ros.measure(BEFORE, AFTER)
    assert found.deformation_mm["mean"] == pytest.approx(alone.deformation_mm["mean"], rel=0.03)


@pytest.mark.parametrize(
    ("capture", "options", "cause"),
    [
        (BEFORE[:, :2], {}, "x, y and z"),
        (Scan(BEFORE, np.zeros((5, 3))), {}, "do not fit"),
        (View(BEFORE, None, np.eye(4)), {}, "height, width, 3"),
        (View(BEFORE[None], None, 2 * np.eye(4)), {}, "last row"),
        ({"points": BEFORE}, {}, "give a file's path"),
        (None, {}, "no such capture"),
        (np.ones((40, 40), np.uint16), {}, "--intrinsics"),
        (BEFORE, {"units": "inch"}, "'m' or 'mm'"),
        (BEFORE, {"outcome": False}, "outcome"),
        (BEFORE, {"outcome": 0}, "outcome"),
        (BEFORE, {"set": ["filter.voxel=0.001"]}, "set"),
        (BEFORE, {"box": "0 0 0 1 1 1"}, "box"),
        (BEFORE, {"alfa": 1}, "did you mean alpha"),
        (Scan(1000 * BEFORE, found=True), {}, "--units mm"),
        (BEFORE, {"mask": (np.ones((2, 2)), None)}, "only a depth image"),
        (BEFORE, {"mask": "one.png"}, "one picture for each"),
        (BEFORE, {"hardness": 40}, "give --mesh"),
        (BEFORE, {"t_dropped": 1}, "--outcome partial"),
    ],
)
def test_bad_input_names_its_cause(capture, options, cause):
    with pytest.raises(InputError, match=cause):
        sograb_ros.measure(capture, AFTER, **options)


@settings(max_examples=5)
@given(st.tuples(*[st.floats(-170, 170)] * 3), st.tuples(*[st.floats(-0.2, 0.2)] * 3))
def test_a_motion_that_init_undoes_changes_nothing(turn, shift):
    pose = squeezes.pose(turn, shift)
    moved = sograb_ros.measure(BEFORE, transform_points(np.linalg.inv(pose), AFTER), init=pose)
    still = sograb_ros.measure(BEFORE, AFTER, init=np.eye(4))
    assert moved.deformation_mm["mean"] == pytest.approx(still.deformation_mm["mean"], rel=0.03)


def test_each_scan_is_smoothed_once_and_aligned_once(monkeypatch):
    calls = []
    for name in ("smoothed", "align"):
        real = getattr(registration, name)
        monkeypatch.setattr(
            registration, name, lambda *a, f=real: calls.append(f.__name__) or f(*a)
        )
    lit = np.full(BEFORE.shape, 220, np.uint8)
    shaded = np.where(AFTER[:, :1] > 0.51, 120, lit).astype(np.uint8)
    found = sograb_ros.measure(Scan(BEFORE, lit), Scan(AFTER, shaded))
    assert sorted(calls) == ["align", "smoothed", "smoothed"]
    assert found.dcd == pytest.approx(sograb_ros.measure(BEFORE, AFTER).dcd, abs=0.01)


def test_a_warning_is_a_value_that_survives_a_worker():
    found = sograb_ros.measure(BEFORE, AFTER, set={"deformation.min_coverage": 1}, box=HALF)
    (warning,) = pickle.loads(pickle.dumps(found.warnings))
    assert (warning.kind.code, warning.kind.doubtful) == ("low_coverage", True)
    assert warning.endswith(warning.kind.remedy)


@pytest.fixture
def frames(tmp_path, monkeypatch):
    """Two black domes beside a larger white one, on a table. The second is dented by DENT_MM."""
    monkeypatch.chdir(tmp_path)
    v, u = np.mgrid[:120, :160]
    black, white = np.hypot((u - 40) / 28, (v - 60) / 36), np.hypot(u - 115, v - 60) / 42
    for name, dent in ("before", 0), ("after", DENT_MM):
        mm = 400 - 18 * np.maximum(1 - black**2, 0) - 25 * np.maximum(1 - white**2, 0)
        mm += dent * np.exp(-((black / 0.25) ** 2))
        Image.fromarray(np.round(50 * mm).astype(np.uint16)).save(f"{name}.png")
    Image.fromarray(np.where(black < 1, 5, np.where(white < 1, 250, 150)).astype("u1")).save(
        "c.png"
    )
    Image.fromarray(black < 0.95).save("mask.png")
    return black < 0.95


def score(sograb, *arguments):
    optics = "--intrinsics", ",".join(map(str, OPTICS)), "--depth-scale", 2e-5
    status, output, errors = sograb(*arguments, *optics)
    assert status == 0, errors
    return output


def test_a_mask_chooses_the_object_the_same_way_by_every_route(sograb, frames):
    pictures = "--colour", "c.png", "c.png", "--mask", "mask.png", "mask.png"
    by_flags = json.loads(score(sograb, "score", "before.png", "after.png", *pictures, "--json"))
    assert by_flags["deformation_mm"]["max"] == pytest.approx(DENT_MM, rel=0.15)

    for name in ("before", "after"):
        view = {"file": f"{name}.png", "colour": "c.png", "mask": "mask.png"}
        Path(f"{name}.yaml").write_text(yaml.safe_dump([view | {"pose": np.eye(4).tolist()}]))
    assert json.loads(score(sograb, "score", "before.yaml", "after.yaml", "--json")) == by_flags

    Path("grasps.csv").write_text(
        "before,after,outcome,Before Colour,after_color,ungrasped mask file,Mask After\n"
        "before.png,after.png,yes,c.png,c.png,mask.png,mask.png\n"
    )
    score(sograb, "rescore", "grasps.csv", "--out", "run", "--jobs", 1)
    assert float(table(Path("run"))[0]["dcd"]) == by_flags["dcd"]
    Path("grasps.csv").write_text("before,after,outcome,mask\nbefore.png,after.png,yes,mask.png\n")
    assert "before mask or after mask" in sograb("rescore", "grasps.csv", "--out", "lone")[2]

    depths = (np.asarray(Image.open(f"{name}.png")) for name in ("before", "after"))
    options = {"intrinsics": OPTICS, "depth_scale": 2e-5, "colour": ["c.png"] * 2}
    assert sograb_ros.measure(*depths, mask=[frames] * 2, **options).json() == by_flags

    seen = json.loads(score(sograb, "preview", "before.png", "--mask", "mask.png", "--json"))
    assert 0.9 * frames.sum() < seen["points"]["before"]["kept"] <= frames.sum()


@pytest.mark.parametrize(
    "form",
    ["labels.png", "deep.png", "red.png", "cutout.png", "opaque.png", "mask.jpg", "mask.webp"],
)
def test_a_mask_is_read_as_programs_save_one(frames, form):
    values = {
        "labels.png": frames.astype("u1"),
        "deep.png": 256 * frames.astype("u2"),
        "red.png": frames[..., None] * np.uint8([128, 0, 0]),
        "cutout.png": np.where(frames[..., None], 255, [255, 255, 255, 0]).astype("u1"),
        "opaque.png": np.where(frames[..., None], 255, [0, 0, 0, 255]).astype("u1"),
        "mask.jpg": 255 * frames.astype("u1"),
        "mask.webp": 255 * frames.astype("u1"),
    }
    Image.fromarray(values[form]).save(form)

    def measured(mask):
        options = {"intrinsics": OPTICS, "depth_scale": 2e-5, "mask": (mask, mask)}
        return sograb_ros.measure("before.png", "after.png", **options).json()

    np.save("mask.npy", values[form] != 0)
    assert measured(form) == measured(values[form]) == measured("mask.npy") == measured("mask.png")


def test_a_mask_that_cannot_be_right_is_refused(frames):
    for mask, cause in [
        (frames[::2], "not aligned"),
        (np.zeros_like(frames), "mask is black"),
        (~frames, "frame's edge"),
        (np.where(frames[..., None], [253, 231, 36], [68, 1, 84]), "frame's edge"),  # a colour map
        (np.where(frames, 0.99, 0.01), "threshold"),
        (np.where(frames, 1, np.nan), "threshold"),
    ]:
        options = {"intrinsics": OPTICS, "depth_scale": 2e-5, "mask": (frames, mask)}
        with pytest.raises(InputError, match=f"after.png.*{cause}"):
            sograb_ros.measure("before.png", "after.png", **options)


def test_one_cameras_mask_teaches_the_other_and_a_black_one_is_warned_of():
    left, right = squeezes.views(EGG, table=(150, 110, 70))
    left = replace(left, mask=transform_points(left.pose, left.points)[..., 2] > 0.005)
    taught = sograb_ros.measure([left, right], [left, right], box=squeezes.WORKSPACE)
    assert (set(taught.scans.before.views), taught.warnings) == ({0, 1}, [])
    blind = [left, replace(right, mask=np.zeros_like(left.mask))]
    assert "mask_empty" in sograb_ros.measure([left, right], blind).warning_codes


def test_the_example_prints_the_score(clouds, monkeypatch, capsys):
    files = clouds / "before.ply", clouds / "soft.ply"
    monkeypatch.setattr("sys.argv", ["example", *map(str, files)])
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / "measure_files.py"))
    assert f"score {sograb_ros.measure(*files).score:.3f}" in capsys.readouterr().out
