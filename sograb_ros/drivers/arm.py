"""Move a real arm, and trust its joint states over its controller's word."""

from contextlib import suppress
from typing import Protocol

import numpy as np

from sograb_ros.arm.safety import headroom, plan_first_move, plan_safe_move
from sograb_ros.arm.settings import ArmSettings
from sograb_ros.arm.trajectory import Trajectory
from sograb_ros.devices import Motion, Move
from sograb_ros.drivers.clock import Clock, Guard
from sograb_ros.drivers.feed import Feed, Goal, cancelled
from sograb_ros.errors import InputError, RigError
from sograb_ros.geometry import Array

_LEVER = 0.4  # m; a force bends no joint by more than the tool's give over this
_TABLE_MARGIN = 0.001  # m left over the table, and allowed for an error in its height


class TrajectoryLink(Protocol):
    """An arm's joint states, and its trajectory controller."""

    joints: Feed[Array]  # rad

    def missing(self) -> str:
        """Name what is not there yet, or return ""."""

    def follow(self, trajectory: Trajectory, slack: float) -> Goal:
        """Send a trajectory, with the rig's tolerances widened by `slack` (rad)."""


class Control:
    """Looks after a controller. This one leaves starting it, and recovering it, to the lab."""

    sag_advice = "check the payload that is set in the robot"

    def note_prompt(self) -> None:
        """Hear that the operator is being asked to work at the rig, and may press the user stop."""

    def prepare(self) -> None:
        """Make the arm ready to follow a trajectory, or raise `RigError`."""

    def raise_if_stopped(self, moving: bool) -> None:
        """Raise `RigError` if the robot has stopped by itself."""

    def note_arrival(self) -> None:
        """Count a good move."""

    def release(self) -> None:
        """Stop the controller, or raise `RigError` if that cannot be done."""
        raise RigError("the controller is not ours to stop")


class RealArm:
    """Checks each move, sends it, watches it, and checks that the arm arrived."""

    def __init__(
        self, link: TrajectoryLink, control: Control, settings: ArmSettings, clock: Clock
    ) -> None:
        self._link, self._settings, self._clock = link, settings, clock
        self._control, self._following = control, settings.following
        self._forward = settings.robot.chain.forward
        self._name = self._following.action.removesuffix("/follow_joint_trajectory").lstrip("/")
        self._left_at: Array | None = None  # where the last move was meant to end
        self._left_slack = 0.0  # rad by which its force may hold the arm off that
        self._shown: Trajectory | None = None  # the way home that the operator is asked about

    def way_home(self, tool_offset: float, guard: Guard) -> Trajectory:
        """Plan the way home from where the arm stands. The next move begins with just that."""
        self._left_at, self._left_slack, self._shown = None, 0.0, None
        if not self._heard(guard):
            self._control.prepare()  # a stopped Franka is silent until it has been recovered
            self._heard(guard)
        home = Move(joints=self._settings.home, tool_offset=tool_offset)
        try:
            self._shown = plan_first_move(self._link.joints.latest(), home, self._settings)
        except InputError as error:
            raise RigError(f"it will not go home from here: {error}; jog it nearer") from None
        return self._shown

    def move(self, move: Move, guard: Guard) -> Motion:
        """Carry out `move`. Whatever goes wrong, the arm is stopped before the error is raised."""
        (left_at, shown), self._left_at, self._shown = (self._left_at, self._shown), None, None
        guard()
        self._control.prepare()
        start = self._start(left_at if shown is None else shown.positions[0], guard)
        if shown is not None:
            home = Move(joints=self._settings.home, tool_offset=shown.tool_offset)
            way = plan_first_move(self._link.joints.latest(), home, self._settings)
            motion = self._carry_out(way, home, guard)
            if move.joints == home.joints:
                return motion
            start, self._left_at = way.positions[-1], None
        plan = plan_first_move if left_at is None and shown is None else plan_safe_move
        return self._carry_out(plan(start, move, self._settings), move, guard)

    def _carry_out(self, trajectory: Trajectory, move: Move, guard: Guard) -> Motion:
        give = self._settings.compliance * move.press_force
        watch = guard if give else self._off_the_table(trajectory, guard)
        guard()
        started = self._clock.now()
        goal = self._link.follow(trajectory, give / _LEVER)
        try:
            self._follow(goal, trajectory, give, watch)
            self._await_arrival(trajectory, give, watch)
        except BaseException as error:
            self._stop(goal)
            held_at = self._link.joints.newest()
            if isinstance(error, RigError):
                self._control.raise_if_stopped(moving=True)  # a reflex explains the rest
            if give:  # the controller holds these joints, and the load pushes the arm off them
                self._left_at, self._left_slack = held_at, give / _LEVER
            raise
        self._left_at, self._left_slack = trajectory.positions[-1], give / _LEVER
        self._control.note_arrival()
        pose = self._forward(self._link.joints.latest(), move.tool_offset)
        return Motion(pose, started, self._clock.now())

    def _off_the_table(self, trajectory: Trajectory, guard: Guard) -> Guard:
        """Return `guard`, extended so that no tolerance accepts an error that reaches the table."""
        arm, offset = self._settings, trajectory.tool_offset
        joints = np.vstack([trajectory.positions, self._link.joints.latest()])
        planned = headroom(joints, arm, offset)

        def watch() -> None:
            guard()
            height = headroom(self._link.joints.latest()[None], arm, offset)
            if height < min(_TABLE_MARGIN, planned - _TABLE_MARGIN):
                raise RigError(
                    f"the arm has sagged to {1000 * height:.1f} mm over the table, where "
                    f"{1000 * planned:.1f} mm was planned; {self._control.sag_advice}"
                )

        return watch

    def _start(self, left_at: Array | None, guard: Guard) -> Array:
        """Return the joints to plan from: the last command, so that the next one has no jump."""
        self._heard(guard)
        measured = self._link.joints.latest()
        if left_at is None:
            return measured
        if np.abs(measured - left_at).max() > self._following.path_tolerance + self._left_slack:
            raise RigError("the arm is not where it was left; has someone or something moved it?")
        return left_at

    def _heard(self, guard: Guard) -> bool:
        asked, joints = self._clock.now(), self._link.joints
        return self._clock.wait(lambda: joints.since(asked), self._following.settle_time, guard)

    def _follow(self, goal: Goal, trajectory: Trajectory, give: float, guard: Guard) -> None:
        # Older controllers ignore the tolerances in a goal, so the path is watched here too.
        spacing = np.abs(np.diff(trajectory.positions, axis=0)).max()

        def watch() -> None:
            guard()
            strayed = np.abs(trajectory.positions - self._link.joints.latest()).max(axis=1).min()
            if strayed > self._following.path_tolerance + give / _LEVER + spacing:
                raise RigError(f"the arm left its checked path by {strayed:.3f} rad")

        allowed = trajectory.duration + self._following.settle_time + self._following.answer_timeout
        if not self._clock.wait(lambda: goal.outcome() is not None, allowed, watch):
            raise RigError(f"{self._name} gave no result within {allowed:.0f} s")
        if goal.outcome():
            raise RigError(f"{self._name}: {goal.outcome()}")

    def _await_arrival(self, trajectory: Trajectory, give: float, guard: Guard) -> None:
        end, offset = trajectory.positions[-1], trajectory.tool_offset

        def missed() -> str:
            joints = self._link.joints.latest()
            angle = np.abs(joints - end).max()
            distance = np.linalg.norm(np.subtract(*self._forward([joints, end], offset))[:3, 3])
            near = (
                angle <= self._following.goal_tolerance + give / _LEVER
                and distance <= self._following.tool_tolerance + give
            )
            return "" if near else f"{1000 * distance:.1f} mm and {angle:.3f} rad"

        if not self._clock.wait(lambda: not missed(), self._following.settle_time, guard):
            raise RigError(
                f"{self._name} reported success, but the arm is {missed()} from its "
                f"goal; {self._control.sag_advice}"
            )

    def _stop(self, goal: Goal) -> None:
        if cancelled(goal, self._clock):
            return
        with suppress(RigError):
            self._control.release()
            return
        raise RigError("the arm's driver does not answer, and it may be moving: press its stop")
