"""What the URDFs of the FR3 and the Panda cannot say, from Franka's interface specification."""

from dataclasses import replace
from functools import cache
from math import pi
from typing import Any

import numpy as np

from sograb_ros.arm.robot import Robot, UrdfSettings
from sograb_ros.paths import CONFIG

READY = (0.0, -pi / 4, 0.0, -3 * pi / 4, 0.0, pi / 2, pi / 4)
FRANKA_PACKAGES = ("franka_bringup", "franka_gripper", "franka_fr3_moveit_config")  # to start it

_DYNAMICS: dict[str, dict[str, Any]] = {
    "fr3": {
        "acceleration": np.full(7, 10.0),
        "braking_gain": np.array([12.0, 5.17, 7.0, 8.0, 34.0, 11.0, 34.0]),
        "braking_offset": np.array([0.3, 0.2, 0.2, 0.3, 0.35, 0.35, 0.35]),
    },
    "panda": {"acceleration": np.array([15.0, 7.5, 10.0, 12.5, 15.0, 20.0, 20.0])},
}
_HELD = dict.fromkeys(("hand", "fingers", "tool"), 1.0)
_CAN_MEET = {
    **dict.fromkeys(("base", "shoulder", "upper arm"), {"wrist": 1.0} | _HELD),
    **dict.fromkeys(("elbow", "forearm"), _HELD),
}
URDFS = {model: CONFIG / "arms" / f"{model}.urdf" for model in _DYNAMICS}


@cache
def franka(model: str = "fr3", prefix: str = "", table_height: float = 0.0) -> Robot:
    """Return an FR3 or a Panda, whose base is `table_height` (m) below the table."""
    from sograb_ros.arm.urdf import read_urdf  # slow to load

    urdf = UrdfSettings(file=URDFS[model], tip_link=f"{model}_hand_tcp")
    robot = read_urdf(urdf, table_height=table_height, capsules=True)
    return replace(
        robot,
        joint_names=tuple(name.replace(model, prefix or model) for name in robot.joint_names),
        base_link=robot.base_link.replace(model, prefix or model),
        limits=replace(robot.limits, **_DYNAMICS[model]),
        can_meet=_CAN_MEET,
    )
