"""Find the object in a scene: by its colours, by what it stands on, and by the first scan."""

import numpy as np

from sograb_ros.caveats import Caveat, GraspWarning
from sograb_ros.geometry import Array
from sograb_ros.grasp.find import colours
from sograb_ros.grasp.find.clusters import Pieces, reach_of
from sograb_ros.grasp.scan import MIN_POINTS, Scan
from sograb_ros.grasp.settings import FilterSettings
from sograb_ros.neighbours import Tree
from sograb_ros.planes import Plane, planes_in

_FURNITURE = 0.12  # m, a plane's `radius`: 0.3 m square is more than a gripper holds
_RIVAL = 0.25  # of the object's points; another thing this large could be the object too
_MOSTLY = 0.8  # of a thing's points, to say that it has or lacks a colour
_UNDERSIDE = 0.02  # of what stands on a plane; as much behind it means that it has a thickness
_SPECKS = 0.01  # of the object's points; so few odd colours are its own glints and marks
_GLANCE = 500  # points that tell whether a plane is worth a closer look
_WIDER = 1.2  # times the object's reach; a scene with less has no room for a table
_STILL = 0.001  # m within which a point is the empty scene's own, at least


def isolate(
    scan: Scan, settings: FilterSettings, first: Scan | None, empty: Array | None
) -> tuple[Array, list[Caveat]]:
    """Return which points are the object's, and any warnings. `first` is the ungrasped scan."""
    points, warnings = scan.points, list[Caveat]()
    present = np.ones(len(points), bool) if empty is None else ~_in_empty_scene(points, empty)
    named = present if scan.colours is None else present & colours.as_named(scan.colours, settings)
    if not settings.find_object or present.sum() < MIN_POINTS:
        return named, warnings
    if first is not None and len(first) >= MIN_POINTS:
        kept, support = _like_first(scan, present, named, first, settings), None
    else:
        first, (kept, support) = None, _off_support(scan, present, named, settings, warnings)
    # Each pass looks at a smaller region, and so on a finer grid.
    while kept.sum() >= MIN_POINTS:
        chosen = _one_object(points.compress(kept, axis=0), first, support, warnings)
        kept[kept] = chosen
        if chosen.mean() > _MOSTLY:
            break
    return kept, list(dict.fromkeys(warnings))


def _in_empty_scene(points: Array, empty: Array) -> Array:
    if len(empty) < MIN_POINTS:
        return np.zeros(len(points), bool)
    tree = Tree(empty.astype(points.dtype))
    spacing = np.median(tree.nearest(empty[:: len(empty) // 500 + 1], 5)[0][:, -1])
    return np.asarray(tree.nearest(points)[0] < max(2 * spacing, _STILL))


def _off_support(
    scan: Scan, present: Array, named: Array, settings: FilterSettings, warnings: list[Caveat]
) -> tuple[Array, Plane | None]:
    """Keep what stands on a plane that surrounds it, unless the two may be one flanged part."""
    for plane in planes_in(scan.points.compress(present, axis=0)):
        heights = plane.heights(scan.points)
        clear = present & (np.abs(heights) > plane.band)
        if clear.sum() < MIN_POINTS:
            break
        if len(scan.cameras):
            seen = np.bincount(scan.views[present & ~clear], minlength=len(scan.cameras))
            witnesses = scan.cameras[seen >= (1 - _MOSTLY) * seen.max()]
            if not _bears_anything(plane, witnesses, heights, clear):
                continue
        things = _standing_on(plane, scan.points, heights, clear)
        if not things:
            continue
        # Only if nothing else stands there is a thing of the dropped colour the object.
        bright = [thing for thing in things if named[thing].mean() > 1 - _MOSTLY]
        if not bright and (settings.keep_colour or settings.drop_colours):
            continue
        standing = np.logical_or.reduce(bright or things[:1])
        up = np.median(heights[standing])
        if len(scan.cameras) and (plane.heights(scan.cameras[:, :3, 3]) * up < 0).all():
            continue  # seen from its other side, so it is the object's own top
        behind = clear & (heights * up < 0)
        if (
            plane.radius > _FURNITURE
            or behind.sum() < _UNDERSIDE * standing.sum()
            or _colours_differ(scan, standing, present & ~clear)
        ):
            return standing & ~behind & (named if bright else True), plane
        warnings.append(GraspWarning.FLAT_BASE())
        break
    return named.copy(), None


def _bears_anything(plane: Plane, cameras: Array, heights: Array, clear: Array) -> bool:
    """Whether enough lies on a side that the `cameras` (n, 4, 4) see, for a closer look.

    The object's own faces have nearly all of it behind them.
    """
    sides = np.unique(np.sign(plane.heights(cameras[:, :3, 3])))
    share = np.count_nonzero(clear & (heights * sides[0] > 0)) / np.count_nonzero(clear)
    return bool(len(sides) > 1 or plane.radius > _FURNITURE or share > 1 - _MOSTLY)


def _standing_on(plane: Plane, points: Array, heights: Array, clear: Array) -> list[Array]:
    """Return the things that a plane surrounds. A small one must surround the largest."""
    glance = points[np.flatnonzero(clear)[:: np.count_nonzero(clear) // _GLANCE + 1]]
    if plane.radius <= _FURNITURE and not plane.lies_under(glance):
        return []
    pieces, found, rests = Pieces.of(points.compress(clear, axis=0)), list[Array](), False
    for cells in pieces.things():
        thing = clear.copy()
        thing[clear] = cells[pieces.cell_of]
        if thing.sum() >= MIN_POINTS and plane.surrounds(pieces.centres[cells]):
            found.append(thing)
            rests |= np.abs(heights[thing]).min() < plane.band + pieces.size(cells) / 2
        elif plane.radius <= _FURNITURE and not found:
            break
    return found if rests else []


def _colours_differ(scan: Scan, thing: Array, plane: Array) -> bool:
    if scan.colours is None:
        return False
    alike = colours.like(scan.colours[plane], scan.colours[thing], colours.SAME_LIGHT)
    return bool(alike.mean() < 1 - _MOSTLY)


def _like_first(
    scan: Scan, present: Array, named: Array, first: Scan, settings: FilterSettings
) -> Array:
    """Keep what has the first scan's colours, and is on no plane too wide to be the object's."""
    kept = named.copy()
    if scan.colours is not None and first.colours is not None:
        if colours.as_named(first.colours, settings).mean() < _MOSTLY:  # a dark object
            kept = present & colours.like(scan.colours, first.colours, colours.SAME_LIGHT)
        alike = colours.like(scan.colours, first.colours, colours.ANY_LIGHT)
        if (kept & ~alike).sum() > _SPECKS * len(first):
            kept &= alike
    radius = reach_of(first.points)[1]
    if (
        kept.sum() >= MIN_POINTS
        and reach_of(scan.points.compress(kept, axis=0))[1] > _WIDER * radius
    ):
        for plane in planes_in(scan.points[kept]):
            if plane.radius > radius:
                kept &= np.abs(plane.heights(scan.points)) > plane.band
    return np.asarray(kept)


def _one_object(
    points: Array, first: Scan | None, support: Plane | None, warnings: list[Caveat]
) -> Array:
    """Take the largest thing, and whatever near it has no reason to be another.

    A thing is another if it stands on the support by itself, or was scenery in the first scan.
    """
    pieces = Pieces.of(points)
    things = pieces.things()
    if first and len(things) > 1 and len(first.occluders):
        scenery = Tree(first.occluders.astype(float)).nearest(pieces.centres)[0] < pieces.pitch
        things = [cells for cells in things if scenery[cells].mean() < _MOSTLY] or things
    chosen, size = things[0], pieces.size(things[0])
    for cells in things[1:]:
        lowest = np.abs(support.heights(pieces.centres[cells])).min() if support else np.inf
        stands = support and lowest < support.band + 2 * pieces.pitch
        if not stands and pieces.distances(things[0], cells).min() < size:
            chosen = chosen | cells
        elif pieces.counts[cells].sum() > _RIVAL * pieces.counts[things[0]].sum():
            warnings.append(GraspWarning.SEVERAL_THINGS())
    return np.asarray(chosen[pieces.cell_of])
