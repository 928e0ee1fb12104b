"""Turn chosen captures of another program's bag into the messages that a runner would have sent."""

import json
import math
from collections.abc import Mapping
from functools import partial

from rclpy.serialization import serialize_message
from std_msgs.msg import Header

from sograb_ros import caveats
from sograb_ros.grasp.protocol.cycle import GRASPED, UNGRASPED
from sograb_ros.grasp.score import parse_outcome
from sograb_ros.msg import CameraFrame, Capture, GraspOutcome, Trial, TrialTag
from sograb_ros.nodes import encode
from sograb_ros.nodes.core.wiring import ImportedBag
from sograb_ros.nodes.grasp.convert import empty_cloud, estimate_pose, grip_fields
from sograb_ros.nodes.grasp.topics import EMPTY_SCENE, OUTCOME
from sograb_ros.nodes.topics import CAPTURE, TRIAL, AnyTopic, frames_of
from sograb_ros.runs.bags import Bag, Record
from sograb_ros.suites.grasp.foreign import ForeignBag
from sograb_ros.suites.grasp.plan import UNNAMED

_Messages = list[tuple[AnyTopic, object]]


def import_bag(source: Bag, described: Mapping[str, object]) -> ImportedBag:
    """Make a trial of each pair of captures that the user chose."""
    bag = ForeignBag(source, described)
    trials = {
        trial: partial(_records, bag, trial, repeat, captures)
        for repeat, (trial, captures) in enumerate(bag.trials().items(), 1)
    }
    return ImportedBag(_cameras(bag), trials, {"filter": {"empty_scene": bag.empty is not None}})


def _cameras(bag: ForeignBag) -> tuple[str, ...]:
    return tuple(f"camera_{number}" for number in range(1, len(bag.topics) + 1))


def _records(bag: ForeignBag, trial: str, repeat: int, captures: tuple[int, int]) -> list[Record]:
    tag = TrialTag(trial=trial)
    labels = {"object": bag.name, "hardness": None, "gripper": UNNAMED, "repeat": repeat}
    start = Trial(tag=tag, benchmark="grasp", labels_json=json.dumps(labels), settings_json="{}")
    messages: _Messages = [(TRIAL, start)]
    if bag.empty is not None:
        empty = empty_cloud(Header(), bag.empty)
        empty.tag = tag
        messages.append((EMPTY_SCENE, empty))
    messages += _capture(bag, tag, UNGRASPED, captures[0], stamp=1.0)
    messages += _capture(bag, tag, GRASPED, captures[1], stamp=2.0)
    messages.append((OUTCOME, _outcome(bag, tag, captures)))
    return [Record(t.name, t.type_name, 0, serialize_message(m)) for t, m in messages]


def _outcome(bag: ForeignBag, tag: TrialTag, captures: tuple[int, int]) -> GraspOutcome:
    return GraspOutcome(
        tag=tag,
        outcome=parse_outcome(bag.settings.outcome).value,
        reason="as given",
        t_dropped=encode.number(bag.settings.t_dropped),
        t_cycle=encode.number(bag.settings.t_cycle),
        estimate=estimate_pose(bag.estimate),
        force=math.nan,
        peak_force=math.nan,
        **grip_fields({}),
        **caveats.fields(bag.warnings(*captures)),
    )


def _capture(bag: ForeignBag, tag: TrialTag, phase: str, number: int, stamp: float) -> _Messages:
    box = bag.settings.workspace
    capture = Capture(tag=tag, phase=phase, workspace=box.low + box.high if box else ())
    messages: _Messages = [(CAPTURE, capture)]
    for camera, view in zip(_cameras(bag), bag.views(number), strict=True):
        # The bag's own stamps may be missing or equal, and so cannot name a frame.
        header = Header(stamp=encode.stamp(stamp), frame_id=camera)
        pose = encode.pose(view.pose)
        capture.frames.append(CameraFrame(camera=camera, header=header, pose=pose))
        messages.append((frames_of(camera), encode.frame(header, view)))
    return messages
