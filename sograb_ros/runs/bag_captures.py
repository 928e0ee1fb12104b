"""Group the cameras' frames of a bag into captures, and choose one by number or by time."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from itertools import pairwise, zip_longest
from operator import attrgetter
from typing import Annotated, Any

from pydantic import BeforeValidator

from sograb_ros.caveats import Caveat, RigWarning
from sograb_ros.errors import InputError
from sograb_ros.runs.bags import Bag
from sograb_ros.runs.camera_poses import Frame

Capture = list[Frame]  # at most one frame of each camera

_TIME = re.compile(r"\d{1,12}(\.\d+)?s|@\d{1,12}(\.\d+)?")
_NEXT_BEST = 250_000_000  # ns within which a stream's next whole capture shows the same scene
_UNCLEAR = 2 / 3  # of the pause to the next capture; frames further apart may be wrongly paired
_MARGIN = 1_000_000_000  # ns by which a chosen time may miss the recording


def _read_moment(typed: Any) -> int | str:
    text = str(typed).replace(" ", "").lower()
    if text.isdecimal() and int(text) > 0:
        return int(text)
    if not _TIME.fullmatch(text):
        raise ValueError(
            f"{typed!r:.40} is not a capture's number from 1, a time such as 12.5s, "
            "or a stamp such as @1700000000.25"
        )
    return text


Moment = Annotated[int | str, BeforeValidator(_read_moment)]
"""A capture's number from 1, seconds from the bag's start (`12.5s`) or a stamp (`@1700000000`)."""


class Captures:
    """The captures of a bag, in order. One that lacks a camera's frame keeps its number."""

    def __init__(self, bag: Bag, frames: Mapping[str, Sequence[Frame]], by_order: bool) -> None:
        self._bag, self._frames, self._by_order = bag, frames, by_order
        self._time, self.all = attrgetter("stamp"), list[Capture]()
        if by_order:
            self.all = [list(filter(None, group)) for group in zip_longest(*frames.values())]
        elif all(len({f.stamp for f in each}) == len(each) for each in frames.values()):
            self.all = group_frames(frames, self._time)
        if not any(map(self._is_whole, self.all)):  # the stamps repeat, or the clocks differ
            self._time = attrgetter("received")
            self.all = group_frames(frames, self._time)

    def summary(self) -> str:
        """Say what there is to choose from."""
        counts = ", ".join(f"{len(frames)} on /{topic}" for topic, frames in self._frames.items())
        first, last = ((c[0].received - self._bag.start) / 1e9 for c in (self.all[0], self.all[-1]))
        return f"{len(self.all)} capture(s) from {first:.1f}s to {last:.1f}s ({counts})"

    def number(self, moment: int | str) -> int:
        """Return the number of the whole capture that a `Moment` names."""
        number = moment if isinstance(moment, int) else self._nearest(moment)
        if number > len(self.all):
            raise InputError(f"too few clouds for capture {number}: it has {self.summary()}")
        capture = self.all[number - 1]
        for topic in self._frames.keys() - {frame.topic for frame in capture}:
            own = capture[0]
            nearest = min(self._frames[topic], key=lambda frame: abs(frame.stamp - own.stamp))
            raise InputError(
                f"capture {number} has a frame stamped {own.stamp / 1e9:.3f} on /{own.topic}, but "
                f"the nearest on /{topic} is stamped {nearest.stamp / 1e9:.3f}; choose another "
                "capture, or if no frame was lost, give --set bag.pair_by=order"
            )
        return number

    def doubts(self, number: int) -> list[Caveat]:
        """Warn if a capture's frames are hardly nearer to each other than to the next capture's."""
        times = list(map(self._time, self.all[number - 1]))
        spread = 0 if self._by_order else max(times) - min(times)
        others = self.all[max(number - 2, 0) : number - 1] + self.all[number : number + 1]
        gaps = (abs(self._time(f) - own) for capture in others for f in capture for own in times)
        if spread > max(_NEXT_BEST, _UNCLEAR * min(gaps, default=math.inf)):
            return [RigWarning.FRAMES_APART(number=number, seconds=spread / 1e9)]
        return []

    def _is_whole(self, capture: Capture) -> bool:
        return len(capture) == len(self._frames)

    def _nearest(self, moment: str) -> int:
        wanted = int(Decimal(moment.strip("@s")) * 10**9)
        if moment.startswith("@"):
            times = [capture[0].stamp for capture in self.all]
            start, end = min(times), max(times)
            span = f"its stamps run from @{start / 1e9:.3f} to @{end / 1e9:.3f}"
        else:
            times = [capture[0].received - self._bag.start for capture in self.all]
            start, end, span = 0, self._bag.end - self._bag.start, f"it has {self.summary()}"
        if not start - _MARGIN <= wanted <= end + _MARGIN:
            raise InputError(f"{moment} is outside the recording: {span}")
        order = sorted(range(len(times)), key=lambda index: abs(times[index] - wanted))
        near = (index for index in order if abs(times[index] - times[order[0]]) <= _NEXT_BEST)
        return 1 + next((index for index in near if self._is_whole(self.all[index])), order[0])


def group_frames(
    frames: Mapping[str, Sequence[Frame]], time: Callable[[Frame], int]
) -> list[Capture]:
    """Join frames that follow each other in time, the closest first, with no camera twice.

    Two frames never join across more than half the pause to their own cameras' next or last
    frame. So cameras may fire in turn, and a lost frame leaves its capture incomplete.
    """
    line: list[tuple[int, int, float, Frame]] = []
    for own in frames.values():
        ordered = sorted(own, key=time)
        pauses = [math.inf, *(time(b) - time(a) for a, b in pairwise(ordered)), math.inf]
        line += [(time(f), n, min(pauses[n : n + 2]) / 2, f) for n, f in enumerate(ordered)]
    times, _, reaches, merged = zip(*sorted(line, key=lambda entry: entry[:2]), strict=True)

    groups = [[index] for index in range(len(times))]  # the group that each frame is in
    for index in sorted(range(len(times) - 1), key=lambda i: times[i + 1] - times[i]):
        joined = groups[index] + groups[index + 1]
        is_near = times[index + 1] - times[index] <= min(reaches[index : index + 2])
        if is_near and len({merged[member].topic for member in joined}) == len(joined):
            for member in joined:
                groups[member] = joined
    return [[merged[m] for m in group] for i, group in enumerate(groups) if group[0] == i]
