"""The grasp benchmark's recorded topics, and its row of results."""

from sograb_ros import msg
from sograb_ros.grasp.figures import GRIPPED, SCORED
from sograb_ros.nodes.core.wiring import Wiring
from sograb_ros.nodes.grasp.convert import decode_body
from sograb_ros.nodes.grasp.drawing import GraspPanel
from sograb_ros.nodes.grasp.foreign_bag import import_bag
from sograb_ros.nodes.grasp.topics import EMPTY_SCENE, OBJECT_CLOUD, OUTCOME, SCORE
from sograb_ros.nodes.topics import GRIPPER_STATE, JOINT_STATES
from sograb_ros.runs.decode import number
from sograb_ros.runs.folder import Row


def _values(score: msg.GraspScore) -> Row:
    body, gripped = decode_body(score.body), {f.name: getattr(score.grasp, f.name) for f in GRIPPED}
    return {
        "outcome": score.grasp.outcome,
        **{figure.name: number(getattr(score, figure.name)) for figure in SCORED},
        "below_detection": {score.BELOW: True, score.ABOVE: False}.get(score.detection),
        "alignment": score.alignment or None,
        **{name: v or None if isinstance(v, str) else number(v) for name, v in gripped.items()},
        **(body.columns() if body else {}),
    }


def _files(score: msg.GraspScore) -> dict[str, bytes]:
    body, picture = decode_body(score.body), bytes(score.picture.data)
    return ({"deformation.png": picture} if picture else {}) | (body.files() if body else {})


WIRING = Wiring(
    topics=(EMPTY_SCENE, OBJECT_CLOUD, OUTCOME, SCORE),
    streams=(JOINT_STATES, GRIPPER_STATE),
    result=SCORE,
    values=_values,
    files=_files,
    panel=GraspPanel,
    importer=import_bag,
    needs=lambda settings: (EMPTY_SCENE,) if settings.filter.empty_scene else (),
)
