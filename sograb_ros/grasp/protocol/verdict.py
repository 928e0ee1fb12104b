"""A grasp's outcome, from the gripper's feedback and the two scans."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from sograb_ros.caveats import Caveat, GraspWarning
from sograb_ros.devices import GripperReading
from sograb_ros.errors import TrialError
from sograb_ros.grasp.scan import MIN_POINTS, Scan
from sograb_ros.grasp.score import Outcome

_CLEARANCE = 0.004  # m by which a lifted object has risen, at least
_LOSS_TIME = 0.15  # s without the object, before it counts as lost; less may be noise
_FALL_TIME = 0.5  # s; whatever was let go this long ago has landed


def lost_at(readings: Sequence[GripperReading]) -> float | None:
    """Return when the object was lost for good. A dip that recovers is no drop."""
    empty = list(takewhile(lambda reading: not reading.holding, reversed(readings)))
    return empty[-1].time if empty and empty[0].time - empty[-1].time >= _LOSS_TIME else None


@dataclass(frozen=True)
class Hold:
    """The gripper's readings while it carried the object. Times are seconds on the rig's clock."""

    readings: Sequence[GripperReading]
    started: float  # the lift began
    lifted: float  # the lift ended
    captured: float  # the grasped capture was over
    placed: float  # the object was placed, or would have been
    missed: float | None = None  # a later scan found it gone, which the gripper had not sensed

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
    warnings: tuple[Caveat, ...] = ()


def judge(hold: Hold, before: Scan, after: Scan) -> Verdict:
    """Decide the outcome. Sensors that contradict each other are a fault, not a failed grasp."""
    lost, t_cycle = lost_at(hold.readings), hold.elapsed(hold.placed)
    seen = len(after) >= MIN_POINTS
    underside_rose, top_rose = _rose(before, after) if seen else (False, False)

    if lost is not None and lost <= hold.captured:
        if underside_rose and lost < hold.lifted - _FALL_TIME:
            raise TrialError("the gripper senses nothing, but the scan shows the object lifted")
        reason = "dropped before the capture"
        return Verdict(Outcome.UNSUCCESSFUL, reason, hold.elapsed(lost), t_cycle)
    if not seen:
        raise TrialError("the gripper holds something, but the cameras do not see it")
    if not (top_rose or underside_rose):
        return Verdict(Outcome.UNSUCCESSFUL, "the object did not leave the table", None, t_cycle)
    warnings: tuple[Caveat, ...] = ()
    if not underside_rose:
        warnings = (GraspWarning.NOT_RISEN(),)
    if lost is None and hold.missed is not None:
        lost = (hold.captured + hold.missed) / 2
        first, last = hold.elapsed(hold.captured), hold.elapsed(hold.missed)
        warnings += (GraspWarning.DROP_UNTIMED(first=first, last=last),)
    if lost is not None:
        reason = "dropped after the capture"
        return Verdict(Outcome.PARTIAL, reason, hold.elapsed(lost), t_cycle, warnings)
    return Verdict(Outcome.SUCCESS, "held until placed", None, t_cycle, warnings)


def is_lifted(before: Scan, after: Scan) -> bool:
    """Return whether the second scan shows the object off the table."""
    return len(after) >= MIN_POINTS and any(_rose(before, after))


def _rose(before: Scan, after: Scan) -> tuple[bool, bool]:
    """Return whether the underside and the top have risen. Percentiles pass over specks."""
    was, now = (np.percentile(scan.points[:, 2], [2, 98]) for scan in (before, after))
    underside, top = (now - was > _CLEARANCE).tolist()
    return underside, top
