"""SoGraB's five steps, over any arm, gripper and scanner."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Protocol, Self

import numpy as np
from pydantic import Field, model_validator

from sograb_ros.caveats import Caveat, GraspWarning, RigWarning
from sograb_ros.devices import Arm, Grasp, Gripper, GripperReading, Motion, Move, Operator
from sograb_ros.errors import TrialError, naming
from sograb_ros.geometry import Array, top_down
from sograb_ros.grasp.protocol.aiming import centring, scanned_width, top_of
from sograb_ros.grasp.protocol.verdict import Hold, Verdict, is_lifted, judge, lost_at
from sograb_ros.grasp.scan import MIN_POINTS, Scan
from sograb_ros.grasp.score import Outcome
from sograb_ros.grasp.settings import GraspStation
from sograb_ros.settings import Settings

UNGRASPED, RESCANNED, GRASPED = "ungrasped", "rescanned", "grasped"
SQUEEZED = "squeezed"  # before the lift, so a camera repeats the errors of the ungrasped capture
CARRIED = "carried"  # a further capture, where the gripper cannot sense a drop
_SQUEEZE_SPEED = 0.02  # m/s, as slow as a closing on force


class GraspMotion(Settings):
    """How each grasp is made. Heights are the TCP's, in metres above the origin."""

    force: float = Field(0.5, gt=0, le=250)  # N, at which the closing stops
    closing_speed: float = Field(0.1, gt=0, le=0.5)  # m/s, until near the object
    slow_margin: float = Field(0.003, ge=0, le=0.1)  # m wider than the scan, where closing slows
    # m to close by, past the scanned width, in place of closing to a force
    squeeze: float | None = Field(None, gt=0, le=0.08)
    finger_width: float = Field(0.025, gt=0, le=0.3)  # m; only this band of the object is measured
    grasp_height: float = Field(0.015, gt=0, le=0.3)  # at which the fingers close
    lift: float = Field(0.04, ge=0.01, le=0.3)  # m from there to the grasped capture
    approach_height: float = Field(0.1, le=0.6)  # the hand comes straight down from here
    capture_squeezed: bool = True  # capture before the lift too, for the whole-body fit
    regrip: bool = False  # close to the force again after the lift, in which it may have fallen
    # m by which the hand may shift to centre on the scanned object; 0 grasps at the origin
    max_centring: float = Field(0.02, ge=0, le=0.2)
    hold_time: float = Field(10.0, gt=0, le=600)  # s for which an object is carried by hand
    rescan: bool = False  # capture the untouched object twice, as a control for `sograb calibrate`

    @model_validator(mode="after")
    def _approaches_from_above(self) -> Self:
        if self.approach_height <= self.grasp_height:
            raise ValueError("approach_height must be above grasp_height")
        return self


class Scanner(Protocol):
    """The cameras, and the fusion behind them."""

    def capture(self, phase: str) -> None:
        """Trigger the cameras in turn."""

    def scan(self, phase: str) -> Scan:
        """Return the fused and filtered object of that capture."""


@dataclass(frozen=True)
class GraspPath:
    """The moves of one trial."""

    approach: Move
    descend: Move
    lift: Move
    retreat: Move
    home: Move

    @classmethod
    def plan(
        cls,
        station: GraspStation,
        motion: GraspMotion,
        home: tuple[float, ...],
        tool_offset: float = 0.0,
    ) -> Self:
        """Lay the moves out over the station's origin."""

        def to(height: float, straight: bool = True) -> Move:
            position = np.add(station.origin, [0, 0, height])
            pose = top_down(position, math.radians(station.yaw_deg))
            return Move(poses=(pose,), straight=straight, tool_offset=tool_offset)

        return cls(
            approach=to(motion.approach_height, straight=False),
            descend=to(motion.grasp_height),
            lift=to(motion.grasp_height + motion.lift),
            retreat=to(motion.approach_height),
            home=Move(joints=home, tool_offset=tool_offset),
        )

    def shifted(self, shift: Array) -> Self:
        """Return the path over an object that stands `shift` (m) from the origin."""
        step = np.zeros((4, 4))
        step[:3, 3] = shift
        moved = {
            name: replace(move, poses=tuple(pose + step for pose in move.poses))
            for name, move in vars(self).items()
        }
        return replace(self, **moved)

    def moves(self) -> list[Move]:
        """Return the whole cycle, from home to home."""
        visit = [self.approach, self.descend]
        return [*visit, self.lift, self.home, *visit, self.retreat, self.home]


@dataclass(frozen=True)
class Attempt:
    """What one trial found."""

    verdict: Verdict
    grasp: Grasp
    estimate: Array | None  # 4x4, from kinematics: moves the grasped scan onto the ungrasped one


@dataclass(frozen=True)
class GraspCycle:
    """A rig, ready to run trials."""

    arm: Arm
    gripper: Gripper
    scanner: Scanner
    operator: Operator
    path: GraspPath
    motion: GraspMotion
    open_width: float  # m
    shut_width: float = 0.0025  # m; at this opening the fingers may be pressing on each other
    max_overshoot: float = 0.5  # share of the set force, past which the trial says so
    holds_by_top: bool = False  # it comes down onto the object, and not round it
    check: Callable[[list[Move]], object] = lambda moves: None  # raises `InputError` if unsafe
    grips: dict[str, GripperReading] = field(default_factory=dict)  # filled as each capture ends

    def run(self) -> Attempt:
        """Run the five steps. The arm starts and ends at home, with the gripper open."""
        self.operator.step("capture ungrasped")
        before = self._see_object()
        return replace(self, path=self._aimed_at(before))._carry(before)

    def _carry(self, before: Scan) -> Attempt:
        arm, path = self.arm, self.path
        self.operator.step("grasp")
        arm.move(path.approach)
        descent = arm.move(path.descend)
        grasp = self._close(scanned_width(before, descent.pose, self.motion.finger_width))
        if self.motion.capture_squeezed:  # at once, while the force is the one that was closed to
            self._capture_held(SQUEEZED)

        self.operator.step("lift and capture")
        lift = arm.move(path.lift)
        grasp = self._regrip(grasp, lift)
        self._capture_held(GRASPED)
        if not self._senses_a_drop(grasp) and not self._shows_a_grasp(grasp, before):
            self.let_go(path.retreat, path.home)
            return Attempt(Verdict(Outcome.UNSUCCESSFUL, "no grasp"), grasp, np.eye(4))

        self.operator.step("return home")
        homing = arm.move(path.home)

        self.operator.step("release")
        hold = self._put_back(grasp, before, descent, lift, captured=homing.started)
        verdict = judge(hold, before, self.scanner.scan(GRASPED))
        verdict = replace(verdict, warnings=(*verdict.warnings, *self._off_force(grasp)))
        return Attempt(verdict, grasp, descent.pose @ np.linalg.inv(lift.pose))

    def let_go(self, *moves: Move) -> None:
        """Open the gripper, then make `moves`."""
        self.gripper.open(self.open_width, self.motion.closing_speed)
        for move in moves:
            self.arm.move(move)

    def _see_object(self) -> Scan:
        self.scanner.capture(UNGRASPED)
        before = self.scanner.scan(UNGRASPED)
        if len(before) < MIN_POINTS:
            raise TrialError("the cameras see no object; check its place, colour and the workspace")
        if self.motion.rescan:
            self.scanner.capture(RESCANNED)
        return before

    def _capture_held(self, phase: str) -> None:
        self.scanner.capture(phase)
        self.grips[phase] = self.gripper.reading()

    def _aimed_at(self, before: Scan) -> GraspPath:
        """Return the path centred on the object, once all of it is known to be safe."""
        motion, hand, shift = self.motion, self.path.descend.poses[-1], np.zeros(3)
        if motion.max_centring:
            shift = centring(before, hand, motion.finger_width)
        if (off := float(np.linalg.norm(shift))) > motion.max_centring:
            raise TrialError(
                f"the object is {1000 * off:.0f} mm from its place, past the "
                f"{1000 * motion.max_centring:g} mm of motion.max_centring; move it to grasp.origin"
            )
        if self.holds_by_top:
            shift[2] = top_of(before) - hand[2, 3]
        path = self.path.shifted(shift)
        width = scanned_width(before, path.descend.poses[-1], motion.finger_width)
        if width >= self.open_width and not self.holds_by_top:
            raise TrialError(
                f"a finger would come down on the object, which reaches {500 * width:.0f} mm from "
                "the hand's middle; centre it, and clear the workspace of anything else"
            )
        with naming("the grasp cannot be centred on the object", TrialError):
            self.check(path.moves())
        return path

    def _close(self, width: float) -> Grasp:
        motion, speed = self.motion, self.motion.closing_speed
        if motion.squeeze is None:
            return self.gripper.close(motion.force, speed, width + motion.slow_margin)
        closed = max(width - motion.squeeze, 0.0)
        self.gripper.open(min(width + motion.slow_margin, self.open_width), speed)
        self.gripper.open(closed, min(_SQUEEZE_SPEED, speed))
        return Grasp(GripperReading(math.nan, closed, math.nan, "none", holding=False), math.nan)

    def _regrip(self, grasp: Grasp, lift: Motion) -> Grasp:
        motion = self.motion
        if not (motion.regrip and self._senses_a_drop(grasp)):
            return grasp
        if not self.gripper.readings(lift.started, lift.finished)[-1].holding:
            return grasp
        again = self.gripper.close(motion.force, motion.closing_speed, self.open_width)
        return Grasp(again.reading, max(grasp.peak_force, again.peak_force))

    def _senses_a_drop(self, grasp: Grasp) -> bool:
        return grasp.reading.holding and not self._is_shut(grasp)

    def _is_shut(self, grasp: Grasp) -> bool:
        return grasp.reading.width <= self.shut_width  # an unknown width is NaN

    def _shows_a_grasp(self, grasp: Grasp, before: Scan) -> bool:
        lifted = is_lifted(before, self.scanner.scan(GRASPED))
        if lifted and grasp.reading.force_source == "measured" and not grasp.reading.holding:
            raise TrialError("the force sensor feels nothing, but the scan shows the object lifted")
        return lifted

    def _put_back(
        self, grasp: Grasp, before: Scan, descent: Motion, lift: Motion, captured: float
    ) -> Hold:
        """Come back from home and let go. Closed fingers never come down on a fallen object."""
        arm, path, missed = self.arm, self.path, None

        def readings(until: float) -> list[GripperReading]:
            return self.gripper.readings(lift.started, until) if grasp.reading.holding else []

        held_until = arm.move(path.approach).finished
        lost = lost_at(readings(held_until)) is not None
        if not lost and not self._senses_a_drop(grasp):
            seen_at = arm.move(path.lift).finished  # where the cameras saw it before
            self.scanner.capture(CARRIED)
            lost = not is_lifted(before, self.scanner.scan(CARRIED))
            missed = seen_at if lost else None
        if lost:
            placed = held_until + descent.finished - descent.started
        else:
            placed = held_until = arm.move(path.descend).finished
        hold = Hold(readings(held_until), lift.started, lift.finished, captured, placed, missed)
        self.let_go(*([] if lost and missed is None else [path.retreat]), path.home)
        return hold

    def _off_force(self, grasp: Grasp) -> list[Caveat]:
        reading, force = grasp.reading, self.motion.force
        measured, limit = reading.force_source == "measured", force * (1 + self.max_overshoot)
        if self.motion.squeeze is not None:
            return []
        if measured and reading.force > limit:
            return [RigWarning.HELD_TOO_HARD(felt=reading.force, force=force)]
        if self._is_shut(grasp):
            felt = f"{reading.force:.2g} N" if measured else "an unknown force"
            return [GraspWarning.JAWS_SHUT(felt=felt, force=force)]
        overshot = measured and grasp.peak_force > limit
        return [RigWarning.OVERSHOT(peak=grasp.peak_force, force=force)] if overshot else []
