"""Split points into the separate things that they lie on."""

from itertools import compress

import numpy as np
from scipy.sparse import coo_matrix, csgraph

from sograb_ros.geometry import Array
from sograb_ros.grasp.points import reach_of, some
from sograb_ros.neighbours import Tree

_NEIGHBOURS = 9  # counting the point itself; with fewer, a random sample of a surface falls apart
_STRETCH = 1.5  # of the lesser neighbourhood's radius; a stray point must not bridge two things
_SPECK = 10  # points; a piece with fewer is the tail of the noise on something removed
_SAMPLE = 400  # points of a piece, from which its gaps are measured
_WIDEST = 0.15  # m; a larger piece reaches no further than one of this size
_GAP = 0.25  # of a piece's size; pieces this close are one thing, split by a shadow
_MOST = 24  # pieces; a scene has no more that could be the object


def things_in(points: Array, low: Array | None = None) -> list[Array]:
    """Return the indices of each thing among at least one point. The largest comes first.

    Near pieces are one thing. Two that both have `low` points stand by themselves, and must be
    nearer still.
    """
    pieces = _pieces(points)
    sizes = np.array([min(2 * reach_of(points[piece])[1], _WIDEST) for piece in pieces])
    stands = np.array([low is not None and low[piece].any() for piece in pieces])
    samples = [points[some(piece, _SAMPLE)] for piece in pieces]
    starts, every = np.cumsum([0, *map(len, samples[:-1])]), np.vstack(samples)
    gaps = [np.minimum.reduceat(Tree(points[piece]).nearest(every)[0], starts) for piece in pieces]
    shares = np.where(np.outer(stands, stands), _GAP / 3, _GAP)
    thing = csgraph.connected_components(gaps < shares * np.maximum.outer(sizes, sizes))[1]
    things = [np.concatenate(list(compress(pieces, thing == each))) for each in np.unique(thing)]
    return sorted(things, key=len, reverse=True)


def _pieces(points: Array) -> list[Array]:
    """Link each point to its neighbours, however far apart the points lie there."""
    found = Tree(points).nearest(points, _NEIGHBOURS)
    distances, near = (each.reshape(len(points), -1) for each in found)
    radii = distances[:, -1]
    starts, rank = np.nonzero(distances <= _STRETCH * np.minimum(radii[:, None], radii[near]))
    links = np.ones(len(starts), bool), (starts, near[starts, rank])
    piece = csgraph.connected_components(coo_matrix(links, (len(points),) * 2), directed=False)[1]
    sizes = np.bincount(piece)
    largest = np.argsort(-sizes, kind="stable")[:_MOST]
    least = min(_SPECK, sizes.max())
    return [np.flatnonzero(piece == each) for each in largest if sizes[each] >= least]
