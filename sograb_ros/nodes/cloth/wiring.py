"""The cloth benchmark's recorded topics, and its row of results."""

from sograb_ros import msg
from sograb_ros.cloth.figures import FIGURES
from sograb_ros.nodes.cloth.topics import SCORE, VIEWS
from sograb_ros.nodes.core.wiring import Wiring
from sograb_ros.nodes.topics import GRIPPER_STATE, JOINT_STATES
from sograb_ros.runs.folder import Row
from sograb_ros.suites.cloth.plan import PICTURE

FIELDS = {figure: figure.name.removesuffix("_cm2") for figure in FIGURES}  # a message's are in m²


def _values(score: msg.ClothScore) -> Row:
    return {
        figure.name: getattr(score, field) * (1e4 if figure.unit == "cm²" else 1)
        for figure, field in FIELDS.items()
    }


WIRING = Wiring(
    topics=(VIEWS, SCORE),
    streams=(JOINT_STATES, GRIPPER_STATE),
    result=SCORE,
    values=_values,
    files=lambda score: {PICTURE: bytes(score.picture.data)},
)
