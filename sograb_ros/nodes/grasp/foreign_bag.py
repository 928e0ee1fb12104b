"""Turn chosen captures of another program's bag into the messages that a runner would have sent."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from builtin_interfaces.msg import Time
from rclpy.serialization import serialize_message
from std_msgs.msg import Header

from sograb_ros.grasp.protocol.cycle import GRASPED, UNGRASPED
from sograb_ros.grasp.protocol.verdict import Verdict
from sograb_ros.grasp.score import parse_outcome
from sograb_ros.msg import CameraFrame, Capture, Trial, TrialTag
from sograb_ros.nodes import encode
from sograb_ros.nodes.core.wiring import ImportedBag
from sograb_ros.nodes.grasp.convert import empty_cloud, outcome_message
from sograb_ros.nodes.grasp.topics import EMPTY_SCENE, OUTCOME
from sograb_ros.nodes.topics import CAPTURE, TRIAL, AnyTopic, frames_of
from sograb_ros.runs.bags import Bag, Record
from sograb_ros.suites.grasp.foreign import ForeignBag
from sograb_ros.suites.grasp.plan import UNNAMED


def import_bag(source: Bag, described: Mapping[str, object]) -> ImportedBag:
    """Make a trial of each pair of captures that the user chose."""
    bag = ForeignBag(source, described)
    cameras = tuple(f"camera_{number}" for number in range(1, len(bag.topics) + 1))

    def records(trial: str, repeat: int, captures: tuple[int, int]) -> list[Record]:
        sent = _messages(bag, cameras, TrialTag(trial=trial), repeat, captures)
        return [Record(t.name, t.type_name, 0, serialize_message(m)) for t, m in sent]

    chosen = enumerate(bag.trials().items(), 1)
    trials = {trial: partial(records, trial, repeat, pair) for repeat, (trial, pair) in chosen}
    return cameras, trials, {"filter": {"empty_scene": bag.empty is not None}}


def _messages(
    bag: ForeignBag, cameras: Sequence[str], tag: TrialTag, repeat: int, captures: tuple[int, int]
) -> Iterator[tuple[AnyTopic, object]]:
    given, box = bag.settings, bag.settings.workspace
    labels = {"object": bag.name, "hardness": None, "gripper": UNNAMED, "repeat": repeat}
    start = Trial(tag=tag, benchmark="grasp", labels_json=json.dumps(labels), settings_json="{}")
    yield TRIAL, start
    if bag.empty is not None:
        empty = empty_cloud(Header(), bag.empty)
        empty.tag = tag
        yield EMPTY_SCENE, empty
    for stamp, (phase, number) in enumerate(zip((UNGRASPED, GRASPED), captures, strict=True), 1):
        capture = Capture(tag=tag, phase=phase, workspace=box.low + box.high if box else ())
        sent: list[tuple[AnyTopic, object]] = [(CAPTURE, capture)]
        for camera, view in zip(cameras, bag.views(number), strict=True):
            # The bag's own stamps may be missing or equal, and so cannot name a frame.
            header, pose = Header(stamp=Time(sec=stamp), frame_id=camera), encode.pose(view.pose)
            capture.frames.append(CameraFrame(camera=camera, header=header, pose=pose))
            sent.append((frames_of(camera), encode.frame(header, view)))
        yield from sent
    outcome, warnings = parse_outcome(given.outcome), tuple(bag.warnings(*captures))
    verdict = Verdict(outcome, "as given", given.t_dropped, given.t_cycle, warnings)
    message = outcome_message(verdict, bag.estimate)
    message.tag = tag
    yield OUTCOME, message
