"""How a top view differs from a reference one, against the noise that both show."""

from typing import NamedTuple

import cv2
import numpy as np
from scipy import ndimage

from sograb_ros.cloth.overhead.top_view import TopView
from sograb_ros.errors import InputError
from sograb_ros.geometry import SIGMAS_PER_MEDIAN, Array

_SIGMAS = 5.0  # noise passes this in about one cell of three million
_MIN_RISE = 0.0002  # m; a camera drifts this much between frames
_MIN_CONTRAST = 10.0  # of 255; lamps flicker by less
_BLACK_LEVEL = 10.0  # of 255; keeps the ratio of two dark pixels finite
_SHADOW_LIGHT = 0.3  # the least share of the light that is left in a shadow
_SHADOW_TINT = 0.15  # spread between the channels' log ratios; shade dims all alike
_RIM = 1 / 16  # of the view's short side; cloth is laid well inside it
_TABLE_SIGMAS = 3  # cells further than this from the fitted table are something else
_CELLS_PER_TERM = 10  # of bare table, the fewest that a fit can rest on
_POOR_NOISE = 0.001  # m, or log ratio of colours; assumed where too little table shows


class Change(NamedTuple):
    """Per-cell differences. Each array has the top view's rows and columns."""

    rise: Array  # m above the reference; NaN where there is no depth
    rise_limit: float  # m, the least rise that stands clear of the noise
    recoloured: Array  # bool
    shaded: Array  # bool, the reference's own colour, darker
    clarity: Array  # the stronger of rise and contrast, over its limit
    raised: Array  # bool, where something lies on the reference, by depth alone
    changed: Array  # bool, where depth or colour differs


def find_change(reference: TopView, view: TopView) -> Change:
    """Compare two top views, allowing for a change of exposure and a drift in depth."""
    if reference.heights.shape != view.heights.shape or reference.cell != view.cell:
        raise InputError("the captures of one trial cover different parts of the table")
    seen = reference.in_frame & view.in_frame

    # A dark table may return no depth; it is at z = 0.
    rise = view.smooth_heights - np.nan_to_num(reference.smooth_heights)
    drift, noise = _background(rise, seen)
    rise -= drift
    rise_limit = max(_SIGMAS * noise, _MIN_RISE)

    colours, expected = (
        np.array(cv2.split(cv2.GaussianBlur(each.colours.astype(np.float32), (3, 3), 0)))
        + _BLACK_LEVEL
        for each in (view, reference)
    )
    expected *= np.exp([_background(gain, seen)[0] for gain in np.log(colours / expected)])
    contrast = np.abs(colours - expected).max(axis=0) * seen
    contrast_limit = max(_SIGMAS * _spread(contrast[_rim(seen)]), _MIN_CONTRAST)
    # A blurred edge lies where the contrast is half of that beside it.
    halfway = cv2.dilate(contrast, np.ones((5, 5), np.uint8)) / 2
    recoloured = contrast > contrast_limit
    recoloured &= (contrast > halfway) | ndimage.binary_erosion(recoloured, iterations=2)

    light = np.log(colours / expected)
    least, most = light.min(axis=0), light.max(axis=0)
    shaded = (least > np.log(_SHADOW_LIGHT)) & (most < 0) & (most - least < _SHADOW_TINT)
    clarity = np.fmax(rise / rise_limit, contrast / contrast_limit)
    raised = rise > rise_limit
    return Change(rise, rise_limit, recoloured, shaded, clarity, raised, raised | recoloured)


def _rim(seen: Array) -> Array:
    """Return the band round the edge of the view, which is mostly bare table."""
    width = 2 * int(_RIM * min(seen.shape)) + 1
    return np.asarray(seen & ~ndimage.minimum_filter(seen, width, mode="constant"))


def _spread(residuals: Array) -> float:
    """Return a standard deviation about zero that outliers do not move."""
    return float(SIGMAS_PER_MEDIAN * np.median(np.abs(residuals))) if len(residuals) else 0.0


def _background(values: Array, seen: Array) -> tuple[Array, float]:
    """Return the quadratic surface that the bare table follows, and the noise about it."""
    x = np.linspace(-1, 1, values.shape[0], dtype=np.float32)[:, None]
    y = np.linspace(-1, 1, values.shape[1], dtype=np.float32)[None]
    terms = np.broadcast_arrays(np.float32(1), x, y, x * x, x * y, y * y)
    usable = (seen & np.isfinite(values))[::4, ::4]
    sample = values[::4, ::4][usable]
    basis = np.column_stack([term[::4, ::4][usable] for term in terms])
    table = _rim(seen)[::4, ::4][usable]
    if np.count_nonzero(table) < _CELLS_PER_TERM * len(terms):
        return np.zeros_like(values), _POOR_NOISE

    residuals = sample - np.median(sample[table])
    for _ in range(4):
        table = np.abs(residuals) <= _TABLE_SIGMAS * _spread(residuals[table]) + 1e-7
        weights = np.linalg.lstsq(basis[table], sample[table], rcond=None)[0]
        residuals = sample - basis @ weights
    return np.tensordot(weights, terms, 1), _spread(residuals[table])
