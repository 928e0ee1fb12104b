"""A photo as a graph of small patches, each with one colour and one texture."""

import cv2
import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from sograb_ros.cloth.masks import frame_of, grow, touching
from sograb_ros.cloth.photo import Mask, Rgb, fit
from sograb_ros.geometry import Array

BLACK_LEVEL = 16  # of 255; keeps the logarithm of a dark pixel steady
_LONG_SIDE_PX, _ALONG = 640, 78  # the picture that is divided, and the patches along it
# Lightness and two tints, from the logarithms of red, green and blue. Shade changes only the first.
_AXES = np.array([[1, 1, 1], [1.5, 0, -1.5], [0.75, -1.5, 0.75]], np.float32) / 3
_JOINT_PX, _INK = 15, 40  # a joint is under half as wide, and differs by so much of 255
_SMOOTHEST = 0.002  # of lightness, about half a grey level


class Superpixels:
    """Patches that end at the photo's edges. Lengths and areas are in those of a mean patch."""

    def __init__(self, rgb: Rgb) -> None:
        small = _without_joints(fit(rgb, _LONG_SIDE_PX))
        logs = cv2.transform(np.log(small.astype(np.float32) + BLACK_LEVEL), _AXES)
        fine, side = _gradient(logs, 1), max(3, round(max(small.shape) / _ALONG))
        slope = np.sqrt(sum(cv2.split(fine**2)))
        self.labels = labels = _watershed(small, slope, side)
        self._pixels = np.bincount(labels.ravel())
        self.areas, self.count = self._pixels / side**2, len(self._pixels)
        self.on_frame = np.bincount(frame_of(labels), minlength=self.count) / side

        # Medians, and little weight on slopes, keep an edge out of the look of what is beside it.
        light = cv2.GaussianBlur(logs[..., 0], (0, 0), 0.6)
        texture = np.log(cv2.medianBlur(np.abs(light - cv2.medianBlur(light, 5)), 5) + _SMOOTHEST)
        weights = 1 / (cv2.GaussianBlur(slope, (0, 0), 1) + 5 * _SMOOTHEST)
        layers = *cv2.split(cv2.medianBlur(logs, 5)), texture
        self.looks = np.transpose([self.mean(v * weights) for v in layers] / self.mean(weights))

        one = np.r_[labels[:, :-1].ravel(), labels[:-1].ravel()]
        other = np.r_[labels[:, 1:].ravel(), labels[1:].ravel()]
        apart = one != other
        keys = np.minimum(one, other)[apart] * self.count + np.maximum(one, other)[apart]
        keys, border, pixels = np.unique(keys, return_inverse=True, return_counts=True)
        self.pairs, self.lengths = np.divmod(keys, self.count), pixels / side
        # The broad part of the gradient is all that a soft shadow has.
        sharp = cv2.dilate((fine - 1.3 * _gradient(logs, 4)).clip(0), np.ones((3, 3)))
        along = np.r_[sharp[:, :-1].reshape(-1, 3), sharp[:-1].reshape(-1, 3)][apart]
        self.edges = np.column_stack([np.bincount(border, each) / pixels for each in along.T])

    def mean(self, picture: Array) -> Array:
        """Return the mean of a picture over each patch."""
        if picture.dtype == bool:  # three times as quick
            return np.bincount(self.labels[picture], minlength=self.count) / self._pixels
        return np.bincount(self.labels.ravel(), picture.ravel()) / self._pixels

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
        network.eliminate_zeros()
        spare = network - csgraph.maximum_flow(network, source, sink).flow
        return np.isin(patches, csgraph.breadth_first_order(spare > 0, source)[0])


def _without_joints(rgb: Rgb) -> Rgb:
    """Wipe off the thin lines that run out of the photo."""
    wiped = cv2.medianBlur(rgb, _JOINT_PX)
    thin = np.max(cv2.split(cv2.absdiff(rgb, wiped)), axis=0) > _INK
    joints = touching(grow(thin, 1), ~grow(np.ones_like(thin), -_JOINT_PX))
    return np.asarray(cv2.copyTo(wiped, joints.view(np.uint8), rgb.copy()), np.uint8)


def _gradient(picture: Array, blur: float) -> Array:
    smooth = cv2.GaussianBlur(picture, (0, 0), blur)
    return np.sqrt(cv2.Sobel(smooth, -1, 1, 0) ** 2 + cv2.Sobel(smooth, -1, 0, 1) ** 2) / 8


def _watershed(rgb: Rgb, slope: Array, side: int) -> Array:
    """Grow a patch from the flattest pixel in each square of a grid."""
    rows, columns = np.array(slope.shape) // side
    squares = slope[: rows * side, : columns * side].reshape(rows, side, columns, side)
    flattest = squares[:, 1:-1, :, 1:-1].swapaxes(1, 2).reshape(rows, columns, -1).argmin(axis=2)
    y, x = np.indices((rows, columns)) * side + 1 + np.divmod(flattest, side - 2)
    seeds = np.zeros(slope.shape, np.int32)
    seeds[y, x] = 1 + np.arange(rows * columns).reshape(rows, columns)
    labels = watershed(rgb, seeds).astype(np.float32)
    while (labels < 1).any():  # the lines between patches go to a neighbour
        labels = np.where(labels < 1, cv2.dilate(labels, np.ones((3, 3))), labels)
    return labels.astype(np.intp) - 1


def watershed(rgb: Rgb, seeds: Array) -> Array:
    """Spread the labels above 0 to the steepest lines between them, which get −1."""
    # OpenCV overwrites the outermost pixels.
    picture = np.pad(cv2.GaussianBlur(rgb, (0, 0), 1), ((1, 1), (1, 1), (0, 0)), "edge")
    return cv2.watershed(picture, np.pad(seeds, 1).astype(np.int32))[1:-1, 1:-1]
