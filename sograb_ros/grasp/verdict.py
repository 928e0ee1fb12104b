"""A grasp's outcome, from the gripper's feedback and the two scans."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from sograb_ros.devices import GripperReading
from sograb_ros.errors import TrialError
from sograb_ros.grasp.scan import Scan
from sograb_ros.grasp.score import Outcome

MIN_POINTS = 50  # fewer are specks, not an object
_CLEARANCE = 0.004  # m by which a lifted object's underside has risen, at least
_FALL_TIME = 0.5  # s; whatever was let go this long ago has landed


@dataclass(frozen=True)
class Hold:
    """The gripper's readings while it carried the object. Times are seconds on the rig's clock."""

    readings: Sequence[GripperReading]
    started: float  # the lift began
    lifted: float  # the lift ended
    captured: float  # the grasped capture was over
    placed: float  # the object was placed, or would have been

    def lost_at(self) -> float | None:
        """Return when the object was lost for good. A dip that recovers is no drop."""
        empty = list(takewhile(lambda reading: not reading.holding, reversed(self.readings)))
        return empty[-1].time if empty else None

    def elapsed(self, time: float) -> float:
        """Return the seconds from the start of the lift, to the millisecond."""
        return round(min(max(time, self.started), self.placed) - self.started, 3)


@dataclass(frozen=True)
class Verdict:
    """How a grasp ended. Times are seconds from the start of the lift."""

    outcome: Outcome
    reason: str
    t_dropped: float | None = None
    t_cycle: float | None = None


def judge(hold: Hold, before: Scan, after: Scan) -> Verdict:
    """Decide the outcome. Sensors that contradict each other are a fault, not a failed grasp."""
    lost, t_cycle = hold.lost_at(), hold.elapsed(hold.placed)
    seen = len(after) >= MIN_POINTS
    aloft = seen and _underside(after) - _underside(before) > _CLEARANCE

    if lost is not None and lost <= hold.captured:
        if aloft and lost < hold.lifted - _FALL_TIME:
            raise TrialError("the gripper senses nothing, but the scan shows the object lifted")
        reason = "dropped before the capture"
        return Verdict(Outcome.UNSUCCESSFUL, reason, hold.elapsed(lost), t_cycle)
    if not seen:
        raise TrialError("the gripper holds something, but the cameras do not see it")
    if not aloft:
        return Verdict(Outcome.UNSUCCESSFUL, "the object did not leave the table", None, t_cycle)
    if lost is not None:
        return Verdict(Outcome.PARTIAL, "dropped after the capture", hold.elapsed(lost), t_cycle)
    return Verdict(Outcome.SUCCESS, "held until placed", None, t_cycle)


def _underside(scan: Scan) -> float:
    return float(np.percentile(scan.points[:, 2], 2))  # not the minimum: a speck may lie lower
