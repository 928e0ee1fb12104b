"""The grasp benchmark's recorded topics, and its row of results."""

from sograb_ros import msg
from sograb_ros.grasp.compare import MEASURES
from sograb_ros.nodes.core.wiring import Wiring
from sograb_ros.nodes.grasp.body_message import ANNEX
from sograb_ros.nodes.grasp.drawing import GraspPanel
from sograb_ros.nodes.grasp.foreign_bag import import_bag
from sograb_ros.nodes.grasp.topics import BODY, EMPTY_SCENE, OBJECT_CLOUD, OUTCOME, SCORE
from sograb_ros.nodes.topics import GRIPPER_STATE, JOINT_STATES
from sograb_ros.runs.decode import number
from sograb_ros.runs.folder import Row
from sograb_ros.suites.grasp.recorded import decode_noise_mm

FIGURES = (*(name for name in MEASURES if name != "below_detection"), "overlap")


def _values(score: msg.GraspScore) -> Row:
    grasp = score.grasp
    return {
        "outcome": grasp.outcome,
        "score": score.score,
        **{name: number(getattr(score, name)) for name in FIGURES},
        "noise_mm": decode_noise_mm(score),
        "below_detection": {score.BELOW: True, score.ABOVE: False}.get(score.detection),
        "alignment": score.alignment or None,
        "reason": grasp.reason,
        **{n: number(getattr(grasp, n)) for n in ("t_dropped", "t_cycle", "force", "peak_force")},
        "force_source": grasp.force_source or None,
        "warnings": "; ".join(score.warnings),
    }


def _files(score: msg.GraspScore) -> dict[str, bytes]:
    return {"deformation.png": bytes(score.picture.data)} if len(score.picture.data) else {}


WIRING = Wiring(
    topics=(EMPTY_SCENE, OBJECT_CLOUD, OUTCOME, SCORE, BODY),
    streams=(JOINT_STATES, GRIPPER_STATE),
    result=SCORE,
    values=_values,
    files=_files,
    annex=ANNEX,
    panel=GraspPanel,
    importer=import_bag,
    needs=lambda settings: (EMPTY_SCENE,) if settings.filter.empty_scene else (),
)
