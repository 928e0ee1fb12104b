"""The score that a grasp would have had if the object had been rigid."""

import json
import math
from pathlib import Path

import numpy as np

from sograb_ros.errors import InputError
from sograb_ros.geometry import Array
from sograb_ros.grasp.body.result import SURFACE_FILE, BodySurface
from sograb_ros.grasp.dcd import density_aware_chamfer
from sograb_ros.grasp.protocol.cycle import GRASPED, UNGRASPED
from sograb_ros.grasp.register.registration import register
from sograb_ros.grasp.scan import Scan
from sograb_ros.grasp.score import Outcome, grasp_score
from sograb_ros.grasp.settings import GraspSettings
from sograb_ros.neighbours import Tree
from sograb_ros.runs import decode
from sograb_ros.runs.bags import messages_in
from sograb_ros.settings import parse_settings
from sograb_ros.suites.grasp.recorded import decode_scan

RIGID_FILE = "rigid_score.txt"  # in the folder of a rescored trial, which has no bag
_VERTICES = 4  # of the fitted surface, whose displacements a point takes by inverse squares


def rigid_score(before: Scan, after: Array, body: BodySurface, settings: GraspSettings) -> float:
    """Undo the fitted displacement of the aligned points `after`, and score what is left, or NaN.

    That is the rigid shape with the same parts hidden, and the same noise.
    """
    distances, nearest = Tree(body.vertices).nearest(after, _VERTICES)
    weights = 1 / (distances + 1e-5) ** 2
    moves = np.einsum("nk,nkj->nj", weights / weights.sum(1)[:, None], body.displacement[nearest])
    try:
        pair = register(before, Scan(after - moves), np.eye(4), settings)
    except InputError:
        return math.nan
    undone = pair.after.moved_points(pair.alignment.transform)
    return grasp_score(Outcome.SUCCESS, density_aware_chamfer(before.points, undone, settings.dcd))


def read_rigid_score(folder: Path) -> float:
    """Return that of a recorded trial, or NaN if it lacks its scans or its body."""
    try:
        if (folder / RIGID_FILE).is_file():
            return float((folder / RIGID_FILE).read_text("ascii"))
        body = BodySurface.read(folder / SURFACE_FILE)
        (trial,), (score,), clouds = messages_in(
            folder, "trial", "grasp/score", "grasp/object_cloud"
        )
        scans = {cloud.phase: decode_scan(cloud) for cloud in clouds}
        after = scans[GRASPED].moved_points(decode.pose(score.transform))
        settings = parse_settings(GraspSettings, json.loads(trial.settings_json), folder)
        return rigid_score(scans[UNGRASPED], after, body, settings)
    except (OSError, ValueError, LookupError):
        return math.nan
