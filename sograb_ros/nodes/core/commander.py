"""The base of a node that gives orders: it beats, watches the others' health, and waits."""

import math
import threading
import time
from collections import Counter
from collections.abc import Callable, Collection
from typing import TypeVar

from std_srvs.srv import Trigger

from sograb_ros.caveats import Caveat, RigWarning
from sograb_ros.errors import RigError
from sograb_ros.nodes.base import ERROR, OK, WORK_FAILED, SograbNode
from sograb_ros.nodes.clients import Action, Answer, Asked, Service
from sograb_ros.nodes.topics import HEARTBEAT

T = TypeVar("T")

_BEAT_PERIOD = 0.2  # s
_POLL = 0.05  # s between looks at what no callback announces
_ONLOOKER_SILENCE = 1.5  # s after which a node that the run does not need has left
_STOP_TIME = 5.0  # s for a device to confirm that it has stopped


class Commander(SograbNode):
    """Every wait here ends in its answer, or in a `RigError` that names the silent node."""

    moves_devices = True  # a heartbeat from any other node would hide the runner's death

    def setup(self) -> None:
        """Start the heartbeat."""
        self.watched: Collection[str] = ()  # nodes whose silence ends any wait
        self._changed = threading.Event()
        self._reports = self.follow_health()
        if self.moves_devices:
            heartbeat = self.advertise(HEARTBEAT)
            self.create_timer(_BEAT_PERIOD, lambda: heartbeat.publish(self.header()))

    def notify(self, *_: object) -> None:
        """Wake the waiting thread, since something that it may want has arrived."""
        self._changed.set()

    def check_interrupt(self) -> None:
        """Raise if waiting should end early."""
        if self.closing.is_set():
            raise RigError("interrupted")

    def wait(
        self,
        found: Callable[[], T | None],
        timeout: float,
        failure: str,
        progressed: Callable[[], float] = lambda: 0.0,
    ) -> T:
        """Return what `found` gives once it is truthy. `failure` says who did not do what.

        The timeout runs anew from the monotonic time that `progressed` gives.
        """
        began = time.monotonic()
        while True:
            self._changed.clear()
            if value := found():
                return value
            self.check_interrupt()
            silence = self.rig.timeouts.silence
            for name in sorted({*self.watched} - {*self._reports(silence)}):
                raise RigError(f"{name} has been silent for {silence:g} s; has it died?")
            if time.monotonic() > max(began, progressed()) + timeout:
                raise RigError(f"{failure} within {timeout:g} s")
            self._changed.wait(_POLL)

    def call(self, service: Service[Asked, Answer], request: Asked, timeout: float) -> Answer:
        """Call a service. An `error` in its response, or a `Trigger`'s failure, is raised."""
        self.wait(service.ready, timeout, f"no node offered {service.name}")
        future = service.send(request)
        future.add_done_callback(self.notify)
        try:
            self.wait(future.done, timeout, f"{service.name} did not answer")
        finally:
            future.cancel()
        response: Answer = future.result()
        if isinstance(response, Trigger.Response) and not response.success:
            raise RigError(f"{service.name}: {response.message}")
        if error := getattr(response, "error", ""):
            raise RigError(f"{service.name}: {error}")
        return response

    def act(self, action: Action[Asked, Answer], goal: Asked, timeout: float) -> Answer:
        """Return the result of a goal. If the wait ends for any other cause, cancel the goal."""
        name = action.name
        self.wait(action.ready, timeout, f"no node offered {name}")
        if self.count_services(self.resolve_service_name(f"{name}/_action/send_goal")) > 1:
            raise RigError(f"several nodes offer {name}; is another run using this ROS domain?")
        self.check_interrupt()
        sent = action.send(goal, self.notify)
        try:
            self.wait(sent.ended.is_set, timeout, f"{name} did not finish", lambda: sent.progressed)
        except BaseException:
            sent.cancel()
            sent.ended.wait(_STOP_TIME)
            raise
        if sent.result is None or sent.outcome():
            raise RigError(f"{name}: {sent.outcome()}")
        return sent.result

    def await_ready(self, nodes: Collection[str], timeout: float) -> None:
        """Wait until `nodes` are healthy and connected to each other, then watch them."""
        self.watched = ()

        def ready() -> bool:
            self.waiting_for(missing := self._not_ready(nodes))
            return not missing

        try:
            self.wait(ready, timeout, "not ready")
        except RigError as error:
            raise RigError(f"{error}: {self._not_ready(nodes)}") from None
        self.watched = nodes

    def waiting_for(self, missing: str) -> None:
        """Show why `await_ready` goes on waiting, or with "" that it no longer does."""

    def cautions(self) -> list[Caveat]:
        """Return what the watched nodes warn of."""
        return [
            RigWarning.NODE_UNWELL(node=name, message=report.message)
            for name, report in sorted(self._reports(math.inf).items())
            if name in self.watched and report.level != OK
        ]

    def _not_ready(self, nodes: Collection[str]) -> str:
        alive = self._reports(self.rig.timeouts.silence)
        if silent := [name for name in nodes if name not in alive]:
            return f"no word from {', '.join(silent)}"
        if self.get_name() not in alive:
            return "its own health report has not come back"
        reports = {name: alive[name] for name in [*nodes, self.get_name()]}
        # Onlookers, such as the dashboard, count too, or their links could pass for missing ones.
        present = (self._reports(_ONLOOKER_SILENCE) | reports).values()
        listeners = Counter(topic for report in present for topic in report.subscriptions)
        for name, report in reports.items():
            blocks = report.level == ERROR and not report.message.startswith(WORK_FAILED)
            if blocks and name != self.get_name():
                return f"{name}: {report.message}"
            for topic, count in zip(report.publications, report.subscriber_counts, strict=True):
                if count < listeners[topic]:
                    return f"{name} is not yet connected on {topic}"
        return ""
