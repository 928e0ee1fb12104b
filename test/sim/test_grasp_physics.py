"""The simulated object against closed forms."""

import numpy as np
import pytest
import trimesh

from sograb_ros.geometry import top_down
from sograb_ros.grasp.hardness import young_modulus
from sograb_ros.grasp.objects import ObjectSpec
from sograb_ros.rig.gripper import GripperSettings
from sograb_ros.rig.simulation import FingerSettings, SimSettings
from sograb_ros.sim.grasp.placing import simulated_mesh
from sograb_ros.sim.grasp.world import GraspWorld
from sograb_ros.sim.grasp_rig import make_finger
from sograb_ros.sim.robot import SimulatedGripper

BAR = (0.04, 0.018, 0.02)  # m; narrower than a finger, so that its whole end is pressed


def bar():
    return trimesh.creation.box(BAR).subdivide().subdivide().apply_translation((0, 0, BAR[2] / 2))


def hand_at(height):
    return top_down((0, 0, height), np.pi / 2)


def gripped(mesh, modulus, force, finger=None, **settings):
    sim, finger = SimSettings(**settings), make_finger(FingerSettings(**finger or {}))
    world = GraspWorld(mesh, modulus, finger, sim, hand_at(0.005), 0.06)
    world.settle()
    gripper = SimulatedGripper(world, GripperSettings(), lambda: None)
    grasp = gripper.close(force, 0.1, mesh.extents[0] + 0.002)
    world.settle()
    return world, grasp


def lift(world, height=0.04, duration=1.0):
    steps = round(duration / world.timestep)
    for progress in np.linspace(0, 1, steps + 1)[1:]:
        world.advance(
            duration / steps, hand_at(0.005 + height * (1 - np.cos(np.pi * progress)) / 2)
        )


@pytest.mark.parametrize(("hardness", "megapascals"), [(40, 1.69), (60, 3.6), (85, 13.2)])
def test_gents_relation(hardness, megapascals):
    assert young_modulus(hardness) == pytest.approx(megapascals * 1e6, rel=0.01)


def test_a_bar_shortens_by_hookes_law():
    world, _ = gripped(bar(), 1e6, 5, cells=(2, 2, 2), friction=0.01, table_friction=0.01)
    stretch = world.force * BAR[0] / (1e6 * BAR[1] * BAR[2])
    ends = np.abs(bar().vertices[:, 0]) > 0.019
    length = 2 * np.mean(world.vertices[ends, 0] * np.sign(bar().vertices[ends, 0]))
    assert BAR[0] - length == pytest.approx(stretch, rel=0.1)


def test_a_ring_flattens_as_a_curved_beam_does():
    radius, wall, height, modulus = 0.026, 0.003, 0.03, 1e7
    ring = trimesh.creation.annulus(radius - wall / 2, radius + wall / 2, height, sections=48)
    world, _ = gripped(ring.apply_translation((0, 0, height / 2)), modulus, 0.5)
    theory = (np.pi / 4 - 2 / np.pi) * world.force * radius**3 / (modulus * height * wall**3 / 12)
    assert 0.055 - np.ptp(world.vertices[:, 0]) == pytest.approx(theory, rel=0.15)


@pytest.mark.parametrize(("share", "held"), [(0.8, False), (1.3, True)])
def test_it_slips_where_coulombs_law_says(share, held):
    weight, friction = np.prod(BAR) * 1100 * 9.81, 0.05
    world, _ = gripped(bar(), np.inf, share * weight / (2 * friction), friction=friction)
    lift(world)
    assert world.vertices[:, 2].min() == pytest.approx(0.04 if held else 0, abs=0.001)


def test_a_released_object_falls_freely_and_comes_to_rest_on_the_table():
    world, _ = gripped(bar(), np.inf, 2, timestep=0.005)
    lift(world, 0.2)
    world.move_fingers(0.005, 0.08)
    for _ in range(29):
        world.move_fingers(0.005, 0.08)
    assert 0.2 - world.vertices[:, 2].min() == pytest.approx(9.81 * 0.15**2 / 2, rel=0.1)
    world.settle()
    assert world.vertices[:, 2].min() == pytest.approx(0, abs=0.0002)


@pytest.mark.parametrize("finger", [{"stiffness": 8000}, {"stiffness": 1500, "pads": 5}])
def test_pads_stop_at_half_a_newton_and_give_way_like_their_springs(finger):
    world, grasp = gripped(bar(), np.inf, 0.5, finger)
    assert 0.475 <= grasp.peak_force <= 0.6
    world, _ = gripped(bar(), np.inf, 5, finger)
    give = 2 * world.force / finger["stiffness"]
    assert BAR[0] - world.width == pytest.approx(give, abs=0.0003)


def test_a_fine_mesh_on_its_corner_is_coarsened_and_laid_on_a_face(tmp_path):
    box = trimesh.creation.box((3, 2, 1))
    for _ in range(4):
        box = box.subdivide()
    box.apply_transform(trimesh.transformations.euler_matrix(0.2, 0.3, 0)).export(
        tmp_path / "a.obj"
    )
    mesh = simulated_mesh(ObjectSpec(name="B", mesh=tmp_path / "a.obj", width=0.055))
    assert len(mesh.faces) < len(box.faces)
    sim = SimSettings()
    world = GraspWorld(mesh, np.inf, make_finger(sim.fingers["FR"]), sim, hand_at(0.3), 0.08)
    world.settle()
    assert np.abs(world.vertices - mesh.vertices).max() < 0.0002
