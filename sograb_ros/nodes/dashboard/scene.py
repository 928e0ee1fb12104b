"""Draw the rig: the table, its boxes, the cameras and the arm."""

from collections.abc import Mapping

import numpy as np
from visualization_msgs.msg import Marker

from sograb_ros.arm.settings import ArmSettings
from sograb_ros.geometry import Array, Box, View, transform_points
from sograb_ros.nodes.core import display, markers
from sograb_ros.rig.settings import Rig

_FINGER = (0.02, 0.008, 0.054)  # m, the stock finger
_FINGER_CENTRE = -0.018  # m along the TCP's z
CAMERA_CONE = np.array([(x, y, 0.09) for x, y in [(-1, -1), (1, -1), (1, 1), (-1, 1)]])
_BOARD_COLOUR = (0.08, 0.09, 0.11)
_POINTS_PER_CAMERA = 80_000


def fixtures(
    rig: Rig, cameras: Mapping[str, Array], scanned: Box | None
) -> dict[str, list[Marker]]:
    """Draw what stands still. `scanned` is the box that the scans keep."""
    reach = rig.arm.workspace
    low, high = np.minimum(reach.low[:2], -0.2), np.array(reach.high[:2])
    # A little below z = 0, so that the cameras' points on the table show.
    table = markers.at((*(low + high) / 2, -0.015))
    near, far = np.array(display.BOARD.high), np.array(display.BOARD.low)
    board = markers.solid(Marker.CUBE, markers.at((near + far) / 2), near - far, _BOARD_COLOUR)
    return {
        "board": [board],
        "table": [markers.solid(Marker.CUBE, table, (*high - low, 0.02), markers.GREY)],
        "arm workspace": [markers.outline(reach, markers.DARK, 0.002)],
        "scan workspace": [markers.outline(scanned, markers.GREEN, 0.002)] if scanned else [],
        "keep out": [markers.outline(box, markers.RED) for box in rig.arm.obstacles.values()],
        "cameras": [marker for name, pose in cameras.items() for marker in _camera(name, pose)],
    }


def robot(settings: ArmSettings, joints: Array, width: float) -> dict[str, list[Marker]]:
    """Draw the arm as the spheres that the safety check uses, and fingers `width` (m) apart."""
    if settings.by_hand:
        return {"arm": [], "fingers": []}
    frames, body = settings.robot.chain.frames(joints), settings.robot.body
    arm = [
        markers.solid(Marker.SPHERE, markers.at(centre), (2 * radius,) * 3, markers.WHITE)
        for centre, radius in zip(body.centres(frames[None])[0], body.radii, strict=True)
    ]
    offsets = [(0, side * (width + _FINGER[1]) / 2, _FINGER_CENTRE) for side in (1, -1)]
    poses = [frames[-1] @ markers.at(offset) for offset in offsets]
    fingers = [markers.solid(Marker.CUBE, pose, _FINGER, markers.BLUE) for pose in poses]
    return {"arm": arm, "fingers": fingers}


def thinned(view: View) -> tuple[Array, Array]:
    """Return few enough of a frame's points to draw, in the base frame, and their colours."""
    height, width = view.points.shape[:2]
    surplus = height * width / _POINTS_PER_CAMERA
    step = max(1, int(np.ceil(np.sqrt(surplus) if height > 1 else surplus)))
    points = view.points[::step, ::step]
    colours = np.full(points.shape, 180) if view.colours is None else view.colours[::step, ::step]
    seen = np.isfinite(points).all(axis=-1)
    return transform_points(view.pose, points[seen]), colours[seen].astype(np.uint8)


def _camera(name: str, pose: Array) -> list[Marker]:
    eye, corners = pose[:3, 3], transform_points(pose, CAMERA_CONE)
    ends = [
        end for i, corner in enumerate(corners) for end in (eye, corner, corner, corners[i - 1])
    ]
    label = markers.text(name, np.add(eye, (0, 0, 0.04)), 0.025, markers.BLUE)
    return [markers.lines(ends, markers.BLUE), label]
