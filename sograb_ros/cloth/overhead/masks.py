"""The cloth in a top view, from depth and a picture of the empty table."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from sograb_ros.caveats import Caveat, ClothWarning
from sograb_ros.cloth.masks import despeckled, grow, largest, solid, squareness, touching
from sograb_ros.cloth.overhead.change import Change, find_change
from sograb_ros.cloth.overhead.top_view import TopView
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


@dataclass(frozen=True)
class FlatCloth:
    """The cloth as the operator laid it out."""

    mask: Array
    thickness: float | None  # m; None where the depth is too noisy to show it
    colours: Array  # (n, 3) RGB, from inside it
    warnings: tuple[Caveat, ...]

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
    _require_whole(mask, view, _MIN_FLAT_AREA)

    inside = grow(mask, -2)
    rise = change.rise[inside & np.isfinite(change.rise)]
    warnings = _warnings(mask, candidates, change)
    if len(rise) and np.percentile(rise, 98) - np.median(rise) > _FLATNESS + change.rise_limit:
        warnings.append(ClothWarning.CLOTH_NOT_FLAT())
    thickness = float(np.median(rise)) if thick and len(rise) else None
    return FlatCloth(mask, thickness, view.colours[inside], tuple(warnings))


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
    mask = touching(candidates | threads, largest(candidates) | beside_arm)
    mask = solid(mask)
    mask &= ~hidden
    _require_whole(mask, view, _MIN_MOVED_SHARE * view.area(flat.mask))

    warnings = _warnings(mask, candidates, change)
    if hidden.any() and view.area(mask & unsure) > _STRAY_SHARE * view.area(mask):
        warnings.append(ClothWarning.LIKE_SHADOW())
    return mask, warnings


def _require_whole(mask: Array, view: TopView, min_area: float) -> None:
    if view.area(mask) < min_area:
        raise InputError("no cloth in view: nothing differs enough from the empty table")
    if (mask & ~ndimage.binary_erosion(view.in_frame, iterations=2)).any():
        raise InputError(
            "the cloth is cut by the frame: keep it inside the camera's view, "
            "and between the rig's cloth.low and cloth.high"
        )


def _warnings(mask: Array, candidates: Array, change: Change) -> list[Caveat]:
    warnings = []
    if np.count_nonzero(candidates & ~mask) > _STRAY_SHARE * np.count_nonzero(mask):
        warnings.append(ClothWarning.TABLE_CHANGED())
    if np.percentile(change.clarity[mask], 25) < _FAINT:
        warnings.append(ClothWarning.FAINT_CLOTH())
    return warnings
