"""Scans in the other forms that labs save: text, NumPy, depth images and lists of views."""

import json
from contextlib import suppress

import numpy as np
import open3d as o3d
import pytest
import yaml
from grasp.cloud_files import NO_BODY, ply, save
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from runs.foreign_bags import POSES, ball_depths, dome, seen_from

from sograb_ros.depth import Intrinsics
from sograb_ros.errors import InputError
from sograb_ros.grasp.clouds.files import read_cloud
from sograb_ros.grasp.find.finder import unfiltered
from sograb_ros.grasp.views.files import Reading, read_scene
from sograb_ros.grasp.views.intrinsics import read_intrinsics
from sograb_ros.limits import MAX_ROWS

POINTS = dome(0.03, 60).round(6)
COLOURS = np.random.default_rng(0).integers(0, 256, POINTS.shape)
NORMALS, BOTH = np.abs(POINTS) / 0.03, np.c_[POINTS, COLOURS]
SIZE, MATRIX = (120, 160), np.array([[700, 0, 81.0], [0, 710, 58.5], [0, 0, 1]])
TYPED, OPTICS = "700,710,81,58.5", Intrinsics(700, 710, 81, 58.5)


def text(values, separator=" ", top=""):
    rows = (separator.join(f"{value:.6f}" for value in row) for row in values)
    return top + "\n".join(rows) + "\n"


def depth_png(path, radius, pose=POSES["a"]):
    depths = ball_depths(SIZE, MATRIX, seen_from(pose, np.zeros(3)), radius)
    Image.fromarray(np.round(depths * 1e4).astype(np.uint16)).save(path)
    return path


@pytest.mark.parametrize(
    ("name", "content", "coloured"),
    [
        ("plain.xyz", text(POINTS), False),
        ("normals.xyz", text(np.c_[POINTS, NORMALS]), False),
        ("open3d.xyzrgb", text(np.c_[POINTS, COLOURS / 255]), True),
        ("cloudcompare.txt", text(BOTH, top="//X Y Z R G B\n60\n"), True),
        ("leica.pts", text(np.c_[POINTS, -COLOURS[:, :1], COLOURS], top="60\n"), True),
        ("reordered.CSV", text(BOTH[:, ::-1], ",", "Blue,Green,Red,Z,Y,X\n"), True),
        ("european.csv", text(BOTH, ";", "Scan 3\n\nx;y;z;r;g;b\n").replace(".", ","), True),
        ("missing.xyz", text(np.vstack([POINTS, [np.nan] * 3]), "\t"), False),
        ("no_blue.csv", text(BOTH[:, :5], ",", "x,y,z,r,g,b\n"), False),
        ("noted.pts", text(POINTS, top="60\n") + "# the end\n", False),
        ("gaps.tsv", text(POINTS, "\t") + "0.01\t\t0.02\n", False),
        ("backwards.txt", text(POINTS[:, ::-1], top="# z y x\n"), False),
        ("commas.xyz", text(POINTS).replace(".", ","), False),
        ("rows.npy", BOTH, True),
        ("columns.npy", POINTS.T, False),
        ("organised.npy", POINTS.reshape(6, 10, 3), False),
        ("named.npy", np.rec.fromarrays(POINTS.T, names="x,y,z"), False),
        ("archive.npz", {"points": POINTS, "colors": COLOURS / 255, "normals": NORMALS}, True),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_every_form_of_a_cloud_gives_its_points(tmp_path, name, content, coloured):
    if isinstance(content, str):
        (tmp_path / name).write_text(content)
    elif isinstance(content, dict):
        np.savez(tmp_path / name, **content)
    else:
        np.save(tmp_path / name, content)
    scan = read_scene(tmp_path / name, Reading())
    assert scan.points == pytest.approx(POINTS, abs=1e-9)
    assert np.array_equal(scan.colours, COLOURS) if coloured else scan.colours is None


def test_plain_columns_may_be_longer_than_any_table(tmp_path):
    (tmp_path / "long.xyz").write_text("x y z\n" + "0 0 0\n.1 .1 .1\n" * MAX_ROWS)
    assert len(read_cloud(tmp_path / "long.xyz")) == 2 * MAX_ROWS


def test_a_long_export_that_is_cut_in_a_row_is_refused(tmp_path):
    (tmp_path / "cut.xyz").write_text(200 * text(POINTS) + "0.01 0.02")
    with pytest.raises(InputError, match=r"cut\.xyz: .*truncated.*row 12001"):
        read_cloud(tmp_path / "cut.xyz")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.pts", text(POINTS[:50], top="60\n")),
        ("a.csv", text(POINTS, ",", "x,y,z\n") + "0.01,0.0"),
    ],
    ids=["by its count", "by its last row"],
)
def test_columns_that_show_a_cut_are_refused(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match="truncated"):
        read_cloud(tmp_path / name)


def test_single_precision_is_refused_where_it_is_coarser_than_a_camera(tmp_path):
    assert len(read_cloud(save(tmp_path / "near.ply", POINTS + 900))) == len(POINTS)
    with pytest.raises(InputError, match=r"rounds the points to 0\.49 mm"):  # 2 ** -11 m
        read_cloud(save(tmp_path / "far.ply", POINTS + 5000))


def test_a_unit_in_the_header_must_agree_with_the_option(tmp_path):
    (tmp_path / "scan.csv").write_text(text(100 * POINTS, ",", "x (cm),y (cm),z (cm)\n"))
    with pytest.raises(InputError, match="in cm"):
        read_cloud(tmp_path / "scan.csv")


def test_a_pickle_is_never_loaded(tmp_path):
    np.save(tmp_path / "objects.npy", np.array([{}]), allow_pickle=True)
    with pytest.raises(InputError, match="not a whole NumPy file of numbers"):
        read_cloud(tmp_path / "objects.npy")


def test_intrinsics_are_read_as_each_program_saves_them(tmp_path):
    theirs = o3d.camera.PinholeCameraIntrinsic(160, 120, 700, 710, 81, 58.5)
    o3d.io.write_pinhole_camera_intrinsic(str(tmp_path / "open3d.json"), theirs)
    np.savetxt(tmp_path / "k.txt", MATRIX)
    ros = {"image_width": 160, "image_height": 120, "camera_matrix": {"data": MATRIX.tolist()}}
    (tmp_path / "ost.yaml").write_text(yaml.safe_dump(ros))
    (tmp_path / "echo.yaml").write_text(yaml.safe_dump({"k": MATRIX.ravel().tolist()}) + "---\n")
    (tmp_path / "rs.json").write_text(json.dumps({"fx": 700, "fy": 710, "ppx": 81, "ppy": 58.5}))
    for given_as in TYPED, "open3d.json", "k.txt", "ost.yaml", "echo.yaml", "rs.json":
        found = read_intrinsics(given_as, tmp_path)
        assert (found.fx, found.fy, found.cx, found.cy) == (700, 710, 81, 58.5)


def test_a_list_places_depth_images_and_clouds_by_their_poses(tmp_path):
    depth_png(tmp_path / "a.png", 0.03)
    np.save(tmp_path / "b.npy", seen_from(POSES["b"], POINTS))
    np.savetxt(tmp_path / "b.txt", POSES["b"])
    views = [{"file": "a.png", "pose": POSES["a"].tolist()}, {"file": "b.npy", "pose": "b.txt"}]
    listed = {"views": views, "intrinsics": TYPED, "depth_scale": 1e-4}
    (tmp_path / "scan.yaml").write_text(yaml.safe_dump(listed))
    scan = unfiltered(read_scene(tmp_path / "scan.yaml", Reading()), None)
    assert np.linalg.norm(scan.points, axis=1) == pytest.approx(0.03, abs=6e-5)
    assert (np.sum(scan.views == 0) > 1000, np.sum(scan.views == 1)) == (True, len(POINTS))


def test_two_depth_images_show_a_known_swelling(sograb, tmp_path):
    files = depth_png(tmp_path / "a.png", 0.03), depth_png(tmp_path / "b.png", 0.031)
    options = "--intrinsics", TYPED, "--depth-scale", 1e-4, "--align", "none", "--json"
    result = json.loads(sograb("score", *files, *options)[1])
    assert result["deformation_mm"]["mean"] == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize(
    ("reading", "cause"),
    [
        (Reading(), "needs its camera's --intrinsics"),
        (Reading(intrinsics=OPTICS, depth_scale=0.01), "check --depth-scale"),
        (Reading(intrinsics=Intrinsics(700, 700, 320, 240), depth_scale=1e-4), "another size"),
    ],
)
def test_a_depth_image_that_is_described_wrongly_is_refused(tmp_path, reading, cause):
    with pytest.raises(InputError, match=cause):
        read_scene(depth_png(tmp_path / "a.png", 0.03), reading)


def test_scans_far_from_the_origin_read_and_save_as_near_ones(sograb, clouds, tmp_path):
    far, files = np.array([4e5, 5e6, 100]), []
    for name in ("before.ply", "soft.ply"):
        files.append(tmp_path / name)
        files[-1].write_bytes(ply(read_cloud(clouds / name).points + far, kind="double"))
    near = json.loads(sograb("score", clouds / "before.ply", clouds / "soft.ply", "--json")[1])
    found = json.loads(sograb("score", *files, "--json", "--save-cloud", tmp_path / "map.ply")[1])
    assert found["score"] == pytest.approx(near["score"], abs=0.005)
    assert found["deformation_mm"] == pytest.approx(near["deformation_mm"], rel=0.05)
    assert len(np.unique(read_cloud(tmp_path / "map.ply").points[:, 1])) > 2000


def test_named_colours_and_an_empty_scene_remove_what_is_not_the_object(sograb, clouds, tmp_path):
    egg = read_cloud(clouds / "before.ply").points
    clamp = egg * [0.3, 1, 1] + [0.385, 0, 0]  # against the egg's side
    colours = np.repeat([[240, 200, 40], [30, 60, 220]], len(egg), axis=0)
    scene = save(tmp_path / "scene.ply", np.vstack([egg, clamp]), colours)
    empty = save(tmp_path / "empty.ply", clamp)

    def dcd(*options):
        arguments = scene, clouds / "before.ply", "--align", "none", "--json", *NO_BODY, *options
        return json.loads(sograb("score", *arguments)[1])["dcd"]

    assert dcd("--set", "filter.find_object=false") > 0.1
    assert dcd("--drop-colour", "red", "--drop-colour", "30,60,220") == 0
    assert dcd("--keep-colour", "#F0C828") == 0
    assert dcd("--empty", empty) < 0.05
    assert "not a colour's name" in sograb("score", scene, scene, "--drop-colour", "0,0,256")[2]


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    depth_png(folder / "a.png", 0.03)
    np.save(folder / "a.npy", BOTH[:4])
    np.savez_compressed(folder / "a.npz", points=POINTS[:4])
    (folder / "a.xyz").write_text(text(BOTH[:4]))
    view = {"file": "a.png", "pose": np.eye(4).tolist(), "intrinsics": [700, 710, 81, 58.5]}
    (folder / "a.yaml").write_text(json.dumps([view]))
    return sorted(folder.iterdir())


@given(st.floats(0, 1), st.binary(max_size=4), st.integers(0, 9))
def test_mangled_files_are_read_or_refused(samples, share, junk, cut):
    for sample in samples:
        content, file = sample.read_bytes(), sample.with_stem("mangled")
        place = int(share * len(content))
        file.write_bytes(content[:place] + junk + content[place + cut :])
        with suppress(InputError):
            assert len(read_scene(file, Reading(intrinsics=OPTICS, depth_scale=1e-4)))
