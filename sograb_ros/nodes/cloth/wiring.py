"""The cloth benchmark's topics, and its row of results."""

from typing import Any

from sograb_ros import msg
from sograb_ros.nodes.topics import GRIPPER_STATE, JOINT_STATES, Topic
from sograb_ros.nodes.wiring import Wiring
from sograb_ros.runs.cloth_plan import PICTURE
from sograb_ros.runs.folder import Row

VIEWS = Topic("cloth/views", msg.ClothViews, depth=4)
SCORE = Topic("cloth/score", msg.ClothScore)

AREAS = ("initial_area", "final_area", "hidden_area")


def _values(score: Any) -> Row:
    return {
        "final_ratio": score.final_ratio,
        "ideal_ratio": score.ideal_ratio,
        **{f"{name}_cm2": 1e4 * getattr(score, name) for name in AREAS},
        "warnings": "; ".join(score.warnings),
    }


WIRING = Wiring(
    runner="cloth_runner",
    processors={"scoring": "cloth_scoring"},
    topics=(VIEWS, SCORE),
    streams=(JOINT_STATES, GRIPPER_STATE),
    result=SCORE,
    values=_values,
    files=lambda score: {PICTURE: bytes(score.picture.data)},
)
