"""Tell the object's colours from those of the fingers and the table."""

import numpy as np

from sograb_ros.geometry import Array
from sograb_ros.grasp.settings import FilterSettings, Rgb

_BLACK_TO_WHITE = 255 * np.sqrt(3)  # the longest distance between two RGB colours
_LEVEL = 8  # of 255; colours this close share a bin of the palette
_BINS = 256 // _LEVEL
_RARE = 5e-4  # share of a scan below which a colour is an edge's blend, not the object's own
_TINT = 30.0  # RGB distance that noise, white balance and reflected light can explain
# Factors on the object's brightness:
ANY_LIGHT = (0.25, 1.5)  # from deep shadow to a highlight
SAME_LIGHT = (1.0, 1.0)


def as_named(colours: Array, settings: FilterSettings) -> Array:
    """Return which RGB colours, of shape (n, 3), pass the colours that the settings name."""
    reach = _BLACK_TO_WHITE * settings.colour_tolerance
    if not reach:
        return np.ones(len(colours), bool)
    if settings.keep_colour:
        wanted = _is_shade_of(colours, np.array([settings.keep_colour]), ANY_LIGHT, reach / 2)
        # A dim shade of any colour is black, and so is a black finger.
        wanted &= _further(colours, settings.colour, reach) | _is_near(settings, reach)
    else:
        wanted = _further(colours, settings.colour, reach)
    for unwanted in settings.drop_colours:
        wanted &= _further(colours, unwanted, reach)
    return wanted


def like(colours: Array, known: Array, light: tuple[float, float]) -> Array:
    """Return which `colours` a surface with the `known` ones could show under such `light`."""
    counts = np.bincount(_bins(known))
    return _is_shade_of(
        colours, _centres(np.flatnonzero(counts > _RARE * len(known))), light, _TINT
    )


def _is_near(settings: FilterSettings, reach: float) -> bool:
    return not _further(np.array([settings.keep_colour]), settings.colour, reach)[0]


def _further(colours: Array, other: Rgb, distance: float) -> Array:
    squared = np.zeros(len(colours), np.float32)
    for channel, value in enumerate(other):
        squared += np.square(colours[:, channel].astype(np.float32) - value)
    return squared > distance**2


def _is_shade_of(colours: Array, palette: Array, light: tuple[float, float], reach: float) -> Array:
    """Light scales a colour, so each known one stands for part of a line through black."""
    bins = _bins(colours)
    present = np.flatnonzero(np.bincount(bins))
    seen, palette = _centres(present), palette.astype(np.float32)
    along, squares = seen @ palette.T, np.maximum(np.square(palette).sum(axis=1), 1)
    factor = np.clip(along / squares, *light)
    apart = np.square(seen).sum(axis=1)[:, None] - 2 * factor * along + factor**2 * squares
    fits = np.zeros(_BINS**3, bool)
    fits[present] = apart.min(axis=1, initial=np.inf) < reach**2
    return np.asarray(fits.take(bins))


def _bins(colours: Array) -> Array:
    red, green, blue = (colours // _LEVEL).T.astype(np.uint16, order="C")
    return np.asarray((red * _BINS + green) * _BINS + blue, np.intp)


def _centres(bins: Array) -> Array:
    levels = np.column_stack(np.unravel_index(bins, (_BINS,) * 3))
    return ((levels + 0.5) * _LEVEL).astype(np.float32)
