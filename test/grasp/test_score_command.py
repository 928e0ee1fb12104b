import json
import subprocess
import sys

import numpy as np
import open3d as o3d
import pytest
from grasp import squeezes
from grasp.cloud_files import NO_BODY, save
from PIL import Image

from sograb_ros.geometry import transform_points
from sograb_ros.grasp.clouds.files import read_cloud


@pytest.fixture
def score(sograb):
    def run(*arguments):
        status, out, errors = sograb("score", *arguments, "--json")
        assert (status, errors) == (0, "")
        return json.loads(out)

    return run


def test_the_json_is_alone_on_standard_output_and_needs_no_heavy_library(clouds):
    code = (
        "import sys; from sograb_ros.cli.main import main; main(sys.argv[1:]); "
        "assert not {'torch', 'rclpy', 'matplotlib'} & set(sys.modules)"
    )
    files = [clouds / "before.ply", clouds / "soft.ply"]
    command = [sys.executable, "-c", code, "score", *files, "--json"]
    result = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert result["score"] == pytest.approx(1 - result["dcd"] / 2)
    assert np.shape(result["transform"]) == (4, 4)
    assert list(result["deformation_mm"]) == ["mean", "p95", "max"]
    assert result["deformation_mm"]["max"] == pytest.approx(1.5, abs=0.3)
    assert (result["coverage"] > 0.9, result["warnings"]) == (True, [])


def test_the_three_outcomes(score, clouds):
    same = clouds / "before.ply", clouds / "before.ply", *NO_BODY
    assert score(*same)["score"] == pytest.approx(1, abs=1e-6)
    dropped = score(*same, "--outcome", "Dropped", "--t-dropped", 3, "--t-cycle", 12)
    assert dropped["score"] == pytest.approx(0.125, abs=1e-6)
    failed = score(*same, "--outcome", "unsuccessful")
    assert (failed["score"], failed["dcd"]) == (0, None)


def test_millimetres_with_a_pose_in_either_unit_give_a_transform_in_metres(score, clouds, tmp_path):
    true = squeezes.pose((0, 0, 90), (0.01, 0.2, -0.1))
    points = read_cloud(clouds / "before.ply").points
    before = save(tmp_path / "a.ply", 1000 * points)
    after = save(tmp_path / "b.ply", 1000 * transform_points(np.linalg.inv(true), points))
    for scale in (1, 1000):
        np.savetxt(tmp_path / "init.txt", true[:3] * [1, 1, 1, scale])
        options = "--units", "mm", "--init", tmp_path / "init.txt", "--align", "icp"
        result = score(before, after, *options, *NO_BODY * (scale == 1))
        assert np.array(result["transform"]) == pytest.approx(true, abs=2e-3)
        assert result["deformation_mm"]["mean"] < 0.02


def test_the_box_and_the_colour_filter_remove_what_is_not_the_object(score, clouds, tmp_path):
    points = read_cloud(clouds / "before.ply").points
    table, finger = points * [2, 2, 0] - [0.5, 0, 0], points + np.array([0, 0, 0.03])
    colours = np.repeat([[255] * 3, [255] * 3, [20] * 3], len(points), axis=0)
    scene = save(tmp_path / "scene.ply", np.vstack([points, table, finger]), colours)
    arguments = [clouds / "before.ply", scene, "--align", "none", *NO_BODY]
    box = ["--box", -1, -1, 0.01, 1, 1, 1]
    assert score(*arguments, *box)["dcd"] == 0
    assert score(*arguments, "--set", "filter.find_object=false")["dcd"] > 0.1
    assert score(*arguments, *box, "--no-filter")["dcd"] > 0.1


def test_a_file_that_has_nothing_to_show_is_said_to_be_unwritten(sograb, clouds, tmp_path):
    same, picture = [clouds / "before.ply"] * 2, tmp_path / "map.png"
    status, _, errors = sograb("score", *same, "--outcome", "no", "--save-picture", picture)
    assert (status, "map.png is not written" in errors, picture.exists()) == (0, True, False)


def test_the_cloud_and_picture_are_saved(score, clouds, tmp_path):
    cloud, picture = tmp_path / "map.ply", tmp_path / "map.png"
    saving = ["--save-cloud", cloud, "--save-picture", picture]
    result = score(clouds / "before.ply", clouds / "soft.ply", *saving)
    saved = o3d.t.io.read_point_cloud(cloud).point
    assert np.nanmax(np.abs(saved.deformation_mm.numpy())) == pytest.approx(
        result["deformation_mm"]["max"]
    )
    red, _, blue = saved.colors.numpy()[saved.positions.numpy()[:, 0].argmax()]
    assert blue > red  # where the squeeze pressed in
    assert Image.open(picture).format == "PNG"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("missing.ply", "missing.ply: No such file"),
        ("missing.ply --outcome no", "missing.ply: no such file"),
        (".", "directory"),
        ("flat.ply --align icp", "overlap"),
        ("soft.ply --units mm", "--units m"),
        ("soft.ply --outcome partial", "drop time"),
        ("soft.ply --outcome partial --t-dropped 9 --t-cycle 5", "after the cycle"),
        ("soft.ply --t-dropped 1 --t-cycle 5", "--outcome partial"),
        ("soft.ply --alpha -1", "dcd.alpha"),
        ("soft.ply --alpha nan", "dcd.alpha"),
        ("soft.ply --set filter.voxle=1", "did you mean voxel"),
        ("soft.ply --box 1 1 1 2 2 2", "inside the box"),
        ("soft.ply --box 1 1 1 0 2 2", "--box"),
        ("soft.ply --init missing.txt", "missing.txt"),
        ("soft.ply --floor missing.yaml", "missing.yaml"),
        ("soft.ply --save-cloud soft.ply", "is an input"),
    ],
)
def test_bad_input_gets_one_line(sograb, clouds, monkeypatch, arguments, cause):
    monkeypatch.chdir(clouds)
    status, out, errors = sograb("score", "before.ply", *arguments.split(), "--json")
    assert (status, out, errors.count("\n")) == (2, "", 1)
    assert cause in errors


def test_real_dough_reads_millimetres_with_or_without_its_table(sograb, score, shared_data):
    files = [shared_data / f"robocook_dough/K_{n}.ply" for n in ("000", "001_gripper_sym_rod")]
    status, out, errors = sograb("score", *files)
    assert (status, "deformation  mean" in out) == (0, True)
    # Dough flows, so an elastic fit knows its mean only roughly. Nothing else is in doubt.
    assert all("the mean is known only to" in line for line in errors.splitlines())
    cropped = score(*files, "--box", -1, -1, 0.01, 1, 1, 1)
    assert cropped["deformation_mm"]["max"] > 5
    assert cropped["coverage"] > 0.8
    assert set(cropped["warning_codes"]) <= {"body_wide_margin"}
    assert float(out.split()[1]) == pytest.approx(cropped["score"], abs=0.01 - 0.0005)  # rounded
    as_they_are = score(*files, "--no-filter", "--align", "none", "--metric", "released", *NO_BODY)
    assert as_they_are["dcd"] == pytest.approx(0.408233, abs=1e-3)  # the reference value
