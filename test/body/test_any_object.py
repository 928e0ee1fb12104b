"""The fit with no mesh, by outline and texture, and on real cameras."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh
from body import scanning, truths
from grasp import judging, real_pairs, scenes, squeezes
from hypothesis import given, settings
from hypothesis import strategies as st

import sograb_ros
from sograb_ros.geometry import View, look_at
from sograb_ros.grasp.body.shape import guessed_mesh
from sograb_ros.grasp.register.surface import Surface
from sograb_ros.grasp.scan import Scan

CAMERA, FOCAL = look_at((0, 0.001, 0.4), (0, 0, 0)), 500  # 0.8 mm to a pixel


def measured(truth, rig, lift):
    before, after, estimate, _ = scanning.scans(truth, rig, 3, lift)
    return sograb_ros.measure(before, after, init=estimate)


@pytest.mark.parametrize(("rig", "lift"), [("sim", 0.04), ("sim_stereo", 0)])
def test_a_ring_with_no_mesh_reads_as_beam_theory_says(rig, lift):
    found, true = measured(truth := truths.ring(0.006), rig, lift), truth.figures()
    assert (found.body["shape"], found.warnings) == ("scan", [])
    for name in "mean_mm", "squeeze_mm":
        assert found.body[name] == pytest.approx(true[name], rel=0.15)
        assert abs(found.body[name] - true[name]) < found.body["uncertainty"][name]
    assert "mesh" in found.body["missing"]["force_n"]


@pytest.mark.parametrize("lift", [0, 0.04])
def test_a_stereo_cameras_errors_are_no_squeeze(lift):
    ring = truths.ring(0)
    found = measured(replace(ring, after=ring.before), "sim_stereo", lift)
    assert found.body["mean_mm"] < min(found.body["uncertainty"]["mean_mm"], 0.3)
    assert found.deformation_mm["mean"] < 0.2


@settings(max_examples=6)
@given(st.tuples(*[st.floats(0.025, 0.06)] * 3), st.integers(0, 100))
def test_a_box_seen_from_one_corner_is_guessed_whole(extents, seed):
    box = trimesh.creation.box(extents)
    points, faces = trimesh.sample.sample_surface(box, 20_000, seed=seed)[:2]
    points = points[box.face_normals[faces].sum(axis=1) > 0]
    camera = look_at((0.3, 0.3, 0.3), (0, 0, 0))
    scan = Scan(points, None, np.zeros(len(points), np.uint8), camera[None])
    guess = guessed_mesh(Surface.of(scan, 3000))
    assert guess.volume == pytest.approx(box.volume, rel=0.25)
    assert np.abs(guess.center_mass).max() < 0.003


def test_a_look_at_the_object_turned_over_shows_its_hollow_and_another_object_is_left_out():
    wall = [(0, 0.01), (0.015, 0.01), (0.022, -0.016), (0.027, -0.016), (0.018, 0.016), (0, 0.016)]
    cup = trimesh.creation.revolve(wall, sections=64).apply_scale([1, 0.8, 1])
    scan, over = squeezes.scan(cup), squeezes.pose((127, 127, 0), (0.004, 0, 0))
    looks = squeezes.scan(cup, over, seed=1), squeezes.scan(squeezes.shape("block"))
    own, other = (sograb_ros.measure(scan, scan, turned=look) for look in looks)
    volumes = [
        trimesh.Trimesh(found.fit.surface.vertices, found.fit.surface.triangles).volume
        for found in (own, other)
    ]
    assert (own.warning_codes, other.warning_codes) == ([], ["body_not_joined"])
    assert volumes[0] == pytest.approx(abs(cup.volume), rel=0.15)
    assert volumes[1] > 1.8 * abs(cup.volume)


def slab(stretch, patterned=False, table=True):
    """A view from above of a flat top, 60 mm square, whose depth shows nothing of its squeeze."""
    rays = np.dstack([*np.mgrid[-80:80, -80:80][::-1] / FOCAL, np.ones((160, 160))])
    x, y = np.moveaxis(0.38 * rays[..., :2] / stretch, 2, 0)
    top = (np.abs(x) < 0.03) & (np.abs(y) < 0.03)
    random = np.random.default_rng(int(100 * stretch[0]))
    depths = np.where(top, 0.38, 0.4 if table else np.nan) + random.normal(0, 3e-4, top.shape)
    waves = [np.sin(x / 0.0015) * np.cos(y / 0.0021), np.sin((x + 2 * y) / 0.0037), 0 * x]
    colours = np.where(top[..., None], 130 + 80 * patterned * np.dstack(waves), 20)
    return View(
        (rays * depths[..., None]).astype(np.float32), colours.astype(np.uint8), CAMERA, top
    )


def test_a_shrunken_outline_is_a_squeeze_and_a_scan_that_is_cut_short_is_none():
    shrunk = sograb_ros.measure(slab((1, 1)), slab((0.75, 1.1)), init=np.eye(4)).body
    assert shrunk["squeeze_mm"] == pytest.approx(15, abs=5)  # less its tolerance of two pixels
    cut = sograb_ros.measure(slab((1, 1)), slab((0.75, 1), table=False), init=np.eye(4)).body
    assert cut["squeeze_mm"] < min(cut["uncertainty"]["squeeze_mm"], 1)


def test_texture_shows_a_squeeze_that_nothing_else_does():
    views = slab((1, 1), True, False), slab((0.95, 1.02), True, False)
    body = sograb_ros.measure(*views, init=np.eye(4)).body
    assert body["squeeze_mm"] == pytest.approx(3, rel=0.25)


def test_the_surface_map_of_an_even_squeeze_is_measured_from_the_bodys_own_motion():
    block = squeezes.shape("block")
    squeezed = squeezes.squeezed(block, 0.006)
    after = squeezes.scan(squeezed, fingers=True, seed=1)
    before, true = squeezes.scan(block), squeezes.true_mm(block, squeezed, after.points).mean()
    by_fit, by_icp = (
        sograb_ros.measure(before, after, init=np.eye(4), set={"body.fit": fit}).deformation_mm
        for fit in (True, False)
    )
    assert by_fit["mean"] == pytest.approx(true, rel=0.2)
    assert by_icp["mean"] < 0.65 * true  # it takes the top's rise for a lift


def test_a_block_that_is_squeezed_evenly_over_its_faces_is_not_read_as_rigid():
    found = judging.Verdict.of(scenes.scene(3043))
    assert found.mean_mm == pytest.approx(found.true_mm, rel=0.2)
    assert found.holds


@pytest.mark.parametrize("names", [("ball", "egg"), ("cylinder", "block"), ("ring", "cylinder")])
def test_another_object_does_not_pass_as_a_squeeze(names):
    found = sograb_ros.measure(*(squeezes.scan(squeezes.shape(name)) for name in names))
    assert "different object" in " ".join(found.warnings)


@pytest.mark.parametrize("index", [0, 1, 3, 4, 5, 6, 7, 8, 9, 10])
def test_real_pairs_read_their_true_squeeze(shared_data, index):
    row = real_pairs.pairs(folder := shared_data / "rgbd")[index]
    found = sograb_ros.measure(folder / row["before"], folder / row["after"], at=row["pixel"])
    body = found.body
    if row["true_squeeze_mm"] == "none":
        assert body["mean_mm"] < body["uncertainty"]["mean_mm"]
        assert body["mean_mm"] < 0.5 or "body_poor_fit" in found.warning_codes
    else:
        least, most = map(float, row["true_squeeze_mm"].split(" to "))
        assert max(least, body["uncertainty"]["squeeze_mm"]) < body["squeeze_mm"] < most
