import json
from contextlib import nullcontext

import numpy as np
import open3d as o3d
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st

from sograb_ros import meshes
from sograb_ros.errors import InputError
from sograb_ros.grasp.objects import ObjectSpec
from sograb_ros.grasp.shapes import object_mesh, spline_outline
from sograb_ros.suites.registry import load_job, load_plan

SEEDS = st.integers(0, 2**32 - 1)


def brick(path):
    trimesh.creation.box((4, 2, 1)).apply_translation((9, 9, 9)).export(path)
    return path


@given(SEEDS)
def test_an_outline_is_mirrored_in_both_axes(seed):
    outline = spline_outline(seed, 64)
    for mirror in ([1, -1], [-1, 1]):
        gaps = np.linalg.norm(outline[:, None] - outline * mirror, axis=-1)
        assert gaps.min(axis=1).max() < 1e-9


@given(SEEDS, st.none() | st.floats(0.0005, 0.011))
def test_a_spline_object_is_a_closed_solid_55_mm_wide(seed, wall):
    mesh = object_mesh(ObjectSpec(name="O", seed=seed, wall=wall), 64)
    assert mesh.is_volume
    assert mesh.euler_number == (2 if wall is None else 0)
    assert mesh.extents[[0, 2]] == pytest.approx([0.055, 0.03])
    assert mesh.extents[1] <= 0.055 + 1e-12

    radii = np.linalg.norm(spline_outline(seed, 64), axis=1) * 0.055
    inner = radii - wall if wall else 0 * radii
    sectors = (radii * np.roll(radii, 1) - inner * np.roll(inner, 1)) * np.sin(np.pi / 32) / 2
    assert inner.min() >= 0
    assert mesh.volume == pytest.approx(sectors.sum() * 0.03)


def test_a_seed_keeps_its_shape():
    """Labs have printed these."""
    assert object_mesh(ObjectSpec(name="O1", seed=8)).extents[1] == pytest.approx(0.048238, 1e-4)


@pytest.mark.parametrize("name", ["a.stl", "a.STL", "a.obj", "a.ply", "a.off"])
def test_a_mesh_in_any_unit_is_scaled_if_asked_and_stood_on_the_table(tmp_path, name):
    mesh = object_mesh(ObjectSpec(name="B", mesh=brick(tmp_path / name), width=0.055))
    assert mesh.is_volume
    assert mesh.bounds * 1000 == pytest.approx(np.array([[-27.5, -13.75, 0], [27.5, 13.75, 13.75]]))


@pytest.mark.parametrize(("times", "units"), [(1, None), (0.001, None), (0.1, "cm")])
@pytest.mark.parametrize(
    ("up", "size", "tip"),
    [("z", [120, 30, 40], 40), ("x", [40, 30, 120], 120), ("-z", [120, 30, 40], 0)],
)
def test_a_mesh_keeps_its_size_and_stands_as_told(tmp_path, times, units, up, size, tip):
    corners = np.array([[0, 0, 0], [0, 30, 0], [100, 0, 0], [120, 15, 40]])
    trimesh.convex.convex_hull(times * corners).export(tmp_path / "a.obj")
    mesh = object_mesh(ObjectSpec(name="B", mesh=tmp_path / "a.obj", units=units, up=up))
    assert mesh.is_volume
    assert 1000 * mesh.extents == pytest.approx(size)
    assert 1000 * mesh.vertices[np.abs(mesh.vertices[:, 1]).argmin(), 2] == pytest.approx(tip)


def test_a_mesh_of_no_likely_size_is_refused(tmp_path):
    with pytest.raises(InputError, match="4000 mm long; give object B its units, or a width"):
        object_mesh(ObjectSpec(name="B", mesh=brick(tmp_path / "a.stl")))


@pytest.mark.parametrize(
    ("placing", "refusal"),
    [({}, "120 mm along the closing"), ({"yaw_deg": 0}, ""), ({"up": "x"}, "raises bar out of")],
)
def test_the_width_that_must_fit_is_that_between_the_fingers(tmp_path, placing, refusal):
    trimesh.creation.box((120, 30, 40)).export(tmp_path / "bar.stl")
    bar = {"name": "bar", "mesh": str(tmp_path / "bar.stl"), **placing}
    with pytest.raises(InputError, match=refusal) if refusal else nullcontext():
        load_job("grasp_demo", "sim", {"plan.objects": [bar]})


def test_fruit_needs_no_hardness_but_a_simulated_one_needs_a_modulus():
    plum = {"name": "plum", "shape": "ball", "hardnesses": []}
    plan = load_plan("grasp_demo", {"objects": [plum, {"name": "tube", "seed": 1}]})
    assert [trial.id for trial in plan.trials()[::6]] == ["00001_plum_FR_1", "00007_tube_85_FR_1"]
    assert plan.placing(plan.trials()[0].labels) == "Place object plum"
    with pytest.raises(InputError, match="plum needs hardnesses or a modulus_kpa"):
        load_job("grasp_demo", "sim", {"plan.objects": [plum]})


def test_another_library_reads_the_files_as_watertight_millimetres(sograb, tmp_path):
    (tmp_path / "egad").mkdir()
    brick(tmp_path / "egad" / "B1.obj")
    arguments = ["objects", tmp_path / "egad", "--seed", 3, "--out", tmp_path / "out", "--json"]
    status, out, _ = sograb(*arguments)
    files = json.loads(out)["objects"]
    assert (status, [file["name"] for file in files]) == (0, ["B1", "spline-3"])
    for file in files:
        mesh = o3d.io.read_triangle_mesh(file["path"]).remove_duplicated_vertices()
        assert mesh.is_edge_manifold(allow_boundary_edges=False)
        assert np.ptp(np.asarray(mesh.vertices), axis=0).max() == pytest.approx(55)
    assert sograb(*arguments)[0] == 0


def test_a_different_file_is_not_overwritten(sograb, tmp_path):
    source = brick(tmp_path / "B1.stl")
    original = source.read_bytes()
    status, _, err = sograb("objects", source, "--seed", 1, "--out", tmp_path)
    assert (status, list(tmp_path.iterdir())) == (2, [source])
    assert "is an input" in err
    assert source.read_bytes() == original


def test_a_name_cannot_leave_the_folder(sograb, tmp_path):
    plan = tmp_path / "plan.yaml"
    plan.write_text("objects: [{name: ../x, seed: 1}]\nhardnesses: [40]\ngrippers: [FR]\n")
    assert sograb("objects", "--plan", plan, "--out", tmp_path / "out")[0] == 0
    assert list(tmp_path.rglob("*.stl")) == [tmp_path / "out" / "x.stl"]


def test_an_open_mesh_is_written_with_a_warning(sograb, tmp_path):
    box = trimesh.creation.box()
    trimesh.Trimesh(box.vertices, box.faces[2:]).export(tmp_path / "open.obj")
    status, _, err = sograb("objects", tmp_path / "open.obj", "--out", tmp_path)
    assert status == 0
    assert "has holes" in err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.obj"], "no such mesh file"),
        (["drawing.step"], "must be one of"),
        (["--seed", "-1"], "seed"),
        (["--seed", "1", "1"], "would both be"),
        (["--seed", "1", "--set", "wall=5"], "in metres"),
        (["--seed", "1", "--set", "width=55"], "width"),
        (["--plan", "grasp_paper"], "B1.obj"),
    ],
)
def test_bad_input_gets_one_line(sograb, tmp_path, arguments, cause):
    status, _, err = sograb("objects", *arguments, "--out", tmp_path / "out")
    assert (status, err.count("\n")) == (2, 1)
    assert cause in err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("suffix", ["stl", "ply", "off"])
@pytest.mark.parametrize("share", [0, 0.3, 0.9])
def test_a_truncated_mesh_is_refused(tmp_path, suffix, share):
    path = brick(tmp_path / f"cut.{suffix}")
    content = path.read_bytes()
    path.write_bytes(content[: int(share * len(content))])
    with pytest.raises(InputError, match="cut"):
        object_mesh(ObjectSpec(name="B", mesh=path))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "is flat"),
        ("v nan 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\nf 2 3 4\n", "not numbers"),
        ("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n", "not a readable mesh"),
    ],
)
def test_a_mesh_that_is_no_object_is_refused(tmp_path, text, cause):
    (tmp_path / "a.obj").write_text(text)
    with pytest.raises(InputError, match=cause):
        object_mesh(ObjectSpec(name="B", mesh=tmp_path / "a.obj"))


def test_a_mesh_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(meshes, "MAX_MESH_BYTES", 100)
    with pytest.raises(InputError, match="limit"):
        object_mesh(ObjectSpec(name="B", mesh=brick(tmp_path / "a.stl")))


def test_the_papers_plan_has_its_900_grasps():
    plan = load_plan("grasp_paper")
    assert (len(plan.trials()), plan.motion.force, plan.hardnesses) == (900, 0.5, (40, 60, 85))
