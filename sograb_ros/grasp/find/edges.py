"""What a depth image shows at its edges: flying pixels, fattening, and whose outline each is."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

from sograb_ros.cropping import grown
from sograb_ros.geometry import SIGMAS_PER_MEDIAN, Array, all_axes
from sograb_ros.grasp.find.colours import Palette, bins_of
from sograb_ros.grasp.scan import Edge

FATTENED = 5  # pixels by which stereo matching may spread an object over what is behind it
_FOREIGN = 0.3  # evidence; a colour that is twice as common behind the object as on it
_STEEPEST = np.tan(np.radians(82))  # no camera measures a surface that is turned further away
_DEVIATIONS = 4 * SIGMAS_PER_MEDIAN  # times the median step between pixels; noise makes less
_LOOK = 3  # pixels past an outline, which skip the flying ones
_BESIDE = 6  # pixels by which a camera may misplace its colours
_JUMP, _JUMPS = 0.01, 500  # of the depth, from one pixel to the next; so many are looked at
_PLAINLY = 2.0  # times the contrast there; where outlines are blurred, no slide gains as much
_SAMPLE = 5000  # steps that give their median


def flying(points: Array, depth: Array) -> Array:
    """Return the pixels that hang between two surfaces, with a jump in depth on either side."""
    found = np.zeros(depth.shape, bool)
    for xyz, z, out in [(points, depth, found), (points.swapaxes(0, 1), depth.T, found.T)]:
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


def onto_depth(picture: Array, depth: Array) -> Array:
    """Slide a colour image until it changes where the depth jumps, if it plainly lay beside it."""
    padded, span = np.pad(picture, [(_BESIDE,) * 2] * 2 + [(0, 0)], "edge"), 2 * _BESIDE + 1
    around, contrast = sliding_window_view(padded, (span, span), (0, 1)), np.zeros((span, span))
    for down, right in (1, 0), (0, 1):
        near, far = depth[down:, right:], depth[: len(depth) - down, : depth.shape[1] - right]
        jumps = np.flatnonzero(np.abs(near - far) > _JUMP * near)
        rows, columns = np.unravel_index(jumps[:: len(jumps) // _JUMPS + 1], near.shape)
        sides = around[rows, columns], around[rows + down, columns + right]
        one, other = (np.ascontiguousarray(each.swapaxes(0, 1), np.int16) for each in sides)
        shown = one.any(axis=0) & other.any(axis=0)  # a crop blacks out the pixels that it drops
        contrast += (np.abs(one - other).sum(axis=0) * shown).sum(axis=0)
    row, column = np.unravel_index(contrast.argmax(), contrast.shape)
    if contrast[row, column] <= _PLAINLY * contrast[_BESIDE, _BESIDE]:
        return picture
    slid = padded[row : row + depth.shape[0], column : column + depth.shape[1]]
    return np.where(slid.any(axis=2, keepdims=True), slid, picture)


def fattened(mask: Array, picture: Array, depth: Array) -> Array:
    """Return the narrow parts of a mask that reach its outline, in the colours of what is behind.

    Stereo matching gives the object's depth to the pixels beside it, and to those in its gaps.
    """
    mask = mask | ndimage.binary_fill_holes(mask) & np.isnan(depth)  # lost pixels are no outline
    inner = ~grown(~mask, FATTENED + 1)
    behind = grown(mask, 4 * FATTENED + 1) & ~mask & ~all_axes(picture == 0)
    foreign = np.zeros_like(mask)
    if inner.any():
        own, other, seen = (
            picture.reshape(-1, 3).compress(each.ravel(), axis=0) for each in (inner, behind, mask)
        )
        foreign[mask] = Palette.of(other).against(Palette.of(own), bins_of(seen)) > _FOREIGN
    wide = grown(~grown(~foreign, 4 * FATTENED), 4 * FATTENED + 2)
    piece = ndimage.label(foreign & ~wide | ~mask)[0]
    reaches_out = np.bincount(piece[~mask], minlength=piece.max() + 1) > 0
    return np.asarray(foreign & reaches_out.take(piece))


def outline(mask: Array, depth: Array) -> Array:
    """Return an `Edge` for each pixel of a mask.

    The object's outline is its own where all that shows just past it lies further away. Where
    something is as near, or the frame ends, more of the object may be hidden.
    """
    solid = ~grown(~grown(mask, 3), 3)  # a lost pixel is no edge
    rim = mask & grown(np.pad(~solid, 1, constant_values=True), 3)[1:-1, 1:-1]
    past = ~grown(mask, 3) & np.isfinite(depth)
    reach = np.ones((2 * _LOOK + 1,) * 2, np.uint8)
    nearest = cv2.erode(np.where(past, depth, np.inf), reach, borderValue=0)
    furthest = cv2.dilate(np.where(mask, depth, 0), reach)
    return np.asarray(rim * np.where(nearest > furthest, Edge.OWN, Edge.HIDDEN), np.uint8)
