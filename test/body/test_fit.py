"""The fit against curved-beam theory, and what it says of scans that it cannot explain."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import trimesh
from body import scanning, truths
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.transform import Rotation

from sograb_ros import measure
from sograb_ros.geometry import rigid_part, transform_points
from sograb_ros.grasp.body import cache, figures
from sograb_ros.grasp.body.cells import Cells
from sograb_ros.grasp.body.cholesky import SlabCholesky
from sograb_ros.grasp.body.fit import fit_body
from sograb_ros.grasp.body.result import FIGURES, BodyFit
from sograb_ros.grasp.body.solid import voxelise
from sograb_ros.grasp.body.subject import reference_of
from sograb_ros.grasp.compare import compare
from sograb_ros.grasp.settings import BodySettings, ReferenceSqueeze


def held_still(points, like):
    return replace(like, before=points, after=points, gap=np.ptp(points[:, 0]))


@pytest.mark.parametrize(("squeeze", "rig"), [(0.001, "usual"), (0.01, "one camera")])
def test_a_ring_reads_as_beam_theory_says(ring_mesh, squeeze, rig):
    truth = truths.ring(squeeze)
    fit, true = scanning.fitted(truth, rig, mesh=ring_mesh)[0], truth.figures()
    assert fit.warnings == ()
    assert set(fit.missing) <= ({"force_n"} if rig == "one camera" else set())
    assert fit.values["mean_mm"] == pytest.approx(true["mean_mm"], rel=0.05)
    for name in fit.values:
        assert abs(fit.values[name] - true[name]) < fit.margins[name] < 0.6 * true[name]
    heights, seen = fit.surface.vertices[:, 2], fit.surface.seen
    assert seen[heights < 0.0005].mean() < 0.3 < seen[heights > 0.0115].mean()


@pytest.mark.parametrize("has_mesh", [True, False])
def test_the_margin_of_a_balls_squeeze_holds_its_hidden_flats(has_mesh):
    before, after, estimate, _ = scanning.scans(truth := truths.ball(0.003), lift=0)
    found = compare(before, after, estimate)
    fit = fit_body(truth.mesh if has_mesh else None, before, after, found)
    assert abs(fit.values["squeeze_mm"] - truth.squeeze_mm()) < fit.margins["squeeze_mm"] < 4


def test_a_print_that_is_too_large_and_too_thick_is_not_taken_for_a_squeeze(ring_mesh):
    ring = truths.ring(0)
    truth = held_still(1.01 * truths.misprints(ring)["0.2 mm too thick"], ring)
    fit = scanning.fitted(truth, "coarse", mesh=ring_mesh)[0]
    assert fit.values["mean_mm"] < 0.05
    assert "too small" in fit.missing["force_n"]


def test_another_object_or_size_is_refused(ring_mesh):
    ring = truths.ring(0)
    block = trimesh.creation.box(bounds=[[-0.025, -0.02, 0], [0.025, 0.02, 0.02]])
    wrong = replace(ring, triangles=block.faces)
    for truth in held_still(block.vertices, wrong), held_still(1.15 * ring.before, ring):
        fit = scanning.fitted(truth, "coarse", mesh=ring_mesh)[0]
        assert (fit.values, set(fit.missing)) == ({}, set(FIGURES))
        assert "mesh" in fit.warnings[0]


def test_a_shape_that_no_elastic_squeeze_gives_is_doubted(ring_mesh):
    ring = truths.ring(0.001)
    x, y, z = ring.after.T
    kneaded = ring.after.copy()
    kneaded[:, 2] = z * (1 + 0.25 * np.sin(9 * np.arctan2(y, x)))
    fit = scanning.fitted(replace(ring, after=kneaded), "coarse", mesh=ring_mesh)[0]
    assert "flow" in fit.warnings[0]
    assert "force_n" in fit.missing


@given(st.floats(0, 5), st.floats(0, 1), st.floats(-2, 2))
def test_a_rigs_controls_only_widen_a_margin(mean, margin, bias):
    control = ReferenceSqueeze(known_mm=6, bias_mm=bias, count=3, scale=1, detection_mm=0.3)
    checked = BodyFit({"mean_mm": mean}, {"mean_mm": margin}).checked_by(control).margins["mean_mm"]
    assert checked >= max(margin, abs(bias) / 6 * mean)
    assert checked >= mean or mean >= 0.3  # what the rig reads on a rigid object includes zero


def test_a_reference_made_from_the_first_scan_alone_gives_the_same_fit():
    before, after, estimate, _ = scanning.scans(truths.ring(0.003), "coarse")
    early = reference_of(BodySettings(), {}, before)
    fits = [measure(before, after, init=estimate, reference=each).fit for each in (early, None)]
    assert fits[0].reference is early
    assert fits[0].summary() == fits[1].summary()


@given(st.lists(st.integers(1, 6), min_size=1, max_size=5), st.integers(0, 1000))
def test_a_matrix_of_slabs_is_solved_as_a_dense_one_is(sizes, seed):
    random, slab = np.random.default_rng(seed), np.repeat(range(len(sizes)), sizes)
    lower = np.tril(random.normal(size=(len(slab),) * 2)) * (slab[:, None] - slab < 2)
    matrix, loads = lower @ lower.T + np.eye(len(slab)), random.normal(size=(len(slab), 3))
    slabs = [slice(*ends) for ends in pairwise(np.cumsum([0, *sizes]))]
    factor = SlabCholesky(sparse.csr_matrix(matrix), slabs)
    solved = factor.backward(factor.forward(loads.copy()))
    assert solved == pytest.approx(np.linalg.solve(matrix, loads))


def test_a_model_is_built_once(ring_mesh, monkeypatch):
    model = cache.model_of(ring_mesh, 0.45)
    cache._model_of.cache_clear()
    monkeypatch.setattr(cache, "build_model", None)
    assert np.array_equal(cache.model_of(ring_mesh, 0.45).modes, model.modes)


@pytest.mark.parametrize("place", [0.0001, 0.5, 0.99999])
def test_a_damaged_model_is_built_again(ring_mesh, monkeypatch, tmp_path, place):
    model, built = cache.model_of(ring_mesh, 0.45), []
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(cache, "build_model", lambda *_: built.append(1) or model)
    cache._model_of.cache_clear()
    cache.model_of(ring_mesh, 0.45)
    (file,) = tmp_path.rglob("*.npz")
    content = bytearray(file.read_bytes())
    content[int(place * len(content))] ^= 1
    file.write_bytes(content)
    cache._model_of.cache_clear()
    again = cache._flattened(cache.model_of(ring_mesh, 0.45))
    assert all(np.array_equal(again[name], v) for name, v in cache._flattened(model).items())
    assert len(built) == 2 or place > 0.9  # the archive's index has bytes that say nothing


def test_the_grippers_opening_shows_a_squeeze_that_a_stereo_camera_cannot():
    before, after, estimate, fingers = scanning.scans(truth := truths.ball(0.003), "sim_stereo")
    found, true = compare(before, after, estimate), truth.figures()["squeeze_mm"]
    free, held, misread = (
        fit_body(truth.mesh, before, after, found, None, replace(fingers, opening=opening, give=0))
        for opening in (np.nan, truth.gap, 0.06)
    )
    assert abs(held.values["squeeze_mm"] - true) < abs(free.values["squeeze_mm"] - true)
    assert held.values["squeeze_mm"] == pytest.approx(true, abs=1)  # twice the mesh's tolerance
    assert misread.values == free.values  # wider than the object, so not the gap between the pads


def test_any_even_strain_stores_the_energy_of_hookes_law():
    box = truths.anywhere(trimesh.creation.box([0.03, 0.02, 0.011]))
    cells = Cells(voxelise(box, 0.001, 4))
    stiffness = cells.matrices(0.25)[0]  # both of Lamé's constants are then 0.4
    for gradient in np.random.default_rng(0).normal(size=(20, 3, 3)):
        strain, field = (gradient + gradient.T) / 2, (cells.middles @ gradient.T).ravel()
        density = 0.2 * strain.trace() ** 2 + 0.4 * (strain**2).sum()
        assert field @ stiffness @ field / 2 == pytest.approx(density * box.volume, rel=0.02)


@given(st.floats(-0.3, 0.3), st.floats(0, 0.49), st.integers(0, 1000))
def test_a_bar_pulled_any_way_has_its_modulus_times_its_strain(stretch, poisson, seed):
    turn = Rotation.random(random_state=seed).as_matrix()
    strain = turn @ np.diag([1, -poisson, -poisson]) @ turn.T * stretch
    assert figures.von_mises(strain[None], poisson) == pytest.approx([abs(stretch)], abs=1e-9)


@given(st.integers(0, 1000))
def test_a_rigid_motion_is_no_displacement(seed):
    random, pose = np.random.default_rng(seed), np.eye(4)
    pose[:3] = np.c_[Rotation.random(random_state=seed).as_matrix(), random.normal(size=3)]
    points, areas = random.normal(size=(50, 3)), random.uniform(0.5, 2, 50)
    back = rigid_part(points, transform_points(pose, points), areas)
    assert back @ pose == pytest.approx(np.eye(4), abs=1e-9)
