"""A photo as a graph of small patches, each with one colour and one texture."""

import cv2
import numpy as np
from scipy import ndimage, sparse
from scipy.sparse import csgraph

from sograb_ros.cloth.masks import frame_of, grow, touching, trimmed
from sograb_ros.cloth.photo import Mask, Rgb, fit
from sograb_ros.geometry import Array

BLACK_LEVEL = 16  # of 255; keeps the logarithm of a dark pixel steady
_LONG_SIDE_PX, _ALONG = 640, 78  # the picture that is divided, and the patches along it
# Lightness and two tints, from the logarithms of red, green and blue. Shade changes only the first.
_AXES = np.array([[1, 1, 1], [1.5, 0, -1.5], [0.75, -1.5, 0.75]], np.float32) / 3
_JOINT_PX, _TAPE_PX, _INK = 15, 25, 40  # each is under half as wide, and differs by so much of 255
_SMOOTHEST = 0.002  # of lightness, about half a grey level


class Superpixels:
    """Patches that end at the photo's edges. Lengths and areas are in those of a mean patch."""

    def __init__(self, rgb: Rgb) -> None:
        small = _without_lines(fit(rgb, _LONG_SIDE_PX))
        logs = cv2.transform(np.log(small.astype(np.float32) + BLACK_LEVEL), _AXES)
        fine, side = _gradient(logs, 1), max(3, round(max(small.shape) / _ALONG))
        slope = np.sqrt((fine**2).sum(axis=(0, 3)))
        self.labels = labels = _watershed(small, slope, side)
        self.areas = np.bincount(labels.ravel()) / side**2
        self.count = len(self.areas)
        self.on_frame = np.bincount(frame_of(labels), minlength=self.count) / side
        rows, columns = np.indices(labels.shape) / np.reshape(labels.shape, (2, 1, 1))
        self.places = np.column_stack([self.mean(columns), self.mean(rows)])

        # Medians, and little weight on slopes, keep an edge out of the look of what is beside it.
        light = cv2.GaussianBlur(logs[..., 0], (0, 0), 0.6)
        texture = np.log(cv2.medianBlur(np.abs(light - cv2.medianBlur(light, 5)), 5) + _SMOOTHEST)
        weights = 1 / (cv2.GaussianBlur(slope, (0, 0), 1) + 5 * _SMOOTHEST)
        layers = *cv2.split(cv2.medianBlur(logs, 5)), texture
        self.looks = np.column_stack([self.mean(v * weights) / self.mean(weights) for v in layers])

        one = np.r_[labels[:, :-1].ravel(), labels[:-1].ravel()]
        other = np.r_[labels[:, 1:].ravel(), labels[1:].ravel()]
        apart = one != other
        keys = np.minimum(one, other)[apart] * self.count + np.maximum(one, other)[apart]
        keys, border, pixels = np.unique(keys, return_inverse=True, return_counts=True)
        self.pairs, self.lengths = np.divmod(keys, self.count), pixels / side
        # The broad part of the gradient is all that a soft shadow has.
        sharp = cv2.dilate(
            (np.hypot(*fine) - 1.3 * np.hypot(*_gradient(logs, 4))).clip(0), np.ones((3, 3))
        )
        along = np.r_[sharp[:, :-1].reshape(-1, 3), sharp[:-1].reshape(-1, 3)][apart]
        self.edges = np.column_stack([np.bincount(border, each) / pixels for each in along.T])

    def mean(self, picture: Array) -> Array:
        """Return the mean of a picture over each patch."""
        labels = self.labels.ravel()
        return np.asarray(np.bincount(labels, picture.ravel()) / np.bincount(labels))

    def graph(self, weights: Array) -> sparse.csr_array:
        """Return the graph that has a weight on each pair of neighbours."""
        return sparse.csr_array((weights, self.pairs), shape=(self.count,) * 2)

    def cut(self, gains: Array, costs: Array) -> Mask:
        """Return the patches whose `gains`, less the `costs` of their border, have the top sum."""
        patches, source, sink = np.arange(self.count), self.count, self.count + 1
        starts = np.r_[*self.pairs, np.full(self.count, source), patches]
        ends = np.r_[*self.pairs[::-1], patches, np.full(self.count, sink)]
        capacity = np.rint(200 * np.r_[costs, costs, gains, -gains].clip(0))  # SciPy needs integers
        network = sparse.csr_matrix((capacity.astype(np.int32), (starts, ends)), (sink + 1,) * 2)
        spare = network - csgraph.maximum_flow(network, source, sink).flow
        return np.isin(patches, csgraph.breadth_first_order(spare > 0, source)[0])


def _without_lines(rgb: Rgb) -> Rgb:
    """Wipe off joints, which run out of the photo, and tape, which is wider and straight."""
    fine, coarse = (cv2.medianBlur(rgb, window) for window in (_JOINT_PX, _TAPE_PX))
    thin, wide = (cv2.absdiff(rgb, wiped).max(axis=2) > _INK for wiped in (fine, coarse))
    joints = touching(grow(thin, 1), ~grow(np.ones_like(thin), -_JOINT_PX))
    alone = cv2.blur(wide.astype(np.float32), (_TAPE_PX,) * 2) < 0.45  # more is a print
    wide = trimmed(wide, 2) & alone
    shortest, tape = max(rgb.shape) // 6, np.zeros(wide.shape, np.uint8)
    found = cv2.HoughLinesP(wide.view(np.uint8), 1, np.pi / 180, shortest, None, shortest, 1)
    for start, end in [] if found is None else found.reshape(-1, 2, 2).tolist():
        cv2.line(tape, start, end, (1,), _TAPE_PX // 2)
    wiped = np.where(joints[..., None], fine, rgb)
    return np.where(grow(wide & (tape > 0), 1)[..., None], coarse, wiped).astype(np.uint8)


def _gradient(picture: Array, blur: float) -> Array:
    smooth = cv2.GaussianBlur(picture, (0, 0), blur)
    return np.array([cv2.Sobel(smooth, -1, 1, 0), cv2.Sobel(smooth, -1, 0, 1)]) / 8


def _watershed(rgb: Rgb, slope: Array, side: int) -> Array:
    """Grow a patch from the flattest pixel in each square of a grid."""
    rows, columns = np.array(slope.shape) // side
    squares = slope[: rows * side, : columns * side].reshape(rows, side, columns, side)
    flattest = squares[:, 1:-1, :, 1:-1].swapaxes(1, 2).reshape(rows, columns, -1).argmin(axis=2)
    y, x = np.indices((rows, columns)) * side + 1 + np.divmod(flattest, side - 2)
    seeds = np.zeros(slope.shape, np.int32)
    seeds[y, x] = 1 + np.arange(rows * columns).reshape(rows, columns)
    labels = watershed(rgb, seeds)
    nearest = ndimage.distance_transform_edt(labels < 1, return_indices=True)[1]
    return np.asarray(labels[tuple(nearest)] - 1, np.intp)


def watershed(rgb: Rgb, seeds: Array) -> Array:
    """Spread the labels above 0 to the steepest lines between them, which get −1."""
    # OpenCV overwrites the outermost pixels.
    picture = np.pad(cv2.GaussianBlur(rgb, (0, 0), 1), ((1, 1), (1, 1), (0, 0)), "edge")
    return cv2.watershed(picture, np.pad(seeds, 1).astype(np.int32))[1:-1, 1:-1]
