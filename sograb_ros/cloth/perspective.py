"""ArUco markers, how they show a tilted camera to distort areas, and other signs of a tilt.

A place is (x, y) from the photo's middle, in lengths of its longer side. A surface's horizon is
the line h · p = −1, and a pixel at p covers an area of it in proportion to (1 + h · p)⁻³.
"""

import math
from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np
from scipy.optimize import least_squares

from sograb_ros.cloth.masks import grow, hull, outline_of
from sograb_ros.cloth.photo import Mask, Photo
from sograb_ros.geometry import Array

PLAIN_TILT_DEG = 15  # a circle is then 3.4 % out of round, which no level photo of one shows

_DICTIONARY = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
_CELLS = 6  # a side, with the black border
_SHORTEST_PERIMETER = 0.08  # of the photo's long side; a smaller square gives too coarse a scale
_BORDER_ERRORS = 0.1  # share of the border's cells that may read white, from glare
_THRESHOLD_WINDOW_PX = 23  # the widest of OpenCV's three defaults, which alone ignores a weave
_CORNER_ERROR_PX = 0.5  # at least, in the working copy; it covers a lens and paper that curls
_SIGNIFICANT = 2  # standard errors; a smaller correction would add more noise than it removes
_NEAREST_HORIZON = 0.05  # of 1 + h · p; keeps the areas finite
_SKEWED_DEG = 12  # off a right angle; a cloth that is laid flat with care is nearer
_SIDE = 0.1  # of the photo's long side; a shorter edge has no sure direction
_STRAIGHT = 1 / 120  # of that side, by which a straight edge may stray


@dataclass(frozen=True)
class Perspective:
    """The view of the surface that a photo's markers lie on."""

    horizon: Array
    covariance: Array  # of the horizon
    squash: Array  # 2 x 2; undoes the foreshortening that is left once the horizon is far away
    markers: Array  # the places of their corners
    pixels: Array  # (n, 4, 2), those corners in the original photo

    @property
    def tilt_deg(self) -> float:
        """The angle from straight above at which the markers are seen."""
        middle = self.markers.mean(axis=0)
        jacobian = np.eye(2) - np.outer(middle, self.horizon) / (1 + middle @ self.horizon)
        return tilt_of(*np.linalg.svd(self.squash @ jacobian, compute_uv=False))

    def correction(self, places: Array, reference: Array) -> tuple[float, float]:
        """Return what a pixel covers at `places` over that at `reference`, and its relative error.

        It is 1 if the markers cannot tell it from 1.
        """
        (here, slope), (there, its_slope) = self._cover(places), self._cover(reference)
        error = math.sqrt((slope - its_slope) @ self.covariance @ (slope - its_slope))
        return here / there if abs(math.log(here / there)) > _SIGNIFICANT * error else 1.0, error

    def _cover(self, places: Array) -> tuple[float, Array]:
        """Return the mean area of a pixel, and how its logarithm changes with the horizon."""
        nearness = np.maximum(1 + places @ self.horizon, _NEAREST_HORIZON)
        areas = nearness**-3
        return float(areas.mean()), -3 * (areas / nearness) @ places / areas.sum()


def find_markers(photo: Photo) -> list[Array]:
    """Return each marker's four corners, in pixels of the original photo."""
    parameters = cv2.aruco.DetectorParameters()
    parameters.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
    # Strict, since lace and checks are full of things that nearly pass for a marker.
    parameters.errorCorrectionRate = 0.0
    parameters.maxErroneousBitsInBorderRate = _BORDER_ERRORS
    parameters.minMarkerPerimeterRate = _SHORTEST_PERIMETER
    parameters.adaptiveThreshWinSizeMin = parameters.adaptiveThreshWinSizeMax = _THRESHOLD_WINDOW_PX
    grey = cv2.cvtColor(photo.rgb, cv2.COLOR_RGB2GRAY)
    found, _, _ = cv2.aruco.ArucoDetector(_DICTIONARY, parameters).detectMarkers(grey)
    return [np.asarray(corners.reshape(4, 2) / photo.shrink, np.float32) for corners in found]


def marker_cells(number: int) -> Mask:
    """Return a marker's cells, from the top left: True for black."""
    return np.asarray(cv2.aruco.generateImageMarker(_DICTIONARY, number, _CELLS) == 0)


def from_markers(photo: Photo) -> Perspective | None:
    """Return the view in which all the photo's markers are squares of one size, if it has any."""
    corners = np.array(find_markers(photo))
    if not len(corners):
        return None
    places = (corners.astype(float) + 0.5 - np.divide(photo.size, 2)) / max(photo.size)
    side_px = np.sqrt(np.mean([cv2.contourArea(c) for c in corners]))
    turns = 1j ** np.arange(4)  # OpenCV lists a marker's corners clockwise

    def squash(values: Array) -> Array:
        return np.array([[1, values[2]], [0, math.exp(values[3])]])

    def misfits_px(values: Array) -> Array:
        level = places / (1 + places @ values[:2])[..., None] @ squash(values).T @ (1, 1j)
        level -= level.mean(axis=1, keepdims=True)
        spokes = (level / turns).mean(axis=1, keepdims=True)
        misfit = level / np.abs(spokes).mean() - spokes / np.abs(spokes) * turns
        return np.asarray(misfit.view(float).ravel() * side_px * photo.shrink / math.sqrt(2))

    fit = least_squares(misfits_px, np.zeros(4))
    noise = max(_CORNER_ERROR_PX, math.sqrt(np.mean(fit.fun**2)))
    covariance = noise**2 * np.linalg.pinv(fit.jac.T @ fit.jac)[:2, :2]
    return Perspective(fit.x[:2], covariance, squash(fit.x), places.reshape(-1, 2), corners)


def from_above(mask: Mask, view: Perspective | None, side: int) -> Array:
    """Return the homography that shows a mask from above, amid a square of `side` pixels."""
    rows, columns = mask.shape
    level = np.array([[1, 0, -columns / 2], [0, 1, -rows / 2], [0, 0, max(mask.shape)]])
    if view:
        level = np.block([[view.squash, np.zeros((2, 1))], [view.horizon, 1]]) @ level
    seen = cv2.perspectiveTransform(outline_of(mask)[None].astype(float), level)[0]
    zoom = side / 2 / np.ptp(seen, axis=0).max()  # with room for a mirrored half all round
    x, y = side / 2 - zoom * (seen.min(axis=0) + seen.max(axis=0)) / 2
    return np.asarray(np.array([[zoom, 0, x], [0, zoom, y], [0, 0, 1]]) @ level)


def places_of(mask: Mask) -> Array:
    """Return the places of an even sample of a mask's pixels."""
    pixels = np.argwhere(mask)[:: 1 + np.count_nonzero(mask) // 10_000, ::-1]
    return np.asarray((pixels + 0.5 - np.divide(mask.shape[::-1], 2)) / max(mask.shape))


def tilt_of(*axes: float) -> float:
    """Return the angle in degrees at which a circle looks like an ellipse with these axes."""
    return math.degrees(math.acos(min(axes) / max(axes)))


def is_skewed(surface: Mask) -> bool:
    """Return whether the long straight edges of a rectangular thing are plainly out of square."""
    slack, headings = max(1, round(_STRAIGHT * max(surface.shape))), []
    corners = cv2.approxPolyDP(outline_of(surface), slack, closed=True)[:, 0]
    # Edges that lie well inside its hull are the cloth's, and those along the frame the photo's.
    outer = ~grow(hull(surface), -4 * slack) & grow(np.ones_like(surface), -slack)
    for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        x, y = np.linspace(start, end).astype(int).T
        if math.dist(start, end) > _SIDE * max(surface.shape) and outer[y, x].mean() > 1 / 2:
            headings.append(math.degrees(math.atan2(*(end - start))))
    if len(headings) > 4:  # a round table
        return False
    return any(abs((a - b + 45) % 90 - 45) > _SKEWED_DEG for a, b in combinations(headings, 2))
