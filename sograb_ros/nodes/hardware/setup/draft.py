"""Put a new rig file together: the robot, the cameras, and the table that they see."""

import re
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from sograb_ros.arm.body import Robot, UrdfSettings
from sograb_ros.arm.settings import ArmSettings
from sograb_ros.arm.urdf import Description, read_urdf
from sograb_ros.errors import InputError, RigError, naming
from sograb_ros.geometry import Array
from sograb_ros.nodes.hardware.grippers import FORCE_MESSAGES
from sograb_ros.nodes.hardware.setup.calibration import pose_file
from sograb_ros.nodes.hardware.setup.questions import agree, ask, choose, length, number, tell
from sograb_ros.nodes.hardware.setup.survey import Survey
from sograb_ros.rig.cameras import CameraSettings
from sograb_ros.rig.settings import Rig
from sograb_ros.rig.table import Table, find_table, placed_by_table
from sograb_ros.settings import parse_settings

Draft = dict[str, Any]
_Placed = tuple[Draft, Table | None]

_HEADER = """\
# Written by sograb init. Metres, radians and newtons. Heights count from the table.
# Before an arm moves, add every camera and fixture in its reach under arm.keep_out.
"""
_PLACE_OF_WORK = np.array([0.5, 0.0, 0.0])  # m; with no arm, any would do
_SCANNED = (0.07, 0.14)  # m to each side of the origin, and above it
_SCANNED_BY_HAND = (0.12, 0.2)  # since a hand is less exact
_CLOTH = 0.35  # m of table to each side of the cloth's middle
_ROOM = 0.25  # m round the origin, and round home, in which the tool may move
_NOISE_BAND = 4  # standard deviations of the table's points, which the scans leave out
_LEAST_BAND = 0.002  # m
_ROUGH = {"max_gap": 0.004, "max_drift": 0.002}  # m; streaming cameras agree less well than Zivids
_LATER = "none yet"
BY_HAND = "by hand"
_FOLLOW = "FollowJointTrajectory"
_FRANKAS = {"fr3": "fr3", "fer": "panda", "panda": "panda"}  # models, by their joints' prefix
_PAD = 0.01  # m from the fingertips to the TCP; with the clearance, the default grasp's height
_LEAST_HAND = 0.04  # m; shapes that reach less far past the flange are no gripper
_YAWS = (0, 90, 45, -45)  # degrees, at which grippers are mounted
_FIRST_RUN = {"speed": 0.1, "tool_speed": 0.05, "table_clearance": 0.005}
_ACTIONS = {
    "Grasp": "franka_hand",
    "GripperCommand": "gripper_command",
    "ParallelGripperCommand": "parallel_gripper_command",
}
_OTHER_GRIPPERS = {
    BY_HAND: "manual",
    "an on/off or pressure command": "switch",
    "a Robotiq 2F-85 on a serial port": "robotiq_2f85",
    "an OnRobot RG6 on the network": "onrobot_rg6",
}


def write_rig(survey: Survey, file: Path) -> None:
    """Ask what the graph does not say, and write the rig. Its URDF goes beside it."""
    if not (streams := survey.cameras()):
        raise InputError("no depth camera streams here; start its driver in this ROS_DOMAIN_ID")
    urdf_file = file.with_suffix(".urdf")
    arm = draft_arm(survey, urdf_file)
    driven = arm["driver"] != "manual"
    bounds = {"workspace": {"low": [-1] * 3, "high": [1] * 3}}  # until the table is known
    settings = parse_settings(ArmSettings, arm | bounds, file)
    gripper = draft_gripper(survey, settings.joint_names if driven else [], urdf_file)
    chosen = [name for name in streams if len(streams) == 1 or agree(f"Use the camera {name}")]
    if not chosen:
        raise InputError("a rig needs a camera")
    base = settings.base_link if driven else ""
    if not driven and len(chosen) > 1:
        base = arm["base"] = ask("The frame, with z up, that they are calibrated in", "world", str)
    cameras, tables = {}, []
    for count, start in enumerate(chosen, 1):
        name = "_".join(re.findall("[A-Za-z][A-Za-z0-9]*", start)[-1:] or ["camera"])
        name = name if "cam" in name.lower() else f"camera_{name}"  # it names a node too
        name = f"{name}_{count}" if name in cameras else name
        name = name if streams[start] else start.strip("/")  # zivid-ros is found by its namespace
        cameras[name], table = _placed(survey, name, streams[start], base, file)
        tables += [table] if table else []
    if tables:
        x, y = np.mean([table.aim[:2] for table in tables], axis=0).round(3).tolist()
    elif driven:
        below = settings.robot.chain.forward(settings.home)[:2, 3]
        question = f"Where objects will stand: its {{}} in {base}"
        x, y = (length(question.format(a), at, -3, 3) for a, at in zip("xy", below, strict=True))
    else:
        x, y = _PLACE_OF_WORK[:2].tolist()
    if base and (tables or driven):
        seen = float(np.mean([table.height_at(x, y) for table in tables] or 0))
        arm["table_height"] = length(f"The table's height above {base} (measure it)", seen, -2, 2)
    if driven:
        arm["workspace"] = _workspace(parse_settings(ArmSettings, arm | bounds, file), x, y)
    side, top = _SCANNED if driven else _SCANNED_BY_HAND
    floor = max(_LEAST_BAND, *[_NOISE_BAND * table.noise for table in tables] or [2 * _LEAST_BAND])
    draft = {
        "name": file.stem,
        "arm": arm,
        "gripper": gripper,
        "cameras": cameras,
        "grasp": {
            "origin": [x, y, 0.0],
            "workspace": _box((x - side, y - side, floor), (x + side, y + side, top)),
            "cameras": list(cameras),
        },
        "cloth": {"camera": next(iter(cameras)), "centre": [x, y]}
        | _box((x - _CLOTH, y - _CLOTH), (x + _CLOTH, y + _CLOTH)),
        "squeezers": {},
    } | ({"agreement": _ROUGH} if len(chosen) > 1 and any(map(streams.get, chosen)) else {})
    parse_settings(Rig, draft, file)
    text = yaml.safe_dump(draft, sort_keys=False, default_flow_style=None)
    file.write_text(_HEADER + text, "utf-8")
    where = f"({x:g}, {y:g}) m in {base}" if base else "the middle of the camera's picture"
    tell(f"Wrote {file}. Objects stand at {where}.")
    if any(each.get("hand_eye") == pose_file(file, name).name for name, each in cameras.items()):
        tell(f"Next, add arm.keep_out, and calibrate with: sograb hand-eye --rig {file}")


def _placed(survey: Survey, name: str, stream: Draft, base: str, file: Path) -> _Placed:
    """Return a camera with its pose: from TF, from a file, or with no robot from the table."""
    camera: Draft
    camera = {"driver": "stream_camera", "stream": stream} if stream else {"driver": "external"}

    def looked(placing: Draft) -> _Placed:
        settings = parse_settings(CameraSettings, camera | placing, file)
        settings.calibration()  # which refuses a bad file
        return camera | placing, find_table(survey.view(settings, base)) if stream else None

    def calibrated(answer: str) -> _Placed:
        if answer.lower() == _LATER:
            return camera | {"hand_eye": pose_file(file, name).name, "calibration_units": "m"}, None
        path = Path(answer).expanduser().resolve()
        try:
            return looked({"hand_eye": str(path)})
        except InputError:  # no file passes for both units
            return looked({"hand_eye": str(path), "calibration_units": "m"})

    with naming(name, RigError, catching=RigError):
        if stream and not base:
            anywhere = camera | {"position": [0, 0, 1], "target": [0, 0, 0]}
            view = survey.view(parse_settings(CameraSettings, anywhere, file), base)
            position, roll = placed_by_table(view, _PLACE_OF_WORK)
            aim = {"position": position.tolist(), "target": _PLACE_OF_WORK.tolist()}
            return looked(aim | {"roll_deg": round(roll, 2) + 0.0})
        try:
            if stream:
                return looked({"stream": stream | {"tf": True}})
        except RigError as error:
            tell(f"{name}: {error}")
        return ask(f"The calibration file of {name}", _LATER, calibrated)


def _workspace(arm: ArmSettings, x: float, y: float) -> Draft:
    places = np.array([arm.robot.chain.forward(arm.home)[:3, 3], (x, y, 0)])
    return _box((*(places.min(axis=0) - _ROOM)[:2], 0), places.max(axis=0) + _ROOM)


def _box(low: tuple[float, ...], high: tuple[float, ...] | Array) -> Draft:
    return {"low": np.round(low, 4).tolist(), "high": np.round(high, 4).tolist()}


def draft_arm(survey: Survey, urdf_file: Path) -> Draft:
    """Return the arm, whose home is where it stands. Its URDF is saved as `urdf_file`."""
    if (franka := _franka(survey)) and agree("A Franka is running. Let it make the moves"):
        tips = length("How far the longest fingers reach past the hand's TCP", 0.009, 0, 0.3)
        return franka | {"fingertip": tips, **_FIRST_RUN}
    offered, actions = survey.actions(_FOLLOW), survey.active(_FOLLOW)
    if offered and not actions and not franka:
        raise InputError("no trajectory controller is active; start one, or play a UR's program")
    if not offered and not franka:
        tell("No FollowJointTrajectory action is offered, so grasps will be made by hand.")
    action = BY_HAND if franka or not actions else choose("What moves the arm", [*actions, BY_HAND])
    if action == BY_HAND:
        return {"driver": "manual"}
    if not (text := survey.description()):
        raise InputError("nothing publishes robot_description; start robot_state_publisher")
    urdf_file.write_text(text, "utf-8")

    def arm_to(link: str) -> tuple[str, Robot]:
        return link, read_urdf(UrdfSettings(file=urdf_file, tip_link=link))

    question = "The link that carries the gripper, with z out of it"
    tip, robot = ask(question, Description(urdf_file).flange(), arm_to)
    topics = {t: at for t, at in survey.joints().items() if set(robot.joint_names) <= set(at)}
    if not topics:
        raise InputError(f"no JointState topic carries {', '.join(robot.joint_names)}")
    topic = min(topics, key=len)
    carried = robot.outline.offsets[robot.outline.links == len(robot.chain)]
    hand = (carried - robot.chain.tcp[:3, 3]) @ robot.chain.tcp[:3, :3]
    likely_reach, likely_yaw = None, 0
    if (reach := float(hand[:, 2].max(initial=0))) > _LEAST_HAND:
        # A hand is thinnest across the way that it opens.
        thickness = [np.ptp(hand[:, :2] @ (np.cos(yaw), np.sin(yaw))) for yaw in np.radians(_YAWS)]
        likely_reach, likely_yaw = reach, _YAWS[np.argmin(thickness)]
    tips = length(f"From {tip} to the ends of the longest fingers", likely_reach, 0, 0.6)
    question = f"Degrees about z from the y of {tip} to where the fingers open"
    tcp, turn = [0, 0, round(tips - _PAD, 4)], number(question, likely_yaw, -180, 180)
    return {
        "driver": "trajectory_arm",
        "urdf": {"file": urdf_file.name, "tip_link": tip, "tcp": tcp, "tcp_yaw_deg": turn},
        "base": robot.base_link,
        "controller": {"action": action, "joint_states": topic},
        "home": [round(topics[topic][name], 4) for name in robot.joint_names],
        "fingertip": _PAD,
        **_FIRST_RUN,
    }


def _franka(survey: Survey) -> Draft:
    """Return any Franka that is heard. Its controller may be inactive, since its node starts it."""
    for (topic, at), (prefix, model) in product(survey.joints().items(), _FRANKAS.items()):
        names = [f"{prefix}_joint{number}" for number in range(1, 8)]
        if set(names) <= set(at):
            own = {"joint_states": topic}
            for action in survey.actions(_FOLLOW)[:1]:
                space, own["controller"], _ = action.rsplit("/", 2)
                own["controller_manager"] = f"{space}/controller_manager"
            home = [round(at[name], 4) for name in names]
            named = {"model": model} | ({} if prefix == model else {"prefix": prefix})
            return {"driver": "franka_arm", **named, "franka": own, "home": home}
    return {}


def draft_gripper(survey: Survey, arm_joints: list[str], urdf_file: Path) -> Draft:
    """Return the gripper."""
    actions = {name: driver for kind, driver in _ACTIONS.items() for name in survey.active(kind)}
    choice = choose("What works the gripper", [*actions, *_OTHER_GRIPPERS])
    draft: Draft = {"driver": (actions | _OTHER_GRIPPERS)[choice]}
    if draft["driver"] == "franka_hand":
        kinds = {t: kind for kind in FORCE_MESSAGES for t in survey.topics(kind)}
        topic = choose("Its fingertip force sensor", ["none", *kinds])
        draft["namespace"] = choice.removesuffix("/grasp")
        sensor = {"force_sensor": {"topic": topic, "message": kinds.get(topic)}}
        return draft | (sensor if topic in kinds else {"mode": "grasp"})
    if draft["driver"] == "robotiq_2f85":
        return draft | {"max_width": 0.085, "modbus": {"port": ask("Its serial device", "", str)}}
    if draft["driver"] == "onrobot_rg6":
        return draft | {"max_width": 0.15, "modbus": {"host": ask("Its Compute Box", "", str)}}
    if draft["driver"] == "manual":
        return draft | {"max_width": 0.2}
    question = "How wide it opens (for suction, the widest object)"
    draft["max_width"] = length(question, None, 0.005, 1)
    if draft["driver"] == "switch":
        return draft | {"switch": _switch()}
    least = number("The least force that it grips with, in N", None, 0.01, 1000)
    draft["forces"] = [least, number("The most, in N", None, least, 1000)]
    return draft | {"command": {"action": choice, **_joint(survey, arm_joints, urdf_file)}}


def _switch() -> Draft:
    def value(answer: str) -> Any:
        try:
            return yaml.safe_load(answer)
        except yaml.YAMLError:
            raise InputError("type a value such as true or 40, or {field: value}") from None

    name, kind = ask("Its topic or service", "", str), ask("The type", "std_msgs/msg/Bool", str)
    return {
        "service" if "srv" in kind else "topic": name,
        "type": kind,
        "grip": ask("What makes it grip", "true", value),
        "release": ask("What makes it let go", "false", value),
    }


def _joint(survey: Survey, arm_joints: list[str], urdf_file: Path) -> Draft:
    """Ask which joint the action drives, and offer the ends of its range from the URDF."""
    strokes = Description(urdf_file).strokes() if arm_joints and urdf_file.exists() else {}
    heard = {name: t for t, at in survey.joints().items() for name in at if name not in arm_joints}
    names = sorted(heard, key=lambda name: name not in strokes)
    joint = choose("The joint that it drives", [*names, "none is published"]) if names else ""
    opened, shut = strokes.get(joint, (None, None))
    return ({"joint": joint, "joint_states": heard[joint]} if joint in heard else {}) | {
        "open_position": number("That joint's position when open, in m or rad", opened, -1e3, 1e3),
        "closed_position": number("And when shut", shut, -1e3, 1e3),
    }
