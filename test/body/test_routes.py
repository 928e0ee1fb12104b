"""The fit from the command line, a sheet and a live run."""

import json
from unittest.mock import Mock

import meshio
import numpy as np
import pytest
import trimesh
from body import scanning, truths
from grasp import cloud_files
from nodes import quick

import sograb_ros
from sograb_ros.errors import InputError
from sograb_ros.grasp.body.material import Material
from sograb_ros.grasp.body.picture import body_png
from sograb_ros.grasp.body.result import BodySurface
from sograb_ros.grasp.hardness import young_modulus
from sograb_ros.grasp.objects import ObjectSpec
from sograb_ros.nodes.grasp import scoring_node
from sograb_ros.sim.grasp.placing import simulated_mesh

pytestmark = pytest.mark.usefixtures("no_reports")

TRUTH = truths.ring(0.007)
BOX = trimesh.creation.box([50, 50, 12])


@pytest.fixture(scope="module")
def clouds(tmp_path_factory):
    """Bare points in millimetres, of a ring squeezed by more than its wall."""
    folder = tmp_path_factory.mktemp("clouds")
    for name, scan in zip(("before", "after"), scanning.scans(TRUTH, "coarse"), strict=False):
        cloud_files.save(folder / f"{name}.ply", 1000 * scan.points)
    return folder / "before.ply", folder / "after.ply"


def test_score_measures_the_body_and_writes_it_for_paraview(sograb, clouds, ring_file, tmp_path):
    options = "--units", "mm", "--mesh", ring_file, "--modulus-kpa", 2000, "--json"
    status, out, _ = sograb("score", *clouds, *options, "--save-body", tmp_path / "body.vtu")
    body, true = json.loads(out)["body"], TRUTH.figures()
    assert (status, body["warnings"], body["force_n"]) == (0, [], None)
    assert body["missing"] == {"force_n": "the fingers' place is not known"}
    assert body["mean_mm"] == pytest.approx(true["mean_mm"], rel=0.05)
    assert body["energy_mj"] == pytest.approx(true["energy_mj"], rel=0.25)
    saved = meshio.read(tmp_path / "body.vtu")
    assert np.ptp(saved.points[:, 0]) == pytest.approx(54 - 7, abs=1)
    rest = saved.points - saved.point_data["displacement"]
    assert np.hypot(rest[:, 0] - 500, rest[:, 1]).max() == pytest.approx(27, abs=0.5)
    assert body_png(BodySurface.read(tmp_path / "body.vtu")).startswith(b"\x89PNG")


def test_a_sheet_names_a_mesh_and_a_modulus(sograb, clouds, ring_file, tmp_path):
    files = ",".join(map(str, clouds))
    rows = ["Before,After,Outcome,Mesh,Modulus (MPa)", f"{files},yes,{ring_file},2", ",,no,,"]
    (tmp_path / "sheet.csv").write_text("\n".join(rows))
    options = "--units", "mm", "--jobs", 1, "--out", tmp_path / "run"
    assert sograb("rescore", tmp_path / "sheet.csv", *options)[0] == 0
    held, failed = quick.table(tmp_path / "run")
    assert float(held["body_energy_mj"]) == pytest.approx(1000 * TRUTH.energy, rel=0.25)
    assert failed["body_mean_mm"] == ""


def test_a_live_run_fits_an_object_that_has_a_shape(sograb, tmp_path, monkeypatch):
    monkeypatch.setattr(scoring_node, "measure", spy := Mock(wraps=scoring_node.measure))
    plan, rig = quick.write_job(tmp_path, repeats=1, sim={"sensor": {}})  # exactly calibrated
    fit = "--set", "plan.settings.body.fit=true"
    assert sograb("run", plan, "--rig", rig, "--out", tmp_path / "run", *fit)[0] == 0
    (row,) = quick.table(tmp_path / "run")
    assert float(row["body_mean_mm"]) < 0.05  # it is rigid
    assert "force_n" in row["body_missing"]
    assert spy.call_args.kwargs["reference"].scale  # the mesh was placed before the grasp ended
    surface = BodySurface.read(tmp_path / "run" / "trials" / row["trial"] / "body.vtu")
    assert np.ptp(surface.vertices[:, 2]) == pytest.approx(0.03, abs=0.001)


@pytest.mark.parametrize(
    ("mesh", "cause"),
    [
        (trimesh.Trimesh(BOX.vertices, BOX.faces[BOX.face_normals[:, 2] < 0.5]), "large holes"),
        (BOX.copy().apply_scale(0.001), "same unit"),
    ],
)
def test_an_unusable_mesh_leaves_the_score(sograb, clouds, tmp_path, mesh, cause):
    mesh.export(tmp_path / "mesh.stl")
    status, out, err = sograb("score", *clouds, "--units", "mm", "--mesh", tmp_path / "mesh.stl")
    assert status == 0
    assert out.startswith("score        0.") and "not measured" in out
    assert sum(cause in line for line in err.splitlines()) == 1


def test_the_simulator_refuses_a_mesh_with_large_holes(tmp_path):
    trimesh.Trimesh(BOX.vertices, BOX.faces[4:]).export(tmp_path / "open.off")
    with pytest.raises(InputError, match=r"open\.off has large holes"):
        simulated_mesh(ObjectSpec(name="open", mesh=tmp_path / "open.off"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--hardness 40", "give --mesh"),
        ("--mesh missing.stl", "no such mesh"),
        ("--mesh box.stl --hardness 140", "hardness"),
        ("--mesh box.stl --modulus-kpa -3", "modulus_kpa"),
        ("--mesh box.stl --foam-fit box.stl", "holds no modulus"),
        ("--mesh box.stl --save-body body.txt", ".vtu"),
    ],
)
def test_bad_options_get_one_line(sograb, clouds, tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    BOX.export("box.stl")
    status, _, err = sograb("score", *clouds, *options.split())
    assert (status, err.count("\n")) == (2, 1)
    assert cause in err


def test_a_modulus_comes_from_a_foam_fit(sograb, tmp_path):
    depth = np.linspace(0, 0.01, 400)  # of a block 40 mm high, at 60 kPa
    rows = np.c_[500 * depth, 0.04 - depth, 60e3 * 0.0016 * depth / 0.04]
    log, header = tmp_path / "log.csv", "time (s),gap (m),force (N)"
    np.savetxt(log, rows, delimiter=",", header=header, comments="")
    out = sograb("foam", "fit", log, "--area-mm2", 1600, "--height-mm", 40, "--json")[1]
    (tmp_path / "fit.json").write_text(out)
    assert Material.of(40, None, tmp_path / "fit.json").modulus == pytest.approx(60e3, rel=0.02)
    assert Material.of(40).modulus == young_modulus(40)


def test_a_modulus_from_a_hardness_widens_the_margins_that_depend_on_it(clouds, ring_file):
    inferred, measured = (
        sograb_ros.measure(*clouds, units="mm", mesh=ring_file, **material).body
        for material in ({"hardness": 40}, {"modulus_kpa": young_modulus(40) / 1000})
    )
    assert inferred["energy_mj"] == pytest.approx(measured["energy_mj"])
    assert inferred["uncertainty"]["mean_mm"] == measured["uncertainty"]["mean_mm"]
    wide, narrow = (body["uncertainty"]["energy_mj"] for body in (inferred, measured))
    added = np.sqrt(wide**2 - narrow**2) / measured["energy_mj"]
    assert added == pytest.approx(1.69 / 1.39 - 1, abs=0.01)  # MPa at 40A and 35A, by Gent
