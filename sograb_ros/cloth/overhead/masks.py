"""The cloth in a top view, and its corners, from depth and a picture of the empty table."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy import ndimage

from sograb_ros.caveats import Caveat, ClothWarning
from sograb_ros.cloth import masks
from sograb_ros.cloth.masks import despeckled, grow, largest, solid, squareness, touching
from sograb_ros.cloth.overhead.change import Change, find_change
from sograb_ros.cloth.overhead.top_view import TopView
from sograb_ros.cloth.primitives.outline import Outline
from sograb_ros.errors import InputError
from sograb_ros.geometry import Array

_MIN_FLAT_AREA = 25e-4  # m², a 5 cm square
_MIN_MOVED_SHARE = 0.02  # of the flat area; a hanging cloth keeps several times this
_STRAY_SHARE = 0.1  # of the cloth's area; less is left by noise along edges
_FAINT = 1.5  # times the detection limit, below which noise eats into the cloth
_FLATNESS = 0.008  # m above the cloth's usual height; hems and seams stay under it
_SQUARER = 0.02  # share of the enclosing rectangle, more than a ragged edge changes
_SEEN_IN_DEPTH = 0.6  # of the cloth; if so much is raised, depth can tell it from shadow
_UNSHADED_SHARE = 1 / 3  # of the outline; a flat cloth's shadow is never the larger part by far
_FOLD_SHADES = (0.7, 0.85, 1.0)  # shares of the light that reach the sides of folds
_PALETTE_STEP = 8  # of 255, about a camera's colour noise
_RECTANGULAR = 0.92  # overlap over union of the cloth and its four edges
_EDGE_REACH = 0.35  # of a side's length, either way from its middle; corners curl beyond it
_CORNER_STRAY = 0.25  # of the short side; edges that cross further from the box are not straight
_FEWEST_CELLS = 5  # along an edge, to fit a line to


@dataclass(frozen=True)
class FlatCloth:
    """The cloth as the operator laid it out."""

    mask: Array
    outline: Outline
    thickness: float | None  # m; None where the depth is too noisy to show it
    colours: Array  # (n, 3) RGB, from inside it
    warnings: list[Caveat]

    def resembles(self, colours: Array, shades: tuple[float, ...] = (1.0,)) -> Array:
        """Return which `colours` the cloth has, under any of the `shades` of light."""
        palette = np.zeros((256 // _PALETTE_STEP,) * 3, bool)
        for shade in shades:
            bins = (self.colours * shade).clip(0, 255).astype(int) // _PALETTE_STEP
            palette[tuple(bins.T)] = True
        palette = ndimage.maximum_filter(palette, 3)
        return np.asarray(palette[tuple(np.moveaxis(colours // _PALETTE_STEP, -1, 0))])


def find_flat_cloth(empty: TopView, view: TopView) -> FlatCloth:
    """Find a flat cloth, with the arm out of view. Depth or colour is enough."""
    change = find_change(empty, view)
    candidates = despeckled(change.changed)
    found = largest(candidates)
    thick = np.count_nonzero(found & change.raised) > _SEEN_IN_DEPTH * np.count_nonzero(found)
    if thick:
        candidates = despeckled(change.changed & ~(change.rise < change.rise_limit / 2))
    mask = solid(largest(candidates))
    # Grey cloth on a pale table looks like a shadow, so only the outline can tell them apart.
    lit = despeckled(candidates & (change.raised | ~change.shaded))
    unshaded = solid(largest(lit))
    if (
        view.area(unshaded) > max(_UNSHADED_SHARE * view.area(mask), _MIN_FLAT_AREA)
        and squareness(unshaded) > squareness(mask) + _SQUARER
    ):
        mask, candidates = unshaded, lit
    warnings = _checked(mask, candidates, view, change, _MIN_FLAT_AREA)

    inside, outline = grow(mask, -2), find_outline(mask, view)
    rise = change.rise[inside & np.isfinite(change.rise)]
    if len(rise) and np.percentile(rise, 98) - np.median(rise) > _FLATNESS + change.rise_limit:
        warnings.append(ClothWarning.CLOTH_NOT_FLAT())
    drawn = masks.polygon_mask(view.pixels(np.pad(outline.corners, ((0, 0), (0, 1)))), mask.shape)
    if masks.overlap(drawn, mask) < _RECTANGULAR:
        warnings.append(ClothWarning.NOT_RECTANGULAR())
    thickness = float(np.median(rise)) if thick and len(rise) else None
    return FlatCloth(mask, outline, thickness, view.colours[inside], warnings)


def find_moved_cloth(
    flat: FlatCloth, view: TopView, change: Change, hidden: Array
) -> tuple[Array, list[Caveat]]:
    """Return the cloth that shows after a primitive, outside `hidden`, and any warnings."""
    alike = flat.resembles(view.colours, _FOLD_SHADES)
    if flat.thickness is not None:
        level = change.rise < flat.thickness / 2  # bare table, whatever the colour says
        shadows = level & (change.shaded | ~alike)
        unsure = np.zeros_like(shadows)
    else:
        shadowy = change.shaded & ~change.raised
        unsure = shadowy & flat.resembles(view.colours)
        shadows = shadowy & ~unsure
    changed = change.changed & ~shadows & ~hidden
    candidates = despeckled(changed)
    # The arm may cut the cloth in two. Parts beside it count if they have the cloth's colours.
    beside_arm = despeckled(candidates & alike) & grow(hidden, 2)
    threads = changed & alike  # cloth that is seen edge on
    mask = solid(touching(candidates | threads, largest(candidates) | beside_arm)) & ~hidden
    warnings = _checked(mask, candidates, view, change, _MIN_MOVED_SHARE * view.area(flat.mask))
    if hidden.any() and view.area(mask & unsure) > _STRAY_SHARE * view.area(mask):
        warnings.append(ClothWarning.LIKE_SHADOW())
    return mask, warnings


def _checked(mask: Array, seen: Array, view: TopView, change: Change, least: float) -> list[Caveat]:
    """Refuse a cloth that is under the `least` area or is cut, and return any doubts."""
    if view.area(mask) < least:
        raise InputError("no cloth in view: nothing differs enough from the empty table")
    if (mask & ~ndimage.binary_erosion(view.in_frame, iterations=2)).any():
        raise InputError(
            "the cloth is cut by the frame: keep it inside the camera's view, "
            "and between the rig's cloth.low and cloth.high"
        )
    is_stray = view.area(seen & ~mask) > _STRAY_SHARE * view.area(mask)
    is_faint = bool(np.percentile(change.clarity[mask], 25) < _FAINT)
    return [ClothWarning.TABLE_CHANGED()] * is_stray + [ClothWarning.FAINT_CLOTH()] * is_faint


def find_outline(mask: Array, view: TopView) -> Outline:
    """Fit a line to each edge of `mask`, so that a curled or rounded corner does not matter."""
    points = masks.outline_of(mask)[:, ::-1].astype(np.float32)
    box = cv2.boxPoints(cv2.minAreaRect(points))[::-1].astype(float)  # clockwise, seen from above
    box = np.roll(box, -box.sum(axis=1).argmin(), axis=0)
    lines = [_edge(points, start, end) for start, end in zip(box, np.roll(box, -1, 0), strict=True)]
    crossings = np.cross(np.roll(lines, 1, axis=0), lines)
    with np.errstate(divide="ignore", invalid="ignore"):
        corners = crossings[:, :2] / crossings[:, 2:]
    if not (np.abs(corners - box) < _CORNER_STRAY * np.ptp(box, axis=0).min()).all():
        corners = box  # a shape with no four straight edges
    return Outline(view.origin + corners * view.cell)


def _edge(points: Array, start: Array, end: Array) -> Array:
    """Return the homogeneous line through the boundary cells along one side of a box."""
    length = np.linalg.norm(end - start)
    along = (end - start) / length
    outward = np.array([-along[1], along[0]])
    position, offset = (points - start) @ along / length, (points - start) @ outward
    near = (np.abs(position - 0.5) < _EDGE_REACH) & (offset > np.min(offset) / 4)
    if np.count_nonzero(near) < _FEWEST_CELLS:
        return np.append(outward, -outward @ start)
    normal, on_line = masks.fit_line(points[near])
    normal *= np.sign(outward @ normal)
    # The true edge lies half a cell beyond the centres of the last cells.
    return np.append(normal, -normal @ on_line - 0.5 * np.abs(normal).max())
