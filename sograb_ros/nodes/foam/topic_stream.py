"""One numeric field of any topic, as a `Stream`."""

import math
import time
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

from rclpy.subscription import Subscription

from sograb_ros.drivers.clock import Clock
from sograb_ros.errors import RigError
from sograb_ros.nodes.base import SograbNode
from sograb_ros.nodes.hardware.vendor import interface, offered_qos
from sograb_ros.rig.squeezers import TopicField
from sograb_ros.runs import decode

_DISCOVERY = 10.0  # s for a publisher to appear and its first message to come
_DEPTH = 10_000


class TopicStream:
    """Takes its type and its reliability from whoever publishes the topic."""

    def __init__(self, node: SograbNode, source: TopicField, timeout: float) -> None:
        self._node, self._source, self._timeout = node, source, timeout
        self._queue: SimpleQueue[tuple[float, object]] = SimpleQueue()
        self._subscription: Subscription | None = None
        self._patience = _DISCOVERY

    def start(self) -> None:
        """Subscribe if need be, and drop the messages so far."""
        self._subscription = self._subscription or self._subscribe()
        self._queue = SimpleQueue()

    def read(self) -> list[tuple[float, float]]:
        """Wait for messages, and return the stamp (s), or else the arrival, and the value."""
        try:
            arrived = [self._queue.get(timeout=max(self._patience, self._timeout))]
        except Empty:
            raise RigError(f"{self._source.topic} is silent") from None
        self._patience = 0.0
        arrived += [self._queue.get() for _ in range(self._queue.qsize())]
        return [(at, self._value(message)) for at, message in arrived]

    def close(self) -> None:
        """Do nothing: the subscription ends with the node."""

    def _subscribe(self) -> Subscription:
        node, topic = self._node, self._node.resolve_topic_name(self._source.topic)
        offers = partial(node.get_publishers_info_by_topic, topic)
        if not Clock().wait(offers, _DISCOVERY, node.check_open):
            raise RigError(f"nothing publishes {topic}; start the vendor's driver")
        kind, qos = interface(offers()[0].topic_type), offered_qos(node, topic, _DEPTH)
        return node.create_subscription(kind, topic, self._on_message, qos)

    def _on_message(self, message: Any) -> None:
        stamp = hasattr(message, "header") and decode.seconds(message.header.stamp)
        if self._queue.qsize() < _DEPTH:  # nobody reads between squeezes
            self._queue.put((stamp or time.time(), message))

    def _value(self, message: Any) -> float:
        source, value = self._source, message
        try:
            for part in source.field.split("."):
                value = value[int(part)] if part.isdecimal() else getattr(value, part)
            value = source.offset + source.scale * float(value)
        except (AttributeError, IndexError, TypeError, ValueError):
            raise RigError(f"{source.topic} has no number at {source.field}") from None
        if not math.isfinite(value):  # a force limit would never see it
            raise RigError(f"{source.topic}: {source.field} is {value}")
        return float(value)
