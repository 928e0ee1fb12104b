"""The ChArUco board that cameras are calibrated with: its pattern, and finding it in a frame."""

import io
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from sograb_ros.errors import InputError
from sograb_ros.geometry import Array, View
from sograb_ros.outputs import write_output

SIZE = np.array([0.175, 0.125])  # m, of the pattern as it is printed
_CELLS = 8  # across a square; a marker with its border takes six
_BOARD = cv2.aruco.CharucoBoard(
    (7, 5), 0.025, 0.025 * 6 / _CELLS, cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
)
_FEWEST_CORNERS = 8  # of 24; so many cannot lie on one line
_A4 = np.array([0.21, 0.297])  # m


@dataclass(frozen=True)
class Sight:
    """The board in one camera's frame."""

    corners: Array  # (n, 3) m from the board's middle: x right, y up its page, z out of it
    rays: Array  # (n, 2), x/z and y/z at which the colour image shows them
    plane: Array  # (3,) 1/m: the depth image puts the board where plane . point = 1

    def points(self, offset: Array | float = 0.0) -> Array:
        """Return the corners in the camera's frame, if its depth lies `offset` off its colour."""
        rays = np.column_stack([self.rays + offset, np.ones(len(self.rays))])
        return np.asarray(rays / (rays @ self.plane)[:, None])


def black_cells() -> Array:
    """Return the pattern's rows of cells, from the top."""
    fine = 10  # pixels a cell; OpenCV's rounding shifts a marker by up to one
    picture = _BOARD.generateImage((7 * _CELLS * fine, 5 * _CELLS * fine))
    return np.asarray(picture[fine // 2 :: fine, fine // 2 :: fine] == 0)


def write_board(path: Path) -> None:
    """Write a page to print."""
    from matplotlib.figure import Figure  # slow to load

    figure, share = Figure(figsize=tuple(_A4 / 0.0254)), SIZE / _A4
    axes = figure.add_axes((*(1 - share) / 2, *share))
    axes.imshow(black_cells(), cmap="binary", interpolation="none")
    axes.axis("off")
    figure.text(0.5, 0.728, "top: hold it here", ha="center", color="0.6", size=7)
    advice = "Print at 100 %, glue it to a flat, stiff plate, and trim it to a white rim of 10 mm."
    figure.text(0.5, 0.85, f"The board for sograb hand-eye\n{advice}", ha="center")
    figure.savefig(page := io.BytesIO(), format="pdf")
    write_output(path, page.getvalue())


def find_board(view: View) -> Sight | None:
    """Return the board, or None if too little of it shows."""
    if view.colours is None or len(view.points) == 1:
        raise InputError("finding the board takes a depth image with colour, or an organised cloud")
    grey = cv2.cvtColor(np.ascontiguousarray(view.colours), cv2.COLOR_RGB2GRAY)
    pixels, ids = cv2.aruco.CharucoDetector(_BOARD).detectBoard(grey)[:2]
    if ids is None or len(ids) < _FEWEST_CORNERS:
        return None
    pixels, inside = pixels.reshape(-1, 2), np.zeros(grey.shape, np.uint8)
    cv2.fillConvexPoly(inside, cv2.convexHull(pixels.round().astype(np.int32)), 1)
    rows, columns = np.nonzero(inside & np.isfinite(view.points[..., 2]))
    if len(rows) < inside.sum() / 4:
        return None
    points = view.points[rows, columns].astype(float)
    rays = points / points[:, 2:]
    # A view has no intrinsics, but each of its points gives its own pixel's ray.
    terms = [_quadratic(at - pixels.mean(axis=0)) for at in (np.c_[columns, rows], pixels)]
    lens = np.linalg.lstsq(terms[0], rays[:, :2], rcond=None)[0]
    kept = np.ones(len(rays), bool)
    for _ in range(3):  # a finger may hide part of it
        plane = np.linalg.lstsq(rays[kept], 1 / points[kept, 2], rcond=None)[0]
        misses = np.abs(points @ plane - 1)
        kept = misses <= 4 * np.median(misses)
    corners = np.array(_BOARD.getChessboardCorners())[ids.ravel().astype(int)] - (*SIZE / 2, 0)
    return Sight(corners * (1, -1, 1), terms[1] @ lens, plane)


def _quadratic(pixels: Array) -> Array:
    u, v = pixels.T.astype(float)
    return np.column_stack([np.ones_like(u), u, v, u * u, u * v, v * v])
