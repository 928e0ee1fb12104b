"""Surface normals, and which way they point."""

import numpy as np
from scipy.sparse import csgraph, csr_matrix

from sograb_ros.geometry import Array, dot

_LINKS = 8  # neighbours through which an orientation spreads
_HINT = 0.25  # how much the frame says of which side is out; a rounded shape outvotes it
_GRAZING = np.sin(np.radians(45))  # a normal fitted across a square edge is 45° off either face
_IN_VIEW = np.cos(np.radians(35))  # a depth camera sees this far from its z axis


def fit_normals(points: Array, neighbours: Array) -> tuple[Array, Array, Array]:
    """Fit a plane to each row of `neighbours`, which are indices with the nearest first.

    Return its unit normal (of either sign), the offset from that first point to its centre, and
    about its thickness over its width.
    """
    indices = np.ascontiguousarray(neighbours.T, np.intp)
    axes = np.ascontiguousarray((points - points[0]).T, np.float32)
    offsets = axes.take(indices, axis=1)
    offsets -= offsets[:, :1].copy()
    centres = offsets.mean(axis=1)
    offsets -= centres[:, None]
    scatter = np.einsum("ikn,jkn->ijn", offsets, offsets).astype(float)
    scatter /= np.trace(scatter) + 1e-30
    scatter += 1e-6 * np.eye(3)[..., None]  # points on a line still get some normal

    # The normal is the adjugate's dominant eigenvector. Squaring finds it far faster than `eigh`.
    power = np.cross(scatter[[1, 2, 0]], scatter[[2, 0, 1]], axis=1)
    power = np.ascontiguousarray(power)
    for _ in range(4):
        power /= np.trace(power)
        power = np.einsum("ijn,jkn->ikn", power, power)
    normals = power[np.einsum("iin->in", power).argmax(axis=0), :, np.arange(len(neighbours))]
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    thickness = np.einsum("ni,ijn,nj->n", normals, scatter, normals)
    return normals, centres.T, np.sqrt(2 * thickness / (1 - thickness))


def outwardness(points: Array, normals: Array) -> float:
    """Return how plainly consistent normals point outwards (above 0) or inwards, up to about 1.

    Out is away from the centre. A flat scan faces up, or its origin if that can be a camera's.
    """
    centre, radius = points.mean(axis=0), np.sqrt(points.var(axis=0).sum())
    distance = np.linalg.norm(centre)
    from_camera = abs(centre[2]) > _IN_VIEW * distance > 4 * radius
    hint = -centre / distance if from_camera else np.array([0, 0, 1])
    return float(np.einsum("ij,ij->", normals, (points - centre) / radius + _HINT * hint)) / len(
        points
    )


def orient_by_sight(normals: Array, neighbours: Array, sights: Array, views: Array) -> Array:
    """Return which normals face along their lines of sight, given as unit vectors.

    A normal fitted across a sharp edge can lean away from the camera that saw it. So those that
    graze their line follow their neighbours in the same view; another may see a wall's far side.
    """
    facing = dot(normals, sights)
    grazing = np.flatnonzero(np.abs(facing) < _GRAZING)
    ring = neighbours[grazing]
    agreement = np.einsum("nkj,nj->nk", normals.take(ring, axis=0), normals[grazing])
    votes = agreement * np.square(agreement) * (views[ring] == views[grazing, None])
    for _ in range(3):
        facing[grazing] = np.einsum("nk,nk->n", votes, facing[ring]) / ring.shape[1]
    return np.asarray(facing >= 0)


def orient_by_shape(points: Array, normals: Array, neighbours: Array) -> Array:
    """Return which normals point outwards, judged from the shape alone.

    Neighbours are made to agree along the smoothest paths (Hoppe et al., 1992). Each connected
    piece then faces away from the centre, and the way that the largest piece faces.
    """
    count = len(points)
    ends = neighbours[:, 1 : _LINKS + 1].astype(np.int32)
    starts = np.repeat(np.arange(count, dtype=np.int32), ends.shape[1])
    ends = ends.ravel()
    steps = points[ends] - points[starts]
    steps /= np.linalg.norm(steps, axis=1, keepdims=True)
    bend = 1 - np.abs(dot(normals[starts], normals[ends]))
    # A step along the normal crosses a thin wall, whose two sides face opposite ways.
    across = np.abs(dot(normals[starts], steps))
    graph = csr_matrix((1 + bend + across, (starts, ends)), shape=(count, count))
    forest = csgraph.minimum_spanning_tree(graph)
    _, piece = csgraph.connected_components(forest, directed=False)
    roots = np.unique(piece, return_index=True)[1]
    parent = csgraph.dijkstra(forest, False, roots, return_predecessors=True, min_only=True)[1]
    parent[roots] = roots

    signs = np.where(dot(normals, normals[parent]) < 0, -1.0, 1.0)
    while (parent != parent[parent]).any():  # each pass doubles the reach towards the root
        signs, parent = signs * signs[parent], parent[parent]

    normals = normals * signs[:, None]
    radial = (points - points.mean(axis=0)) / np.sqrt(points.var(axis=0).sum())
    votes = np.bincount(piece, dot(normals, radial))
    largest = np.bincount(piece).argmax()
    votes[largest] = outwardness(points[piece == largest], normals[piece == largest])
    votes[largest] *= np.sum(piece == largest)
    facing = np.copysign(1, votes[largest]) * normals[piece == largest].mean(axis=0)
    votes += 2 * np.bincount(piece, normals @ facing)
    return np.asarray(signs * np.copysign(1, votes[piece]) > 0)
