"""Scan a truth with unlike rigs."""

import numpy as np
from body.truths import LIFT, ORIGIN, anywhere

from sograb_ros.geometry import look_at, top_down
from sograb_ros.grasp.body.fingers import Fingers
from sograb_ros.grasp.body.fit import fit_body
from sograb_ros.grasp.body.material import Material
from sograb_ros.grasp.compare import compare
from sograb_ros.grasp.find.finder import find_object
from sograb_ros.grasp.scan import Scan
from sograb_ros.grasp.settings import FilterSettings, GraspStation
from sograb_ros.rig.simulation import SensorSettings
from sograb_ros.runs.rig import load_rig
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
SHIPPED = ("sim", "sim_stereo")  # rigs with errors of calibration


def fitted(truth, rig="usual", seed=0, mesh=None, lift=LIFT):
    """Return the fit as a rig makes it, and a function for that of the bare points."""
    before, after, estimate, fingers = scans(truth, rig, seed, lift)
    found, mesh = compare(before, after, estimate), mesh or anywhere(truth.mesh)
    material = Material(truth.modulus)

    def from_files():
        bare = Scan(before.points), Scan(after.points)
        return fit_body(mesh, *bare, compare(*bare, estimate), material)

    return fit_body(mesh, before, after, found, material, fingers), from_files


def scans(truth, rig="usual", seed=0, lift=LIFT):
    """Return the two scans, the estimate of AFTER onto BEFORE, and the fingers in AFTER."""
    cameras, workspace, table = _rig(rig, seed)
    place = ORIGIN + np.array([0, 0, lift])
    hand = top_down(place + np.array([0, 0, truth.height]), np.pi / 2)
    held = hand_surfaces(hand, np.full((2, 1), truth.gap / 2))
    scenes = [
        [Surface(truth.before + ORIGIN, truth.triangles, WHITE)],
        [Surface(truth.after + place, truth.triangles, WHITE), *held],
    ]
    first, second = (
        [camera.capture(scene, [seed, phase, n], *table) for n, camera in enumerate(cameras)]
        for phase, scene in enumerate(scenes)
    )
    fingers = Fingers(hand, FINGER_WIDTH, FINGER_SPAN[1], lift, truth.gap)
    before = find_object(first, workspace, FilterSettings())
    after = find_object(second, workspace, FilterSettings(), before)
    estimate = np.eye(4)
    estimate[2, 3] = -lift
    return before, after, estimate, fingers


def _rig(name, seed):
    """Return its cameras, its workspace, and the colour and grain of its table."""
    if name in SHIPPED:
        rig = load_rig(name)
        lenses = [rig.cameras[each] for each in rig.grasp.cameras]
        cameras = [
            RayCamera(
                look_at(c.position, c.target), c.width, c.height, c.fov, rig.sim.sensor, serial
            )
            for serial, c in enumerate(lenses, 2 * seed)
        ]
        return cameras, rig.grasp.workspace, (rig.sim.table_colour, rig.sim.table_grain)
    width, noise, eyes = RIGS[name]
    sensor, target = SensorSettings(depth_noise=noise), ORIGIN + np.array([0, 0, LIFT])
    cameras = [
        RayCamera(look_at(ORIGIN + eye, target), width, width * 5 // 6, 0.4, sensor) for eye in eyes
    ]
    return cameras, GraspStation().workspace, ()
