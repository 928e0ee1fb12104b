"""What a depth image shows at its edges: flying pixels, and whose outline each edge is."""

import numpy as np
from scipy import ndimage

from sograb_ros.geometry import Array
from sograb_ros.grasp.scan import Edge

_STEEPEST = np.tan(np.radians(82))  # no camera measures a surface that is turned further away
_DEVIATIONS = 4 * 1.4826  # times the median step between pixels; noise makes no larger one
_LOOK = 3  # pixels past an outline, which skip the flying ones
_SAMPLE = 5000  # steps that give their median


def flying(points: Array, depth: Array) -> Array:
    """Return the pixels that hang between two surfaces, with a jump in depth on either side."""
    found = np.zeros(depth.shape, bool)
    for xyz, z, out in (
        [(points, depth, found), (points.swapaxes(0, 1), depth.T, found.T)]
    ):
        steps = np.abs(z[1:] - z[:-1])
        known = np.flatnonzero(steps >= 0)
        if not len(known):
            continue
        row, column = np.unravel_index(known[:: len(known) // _SAMPLE + 1], steps.shape)
        near, far = xyz[row, column], xyz[row + 1, column]
        angle = np.median(np.linalg.norm(near / near[:, 2:] - far / far[:, 2:], axis=1))
        noise = _DEVIATIONS * np.median(steps[row, column] / z[row, column])
        jumps = steps > z[1:] * np.float32(np.hypot(_STEEPEST * angle, noise))
        out[1:-1] |= jumps[1:] & jumps[:-1]
    return found


def outline(mask: Array, depth: Array) -> Array:
    """Return an `Edge` for each pixel of a mask.

    The object's outline is its own where all that shows just past it lies further away. Where
    something is as near, or the frame ends, more of the object may be hidden.
    """
    solid = ndimage.minimum_filter(ndimage.maximum_filter(mask, 3), 3)  # a lost pixel is no edge
    rim = mask & ~ndimage.minimum_filter(solid, 3, mode="constant")
    past = ~ndimage.maximum_filter(mask, 3) & np.isfinite(depth)
    reach = 2 * _LOOK + 1
    nearest = ndimage.minimum_filter(np.where(past, depth, np.inf), reach, mode="constant")
    furthest = ndimage.maximum_filter(np.where(mask, depth, 0), reach)
    return np.asarray(rim * np.where(nearest > furthest, Edge.OWN, Edge.HIDDEN), np.uint8)
