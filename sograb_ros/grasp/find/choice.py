"""Choose which of the things in the first capture is the object."""

from dataclasses import dataclass, replace
from itertools import compress
from typing import Self

import numpy as np

from sograb_ros.caveats import Caveat, GraspWarning
from sograb_ros.errors import InputError
from sograb_ros.geometry import Array, Vector
from sograb_ros.grasp.find.frame import Frame
from sograb_ros.grasp.find.support import Layout
from sograb_ros.grasp.find.things import things_in
from sograb_ros.grasp.points import reach_of, some
from sograb_ros.neighbours import Tree

LARGEST = 0.35  # m across; no gripper holds more
_SAMPLE = 8000  # points that are split into things
_LOWEST = 2.0  # bands of its support; what is lower is a bump in the table
_THINNEST = 0.003  # m; so is anything lower than this
_FOOT = 2.0  # times that height; a thing that comes no lower stands on nothing
_SMALLEST = 0.015  # m across; a smaller thing beside one four times its size is litter
_CLICK = 5  # pixels from the given one, within which there must be a depth
_SLIP = 0.005  # m from that pixel's point, within which the object must begin
_LISTED = 8  # candidates in a message


@dataclass(frozen=True, eq=False)
class Thing:
    """Something that is clear of the supports."""

    indices: Array  # of some of its points, in its frame
    points: Array
    centre: Array
    radius: float  # m
    stands: bool  # it reaches down to a support

    @classmethod
    def all_in(cls, layout: Layout) -> list[Self]:
        """Return the things in a frame, the largest first."""
        sample, things = some(layout.loose, _SAMPLE), []
        points = layout.frame.scan.points[sample]
        tops, low = np.full(len(sample), np.inf), np.zeros(len(sample), bool)
        for support in layout.supports:
            heights = np.abs(support.heights(points))
            tops = np.minimum(tops, heights / max(_LOWEST * support.band, _THINNEST))
        for own in things_in(points, tops < _FOOT) if len(sample) else ():
            centre, radius = reach_of(points[own])
            low, high = np.sort(tops[own])[[0, -len(own) // 10]]
            over = any(support.plane.spans(centre) for support in layout.supports)
            if high > 1:
                things.append(cls(sample[own], points[own], centre, radius, over and low < _FOOT))
        return things

    def distance(self, place: Array) -> float:
        """Return how far (m) its nearest point is from a place."""
        return float(np.linalg.norm(self.points - place, axis=1).min())


def point_at(frame: Frame, pixel: tuple[int, int]) -> Array:
    """Return the point that a pixel shows."""
    (u, v), (height, width) = pixel, frame.shape
    if not frame.has_pixels:
        raise InputError("--at is a pixel of a depth image, and this is a cloud; give --box")
    if not (u < width and v < height):
        raise InputError(f"--at {u},{v} is outside the {width}x{height} image; give column,row")
    apart = np.where(frame.usable, np.abs(frame.pixels() - pixel).max(axis=1), np.inf)
    if apart.min(initial=np.inf) > _CLICK:
        raise InputError(f"--at {u},{v} shows no point that could be the object's; try another")
    close = frame.scan.points[apart <= apart.min() + 1]
    return np.asarray(close[np.linalg.norm(close - np.median(close, axis=0), axis=1).argmin()])


def pointed_at(layout: Layout, point: Array) -> Thing:
    """Return the thing that a point lies on, or refuse one on a support."""
    things = Thing.all_in(layout)
    thing = min(things, key=lambda each: each.distance(point), default=None)
    if thing is None or thing.distance(point) > _SLIP + _spacing(thing):
        raise InputError(f"--at is on the table, or on a speck{_listed(layout, _possible(things))}")
    return thing


def chosen(
    layout: Layout, station: Vector | None, boxed: bool, warnings: list[Caveat]
) -> Thing | None:
    """Return what stands at the station, or else the one thing that could be meant."""
    things = _possible(everything := Thing.all_in(layout))
    if station is not None and things:
        return min(things, key=lambda thing: np.hypot(*(thing.centre - station)[:2]) / thing.radius)
    if things and not layout.supports:  # the pieces of an object that was cut out of its scene
        tree, reach = Tree(things[0].points), 2 * things[0].radius
        near = [tree.nearest(each.points)[0].min() < reach for each in everything]
        whole = np.vstack([each.points for each in compress(everything, near)])
        others = [each for each in things if not near[everything.index(each)]]
        things = [replace(things[0], points=whole), *others]
    if len(things) > 1 and not boxed:
        raise InputError(f"several things could be the object{_listed(layout, things)}")
    warnings += [GraspWarning.SEVERAL_THINGS()] * (len(things) > 1)
    return things[0] if things else None


def _possible(things: list[Thing]) -> list[Thing]:
    standing = [thing for thing in things if thing.stands]
    held = [thing for thing in standing if 2 * thing.radius < LARGEST]
    things = held or standing or things
    least = min(_SMALLEST / 2, things[0].radius / 4) if things else 0
    return [thing for thing in things if thing.radius >= least]


def _spacing(thing: Thing) -> float:
    return float(np.median(Tree(thing.points).nearest(thing.points[:50], 5)[0][:, -1]))


def _listed(layout: Layout, things: list[Thing]) -> str:
    """Say how to choose each thing: by a pixel in its middle, or else by its place."""
    frame, entries = layout.frame, []
    for thing in things[:_LISTED]:
        where = "at " + " ".join(f"{each:.3f}" for each in thing.centre) + " m"
        if frame.has_pixels:
            pixels = frame.pixels()[thing.indices]
            u, v = pixels[np.abs(pixels - np.median(pixels, axis=0)).sum(axis=1).argmin()]
            where = f"--at {u},{v}"
        entries.append(f"{where} ({2000 * thing.radius:.0f} mm across)")
    advice = "choose one" if frame.has_pixels else "crop to one with --box"
    return f"; {advice}: {', '.join(entries)}" if entries else ""
