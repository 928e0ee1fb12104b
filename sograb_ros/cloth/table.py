"""Decide what is table. The cloth is the rest, whatever its colours.

A patch is table if its look is commoner on the known table than elsewhere. A minimum cut weighs
that against the length of the outline, which is cheap only along an edge. What the cut leaves out
is then known table, and so is all that a flood reaches from there without crossing an edge.
Looks and edges are measured against the table's own grain, so no contrast is fixed beforehand.
"""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage
from scipy.sparse import csgraph

from sograb_ros.cloth import masks
from sograb_ros.cloth.masks import Hints, closed, filled, grow, main_piece, trimmed
from sograb_ros.cloth.photo import Mask
from sograb_ros.cloth.superpixels import Superpixels
from sograb_ros.geometry import SIGMAS_PER_MEDIAN, Array

_RIM = 0.025  # of the photo's side; so much of the surface's rim is taken for table at first
# The least grain that a table is credited with, for JPEG's blocks and the light's colour.
_LOOK_GRAIN = np.array([0.025, 0.0075, 0.0075, 0.09])  # lightness, two tints and texture
_EDGE_GRAIN = np.array([0.002, 0.0008, 0.0008])  # of the first three, in a pixel
_ALIKE, _EDGE = 2.8, 1.4  # grains: the width of a look, and the step that makes an edge
_POOLED = 1.2  # grains; under the width of a look, so pooling barely moves the odds
_TAPE_PX = 6  # half of the widest tape, 2 cm in a view of 1 m; it encloses nothing
_SUREST = 1.1  # the most that one patch's look counts, as the logarithm of the odds
_RARE = 0.0008  # of the table; a look that is rarer there is not the table's
_OUTLINE_COST, _EDGE_COST = 4.2, 0.07  # of a patch's side in those odds; the share left on an edge
_FLOOD_PATCHES, _FLOOD_GRAINS = 12, 0.3  # a flood fades over this distance, or such an edge
_SHADE, _SHADED = 0.8, 0.2  # the logarithm of the light that a shadow takes, and its prior odds
_LEANINGS = (-0.2, 0.2, 0.2)  # towards cloth in each round; at first, table passes for it easily


class TableModel:
    """How the patches on a `surface`, such as the whole photo, resemble and adjoin each other."""

    def __init__(self, patches: Superpixels, surface: Mask) -> None:
        self.patches, (one, other) = patches, patches.pairs
        depth = patches.mean(ndimage.distance_transform_cdt(np.pad(surface, 1))[1:-1, 1:-1])
        self._beyond = patches.mean(surface) < 0.9
        self.rim = (depth < _RIM * np.sqrt(surface.size)) & ~self._beyond
        margin = (depth < 3 * _RIM * np.sqrt(surface.size)) & ~self._beyond
        outer = margin[one] & margin[other]
        steps = (patches.looks[one] - patches.looks[other])[outer]
        spread = np.hypot(SIGMAS_PER_MEDIAN * np.median(np.abs(steps), axis=0), _LOOK_GRAIN)
        gentle = np.linalg.norm(steps / spread, axis=1) < 4  # the rest cross clutter
        steps, self.plain = steps[gentle], bool(gentle.mean() > 0.85)
        grain = np.linalg.cholesky(steps.T @ steps / max(1, len(steps)) + np.diag(_LOOK_GRAIN**2))
        looks = np.linalg.solve(grain, patches.looks.T).T

        edge_grain = np.median(patches.edges[outer], axis=0) + _EDGE_GRAIN
        sharpness = np.sqrt(np.mean((patches.edges / edge_grain) ** 2, axis=1))
        contrast = np.sqrt(np.mean((looks[one] - looks[other]) ** 2, axis=1))
        self.steps = np.sqrt(sharpness * contrast) / _EDGE  # an edge has both
        self._costs = _OUTLINE_COST * patches.lengths * (_EDGE_COST + 1 / (1 + self.steps**4))
        barriers = np.maximum(sharpness**0.75 * contrast**0.25 - 1, 0) / _FLOOD_GRAINS
        self._barriers = patches.graph(barriers + 1 / _FLOOD_PATCHES)

        # Looks that are a grain or so apart are pooled, and each pool is compared with each.
        cells = np.rint(looks / _POOLED) @ 1e3 ** np.arange(4)
        _, self._pool, sizes = np.unique(cells, return_inverse=True, return_counts=True)
        means = np.array([np.bincount(self._pool, each) / sizes for each in looks.T], np.float32)
        light = means[0, :, None] - means[0]
        unshaded = np.maximum(light, -light - np.float32(_SHADE / grain[0, 0])).clip(0)
        unlike = _ALIKE**2 + sum((each[:, None] - each) ** 2 for each in means[1:])
        self._alike, self._shaded = (
            np.square(np.square(_ALIKE**2 / (unlike + each**2))) for each in (light, unshaded)
        )

    def flood(self, sources: Mask) -> Array:
        """Return how surely each patch is of one surface with the `sources`, from 0 to 1."""
        if not sources.any():
            return np.zeros(len(sources))
        starts = np.flatnonzero(sources)
        return np.asarray(np.exp(-csgraph.dijkstra(self._barriers, False, starts, min_only=True)))

    def rest(self, table: Array, hints: Hints, bias: float = 0) -> Mask:
        """Return all that is not table, from a first guess of how surely each patch is.

        `bias` is the logarithm of the odds on cloth.
        """
        # Until more of the table is known than its rim, only doubt allows for shadows on it.
        patches, shaded = self.patches, _SHADED * (bias < 0)
        cloth = on_cloth = self.under(hints.cloth)
        on_table = self.under(hints.table, hints.markers)
        given = patches.count * (1.0 * on_cloth - (on_table | self._beyond))
        as_given = np.exp(_SUREST) * self._share(self._alike, self.flood(on_table) > 0.01)
        for leaning in _LEANINGS:
            in_shade = shaded * self._share(self._shaded, table)
            as_table = np.max([self._share(self._alike, table), in_shade, as_given], axis=0)
            odds = (self._share(self._alike, 1 - table) + _RARE) / (as_table + _RARE**3)
            gains = np.clip(np.log(odds) + leaning + bias, -_SUREST, _SUREST) * patches.areas
            # The frame is no edge, unless what is surely cloth runs out of it.
            gains -= _OUTLINE_COST * patches.on_frame * (odds < np.exp(2 * _SUREST))
            kept = closed(patches.cut(gains + given, self._costs)[patches.labels], 3)
            rest = trimmed(filled(kept & grow(trimmed(kept, _TAPE_PX), _TAPE_PX)), 3)
            main = main_piece(rest, hints.cloth)
            second = main_piece(rest & ~main)
            last, cloth = cloth, patches.mean(main | second & (second.sum() > main.sum() / 2)) > 0.5
            if cloth.all() or not cloth.any() or (leaning > 0 and (cloth == last).all()):
                break
            table, shaded = self.flood(~cloth) * ~on_cloth, _SHADED
        return rest

    def widest_stretch(self, seeds: Array) -> Mask:
        """Return the largest stretch with no edge in it that holds some of these patches."""
        _, labels = csgraph.connected_components(self.patches.graph(self.steps < 1) > 0)
        sizes = np.bincount(labels, self.patches.areas) * (np.bincount(labels, seeds) > 0)
        return trimmed((labels == sizes.argmax())[self.patches.labels], 1)  # slivers spoil a hull

    def under(self, points: Sequence[masks.Point], markers: Sequence[Array] = ()) -> Mask:
        """Return the patches under these points, and under markers or the paper round them."""
        marks = masks.discs(points, shape := self.patches.labels.shape, 2)
        for corners in markers:
            paper = masks.pixels(1.3 * corners - 0.3 * corners.mean(axis=0), shape)
            marks |= masks.polygon_mask(paper, shape)
        return self.patches.mean(marks) > 0

    def on_edges(self, mask: Mask) -> float:
        """Return the share of an outline that follows edges."""
        inside, (one, other) = self.patches.mean(mask) > 0.5, self.patches.pairs
        lengths = self.patches.lengths * (inside[one] != inside[other])
        return float(lengths[self.steps > 1].sum() / (lengths.sum() or 1))

    def _share(self, kernel: Array, region: Array) -> Array:
        """Return the share of a region that looks like each patch."""
        weights = np.bincount(self._pool, region * self.patches.areas * ~self._beyond)
        return np.asarray(kernel @ (weights / (weights.sum() or 1)).astype(np.float32))[self._pool]
