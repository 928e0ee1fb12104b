"""Find where the jaws rest."""

import numpy as np
from scipy.ndimage import median_filter

from sograb_ros.foam.log import Dwell, Indices
from sograb_ros.foam.signals import follow, resolution, scatter
from sograb_ros.geometry import Array

_BAND = (0.002, 0.05)  # of the travel: the narrowest that matters, and the widest that is of use
_BAND_SIGMAS = 9  # of the position's noise, which then stays inside one band
_MAX_BANDS = 1_000_000  # bounds the time on a log of endless cycles
_NEIGHBOURS = 31  # bands whose median is the usual pace, so a change of speed is no dwell
_SLOWER = 3.5  # times the usual pace; a sharp turn costs two bands, and uneven stamps one more
_ARRIVED = 5e-4  # of the travel; a servo settles within this


def find_dwells(travel: Array, time: Array | None) -> list[Dwell]:
    """Cut the path into equal bands, and find those that took far longer than their neighbours.

    The path, not the rows, sets the scale, so the rate of sampling makes no difference.
    """
    span = float(np.ptp(travel))
    clock = np.arange(len(travel), dtype=float) if time is None or not np.ptp(time) else time
    narrowest, widest = np.multiply(_BAND, span)
    band = np.clip(
        max(_BAND_SIGMAS * scatter(travel), 1.01 * resolution(travel)), narrowest, widest
    )
    path = np.cumsum(np.abs(np.diff(follow(travel, band, travel[0]), prepend=travel[0])))
    count = int(min(path[-1] / band, _MAX_BANDS)) + 1
    marks = np.linspace(0, path[-1], count + 1)[1:-1]
    edges = np.array([0, *np.interp(marks, path, np.arange(len(path))), len(path) - 1])
    pace = np.diff(np.interp(edges, np.arange(len(path)), clock))
    is_slow = pace > _SLOWER * median_filter(pace, _NEIGHBOURS, mode="mirror")

    def at_rest(band_number: int) -> Indices:
        rows = np.arange(int(edges[band_number]), int(np.ceil(edges[band_number + 1])) + 1)
        level = np.quantile(travel[rows], 0.5, method="nearest")
        away = np.abs(travel[rows] - level)
        return rows[away <= min(6 * np.median(away) + _ARRIVED * span, band)]

    dwells: list[Dwell] = []
    for first, after in np.flatnonzero(np.diff(is_slow, prepend=0, append=0)).reshape(-1, 2):
        arrives, leaves = int(at_rest(first)[0]), int(at_rest(after - 1)[-1])
        if dwells and arrives <= dwells[-1][1]:
            arrives = dwells.pop()[0]
        if leaves - arrives > 1:
            dwells.append((arrives, leaves))
    return dwells
