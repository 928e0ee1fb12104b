"""The runner's side of one attempt: its tagged messages, and the recorder's bag for them."""

import json
import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from rclpy.serialization import deserialize_message
from std_msgs.msg import Header

from sograb_ros import caveats
from sograb_ros.caveats import Caveat
from sograb_ros.drivers.clock import Clock
from sograb_ros.errors import TrialError
from sograb_ros.msg import Trial, TrialTag
from sograb_ros.nodes.clients import Service
from sograb_ros.nodes.core.commander import Commander
from sograb_ros.nodes.core.wiring import Wiring
from sograb_ros.nodes.topics import TRIAL, TRIAL_FAULT, AnyTopic, Tagged, TaggedT, Topic
from sograb_ros.runs.plan import PlannedTrial
from sograb_ros.srv import BeginTrial, FinishTrial

_SET_ASIDE_TIME = 5.0  # s


class AttemptLog:
    """Counts what an attempt sends and hears, so the recorder knows when its bag is whole."""

    def __init__(self, node: Commander, wiring: Wiring[Any], sent: tuple[AnyTopic, ...]) -> None:
        self.trial = Trial()
        self._node, self._timeout = node, node.rig.timeouts.processing
        self._sent: Counter[str] = Counter()
        self._heard: dict[AnyTopic, list[Any]] = {t: [] for t in wiring.tagged if t not in sent}
        self._last_sample: dict[str, bytes] = {}
        self._open = False
        self._begin = Service(node, BeginTrial, "recorder/begin")
        self._finish = Service(node, FinishTrial, "recorder/finish")
        for topic in sent:
            node.advertise(topic)
        for topic in self._heard:
            node.subscribe(topic, partial(self._on_tagged, topic))
        for topic in wiring.streams:
            node.subscribe(topic, partial(self._last_sample.__setitem__, topic.name), raw=True)

    def begin(self, planned: PlannedTrial) -> None:
        """Have the recorder open a bag, and announce the trial."""
        job = self._node.job
        self.trial = Trial(
            tag=TrialTag(trial=planned.id, attempt=time.time_ns()),
            benchmark=job.plan.benchmark,
            seed=planned.seed,
            simulated=job.simulated,
            labels_json=json.dumps(dict(planned.labels)),
            settings_json=job.plan.processing(job.rig).model_dump_json(),
        )
        self._sent.clear()
        self._heard = {topic: [] for topic in self._heard}
        self._open = True
        self._node.call(self._begin, BeginTrial.Request(trial=self.trial), self._timeout)
        self._last_sample.clear()
        self.publish(TRIAL, self.trial)

    def publish(self, topic: Topic[TaggedT], message: TaggedT) -> None:
        """Tag a message with this attempt, and send it."""
        message.tag = self.trial.tag
        self._node.publish(topic, message)
        self._sent[topic.name] += 1

    def receive(
        self, topic: Topic[TaggedT], sender: str, wanted: Callable[[TaggedT], bool] = bool
    ) -> TaggedT:
        """Wait for this attempt's first `wanted` message on a topic, from the node `sender`."""

        def found() -> TaggedT | None:
            for fault in self._heard[TRIAL_FAULT]:
                raise TrialError(f"{fault.node}: {fault.message}")
            return next(filter(wanted, self._heard[topic]), None)

        return self._node.wait(found, self._timeout, f"{sender} sent nothing on {topic.name}")

    def commit(self, warnings: list[Caveat]) -> None:
        """Have the recorder file the trial."""
        self._node.call(self._finish, self._finishing(warnings=warnings), self._timeout)
        self._open = False

    def set_aside(self, cause: str) -> None:
        """Tell the recorder that the attempt failed. It may be the recorder that did."""
        if self._open:
            self._open = False
            Clock().wait(self._finish.send(self._finishing(fault=cause)).done, _SET_ASIDE_TIME)

    def _finishing(self, fault: str = "", warnings: Sequence[Caveat] = ()) -> FinishTrial.Request:
        counts = self._sent + Counter({t.name: len(heard) for t, heard in self._heard.items()})
        samples = self._last_sample.copy()
        return FinishTrial.Request(
            tag=self.trial.tag,
            topics=list(counts),
            counts=list(counts.values()),
            streams=list(samples),
            stamps=[deserialize_message(data, Header).stamp for data in samples.values()],
            fault=fault,
            **caveats.fields(warnings),
        )

    def _on_tagged(self, topic: AnyTopic, message: Tagged) -> None:
        if message.tag == self.trial.tag:
            self._heard[topic].append(message)
            self._node.notify()
