"""A gripper that is only told to grip or to let go: pneumatic, suction or many-fingered."""

import math
from collections.abc import Mapping
from typing import Any

from rosidl_parser.definition import AbstractNestedType, BasicType, NamespacedType
from std_msgs.msg import Bool

from sograb_ros.devices import Grasp, GripperReading
from sograb_ros.drivers.clock import Clock, Guard
from sograb_ros.drivers.feed import Feed
from sograb_ros.errors import InputError, RigError, naming
from sograb_ros.nodes.base import SograbNode, sensor_qos
from sograb_ros.nodes.clients import Service
from sograb_ros.nodes.hardware.vendor import interface
from sograb_ros.rig.gripper import GripperSettings


class SwitchedGripper:
    """One that is only told to grip or to let go, perhaps with a sensor of whether it holds."""

    def __init__(self, node: SograbNode, gripper: GripperSettings, clock: Clock) -> None:
        self._settings, self._clock, switch = gripper, clock, gripper.switch
        self._name, self._gripping = switch.topic or switch.service, False
        with naming("switch.type", catching=RigError):
            kind = interface(switch.type, "msg" if switch.topic else "srv")
        asked = kind if switch.topic else kind.Request
        self._grip = filled(asked, switch.grip, "switch.grip")
        self._release = filled(asked, switch.release, "switch.release")
        self._publisher = node.create_publisher(kind, switch.topic, 10) if switch.topic else None
        self._service = Service[Any, Any](node, kind, switch.service) if switch.service else None
        self._sensor: Feed[Bool] | None = None
        if topic := switch.holding_topic:
            self._sensor = Feed(topic, gripper.stale_after, clock)
            node.create_subscription(Bool, topic, self._sensor.add, sensor_qos(10))

    def open(self, width: float, speed: float, guard: Guard) -> None:
        """Let go."""
        self._switch(False, guard)

    def close(self, force: float, speed: float, slow_width: float, guard: Guard) -> Grasp:
        """Grip, as hard as its own command says."""
        self._switch(True, guard)
        return Grasp(self.reading(), math.nan)

    def reading(self) -> GripperReading:
        """Return the state now. Raise `RigError` rather than let silence look like a drop."""
        holding = bool(self._sensor and self._sensor.latest().data) and self._gripping
        return GripperReading(self._clock.now(), math.nan, math.nan, "none", holding)

    def width(self) -> float:
        """Return NaN, since it knows neither its width nor its force."""
        return math.nan

    def poll(self) -> None:
        """Raise `RigError` unless a command would be heard, and the sensor is too."""
        if self._publisher and not self._publisher.get_subscription_count():
            raise RigError(f"nothing listens on {self._name}; start the gripper's driver")
        if self._service and not self._service.ready():
            raise RigError(f"nothing offers {self._name}; start the gripper's driver")
        self.reading()

    def disconnect(self) -> None:
        """Do nothing, since it has no port."""

    def _switch(self, grip: bool, guard: Guard) -> None:
        """A command that went nowhere must not pass for a failed grasp."""
        guard()
        command, timeout = self._grip if grip else self._release, self._settings.answer_timeout
        if self._service:
            response = self._service.call(command, timeout)
            if not getattr(response, "success", True):
                raise RigError(f"{self._name} refused: {getattr(response, 'message', 'no cause')}")
        elif self._publisher:
            if not self._clock.wait(self._publisher.get_subscription_count, timeout):
                self.poll()
            self._publisher.publish(command)
        self._gripping = grip
        self._clock.wait(lambda: False, self._settings.switch.wait, guard)


def filled(kind: Any, values: Any, place: str) -> Any:
    """Return a message with the fields of a mapping. Any other value is its field `data`."""
    types = dict(zip(kind.get_fields_and_field_types(), kind.SLOT_TYPES, strict=True))
    fields = {}
    for name, value in (values if isinstance(values, Mapping) else {"data": values}).items():
        if name not in types:
            raise InputError(f"{place}: a {kind.__name__} has {', '.join(types)}, and no {name}")
        fields[name] = _as_field(types[name], value, f"{place}.{name}")
    with naming(place, catching=(AssertionError, TypeError, ValueError, OverflowError)):
        return kind(**fields, check_fields=True)


def _as_field(kind: Any, value: Any, place: str) -> Any:
    if isinstance(kind, AbstractNestedType) and isinstance(value, list):
        return [_as_field(kind.value_type, item, place) for item in value]
    if isinstance(kind, NamespacedType):
        return filled(interface("/".join(kind.namespaced_name())), value, place)
    is_real = isinstance(kind, BasicType) and kind.typename in ("float", "double")
    return float(value) if is_real and isinstance(value, int) else value
