"""Search every camera's frame of one capture for the object."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sograb_ros.caveats import Caveat
from sograb_ros.geometry import Array, transform_points
from sograb_ros.grasp.body.fingers import Fingers
from sograb_ros.grasp.find import choice, isolation
from sograb_ros.grasp.find.colours import is_black
from sograb_ros.grasp.find.frame import Frame
from sograb_ros.grasp.find.support import Layout
from sograb_ros.grasp.find.tracking import Known
from sograb_ros.grasp.points import reach_of
from sograb_ros.grasp.scan import MIN_POINTS, Scan
from sograb_ros.grasp.settings import FilterSettings
from sograb_ros.threads import side_by_side

_MISPLACED = 0.025  # m by which two cameras that are each 1° off can place one object apart
_AROUND = 4.0  # times the object's radius; another camera looks so far for it and the table
_LARGER = 1.6  # times that radius; a thing that is wider holds more than the object


def in_first(
    frames: Sequence[Frame], settings: FilterSettings, boxed: bool, warnings: list[Caveat]
) -> list[Array]:
    """Return which points of each frame are the object, as it stands before the grasp.

    A mask, or else the first frame that shows it, says where the others are to look.
    """
    kept = [frame.masked() for frame in frames]
    for index, frame in enumerate(frames):
        if frame.mask is None and not any(map(np.any, kept)):
            kept[index] = _chosen(frame, settings, boxed, warnings)
    leader = max(range(len(frames)), key=lambda index: kept[index].sum())
    if kept[leader].sum() >= MIN_POINTS:
        first = frames[leader].scan.only(kept[leader])
        for index, frame in enumerate(frames):
            if frame.mask is None and index != leader:
                kept[index] = _beside(frame, first, warnings)
    return kept


def in_later(
    frames: Sequence[Frame], first: Scan, motion: Array | None, fingers: Fingers | None
) -> list[Array]:
    """Return the same for a later capture. `motion` is the 4x4 that is expected of the object."""
    known = Known.of(first)
    if all(frame.mask is not None for frame in frames):
        return [frame.masked() for frame in frames]
    if first.colours is None:  # so only black can be told from the object
        frames = [
            f if f.scan.colours is None else replace(f, usable=f.usable & ~is_black(f.scan.colours))
            for f in frames
        ]
    expected = known.centre if motion is None else transform_points(motion, known.centre)
    if fingers and np.isfinite(fingers.lift):
        expected = np.add(known.centre, (0, 0, fingers.lift))
    centre = known.located(side_by_side(lambda f: Layout.of(f, known.radius), frames), expected)

    def own(frame: Frame) -> Array:
        if frame.mask is None and centre is not None:
            return isolation.held(frame, known, centre, fingers)
        return frame.masked()

    return side_by_side(own, frames)


def _chosen(frame: Frame, settings: FilterSettings, boxed: bool, warnings: list[Caveat]) -> Array:
    if frame.usable.sum() < MIN_POINTS:
        return frame.usable.copy()
    seed = None if settings.at is None else choice.point_at(frame, settings.at)
    layout = Layout.of(frame, region=None if seed is None else frame.within(seed, choice.LARGEST))
    warnings += layout.warnings
    if seed is not None:
        return isolation.standing(layout, choice.pointed_at(layout, seed), seed, warnings)
    thing = choice.chosen(layout, settings.station, boxed, warnings)
    return isolation.standing(layout, thing, None, warnings) if thing else frame.masked()


def _beside(frame: Frame, first: Scan, warnings: list[Caveat]) -> Array:
    """Return the thing that stands where another camera saw the object."""
    centre, radius = reach_of(first.points)
    layout = Layout.of(frame, radius, frame.within(centre, _AROUND * radius + _MISPLACED))
    reach = radius + _MISPLACED
    if not (things := [t for t in choice.Thing.all_in(layout) if t.distance(centre) < reach]):
        return frame.masked()
    thing = max(things, key=lambda t: np.sum(np.linalg.norm(t.points - centre, axis=1) < reach))
    if thing.radius < _LARGER * radius:
        return isolation.standing(layout, thing, None, warnings)
    return isolation.held(frame, Known.of(first), centre, None)
