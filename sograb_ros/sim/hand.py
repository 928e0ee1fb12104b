"""The Franka Hand and its fingers, as boxes in the frame of the TCP (z towards the tips)."""

import numpy as np
from trimesh.transformations import translation_matrix

from sograb_ros.geometry import Array
from sograb_ros.sim.world import Surface, box_surface

FINGER_WIDTH = 0.02  # m, along x
FINGER_THICKNESS = 0.008  # m, along y
FINGER_SPAN = (-0.045, 0.009)  # m along z, from the palm to the tip
_PALM = np.array([0.03, 0.1, 0.029])  # m, half its size


def palm(finger_length: float = FINGER_SPAN[1] - FINGER_SPAN[0]) -> tuple[Array, Array]:
    """Return the palm's centre and half size. The TCP keeps its distance from the fingertips."""
    return np.array([0, 0, FINGER_SPAN[1] - finger_length - _PALM[2]]), _PALM


def finger_pads(count: int) -> list[tuple[Array, Array]]:
    """Return the centre and half size of each pad of a shut finger on the +y side."""
    root, tip = FINGER_SPAN
    half = np.array([FINGER_WIDTH / count, FINGER_THICKNESS, tip - root]) / 2
    across = (2 * np.arange(count) + 1 - count) * half[0]
    return [(np.array([x, half[1], (root + tip) / 2]), half) for x in across]


def hand_surfaces(hand: Array, openings: Array) -> list[Surface]:
    """Return a black hand at the 4x4 pose `hand`. `openings` (2, pads) is each face's y (m)."""
    boxes = [palm()]
    for side, finger in zip((1, -1), openings, strict=True):
        for (centre, half), opening in zip(finger_pads(len(finger)), finger, strict=True):
            boxes.append((np.add(centre, [0, opening, 0]) * [1, side, 1], half))
    return [box_surface(hand @ translation_matrix(at), half) for at, half in boxes]
