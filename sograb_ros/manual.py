"""A gripper that a person works."""

import math

from sograb_ros.devices import Grasp, GripperReading, Operator

UNKNOWN_GRASP = Grasp(GripperReading(math.nan, math.nan, math.nan, "none", False), math.nan)


class ManualGripper:
    """A `devices.Gripper` that asks the operator, and senses nothing."""

    def __init__(self, operator: Operator) -> None:
        self._operator = operator
        self._closed = False

    def open(self, width: float, speed: float) -> None:
        """Have it opened, if it was closed."""
        if self._closed:
            self._closed = False  # after a fault, the parking prompt takes over
            text = "Open the gripper, and stand clear. The arm moves when you confirm."
            self._operator.request("open_gripper", text)

    def close(self, force: float, speed: float, slow_width: float) -> Grasp:
        """Have it closed."""
        self._closed = True
        text = "Close the gripper, and stand clear. The arm moves when you confirm."
        self._operator.request("close_gripper", text)
        return UNKNOWN_GRASP

    def reading(self) -> GripperReading:
        """Return one in which nothing is known."""
        return UNKNOWN_GRASP.reading

    def readings(self, since: float, until: float) -> list[GripperReading]:
        """Return none."""
        return []
