"""The cloth benchmark's recorded topics, and its row of results."""

from sograb_ros import msg
from sograb_ros.nodes.cloth.topics import SCORE, VIEWS
from sograb_ros.nodes.core.wiring import Wiring
from sograb_ros.nodes.topics import GRIPPER_STATE, JOINT_STATES
from sograb_ros.runs.folder import Row
from sograb_ros.suites.cloth.plan import PICTURE

AREAS = ("initial_area", "final_area", "hidden_area")


def _values(score: msg.ClothScore) -> Row:
    return {
        "final_ratio": score.final_ratio,
        "ideal_ratio": score.ideal_ratio,
        **{f"{name}_cm2": 1e4 * getattr(score, name) for name in AREAS},
        "warnings": "; ".join(score.warnings),
    }


WIRING = Wiring(
    topics=(VIEWS, SCORE),
    streams=(JOINT_STATES, GRIPPER_STATE),
    result=SCORE,
    values=_values,
    files=lambda score: {PICTURE: bytes(score.picture.data)},
)
