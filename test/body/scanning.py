"""Scan a truth with unlike rigs."""

import numpy as np
from body.truths import LIFT, ORIGIN, anywhere

from sograb_ros.geometry import look_at, top_down
from sograb_ros.grasp.body.fingers import Fingers
from sograb_ros.grasp.body.fit import fit_body
from sograb_ros.grasp.body.material import Material
from sograb_ros.grasp.compare import compare
from sograb_ros.grasp.fusion import fuse
from sograb_ros.grasp.scan import Scan
from sograb_ros.grasp.settings import FilterSettings, GraspStation
from sograb_ros.rig.simulation import SensorSettings
from sograb_ros.sim.camera import RayCamera
from sograb_ros.sim.hand import FINGER_SPAN, FINGER_WIDTH, hand_surfaces
from sograb_ros.sim.world import WHITE, Surface

FACING = [(0, 0.45, 0.35), (0, -0.45, 0.35)]
# Pixels across, depth noise (m), and where the cameras stand (m from the object).
RIGS = {
    "usual": (612, 0.00008, FACING),
    "coarse": (306, 0.0003, FACING),
    "fine": (2448, 0.00008, FACING),
    "noisy": (612, 0.001, FACING),
    "low": (612, 0.0002, [(0, 0.55, 0.15), (0, -0.55, 0.15)]),
    "oblique": (612, 0.0005, [(0.3, 0.35, 0.35), (-0.25, -0.35, 0.45)]),
    "one camera": (612, 0.0003, FACING[:1]),
    "one oblique camera": (612, 0.0005, [(0.3, -0.35, 0.35)]),
}


def fitted(truth, rig="usual", seed=0, mesh=None):
    """Return the fit as a rig makes it, and a function for that of the bare points."""
    before, after, estimate, hand = scans(truth, rig, seed)
    found, mesh = compare(before, after, estimate), mesh or anywhere(truth.mesh)
    material, fingers = Material(truth.modulus), Fingers(hand, FINGER_WIDTH, FINGER_SPAN[1])

    def from_files():
        bare = Scan(before.points), Scan(after.points)
        return fit_body(mesh, *bare, compare(*bare, estimate), material)

    return fit_body(mesh, before, after, found, material, fingers), from_files


def scans(truth, rig="usual", seed=0, fingers=True):
    """Return the two scans, the estimate of AFTER onto BEFORE, and the TCP's pose in AFTER."""
    width, noise, eyes = RIGS[rig]
    sensor, target = SensorSettings(depth_noise=noise), ORIGIN + np.array([0, 0, LIFT])
    cameras = [
        RayCamera(look_at(ORIGIN + eye, target), width, width * 5 // 6, 0.4, sensor) for eye in eyes
    ]
    hand = top_down(target + np.array([0, 0, truth.height]), np.pi / 2)
    held = hand_surfaces(hand, np.full((2, 1), truth.gap / 2)) if fingers else []
    scenes = [
        [Surface(truth.before + ORIGIN, truth.triangles, WHITE)],
        [Surface(truth.after + target, truth.triangles, WHITE), *held],
    ]
    first, second = (
        [camera.capture(scene, [seed, phase, n]) for n, camera in enumerate(cameras)]
        for phase, scene in enumerate(scenes)
    )
    before = fuse(first, GraspStation().workspace, FilterSettings())
    after = fuse(second, GraspStation().workspace, FilterSettings(), like=before)
    estimate = np.eye(4)
    estimate[2, 3] = -LIFT
    return before, after, estimate, hand
