"""The two halves of a folded cloth, in a photo or a top view."""

import cv2
import numpy as np
from scipy.optimize import minimize

from sograb_ros.caveats import Caveat, ClothWarning
from sograb_ros.cloth import masks
from sograb_ros.cloth.masks import despeckled, grow, overlap, polygon_mask, touching
from sograb_ros.geometry import Array

_SLIDE_COST = 0.02  # of the area that a slide would sweep, so that it needs evidence
_PARAMETERS = 8  # ways in which a fold may differ from the ideal one; the first two are the crease
_SEARCHES = ((2, 0.1), (_PARAMETERS, 0.1), (_PARAMETERS, -0.04))  # free ones, and the first step
_STOP_AT = {"xatol": 0.002, "fatol": 10, "maxfev": 500}  # under a cell of shift; cells; tries
_ONE_FOLD = 0.1  # of the area that a model may miss; a rounded crease costs less, two folds more
_FLAT_FOLD = 0.03  # likewise, and the error that a final ratio may have


class FoldModel:
    """A flat outline mirrored about a crease. Points are columns and rows."""

    def __init__(self, flat: Array, corner: Array, target: Array) -> None:
        self._flat, self._middle = flat, (corner + target) / 2
        self._reach = float(np.linalg.norm(target - corner))
        self._heading = float(np.arctan2(*(target - corner)[::-1]))
        outline = cv2.approxPolyDP(masks.outline_of(flat), 0.7, closed=True)[:, 0]
        self._outline = outline - self._middle

    def ideal_ratio(self) -> float:
        """Return At/Af of a perfect fold, which is below 1 unless the halves match."""
        top, bottom = self._halves(np.zeros(_PARAMETERS))
        return float(np.count_nonzero(top) / np.count_nonzero(top | bottom))

    def top_half(self, folded: Array, layered: Array, seen: Array) -> tuple[Array, list[Caveat]]:
        """Return the folded cloth less the uncovered part of its bottom half, and any warnings.

        Depth shows two layers where `layered`, and would have shown them wherever `seen`.
        Elsewhere the top half is the flat outline, mirrored about the crease.
        """
        top, bottom = self._fit(folded)
        misfit = 1 - overlap(top | bottom, folded)
        warnings = [ClothWarning.NOT_ONE_FOLD()] * (misfit > _ONE_FOLD)
        # Where its edge on the bottom half is unseen, it strays about as the outline does.
        if _FLAT_FOLD < misfit <= _ONE_FOLD and seen[folded].mean() < 1 / 2:
            warnings.append(ClothWarning.FOLD_INFERRED(share=misfit))
        covered = layered | top & ~(seen & grow(bottom, 1))
        # A rim is left where the fitted top half is a little smaller than the real one.
        return folded & ~touching(despeckled(folded & ~covered), bottom & ~top), warnings

    def _fit(self, folded: Array) -> tuple[Array, Array]:
        """Return the top and bottom halves that best explain the mask `folded`."""
        box = masks.box_round(folded, round(self._reach / 8))  # which is quicker to draw in

        def misfit(errors: Array) -> float:
            top, bottom = self._halves(errors, box)
            slid = _SLIDE_COST * self._reach**2 * np.abs(errors[2:]).sum()
            return float(np.count_nonzero((top | bottom) ^ folded[box]) + slid)

        # The crease comes first, since an outline alone cannot tell a short fold from a slide.
        errors = np.zeros(_PARAMETERS)
        for free, step in _SEARCHES:
            simplex = errors + np.vstack([np.zeros(_PARAMETERS), step * np.eye(_PARAMETERS)])
            errors[:free] = minimize(
                lambda some: misfit(np.pad(some, (0, _PARAMETERS - len(some)))),
                errors[:free],
                method="Nelder-Mead",
                options=_STOP_AT | {"initial_simplex": simplex[: free + 1, :free]},
            ).x
        return self._halves(errors)

    def _halves(
        self, errors: Array, box: tuple[slice, slice] = np.s_[0:, 0:]
    ) -> tuple[Array, Array]:
        """Draw a fold. Each error is an angle, or a length over the distance between corners."""
        crease_turn, crease_shift, top_turn, top_shift, shear, turn, *slide = errors
        outline = self._outline @ _rotation(turn).T + self._reach * np.array(slide)

        normal, tangent = _rotation(self._heading + crease_turn + top_turn).T
        beyond = outline @ normal - self._reach * (crease_shift + top_shift)
        mirrored = outline - np.outer(beyond, 2 * normal + shear * tangent)

        side = np.array([[0, -2], [2, -2], [2, 2], [0, 2]]) + np.array([crease_shift, 0])
        side = self._reach * side @ _rotation(self._heading + crease_turn).T
        middle, shape = self._middle - (box[1].start, box[0].start), self._flat[box].shape
        top, bottom, kept = (polygon_mask(p + middle, shape) for p in (mirrored, outline, side))
        return top & kept, bottom & kept


def _rotation(angle: float) -> Array:
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
