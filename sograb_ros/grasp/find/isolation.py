"""Say which points of one frame are the object's, once its place is known."""

from dataclasses import replace

import numpy as np

from sograb_ros.caveats import Caveat, GraspWarning
from sograb_ros.geometry import Array
from sograb_ros.grasp.body.fingers import Fingers
from sograb_ros.grasp.find.choice import LARGEST, Thing
from sograb_ros.grasp.find.colours import is_black
from sograb_ros.grasp.find.frame import Frame
from sograb_ros.grasp.find.nearby import CLEAR, Nearby
from sograb_ros.grasp.find.support import FURNITURE, Layout
from sograb_ros.grasp.find.things import things_in
from sograb_ros.grasp.find.tracking import Known
from sograb_ros.grasp.points import reach_of
from sograb_ros.grasp.scan import MIN_POINTS
from sograb_ros.neighbours import Tree

_STRIP = 0.12  # of the object's radius; a narrower strip of some colour follows the shape
# Evidence:
_SURE = 100.0  # that no cut overrules
_SHAPE = 0.5  # for surface that lies where the first capture had it
_BENEFIT = 0.15  # for what is probably the object
_DOUBT = 0.02  # where nothing speaks, so that a patch goes with whatever it joins
_ALIKE = 0.06  # the most that colour says for other surface, since fingers may share a colour
_SHARED = -0.2  # the most that a colour of the object's own says against it
# Distances from the object's centre, in its radii, and what each says. Dough can spread to 1.6.
_REACH = (1.1, 1.6, 1.9, 2.1), (-_DOUBT, -_BENEFIT, -1, -10)
_HAND = 0.01  # of the patches; so many past that reach, and new, are a hand
_UNLIKE = 0.2  # mean likeness, below which the first shape is no guide
_STICKS_OUT = 1.1  # times the radius of the rest; a dark mark on it reaches less far
_SHARES = (0.03, 0.07, 0.15, 0.3, 0.5, 0.75)  # of a thing that is held, which the object may be
_PLAINLY = 0.9  # a larger part must be so much better, since to miss some is safer than a finger
_COARSE = 1 / 8  # of the patches; an object with fewer is cut too roughly
_THREAD = 1.7  # times the usual reach of a patch's neighbours; a camera smears things into threads
_LINK = 0.3  # patches of outline that a whole link counts for, so that a smooth cut counts twice


def standing(layout: Layout, thing: Thing, seed: Array | None, warnings: list[Caveat]) -> Array:
    """Return the points of a thing in the first capture, less whatever else it touches."""
    frame, centre, radius = layout.frame, thing.centre, thing.radius
    if too_large := seed is not None and 2 * radius > LARGEST:
        centre, radius = np.asarray(seed), 0.7 * LARGEST
    reach, widest = 4 * radius, np.inf
    if layout.supports:
        reach, widest = 1.4 * radius, min(radius, FURNITURE)
    if not (near := Nearby.of(frame, centre, radius, reach, widest)):
        return frame.masked()
    graph, patches = near.graph, near.graph.surface.points
    radii, evidence = graph.surface.radii, np.full(len(patches), _DOUBT)
    high = np.flatnonzero((near.low < 1) & (radii < _THREAD * np.median(radii)))
    anchors = Tree(patches[high]).nearest(thing.points if seed is None else seed[None])[1]
    pieces = things_in(patches[high], graph.beside(near.low > 0)[high])
    main = max(pieces, key=lambda piece: np.isin(anchors, piece).sum())
    for piece in pieces:
        is_own = piece is main or np.isin(piece, anchors).mean() > 0.2
        evidence[high[piece]] = _BENEFIT if is_own else -_SURE
    own = graph.cut(evidence + near.by_table(evidence > _DOUBT), _STRIP * radius)
    own &= np.isin(joined := graph.pieces(own), joined[evidence > _DOUBT])
    if near.colours is not None and not thing.stands:  # so it may be in the paper's gripper
        black = is_black(near.colours)
        if (fingers := _black_fingers(near, own, black)).any():
            return near.points_of(own & ~fingers, 1.0 - black)

    apart = np.linalg.norm(patches - (centre if seed is None else seed), axis=1)
    at_a_side = graph.means(frame.sides[:, near.indices].sum(axis=0)) > 0.5
    outside = at_a_side | (too_large & (apart > radius))
    if not ((own & outside).any() and frame.has_pixels and (layout.supports or seed is not None)):
        return near.points_of(own)
    part = _compact_part(near, own, int(np.where(own, apart, np.inf).argmin()))
    if (part & (outside | graph.beside(own & ~part))).any():
        warnings.append(GraspWarning.NOT_ALONE())
    kept = near.points_of(part, near.by_colour(near.palette(part), ~part))
    if kept.sum() < MIN_POINTS or part.sum() == own.sum() or part.mean() > _COARSE:
        return kept
    known = Known.of(frame.scan.only(kept))  # and cut again, with patches that suit its size
    return held(frame, replace(known, scenery=known.scenery[:0]), known.centre, None)


def _black_fingers(near: Nearby, own: Array, black: Array) -> Array:
    """Return the black parts that stick out of a brighter thing."""
    graph, dark = near.graph, own & (near.graph.means(black) > 0.5)
    if (bright := own & ~dark).sum() < own.sum() / 5:
        return np.zeros(len(own), bool)
    centre, radius = reach_of(graph.surface.points[bright])
    far = dark & (np.linalg.norm(graph.surface.points - centre, axis=1) > _STICKS_OUT * radius)
    return np.isin(piece := graph.pieces(dark), piece[far])


def _compact_part(near: Nearby, own: Array, seed: int) -> Array:
    """Cut parts of several sizes round a seed, and return the one with the least outline."""
    graph, surface, best = near.graph, near.graph.surface, (np.inf, own)
    distances = np.where(own, graph.distances(seed), np.inf)
    whole = graph.pieces(own)
    for share in (*_SHARES, 1):
        part = distances <= np.sort(distances)[int(share * (own.sum() - 1))]
        for _ in range(2 if share < 1 else 0):
            core = part & (distances <= np.median(distances[part]))
            colour = graph.means(near.by_colour(near.palette(core), own & ~part))
            evidence = np.where(own, colour + np.where(part, _BENEFIT, -_BENEFIT), -_SURE)
            evidence[seed] = _SURE
            radius = max(reach_of(surface.points[part])[1], surface.pitch)
            part = graph.cut(evidence, _STRIP * radius)
        piece = graph.pieces(part)
        part = part & ((piece == piece[seed]) | (whole != whole[seed]))  # no islands of like colour
        links = graph.strengths[part[graph.ends[0]] & ~part[graph.ends[1]]].sum()
        cost = near.raggedness(part) + _LINK * links / np.sqrt(part.sum())
        if part[surface.patch_of].sum() >= MIN_POINTS and cost < _PLAINLY * best[0]:
            best = cost, part
    return best[1]


def held(frame: Frame, known: Known, centre: Array, fingers: Fingers | None) -> Array:
    """Return the object's points in a later capture, given about where its `centre` now is."""
    radius = known.radius
    if not (near := Nearby.of(frame, centre, radius, _REACH[0][-1] * radius, radius)):
        return frame.masked()
    graph, patches = near.graph, near.graph.surface.points
    likeness = known.likeness(graph.surface, centre)
    within = (distances := np.linalg.norm(patches - centre, axis=1) / radius) < _REACH[0][0]
    if likeness @ within < _UNLIKE * within.sum():  # it has been turned far, or reshaped
        likeness = _UNLIKE * within
    # Unless something leads away, as a hand must, all that has the object's colours is the object.
    stayed = known.stayed(patches)
    in_hand = np.mean((distances > _REACH[0][1]) & (stayed == 0) & (near.low == 0)) > _HAND
    place = (np.interp(distances, *_REACH) if in_hand else _DOUBT) + _SHAPE * likeness - stayed
    familiar = np.ones(len(near.indices), bool)
    if known.palette and near.colours is not None:
        familiar = known.palette.holds(near.bins)
    if fingers:
        place -= fingers.covers(patches, known.top, graph.means(familiar) > 0.5)
    own, least = place > -CLEAR, np.where(familiar, _SHARED * in_hand, -1.0)
    for _ in range(2):  # the second learns the colours of what the first has cut away
        colour = np.maximum(near.by_colour(known.palette, ~own), least)
        evidence = place + np.minimum(graph.means(colour), _ALIKE + likeness) + near.by_table(own)
        own = graph.cut(evidence, _STRIP * radius)
    return near.points_of(own, colour)
