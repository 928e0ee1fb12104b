"""Send a gripper's on and off commands, of any message or service type."""

import importlib
from collections.abc import Mapping
from typing import Any

from rclpy.node import Node
from rosidl_parser.definition import AbstractNestedType, BasicType, NamespacedType
from std_msgs.msg import Bool

from sograb_ros.drivers.clock import Clock
from sograb_ros.drivers.feed import Feed
from sograb_ros.errors import InputError, RigError
from sograb_ros.nodes.clients import Service
from sograb_ros.nodes.hardware.vendor import call, sensor_qos
from sograb_ros.rig.gripper import GripperSettings


class SwitchLink:
    """A topic or a service, and perhaps a sensor that says whether the gripper holds."""

    def __init__(self, node: Node, gripper: GripperSettings, clock: Clock) -> None:
        switch, self._timeout = gripper.switch, gripper.answer_timeout
        self._name = switch.topic or switch.service
        kind = _interface(switch.type, "msg" if switch.topic else "srv")
        asked = kind if switch.topic else kind.Request
        self._commands = {
            True: filled(asked, switch.grip, "switch.grip"),
            False: filled(asked, switch.release, "switch.release"),
        }
        self._publisher = node.create_publisher(kind, switch.topic, 10) if switch.topic else None
        self._service: Service[Any, Any] | None = (
            Service(node, kind, switch.service) if switch.service else None
        )
        self.sensor: Feed[bool] | None = None
        if switch.holding_topic:
            self.sensor = Feed(switch.holding_topic, gripper.stale_after, clock)
            node.create_subscription(Bool, switch.holding_topic, self._on_sensor, sensor_qos(10))

    def poll(self) -> None:
        """Raise `RigError` unless a command would be heard, and the sensor is too."""
        if self._publisher and not self._publisher.get_subscription_count():
            raise RigError(f"nothing listens on {self._name}; start the gripper's driver")
        if self._service and not self._service.ready():
            raise RigError(f"nothing offers {self._name}; start the gripper's driver")
        if self.sensor:
            self.sensor.latest()

    def send(self, grip: bool) -> None:
        """Grip, or let go. A command that went nowhere must not pass for a failed grasp."""
        if self._service:
            response = call(self._service, self._commands[grip], self._timeout)
            if not getattr(response, "success", True):
                raise RigError(f"{self._name} refused: {getattr(response, 'message', 'no cause')}")
        elif self._publisher:
            if not Clock().wait(self._publisher.get_subscription_count, self._timeout):
                self.poll()
            self._publisher.publish(self._commands[grip])

    def _on_sensor(self, state: Bool) -> None:
        if self.sensor:
            self.sensor.add(state.data)


def filled(kind: Any, values: Any, place: str) -> Any:
    """Return a message with the fields of a mapping. Any other value is its field `data`."""
    types = dict(zip(kind.get_fields_and_field_types(), kind.SLOT_TYPES, strict=True))
    fields = {}
    for name, value in (values if isinstance(values, Mapping) else {"data": values}).items():
        if name not in types:
            raise InputError(f"{place}: a {kind.__name__} has {', '.join(types)}, and no {name}")
        fields[name] = _as_field(types[name], value, f"{place}.{name}")
    try:
        return kind(**fields, check_fields=True)
    except (AssertionError, TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{place}: {error}") from None


def _as_field(kind: Any, value: Any, place: str) -> Any:
    if isinstance(kind, AbstractNestedType) and isinstance(value, list):
        return [_as_field(kind.value_type, item, place) for item in value]
    if isinstance(kind, NamespacedType):
        return filled(_interface("/".join(kind.namespaced_name()), "msg"), value, place)
    is_real = isinstance(kind, BasicType) and kind.typename in ("float", "double")
    return float(value) if is_real and isinstance(value, int) else value


def _interface(name: str, folder: str) -> Any:
    package, kind = name.split("/")[0], name.split("/")[-1]
    try:
        return getattr(importlib.import_module(f"{package}.{folder}"), kind)
    except (ImportError, AttributeError):
        raise InputError(
            f"switch.type: there is no {package}/{folder}/{kind}; source the workspace that has it"
        ) from None
