"""What every node has: settings from parameters, a worker thread and a health report."""

import concurrent.futures
import inspect
import threading
import traceback
from collections.abc import Callable, Mapping
from functools import cached_property
from itertools import islice
from typing import Any, ClassVar, TypeVar

from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rcl_interfaces.msg import ParameterDescriptor
from rclpy import clock
from rclpy.action import ActionClient, ActionServer
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.context import Context
from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.publisher import Publisher
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from rclpy.subscription import Subscription
from rclpy.task import Future
from rclpy.timer import Timer
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Header

from sograb_ros.drivers.clock import attentive_time
from sograb_ros.errors import InputError, RigError, SograbError
from sograb_ros.msg import NodeHealth
from sograb_ros.nodes import topics
from sograb_ros.nodes.clients import Answer, Asked, Interface
from sograb_ros.nodes.topics import AnyTopic, Message, Topic
from sograb_ros.rig.settings import Rig
from sograb_ros.runs.job import Job
from sograb_ros.runs.plan import Plan
from sograb_ros.runs.rig import load_rig
from sograb_ros.settings import overrides_of, parse_assignments
from sograb_ros.suites.registry import load_job

PlanT = TypeVar("PlanT", bound=Plan)
OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR
WORK_FAILED = "its last work failed: "  # begins an error that only further work can clear
SAMPLE_PERIOD = 0.02  # s between looks at a vendor's quick topic
_FIRST_REPORT = 0.02  # s, so that a run starts soon; each later period is twice the last...
_REPORT_PERIOD = 500_000_000  # ...up to so many ns
_BATCH = 100  # messages taken from one topic before the others get their turn
_OPTIONS = {
    "rig": ("sim", "A rig file, or the name of a shipped one"),
    "plan": ("", "A plan file, or the name of a shipped one"),
    "set": (None, "A list of settings to change, each as KEY=VALUE"),
}


def sensor_qos(depth: int) -> QoSProfile:
    """Return a profile that matches reliable and best-effort publishers alike."""
    return QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)


def _waiting(subscription: Subscription, raw: bool) -> list[Any]:
    """Take the messages in its queue. rclpy's executor would spend a millisecond on each."""
    with (handle := subscription.handle):
        taken = iter(lambda: handle.take_message(subscription.msg_type, raw), None)
        return [message for message, _ in islice(taken, _BATCH)]


class _Unserved(ReentrantCallbackGroup):
    """Keeps its subscription out of the executor's wait set."""

    def can_execute(self, entity: object) -> bool:
        return False


class SograbNode(Node):
    """A node whose callbacks stay short, because slow work goes to its one worker thread.

    A subclass builds its endpoints in `setup`. A dotted parameter, or a `KEY=VALUE` in the
    parameter `set`, overrides one setting under a group of `setting_groups`.
    """

    default_name: ClassVar[str]
    options: ClassVar[Mapping[str, tuple[Any, str]]] = {}  # further parameters: default, meaning
    setting_groups: ClassVar[tuple[str, ...]] = ("rig", "plan")
    closing_time: ClassVar[float] = 20.0  # s that an executable may take to end, once told to

    def __init__(
        self, context: Context, name: str = "", parameters: Mapping[str, Any] = {}
    ) -> None:
        super().__init__(
            name or self.default_name,
            context=context,
            parameter_overrides=[Parameter(key, value=value) for key, value in parameters.items()],
            automatically_declare_parameters_from_overrides=True,
        )
        self.closing = threading.Event()
        self.finished = threading.Event()  # set by a node whose work is over
        self.failure: BaseException | None = None  # why it is over, if not by success
        self._worker = concurrent.futures.ThreadPoolExecutor(1, self.get_name())
        self._health = (OK, "ready")
        self.facts: dict[str, object] = {}  # the values of its diagnostics
        self.sim_time: Time | None = None  # in a simulated run, the simulator's latest
        self._publishers_of: dict[str, Publisher] = {}
        self._subscribed: list[str] = []
        self._repeating: list[threading.Thread] = []
        self._destroyed = threading.Event()
        self.advertise(topics.HEALTH)
        self.advertise(topics.DIAGNOSTICS)
        self._reporting = self.create_timer(_FIRST_REPORT, self._report_health)
        try:
            self._read_parameters()
            if self.option("plan") and self.job.simulated:
                self.sim_time = Time()
                self.subscribe(topics.SIM_CLOCK, self._on_clock)
            self.setup()
        except BaseException:
            self.destroy_node()
            raise

    def setup(self) -> None:
        """Create publishers, subscriptions and servers. Raise `InputError` on bad settings."""

    def start(self) -> None:
        """Begin any work of the node's own. Callbacks already run."""

    def close(self) -> None:
        """Stop, and finish the work in hand. Callbacks still run."""
        self.closing.set()
        self._worker.shutdown(cancel_futures=True)

    def destroy_node(self) -> None:
        """Also destroy action servers and clients, which rclpy would leave on the network."""
        self._destroyed.set()
        for thread in self._repeating:
            thread.join()
        for action in list(self.waitables):
            if isinstance(action, ActionServer | ActionClient):
                action.destroy()
        super().destroy_node()

    def create_timer(self, period: float, callback: Callable[[], object]) -> Timer:  # type: ignore[override]
        """Call `callback` by the wall clock, since under use_sim_time ROS's may stand still."""
        steady = clock.Clock(clock_type=clock.ClockType.STEADY_TIME)
        return super().create_timer(period, callback, clock=steady)

    def repeat(self, period: float, callback: Callable[[], object]) -> None:
        """Like `create_timer`, on a thread. At 50 Hz the executor would take a tenth of a core."""

        def run() -> None:
            while not self._destroyed.wait(period):
                try:
                    if self.executor:  # and so the node has been set up
                        callback()
                except Exception as error:
                    self.finish(SograbError(f"{self.get_name()} failed: {self.explain(error)}"))

        (thread := threading.Thread(target=run, daemon=True)).start()
        self._repeating.append(thread)

    def option(self, name: str) -> Any:
        """Return a parameter: `rig`, `plan` or one of `options`."""
        return self.get_parameter(name).value

    @cached_property
    def rig(self) -> Rig:
        """The rig that the parameters name."""
        own = overrides_of("rig", self.overrides)
        return self.job.rig if self.option("plan") else load_rig(self.option("rig"), own)

    @cached_property
    def job(self) -> Job:
        """The plan and the rig that the parameters name."""
        if not self.option("plan"):
            raise InputError(f"{self.get_name()} needs the parameter plan")
        overrides = {k: v for k, v in self.overrides.items() if k.startswith(("rig.", "plan."))}
        return load_job(self.option("plan"), self.option("rig"), overrides)

    def plan_as(self, kind: type[PlanT]) -> PlanT:
        """Return the plan, or refuse one of another benchmark."""
        if not isinstance(plan := self.job.plan, kind):
            own = kind.model_fields["benchmark"].default
            raise InputError(f"this runs {own} plans, not {plan.benchmark} plans")
        return plan

    def header(self, frame: str = "") -> Header:
        """Return a header stamped now. All nodes of a simulated run go by the simulator's clock."""
        now = self.get_clock().now().to_msg() if self.sim_time is None else self.sim_time
        return Header(stamp=now, frame_id=frame)

    def set_sim_time(self, time: Time) -> None:
        """As the simulator, move the run's clock on. It stands still between goals."""
        self.sim_time = time
        self.publish(topics.SIM_CLOCK, Clock(clock=time))

    def check_open(self) -> None:
        """Raise `RigError` once the node is closing. It is the guard of a wait on the worker."""
        if self.closing.is_set():
            raise RigError("it is shutting down")

    def advertise(self, topic: AnyTopic) -> Publisher:
        """Return this node's publisher of `topic`. A listener warns of a mismatch by itself."""
        if topic.name not in self._publishers_of:
            quiet = PublisherEventCallbacks(use_default_callbacks=False)
            out = self.create_publisher(topic.type, topic.name, topic.qos, event_callbacks=quiet)
            self._publishers_of[topic.name] = out
        return self._publishers_of[topic.name]

    def subscribe(
        self, topic: Topic[Message], callback: Callable[[Message], None], raw: bool = False
    ) -> None:
        """Call `callback` with each message, or with its bytes."""
        self._subscribed.append(topic.name)
        on_real_rig = self.option("plan") and not self.job.simulated
        if on_real_rig and topic.name == topics.JOINT_STATES.name:
            return self.sample(topic.type, topic.name, callback, raw)  # it may be the driver's own
        # Watching for a mismatch slows every wait, so it is kept for what other programs may send.
        foreign = not (topic.latched or topic.type_name.startswith("sograb_ros/"))
        events = SubscriptionEventCallbacks(use_default_callbacks=foreign)
        subscription = self.create_subscription(
            topic.type, topic.name, callback, topic.qos, raw=raw, event_callbacks=events
        )

        def take(first: Message) -> None:
            for message in first, *_waiting(subscription, raw):
                callback(message)

        subscription.callback = take

    def sample(
        self, kind: type[Message], topic: str, callback: Callable[[Any], None], raw: bool = False
    ) -> None:
        """Call `callback` with each publisher's newest message, once in each `SAMPLE_PERIOD`.

        Drivers publish at up to 1 kHz, which rclpy's executor cannot follow, and a slow gripper
        may share the arm's topic. Their messages are told apart by their length.
        """
        qos, group = sensor_qos(_BATCH), _Unserved()
        subscription = self.create_subscription(kind, topic, callback, qos, callback_group=group)

        def drain() -> None:
            for data in {len(data): data for data in _waiting(subscription, True)}.values():
                callback(data if raw else deserialize_message(data, kind))

        self.repeat(SAMPLE_PERIOD, drain)

    def publish(self, topic: Topic[Message], message: Message) -> None:
        """Send a message. Advertise the topic beforehand, or the first one may be lost."""
        self.advertise(topic).publish(message)

    def follow_health(self) -> Callable[[float], dict[str, NodeHealth]]:
        """Return what gives the latest report of each node that was heard within so many s."""
        last: dict[str, tuple[float, NodeHealth]] = {}
        self.subscribe(topics.HEALTH, lambda new: last.update({new.node: (attentive_time(), new)}))
        return lambda age: {r.node: r for at, r in [*last.values()] if attentive_time() - at < age}

    def serve(
        self,
        kind: type[Interface[Asked, Answer]],
        name: str,
        handler: Callable[[Asked, Answer], Any],
    ) -> None:
        """Offer a service whose `handler(request, response)` runs on the worker.

        A failure goes into the response's `error`, or a `Trigger`'s `success` and `message`.
        A coroutine runs on the executor instead, and fills those in itself.
        """

        async def respond(request: Asked, response: Any) -> Any:
            if inspect.iscoroutinefunction(handler):
                await handler(request, response)
                return response
            error = await self.on_worker(lambda: handler(request, response), answered=True)
            if hasattr(response, "error"):
                response.error = error
            else:
                response.success, response.message = not error, error or response.message
            return response

        self.create_service(kind, name, respond, callback_group=ReentrantCallbackGroup())  # type: ignore[misc]

    def on_worker(self, work: Callable[[], object], answered: bool = False) -> Future:
        """Queue `work`. The result, which a callback may await, is its error or else empty.

        A failure turns the node's health to an error, unless a client is `answered` with it.
        """
        future = Future()

        def report(done: concurrent.futures.Future[str]) -> None:
            self.settle(future, "it is shutting down" if done.cancelled() else done.result())

        try:
            self._worker.submit(self._error_of, work, answered).add_done_callback(report)
        except RuntimeError:  # the worker is shut down
            future.set_result("it is shutting down")
        return future

    def settle(self, future: Future, result: object) -> None:
        """From another thread, let the callback that awaits `future` go on."""
        future.set_result(result)
        if self.executor:
            self.executor.wake()

    def set_health(self, level: bytes, message: str) -> None:
        """Say how the node is. No trial starts on an `ERROR`, except one of `WORK_FAILED`."""
        self._health = (level, message)

    def warn(self, message: str) -> None:
        """Put a warning in the log and in the node's health, and so on the trial in hand."""
        self.get_logger().warning(message)
        self.set_health(WARN, message)

    def finish(self, error: BaseException | None = None) -> None:
        """Say that the node's work is over, and with what failure. The first one counts."""
        if error and not self.failure:
            known = isinstance(error, SograbError)
            self.failure = error if known else SograbError(self.explain(error))
        self.finished.set()

    def explain(self, error: BaseException) -> str:
        """Return a failure as one line. A bug's traceback goes to the log."""
        if isinstance(error, SograbError | OSError):
            return str(error)
        self.get_logger().error("".join(traceback.format_exception(error)))
        return f"{type(error).__name__}: {error}"

    def _on_clock(self, heard: Clock) -> None:
        # The simulator would hear an earlier time.
        if topics.SIM_CLOCK.name not in self._publishers_of:
            self.sim_time = heard.clock

    def _error_of(self, work: Callable[[], object], answered: bool) -> str:
        try:
            work()
        except Exception as error:
            cause = self.explain(error)
            if not answered:
                self.get_logger().error(cause)
                self.set_health(ERROR, WORK_FAILED + cause)
            return cause
        return ""

    def _read_parameters(self) -> None:
        given = {name: self.get_parameter(name).value for name in self.get_parameters_by_prefix("")}
        for name in ("use_sim_time", "start_type_description_service"):  # rclpy's own
            given.pop(name, None)
        options = _OPTIONS | dict(self.options)
        self.overrides: dict[str, Any] = parse_assignments(list(given.get("set") or []))
        self.overrides |= {name: value for name, value in given.items() if name not in options}
        for name in self.overrides:
            if not name.startswith(tuple(f"{group}." for group in self.setting_groups)):
                known = ", ".join([*options, *(f"{g}.KEY" for g in self.setting_groups)])
                raise InputError(f"{self.get_name()} has no parameter {name}; choose from {known}")
        for name in {*options, *given}:  # all are read once, so a later change must be refused
            default, meaning = options.get(name, (None, "A setting, in place of the file's"))
            fixed = ParameterDescriptor(description=meaning, read_only=True, dynamic_typing=True)
            if name in given:
                self.set_descriptor(name, fixed)
            else:
                self.declare_parameter(name, default, fixed)
        self.facts |= {name: self.option(name) for name in options if self.option(name)}

    def _report_health(self) -> None:
        self._reporting.timer_period_ns = min(2 * self._reporting.timer_period_ns, _REPORT_PERIOD)
        name, (level, message) = self.get_name(), self._health
        if self.sim_time is None and self.option("plan") and not self.get_clock().now().nanoseconds:
            level, message = ERROR, "use_sim_time is set, but nothing publishes /clock"
        counts = {t: out.get_subscription_count() for t, out in self._publishers_of.copy().items()}
        del counts[topics.HEALTH.name], counts[topics.DIAGNOSTICS.name]  # no trial needs these
        health = NodeHealth(
            node=name,
            level=level,
            message=message,
            subscriptions=self._subscribed,
            publications=list(counts),
            subscriber_counts=list(counts.values()),
        )
        self.publish(topics.HEALTH, health)
        status = DiagnosticStatus(level=level, name=name, message=message, hardware_id="sograb")
        status.values = [KeyValue(key=k, value=str(v)) for k, v in self.facts.copy().items()]
        self.publish(topics.DIAGNOSTICS, DiagnosticArray(header=self.header(), status=[status]))
