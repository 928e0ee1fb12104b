"""Tell the object's colours from those of the fingers and the table."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import ndimage

from sograb_ros.colour import to_lab
from sograb_ros.geometry import Array
from sograb_ros.grasp.settings import FilterSettings, Rgb

_BLACK_TO_WHITE = 255 * np.sqrt(3)  # the longest distance between two RGB colours
_BLACK = (0, 0, 0)
_ANY_LIGHT = (0.25, 1.5)  # factors on a colour's brightness, from deep shadow to a highlight
# Factors on a known colour's brightness, and how often a hand's shadow or a turn gives each.
_LIGHTS = {1.0: 0.8, 0.75: 0.1, 1.25: 0.08, 0.55: 0.02}
_SAMPLE = 3000  # colours that make a palette
_STEP = np.array([6, 3.5, 3.5], np.float32)  # CIELAB; a camera's noise, and more in lightness
_BINS = np.array([18, 48, 48])
_BLUR = [ndimage.gaussian_filter1d(np.eye(n, dtype=np.float32), 1, truncate=3) for n in _BINS]
_RARE = 1e-4  # of a palette in one bin; a colour as rare as this says nothing


@dataclass(frozen=True)
class Palette:
    """How often something shows each colour."""

    shares: Array  # of the bins of CIELAB

    @classmethod
    def of(cls, colours: Array, relit: bool = False) -> Self:
        """Learn from (n, 3) RGB colours. If `relit`, expect them in another light too."""
        colours = colours[:: len(colours) // _SAMPLE + 1]
        counts = np.zeros(_BINS.prod(), np.float32)
        for factor, share in _LIGHTS.items() if relit else [(1.0, 1.0)]:
            bins = bins_of(np.minimum(factor * colours, 255))
            np.add.at(counts, bins, share / max(len(colours), 1))
        across = _BLUR[1] @ counts.reshape(_BINS) @ _BLUR[2]
        return cls((_BLUR[0] @ across.reshape(_BINS[0], -1)).ravel())

    def against(self, rival: "Palette", bins: Array) -> Array:
        """Say how much each colour's bin speaks for this palette (1) or for the rival (-1)."""
        own, other = self.shares.take(bins) + _RARE / 10, rival.shares.take(bins) + _RARE
        return np.asarray((own - other) / (own + other))

    def holds(self, bins: Array) -> Array:
        """Return which colours' bins it shows often."""
        return np.asarray(self.shares.take(bins) > 10 * _RARE)


def bins_of(colours: Array) -> Array:
    """Return the bin of each RGB colour."""
    along = zip(to_lab(colours).T, _STEP, (0, *_BINS[1:] / 2), strict=True)
    steps = tuple((axis / step + first).astype(np.intp) for axis, step, first in along)
    return np.asarray(np.ravel_multi_index(steps, tuple(_BINS), "clip"))


def is_black(colours: Array) -> Array:
    """Return which RGB colours are those of the paper's gripper."""
    return ~_further(colours, _BLACK, _BLACK_TO_WHITE * FilterSettings().colour_tolerance)


def as_named(colours: Array, settings: FilterSettings) -> Array:
    """Return which RGB colours, of shape (n, 3), pass the colours that the settings name."""
    reach, wanted = _BLACK_TO_WHITE * settings.colour_tolerance, np.ones(len(colours), bool)
    unwanted = list(settings.drop_colours)
    if own := settings.keep_colour:
        # Light scales a colour, and a dim shade of any is black, as a black finger is.
        light = (colours @ np.array(own, np.float32) / max(np.dot(own, own), 1)).clip(*_ANY_LIGHT)
        wanted = np.linalg.norm(colours - light[:, None] * own, axis=1) < reach / 2
        unwanted += [settings.colour] * bool(_further(np.array([own]), settings.colour, reach)[0])
    elif settings.colour != _BLACK or not settings.find_object:  # the search keeps a dark object
        unwanted.append(settings.colour)
    for colour in unwanted:
        wanted &= _further(colours, colour, reach)
    return np.asarray(wanted | (not reach))


def _further(colours: Array, other: Rgb, distance: float) -> Array:
    squared = np.zeros(len(colours), np.float32)
    for channel, value in enumerate(other):
        squared += np.square(colours[:, channel].astype(np.float32) - value)
    return squared > distance**2
