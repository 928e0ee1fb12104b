"""Fin-Rays against beam theory and a solid model, and mesh fingers against their geometry."""

import mujoco
import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from sim.fin_ray_truth import frame_give, solid_give
from sim.grasp_trials import SimulatedTrials
from sim.test_grasp_physics import BAR, bar, gripped, lift

from sograb_ros.errors import InputError
from sograb_ros.grasp.objects import ObjectSpec
from sograb_ros.grasp.shapes import object_mesh
from sograb_ros.rig.simulation import FingerSettings, FinRaySettings, SimSettings
from sograb_ros.runs.rig import load_rig
from sograb_ros.sim.grasp.fin_ray import fin_ray_frame
from sograb_ros.sim.grasp.frame import Frame
from sograb_ros.sim.grasp.model import build_model, step
from sograb_ros.sim.grasp_rig import make_finger
from sograb_ros.suites.registry import load_plan

LENGTH, THICKNESS, WIDTH, MODULUS = 0.1, 0.001, 0.02, 1e8
BENDING = MODULUS * WIDTH * THICKNESS**3 / 12


def balanced(frame, clamped, node, load):
    """Return how the nodes have moved under a load on one, raised in steps."""

    def unbalanced(free, share):
        moved = np.vstack([np.zeros((clamped, 3)), free.reshape(-1, 3)])
        strains, gradients = frame.strains(moved)
        ends = np.einsum("bs,bsj->bj", frame.stiffness * strains, gradients[:, :3])
        forces = np.zeros_like(moved)
        np.add.at(forces, frame.beams, ends.reshape(-1, 2, 3))
        forces[node] -= share * np.array(load)
        return (forces[clamped:] * [1, 1, 100]).ravel()

    free = np.zeros(3 * (len(frame.nodes) - clamped))
    for share in np.linspace(0.25, 1, 4):
        for _ in range(5):  # Newton's method
            slope = approx_fprime(free, unbalanced, 1e-10, share)
            free -= np.linalg.solve(slope, unbalanced(free, share))
    assert np.abs(unbalanced(free, 1)).max() < 1e-5
    return np.vstack([np.zeros((clamped, 3)), free.reshape(-1, 3)])


def cantilever_tip(load, pieces=12):
    nodes = np.linspace([0, 0], [LENGTH, 0], pieces + 1)
    beams = np.arange(pieces)[:, None] + [0, 1]
    frame = Frame(nodes, beams, np.full(pieces, THICKNESS), WIDTH, MODULUS)
    return balanced(frame, 1, -1, load)[-1]


def test_a_cantilever_bends_as_beam_theory_says():
    assert cantilever_tip([0, 1e-5, 0])[1] == pytest.approx(1e-5 * LENGTH**3 / 3 / BENDING, 0.001)


def test_a_cantilever_bent_far_follows_the_elastica():
    along, across, _ = cantilever_tip([0, 2 * BENDING / LENGTH**2, 0]) / LENGTH
    assert (along, across) == pytest.approx((-0.16064, 0.49346), rel=0.005)  # elliptic integrals


def test_a_moment_rolls_a_beam_into_a_quarter_circle():
    radius = 2 * LENGTH / np.pi
    tip = cantilever_tip([0, 0, BENDING / radius])
    assert tip == pytest.approx([radius - LENGTH, radius, np.pi / 2], rel=0.005)


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.floats(-3, 3), st.integers(0, 12))
def test_a_rigid_turn_strains_no_finger(angle, ribs):
    frame, _ = fin_ray_frame(FinRaySettings(ribs=ribs))
    turned = frame.nodes @ np.array(
        [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]
    )
    moved = np.insert(turned - frame.nodes, 2, angle, axis=1)
    assert np.abs(frame.strains(moved)[0]).max() < 1e-9


def test_the_frame_gives_as_the_solid_finger_does():
    design = FinRaySettings(length=0.045, depth=0.015, width=0.008, ribs=2)
    assert frame_give(design, 2 / 3) == pytest.approx(solid_give(design, 2 / 3, 4, 2), rel=0.25)


def test_pressed_in_mujoco_it_takes_the_frames_shape_and_curls_towards_the_push():
    finger = make_finger(FingerSettings(fin_ray={}))
    frame, face = fin_ray_frame(FinRaySettings())
    pressed, tip = face[len(face) // 2], face[-1]
    model = build_model(None, np.inf, finger, SimSettings())
    model.opt.gravity[:] = 0
    data = mujoco.MjData(model)
    joints = 8 + np.arange(finger.joints)
    for share in np.linspace(0, 3, 60).clip(max=1):
        data.qfrc_applied[joints[3 * (pressed - 2)]] = 2 * share
        springs = finger.springs(data.qpos[joints + 1])
        fields = model.tendon_stiffness, model.tendon_lengthspring.T, model.wrap_prm
        for field, values in zip(fields, springs, strict=True):
            field[:] = np.r_[values, np.zeros_like(values)]
        step(model, data, 0.02, 1)
    moved = data.qpos[joints + 1].reshape(-1, 3)
    expected = balanced(frame, 2, pressed, [2, 0, 0])
    assert moved[:, :2] == pytest.approx(expected[2:, :2], abs=2e-5)
    assert expected[tip, 0] < expected[pressed, 0] / 2 > 0.002


def test_at_equal_force_a_fin_ray_deforms_the_demos_ring_less_than_a_rigid_finger():
    plan = load_plan("grasp_demo")
    rig, per_newton = SimulatedTrials(spec=plan.object_named("ring")), {}
    for gripper in plan.grippers:
        rig.squeeze(plan.hardnesses[0], gripper, plan.motion.force, regrip=plan.motion.regrip)
        rest, held = rig.vertices["ungrasped"], rig.vertices["grasped"]
        fitted = trimesh.registration.procrustes(held, rest, reflection=False, scale=False)[1]
        assert rig.sim.world.force == pytest.approx(plan.motion.force, rel=0.06)
        per_newton[gripper] = np.linalg.norm(fitted - rest, axis=1).mean() / rig.sim.world.force
    assert per_newton["F4"] < 0.9 * per_newton["FR"]


@pytest.mark.parametrize(
    ("shape", "wall", "volume"),
    [
        ("ring", 0.005, np.pi * (0.025**2 - 0.02**2) * 0.03),
        ("ball", None, 4 / 3 * np.pi * 0.025**3),
        ("ball", 0.005, 4 / 3 * np.pi * (0.025**3 - 0.02**3)),
    ],
)
def test_round_objects_are_solids_that_stand_on_the_table(shape, wall, volume):
    mesh = object_mesh(ObjectSpec(name="round", shape=shape, width=0.05, wall=wall), 128)
    assert mesh.is_volume
    assert mesh.volume == pytest.approx(volume, rel=0.005)
    assert mesh.bounds[:, 2] == pytest.approx([0, 0.05], abs=1e-6)


def test_a_sweep_runs_each_condition_at_each_force():
    plan = load_plan("grasp_sweep", {"forces": [0.5, 2], "grippers": ["FR"]})
    trials = plan.trials()
    assert [trial.id for trial in trials] == ["00001_ring_85_FR_0-5_1", "00002_ring_85_FR_2_1"]
    assert [plan.motion_of(trial.labels).force for trial in trials] == [0.5, 2]


def test_more_ribs_make_a_stiffer_finger():
    fingers = SimSettings().fingers
    gives = [frame_give(fingers[name].fin_ray, 0.6) for name in ("F4", "F6", "F8")]
    assert gives == sorted(gives, reverse=True)


@pytest.mark.parametrize(("friction", "height"), [(0.02, 0), (0.5, 0.04)])
def test_a_finger_has_its_own_friction_and_colour(friction, height):
    finger = {"fin_ray": {}, "friction": friction, "colour": (200, 40, 40)}
    world, _ = gripped(bar(), np.inf, 1, finger)
    lift(world)
    assert world.vertices[:, 2].min() == pytest.approx(height, abs=0.002)
    assert [surface.colour for surface in world.surfaces()].count((200, 40, 40)) == 2


def grooved(path, depth=4):
    """Save a finger, in mm, with a V-groove along it."""
    outline = np.array([[-10, 0], [0, depth], [10, 0], [10, 9], [-10, 9]], float)
    triangles = [[0, 1, 4], [1, 3, 4], [1, 2, 3]]
    mesh = trimesh.creation.extrude_triangulation(outline, triangles, 50)
    mesh.apply_translation([7, -30, 100]).export(path)
    return path


def test_a_round_bar_sinks_into_a_mesh_fingers_groove(tmp_path):
    radius, slope = 0.015, np.arctan(4 / 10)
    rod = trimesh.creation.cylinder(radius, 0.02, 48).apply_translation((0, 0, 0.01))
    world, _ = gripped(rod, np.inf, 1, {"mesh": grooved(tmp_path / "v.stl"), "stiffness": 2e4})
    assert world.width == pytest.approx(2 * (radius / np.cos(slope) - 0.004), abs=0.0004)


def test_a_flat_mesh_finger_meets_a_bar_where_the_cameras_see_it(tmp_path):
    world, _ = gripped(bar(), np.inf, 1, {"mesh": grooved(tmp_path / "flat.obj", 0)})
    faces = [np.abs(finger.vertices[:, 0]).min() for finger in world.surfaces()[1:3]]
    assert sum(faces) == pytest.approx(BAR[0], abs=0.0002)


def test_a_finger_in_the_wrong_unit_is_refused(tmp_path):
    with pytest.raises(InputError, match="check mesh_units"):
        make_finger(FingerSettings(mesh=grooved(tmp_path / "v.stl"), mesh_units="m"))


@pytest.mark.parametrize(
    ("finger", "cause"),
    [
        ({"pads": 5, "fin_ray": {}}, "only one of them"),
        ({"fin_ray": {"wall": 2}}, "less than or equal to 0.01"),
        ({"fin_ray": {"ribs": 20, "rib_wall": 0.002}}, "no thicker than the gaps"),
    ],
)
def test_an_impossible_finger_is_refused(finger, cause):
    with pytest.raises(InputError, match=cause):
        load_rig("sim", {"sim.fingers.mine": finger})
