"""Say which points of one frame are the object's, once its place is known."""

from sograb_ros.grasp.find.colours import bins_of
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from sograb_ros.caveats import Caveat, GraspWarning
from sograb_ros.geometry import Array
from sograb_ros.grasp.body.fingers import Fingers
from sograb_ros.grasp.find.choice import LARGEST, Thing
from sograb_ros.grasp.find.colours import Palette
from sograb_ros.grasp.find.cut import Graph
from sograb_ros.grasp.find.frame import Frame
from sograb_ros.grasp.find.layout import Layout, Nearby, nearby
from sograb_ros.grasp.find.things import things_in
from sograb_ros.grasp.find.tracking import Known
from sograb_ros.grasp.points import reach_of
from sograb_ros.grasp.scan import MIN_POINTS, Scan
from sograb_ros.neighbours import Tree

_STRIP = 0.12  # of the object's radius; a narrower strip of some colour follows the shape
_BENEFIT = 0.15  # of full evidence, for what is near the object and has nothing against it
_SHAPE = 0.5  # evidence for surface that lies where the first capture had it
_SURE = 100.0  # evidence that no cut overrules
_CLEAR = 0.5  # evidence on which a single point is kept or dropped
_LOW = 3.0  # bands; a camera rounds the foot of an object off into the table up to here
_LEVEL = 0.85  # a cosine; a low patch that lies as flat as this is the table's
_FATTENED = 3  # pixels by which stereo matching spreads an object over what is behind it
_SHARES = (0.03, 0.07, 0.15, 0.3, 0.5, 0.75)  # of a thing that is held, which the object may be
# Distances from the object's centre, in its radii, and what each says. Dough can spread to 1.6.
_REACH = (1.1, 1.6, 1.9, 2.1), (-0.02, -_BENEFIT, -1, -10)


def standing(layout: Layout, thing: Thing, seed: Array | None, warnings: list[Caveat]) -> Array:
    """Return the points of a thing in the first capture, less whatever holds it at a `seed`."""
    frame, centre, radius = layout.frame, thing.centre, thing.radius
    if seed is not None and 2 * radius > LARGEST:
        centre, radius = seed, 0.7 * LARGEST
    near = nearby(
        frame,
        centre,
        radius,
        (1.4 if layout.supports else 4) * radius,
        radius if layout.supports else np.inf,
    )
    if not (loose := _Loose.of(near)):
        return np.zeros(len(frame.scan), bool)
    graph, patches = loose.graph, loose.graph.surface.points
    aim = np.median(thing.points, axis=0) if seed is None else seed
    anchors = Tree(patches).nearest(thing.points if seed is None else seed[None])[1]
    pieces = things_in(patches, graph.means(near.heights[loose.points] < _LOW) > 0)
    own, others = np.zeros((2, len(patches)), bool)
    main = max(pieces, key=lambda piece: np.isin(anchors, piece).sum())
    for piece in pieces:
        (own if piece is main or np.isin(piece, anchors).mean() > 0.2 else others)[piece] = True
    specks = ~own & ~others
    at_side = frame.sides[near.indices[loose.points]].any(axis=1)
    apart = np.linalg.norm(patches - aim, axis=1)
    outside = own & ((graph.means(at_side) > 0.5) | (apart > radius) & (2 * thing.radius > LARGEST))
    if outside.any() and (layout.supports or seed is not None):
        own = _let_go(loose, own, outside, int(apart.argmin()), warnings)
    evidence = np.select([own, specks], [_BENEFIT, -_BENEFIT / 10], -_SURE) + loose.off_table(own)
    own = graph.cut(evidence, _STRIP * reach_of(patches[own])[1])
    return _points(frame, loose, own, None)


def _let_go(
    loose: "_Loose", own: Array, outside: Array, seed: int, warnings: list[Caveat]
) -> Array:
    """Part a thing from what leads away from it, such as fingers, if they meet at a joint."""
    graph = loose.graph
    distances, tried = np.where(own & ~outside, graph.distances(seed), np.inf), []
    for share in _SHARES:
        part = np.isfinite(distances) & (distances <= np.sort(distances)[int(share * own.sum())])
        for _ in range(2):
            if part.sum() < 10:
                break
            colour = graph.means(loose.colour(loose.palette(part), own & ~part))
            evidence = np.where(
                own & ~outside, colour + np.where(part, _BENEFIT, -_BENEFIT), -_SURE
            )
            evidence[seed] = _SURE
            part = graph.cut(evidence, _STRIP * reach_of(graph.surface.points[part])[1])
        links = graph.strengths[part[graph.ends[0]] & (own & ~part)[graph.ends[1]]]
        if part.sum() >= 10:
            tried.append(((1 + links.sum()) / np.sqrt(part.sum()), len(links), part))
    _, links, part = min(tried, key=lambda each: each[0], default=(0, 1, own))
    warnings += [GraspWarning.NOT_ALONE()] * bool(links)
    return part


def held(frame: Frame, known: Known, centre: Array, fingers: Fingers | None) -> Array:
    """Return the object's points in a later capture, given about where its `centre` now is."""
    radius = known.radius
    near = nearby(frame, centre, radius, _REACH[0][-1] * radius, radius)
    if not (loose := _Loose.of(near)):
        return np.zeros(len(frame.scan), bool)
    graph, patches = loose.graph, loose.graph.surface.points
    distances = graph.means(near.distances[loose.points]) / radius
    place = np.interp(distances, *_REACH) - known.stayed(patches)
    likeness = known.likeness(graph.surface, centre)
    place += _SHAPE * likeness
    if fingers:
        place -= fingers.covers(patches, known.top)
    palette = known.palette if loose.scan.colours is not None else None
    own = place > -_CLEAR
    for _ in range(2):  # the second learns the colours of what the first has cut away
        colour = loose.colour(palette, ~own)
        if palette:
            colour = np.maximum(colour, np.where(palette.shares[bins_of(loose.scan.colours)] > 1e-3, -0.2, -1))
        own = graph.cut(place + np.minimum(graph.means(colour), 0.06 + likeness) + loose.off_table(own), _STRIP * radius)
    return _points(frame, loose, own, colour)


@dataclass(frozen=True)
class _Loose:
    """The nearby points that are clear of the supports, as a graph."""

    near: Nearby
    points: Array  # which of the nearby ones they are
    scan: Scan
    graph: Graph
    table: Palette | None  # the colours of the supports

    @classmethod
    def of(cls, near: Nearby) -> "_Loose | None":
        if (points := near.heights > 1).sum() < MIN_POINTS:
            return None
        scan, colours = near.scan.only(points), near.scan.colours
        table = None if colours is None else Palette.of(colours[np.abs(near.heights) <= 1])
        return cls(near, points, scan, Graph.of(scan), table)

    def palette(self, patches: Array) -> Palette | None:
        colours = self.scan.colours
        return (
            None if colours is None else Palette.of(colours[patches[self.graph.surface.patch_of]])
        )

    def colour(self, own: Palette | None, others: Array) -> Array:
        """Return each point's evidence, between the object's colours and those of `others`."""
        if own is None or self.scan.colours is None or (rival := self.palette(others)) is None:
            return np.zeros(len(self.scan))
        return own.against(rival, self.scan.colours)

    def off_table(self, own: Array) -> Array:
        """Return the evidence against low patches: that they are level, or the table's colour."""
        if not self.near.table:
            return np.zeros(len(own))
        low = self.graph.means(self.near.heights[self.points] < _LOW)
        against = _CLEAR * (
            np.abs(self.graph.surface.normals @ self.near.table.plane.axes[2]) > _LEVEL
        )
        if (
            self.table
            and self.scan.colours is not None
            and (palette := self.palette(own & (low < 0.5)))
        ):
            against += self.graph.means(self.table.against(palette, self.scan.colours))
        return np.asarray(-low * against.clip(0))


def _points(frame: Frame, loose: _Loose, own: Array, colour: Array | None) -> Array:
    """Turn patches into points, and let each point's colour settle those at the borders."""
    near, patch_of = loose.near, loose.graph.surface.patch_of
    sure = (
        ~loose.graph.beside(~own)[patch_of]
        if colour is None
        else ~loose.graph.beside(~own)[patch_of] | (colour > _CLEAR)
    )
    kept = np.zeros(len(frame.scan), bool)
    kept[near.indices[loose.points]] = own[patch_of] & sure
    colours = frame.scan.colours
    if colours is None or not frame.has_pixels or not kept.any():
        return kept
    mask, side = frame.image(kept), 2 * _FATTENED + 1
    inner = (
        frame.at_points(ndimage.minimum_filter(ndimage.maximum_filter(mask, 3), side + 2)) & kept
    )
    behind = frame.at_points(ndimage.maximum_filter(mask, 3 * side)) & ~kept
    if inner.sum() < MIN_POINTS:
        inner = kept
    palette = Palette.of(colours[inner], relit=True)
    rim = np.flatnonzero(kept & ~inner)
    kept[rim] = ~palette.lacks(colours[rim]) | Palette.of(colours[behind]).lacks(colours[rim])
    if near.table and loose.table:
        foot = near.indices[(near.heights > 0) & ~loose.points]
        foot = foot[behind[foot]]
        foot = foot[palette.against(loose.table, colours[foot]) > _CLEAR]
        apart = (
            Tree(frame.scan.points[kept]).nearest(frame.scan.points[foot])[0]
            if kept.any()
            else np.inf
        )
        kept[foot] = apart < 2 * near.table.band
    return kept
