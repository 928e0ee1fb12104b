"""Keep franka_ros2's controller ready: collision thresholds first, and recovery after a reflex."""

from typing import TYPE_CHECKING

from sograb_ros.arm.settings import FrankaSettings
from sograb_ros.drivers.arm import Control
from sograb_ros.errors import RigError

if TYPE_CHECKING:  # it needs franka_msgs
    from sograb_ros.nodes.hardware.arm_link import RosArmLink

USER_STOP = "its user stop is pressed"
_MOVES_TO_FORGET = 20  # over two grasps, so a reflex that each trial meets still counts


class FrankaControl(Control):
    """Decides when the controller may be started.

    A stop is reported first, which pauses the run. Recovery waits for the next request, so the arm
    stays out of torque control while someone is freeing it. Only a stop in motion uses up a
    recovery: the driver goes silent on a reflex and on the user stop alike, but an arm at rest
    has run into nothing.
    """

    sag_advice = "check the load set in Desk, or rehearse with fake_hardware:=true"

    def __init__(self, link: "RosArmLink", settings: FrankaSettings) -> None:
        self._link, self._settings = link, settings
        self._started = False
        self._stop_reported = False
        self._prompted = False  # since the last request
        self._stops = 0  # in motion
        self._good_moves = 0  # since the last of those

    def note_prompt(self) -> None:
        """The next request comes with the operator's word, so it may end a stop made at rest."""
        self._prompted = True

    def prepare(self) -> None:
        """Make the arm ready to follow a trajectory, or raise `RigError`."""
        prompted, self._prompted = self._prompted, False
        if self._stop_reported or (prompted and self._started and self._stop_reason()):
            self._recover()
        elif self._started or self._link.stop_reason():
            self.raise_if_stopped(moving=False)
        else:
            try:
                self._start()
            except RigError:
                self._stop_reported = True  # the robot may have been left in an error
                raise

    def raise_if_stopped(self, moving: bool) -> None:
        """Raise `RigError` if the robot has stopped by itself, which ends its controllers too."""
        if not (reason := self._stop_reason()):
            return
        self._stop_reported = True
        advice = "free the user stop, then resume"
        if moving and not reason.startswith(USER_STOP):
            left = self._settings.max_recoveries - self._stops
            self._stops, self._good_moves = self._stops + 1, 0
            advice = (
                f"clear its way, then resume to recover ({left} left)" if left else self._spent()
            )
        raise RigError(f"the arm has stopped: {reason}; {advice}")

    def note_arrival(self) -> None:
        """Count a good move. Enough of them show that the cause of earlier stops is gone."""
        self._good_moves += 1
        if self._good_moves >= _MOVES_TO_FORGET:
            self._stops = 0

    def release(self) -> None:
        """Stop the controller, upon which the robot brakes and holds its place."""
        self._link.switch(activate=[], deactivate=[self._settings.controller])
        self._started = False

    def _recover(self) -> None:
        self._stop_reported = True
        if self._stops > self._settings.max_recoveries:
            raise RigError(f"the arm stays stopped: {self._spent()}")
        if self._settings.error_recovery and not self._settings.fake_hardware:
            try:
                self._link.clear_error()
            except RigError as error:
                raise RigError(f"{error}; is the user stop still pressed?") from None
        if self._settings.hardware_component:
            self._link.activate_hardware()
        self._start()
        self._stop_reported = False

    def _start(self) -> None:
        controller, states = self._settings.controller, self._link.controllers()
        if self._settings.fake_hardware and not self._link.is_fake():
            raise RigError("fake_hardware is set, but a real robot answers; stop its driver")
        if controller not in states:
            raise RigError(f"franka_ros2 has not loaded {controller} (arm.franka.controller)")
        if states[controller] == "active":  # the robot refuses thresholds while it is controlled
            self.release()
        if self._settings.collision_service and not self._settings.fake_hardware:
            self._link.set_collision_thresholds()
        stopped = [name for name in self._settings.broadcasters if states.get(name) == "inactive"]
        self._link.switch(activate=[*stopped, controller], deactivate=[])
        self._started = True

    def _stop_reason(self) -> str:
        controller = self._settings.controller
        if (reason := self._link.stop_reason()) or not self._started:
            return reason
        active = self._link.controllers().get(controller) == "active"
        return "" if active else f"{controller} is inactive, as after a reflex or the user stop"

    def _spent(self) -> str:
        return (
            f"all {self._settings.max_recoveries} recoveries are used; "
            "find the cause, then start the run again"
        )
