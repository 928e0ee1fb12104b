"""Follow TF's tree from one frame to another. Its messages may come from rclpy or from a bag."""

from bisect import bisect_right, insort
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from sograb_ros.errors import InputError
from sograb_ros.geometry import Array
from sograb_ros.limits import FURTHEST_CAMERA
from sograb_ros.runs import decode

_FRESH = 500_000_000  # ns; robots publish their joints at 10 Hz or more
_STILL = 1e-4  # m, or radians: within an arm's repeatability


class _Sample(NamedTuple):
    time: int  # ns: its stamp, or for a static one when it was received
    parent: str
    transform: Any

    @property
    def pose(self) -> Array:
        return decode.pose_from_parts(self.transform.translation, self.transform.rotation)


class Transforms:
    """The links of `/tf` and `/tf_static`. Times are ns since the epoch."""

    def __init__(self) -> None:
        self._static: dict[str, list[_Sample]] = defaultdict(list)
        self._moving: dict[str, list[_Sample]] = defaultdict(list)

    def add(self, link: Any, static: bool, received: int, keep: int = 0) -> None:
        """Take a `TransformStamped`. With `keep`, hold no more than so many of each link."""
        stamp = 0 if static else decode.nanoseconds(link.header.stamp)
        sample = _Sample(stamp or received, link.header.frame_id.lstrip("/"), link.transform)
        samples = (self._static if static else self._moving)[link.child_frame_id.lstrip("/")]
        insort(samples, sample, key=lambda sample: sample.time)
        del samples[:-keep]

    def pose(self, frame: str, base: str, stamp: int, received: int) -> Array:
        """Return a frame's pose in `base`, for a message that was stamped and received then."""
        up, down = self._route(frame, base, received)
        pose = np.eye(4)
        for child in up:
            pose = self._link(child, stamp, received) @ pose
        for child in reversed(down):
            pose = np.linalg.inv(self._link(child, stamp, received)) @ pose
        if (distance := np.linalg.norm(pose[:3, 3])) > FURTHEST_CAMERA:
            raise InputError(
                f"the transforms put {frame!r} {distance:.0f} m from {base!r}, so they seem to be "
                "in mm"
            )
        return pose

    def latest(self, frame: str, base: str, received: int) -> dict[str, int]:
        """Return the newest stamp of each moving link between two frames, by its child."""
        up, down = self._route(frame, base, received)
        return {name: self._moving[name][-1].time for name in up + down if name not in self._static}

    def common_base(self, frames: list[str]) -> str:
        """Return the frames' root in `/tf_static` if it stands still, or else the root of all."""
        lines = [self._ancestry(frame, 0) for frame in frames]
        roots = {next(name for name in line if name not in self._static) for line in lines}
        above = lines[0][lines[0].index(min(roots)) :] if len(roots) == 1 else []
        if above and all(_agree(self._moving[name]) for name in above if name in self._moving):
            return above[0]
        return lines[0][-1]

    def _route(self, frame: str, base: str, received: int) -> tuple[list[str], list[str]]:
        up, down = self._ancestry(frame, received), self._ancestry(base, received)
        if up[-1] != down[-1]:
            raise InputError(f"/tf and /tf_static do not link {frame!r} to {base!r}")
        return [name for name in up if name not in down], [name for name in down if name not in up]

    def _ancestry(self, name: str, received: int) -> list[str]:
        line = [name]
        while samples := self._static.get(name) or self._moving.get(name):
            name = _latest(samples, received).parent
            if name in line:
                raise InputError(f"the transforms have a loop through {name!r}")
            line.append(name)
        return line

    def _link(self, child: str, stamp: int, received: int) -> Array:
        if child in self._static:
            return _latest(self._static[child], received).pose
        samples = self._moving[child]
        following = bisect_right(samples, stamp, key=lambda sample: sample.time)
        first = min(max(following - 1, 0), max(len(samples) - 2, 0))
        pair = samples[first : first + 2]  # around the stamp, or else the nearest two
        nearest = min(pair, key=lambda sample: abs(sample.time - stamp))
        is_between = pair[0].time <= stamp < pair[-1].time
        if is_between and pair[1].time - pair[0].time <= 2 * _FRESH:
            return _between(pair[0], pair[1], stamp)
        is_fresh = abs(nearest.time - stamp) <= _FRESH
        if is_fresh or (len(samples) > 1 and _agree(pair if is_between else samples)):
            return nearest.pose
        raise InputError(
            f"/tf does not say where {child!r} was at the stamp {stamp / 1e9:.3f}: its "
            f"nearest transform is at {nearest.time / 1e9:.3f}"
        )


def _latest(samples: list[_Sample], time: int) -> _Sample:
    """Return the sample in force at a time. A latched one may be received after it."""
    return samples[max(bisect_right(samples, time, key=lambda sample: sample.time) - 1, 0)]


def _agree(samples: list[_Sample]) -> bool:
    first = samples[0].pose
    return all(np.allclose(sample.pose, first, rtol=0, atol=_STILL) for sample in samples[1:])


def _between(earlier: _Sample, later: _Sample, time: int) -> Array:
    share = (time - earlier.time) / (later.time - earlier.time)
    ends = np.array([earlier.pose, later.pose])
    pose = (1 - share) * ends[0] + share * ends[1]
    pose[:3, :3] = Slerp([0, 1], Rotation.from_matrix(ends[:, :3, :3]))(share).as_matrix()
    return np.asarray(pose)
