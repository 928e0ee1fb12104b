"""The grasps in a bag that another program recorded."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import model_validator

from sograb_ros.caveats import Caveat, RigWarning
from sograb_ros.errors import InputError, naming
from sograb_ros.geometry import Box, View
from sograb_ros.grasp.find.finder import empty_scene
from sograb_ros.grasp.scan import Scan
from sograb_ros.grasp.score import check_times, parse_outcome
from sograb_ros.paths import safe_name
from sograb_ros.poses import read_pose
from sograb_ros.runs.bag_cameras import BagCameras, CameraChoice
from sograb_ros.runs.bag_captures import Captures, Moment
from sograb_ros.runs.bags import Bag
from sograb_ros.runs.images import VIEWER_STREAM
from sograb_ros.runs.realsense import ViewerCameras
from sograb_ros.settings import RelativePath, parse_settings


class ForeignSettings(CameraChoice):
    """What the user says of such a bag. A capture is a number from 1, or a time such as 12.5s."""

    before: tuple[Moment, ...] = ()  # ungrasped captures: one for all, or one for each
    after: tuple[Moment, ...] = ()  # grasped captures, each of which is a trial
    empty: Moment | None = None  # a capture of the scene with no object in it
    workspace: Box | None = None  # m, in the base frame; what lies outside is dropped
    estimate: RelativePath | None = None  # a 4x4 pose that moves AFTER onto BEFORE
    outcome: str = "success"  # success, partial or unsuccessful
    t_dropped: float | None = None  # s from the lift to the drop, for a partial outcome
    t_cycle: float | None = None  # s that the whole cycle takes, for a partial outcome

    @model_validator(mode="after")
    def _pairs_up(self) -> Self:
        check_times(parse_outcome(self.outcome), self.t_dropped, self.t_cycle)
        if self.after and len(self.before) not in (1, len(self.after)):
            raise ValueError("give one before for all afters, or one for each")
        return self


class ForeignBag:
    """A bag of clouds or depth images, as the user has described it."""

    def __init__(self, bag: Bag, described: Mapping[str, object]) -> None:
        self.settings = given = parse_settings(ForeignSettings, {}, "bag", described)
        kind = ViewerCameras if any(map(VIEWER_STREAM.fullmatch, bag.topics)) else BagCameras
        self._bag, self._cameras = bag, kind(bag, self.settings)
        self._captures = Captures(bag, self._cameras.frames, self.settings.pair_by == "order")
        self.name = bag.path.resolve().stem
        self.topics = list(self._cameras.frames)
        file, encoding = given.estimate, given.encoding
        self.estimate = read_pose(file, encoding=encoding) if file else None
        self.empty = empty_scene(self.views(given.empty), given.workspace) if given.empty else None

    def trials(self) -> dict[str, tuple[int, int]]:
        """Return the numbers of the two captures of each trial, by its id."""
        before, after, trials = self.settings.before, self.settings.after, {}
        held = f"it has {self._captures.summary()}"
        if not after:
            raise InputError(f"{self._bag}: choose captures with --before and --after; {held}")
        for one, other in zip(before * (len(after) // len(before)), after, strict=True):
            first, second = self._number(one), self._number(other)
            if first == second and one != other:
                raise InputError(f"{self._bag}: {one} and {other} are both capture {first}; {held}")
            for frame in self._captures.all[first - 1] + self._captures.all[second - 1]:
                self._cameras.pose(frame)  # refuses a lost camera before anything is written
            trials[f"{safe_name(self.name)}_{first:04}_{second:04}"] = first, second
        return trials

    def warnings(self, *moments: int | str) -> list[Caveat]:
        """Return the reasons to doubt a result from some captures."""
        numbers = dict.fromkeys(map(self._number, moments))
        damage = [RigWarning.BAG_DAMAGED(damage=text) for text in self._bag.warnings]
        pairing = [text for number in numbers for text in self._captures.doubts(number)]
        return [*damage, *self._cameras.warnings, *pairing]

    def arguments(self) -> dict[str, Any]:
        """Return what `measure` takes for the first trial. With none chosen, it has no `after`."""
        moments = [*(self.settings.before[:1] or [1]), *self.settings.after[:1]]
        return {
            **dict(zip(("before", "after"), map(self.views, moments), strict=False)),
            "box": self.settings.workspace,
            "empty": None if self.empty is None else Scan(self.empty, found=True),
            "init": self.estimate,
            "warnings": self.warnings(*moments),
        }

    def views(self, moment: int | str) -> list[View]:
        """Return what each camera saw in a capture, in the order of `topics`."""
        frames = {frame.topic: frame for frame in self._captures.all[self._number(moment) - 1]}
        return [self._cameras.view(frames[topic]) for topic in self.topics]

    def _number(self, moment: int | str) -> int:
        with naming(self._bag):
            return self._captures.number(moment)
