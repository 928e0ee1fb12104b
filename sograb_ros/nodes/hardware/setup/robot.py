"""The arm's and the gripper's parts of a new rig file."""

from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from sograb_ros.arm.robot import Robot, UrdfSettings
from sograb_ros.arm.urdf import Description, read_urdf
from sograb_ros.errors import InputError
from sograb_ros.nodes.hardware.grippers import FORCE_MESSAGES
from sograb_ros.nodes.hardware.setup.questions import agree, ask, choose, length, number, tell
from sograb_ros.nodes.hardware.setup.survey import Survey

Draft = dict[str, Any]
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
