"""The base of a node that turns a trial's messages into others, live or from a bag."""

import json
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, ClassVar, Generic

from sensor_msgs.msg import PointCloud2

from sograb_ros.errors import TrialError
from sograb_ros.geometry import View
from sograb_ros.msg import Capture, Trial, TrialFault, TrialTag
from sograb_ros.nodes import topics
from sograb_ros.nodes.base import OK, SograbNode
from sograb_ros.nodes.topics import AnyTopic, Message, Tagged, TaggedT, Topic
from sograb_ros.runs import decode
from sograb_ros.runs.decode import FrameKey, frame_key
from sograb_ros.settings import SettingsT, overrides_of, parse_settings

_MAX_WAITING = 16  # frames or captures with no partner yet; a frame may take 80 MB
_MAX_OPEN = 4  # attempts whose messages are kept
_LOOK_PERIOD = 2.0  # s between looks for an attempt whose sender has left it incomplete


def follow_captures(
    node: SograbNode, cameras: Sequence[str], on_match: Callable[[Capture, list[PointCloud2]], None]
) -> None:
    """Hand each capture to `on_match` with the frames that it names, whichever comes first."""
    frames: dict[FrameKey, PointCloud2] = {}
    captures: deque[Capture] = deque(maxlen=_MAX_WAITING)

    def complete() -> None:
        for capture in list(captures):
            keys = [frame_key(frame.camera, frame.header) for frame in capture.frames]
            if all(key in frames for key in keys):
                captures.remove(capture)
                on_match(capture, [frames.pop(key) for key in keys])

    def add_frame(camera: str, cloud: PointCloud2) -> None:
        frames[frame_key(camera, cloud.header)] = cloud
        if len(frames) > _MAX_WAITING:
            del frames[next(iter(frames))]
        complete()

    def add_capture(capture: Capture) -> None:
        captures.append(capture)
        complete()

    node.subscribe(topics.CAPTURE, add_capture)
    for name in cameras:
        node.subscribe(topics.frames_of(name), partial(add_frame, name))


@dataclass
class Inbox(Generic[SettingsT]):
    """What has arrived for one attempt. A processor removes what it has used."""

    trial: Trial = field(default_factory=Trial)  # empty until it arrives
    settings: SettingsT = field(init=False)  # the trial's, under the node's own overrides
    messages: dict[AnyTopic, list[Any]] = field(default_factory=lambda: defaultdict(list))
    captures: list[tuple[Capture, list[View]]] = field(default_factory=list)
    heard: Counter[str] = field(default_factory=Counter)  # by topic, used or not
    settled: bool = False  # it has led to an output, or to a warning that it cannot

    def on(self, topic: Topic[TaggedT]) -> list[TaggedT]:
        """Return the messages of one topic."""
        return self.messages[topic]

    @property
    def labels(self) -> dict[str, Any]:
        """What the trial tests."""
        return dict(json.loads(self.trial.labels_json))


class Processor(SograbNode, Generic[SettingsT]):
    """Sorts tagged messages by attempt, in whatever order they come, and calls `advance`."""

    settings_class: type[SettingsT]
    own_settings: ClassVar[tuple[str, ...]] = ()  # groups that no later node reads
    inputs: ClassVar[tuple[AnyTopic, ...]] = ()  # tagged
    outputs: ClassVar[tuple[AnyTopic, ...]] = ()
    setting_groups = ("rig", "plan", "settings")

    def setup(self) -> None:
        """Subscribe to the trial and to `inputs`."""
        self._inboxes: dict[tuple[str, int], Inbox[SettingsT]] = {}
        self._settings(None)  # a mistyped override fails now, not at the first trial
        for topic in (topics.TRIAL_FAULT, *self.outputs):
            self.advertise(topic)
        for topic in (topics.TRIAL, topics.UNLATCHED_TRIAL, *self.inputs):
            self.subscribe(topic, partial(self._queue, partial(self._on_message, topic)))
        self._needed = [topic.name for topic in (topics.TRIAL, *self.inputs)]
        self._abandoned = False
        self.create_timer(_LOOK_PERIOD, lambda: self.on_worker(self._name_what_is_missing))

    def publish(self, topic: Topic[Message], message: Message) -> None:
        """Send a message, and note that its attempt has been answered."""
        super().publish(topic, message)
        tag = getattr(message, "tag", None)
        if tag and (inbox := self._inboxes.get((tag.trial, tag.attempt))):
            inbox.settled = True

    def follow_cameras(self, cameras: Sequence[str]) -> None:
        """Put each capture, with its views, into its inbox."""
        self._needed.append(topics.CAPTURE.name)
        follow_captures(self, cameras, lambda c, f: self._queue(partial(_add_capture, f), c))

    def advance(self, inbox: Inbox[SettingsT]) -> None:
        """Publish whatever the inbox now allows. Runs on the worker, once `Trial` has come."""
        raise NotImplementedError

    def _queue(self, take: Callable[[Inbox[SettingsT], TaggedT], None], message: TaggedT) -> None:
        def work(tag: TrialTag = message.tag) -> None:
            try:
                take(inbox := self._inbox(tag), message)
                if hasattr(inbox, "settings"):
                    self.advance(inbox)
            except Exception as error:
                self._inboxes.pop((tag.trial, tag.attempt), None)
                fault = TrialFault(tag=tag, node=self.get_name(), message=self.explain(error))
                self.publish(topics.TRIAL_FAULT, fault)
                raise TrialError(fault.message) from None

        self.on_worker(work)

    def _on_message(self, topic: AnyTopic, inbox: Inbox[SettingsT], message: Tagged) -> None:
        if message == inbox.trial:  # it comes on both subscriptions
            return
        inbox.heard[topic.name] += 1
        if isinstance(message, Trial):
            self.set_health(OK, "ready")
            inbox.trial, inbox.settings = message, self._settings(json.loads(message.settings_json))
        else:
            inbox.messages[topic].append(message)

    def _name_what_is_missing(self) -> None:
        """Warn of attempts that gave nothing, once their player has been gone for two looks."""
        gone, self._abandoned = self._abandoned, not self.count_publishers(topics.TRIAL.name)
        for (trial, _), inbox in self._inboxes.items():
            if gone and self._abandoned and inbox.heard and not inbox.settled:
                inbox.settled = True
                heard = ", ".join(f"{inbox.heard[name]} on {name}" for name in self._needed)
                cause = f"messages are missing: it heard {heard}; play the bag with --delay 2"
                self.warn(f"no result for {trial}, since {cause}")

    def _inbox(self, tag: TrialTag) -> Inbox[SettingsT]:
        inbox = self._inboxes.setdefault((tag.trial, tag.attempt), Inbox[SettingsT]())
        if len(self._inboxes) > _MAX_OPEN:
            del self._inboxes[next(iter(self._inboxes))]
        return inbox

    def _settings(self, recorded: object) -> SettingsT:
        overrides = overrides_of("settings", self.overrides)
        return parse_settings(self.settings_class, recorded, "settings", overrides)


def _add_capture(clouds: list[PointCloud2], inbox: Inbox[Any], capture: Capture) -> None:
    inbox.heard[topics.CAPTURE.name] += 1
    inbox.captures.append((capture, list(map(decode.captured_view, clouds, capture.frames))))
