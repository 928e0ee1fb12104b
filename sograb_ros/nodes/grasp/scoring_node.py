"""Scores each grasp from its outcome and its two clouds."""

import math

import numpy as np
from sensor_msgs.msg import CompressedImage

from sograb_ros.geometry import transform_points
from sograb_ros.grasp.body.subject import fit_trial
from sograb_ros.grasp.compare import Comparison, compare
from sograb_ros.grasp.deformation.picture import colour_scale, deformation_colours, deformation_png
from sograb_ros.grasp.protocol.cycle import GRASPED, UNGRASPED
from sograb_ros.grasp.score import Outcome, grasp_score, parse_outcome
from sograb_ros.grasp.settings import GraspSettings
from sograb_ros.msg import GraspScore, ObjectCloud
from sograb_ros.nodes import encode
from sograb_ros.nodes.core.processor import Inbox, Processor
from sograb_ros.nodes.grasp.body_message import encode_body
from sograb_ros.nodes.grasp.topics import BODY, OBJECT_CLOUD, OUTCOME, SCORE
from sograb_ros.nodes.grasp.wiring import FIGURES
from sograb_ros.runs import decode
from sograb_ros.suites.grasp.recorded import decode_estimate, decode_scan, noise_as_sent

_MAP_POINTS = 50_000  # at most, in the published map; the figures use every point


class Scoring(Processor[GraspSettings]):
    """Turns `grasp/outcome` and `grasp/object_cloud` into `grasp/score` and `grasp/body`."""

    default_name = "scoring"
    settings_class = GraspSettings
    inputs = (OBJECT_CLOUD, OUTCOME)
    outputs = (SCORE, BODY)

    def advance(self, inbox: Inbox[GraspSettings]) -> None:
        """Publish the score, once the outcome and any clouds that it needs are in."""
        if not inbox.on(OUTCOME):
            return
        grasp = inbox.on(OUTCOME)[0]
        outcome = parse_outcome(grasp.outcome)
        clouds = {cloud.phase: cloud for cloud in inbox.on(OBJECT_CLOUD)}
        score = GraspScore(tag=grasp.tag, grasp=grasp, warnings=list(grasp.warnings))
        body = None
        if outcome == Outcome.UNSUCCESSFUL:
            for name in (*FIGURES, "colour_range_mm"):
                setattr(score, name, math.nan)
        elif UNGRASPED in clouds and GRASPED in clouds:
            found = _measure(score, clouds[UNGRASPED], clouds[GRASPED], inbox.settings)
            before, after = decode_scan(clouds[UNGRASPED]), decode_scan(clouds[GRASPED])
            body = fit_trial(inbox.settings.body, inbox.labels, before, after, found)
        else:
            return
        times = decode.number(grasp.t_dropped), decode.number(grasp.t_cycle)
        score.score = grasp_score(outcome, decode.number(score.dcd), *times)
        inbox.messages.clear()
        self.publish(BODY, encode_body(grasp.tag, score.deformation.header, body))
        self.publish(SCORE, score)


def _measure(
    score: GraspScore, ungrasped: ObjectCloud, grasped: ObjectCloud, settings: GraspSettings
) -> Comparison:
    after, header = decode_scan(grasped), grasped.cloud.header
    found = compare(decode_scan(ungrasped), after, decode_estimate(score.grasp), settings)
    for name in FIGURES:
        setattr(score, name, encode.number(getattr(found, name)))
    if found.below_detection is not None:
        score.detection = score.BELOW if found.below_detection else score.ABOVE
    score.alignment, score.transform = found.method, encode.pose(found.transform)
    score.warnings = [*score.warnings, *found.warnings]
    after, signed = after.only(found.kept), found.signed[found.kept]
    scale = colour_scale(signed)
    shown = slice(None, None, len(after) // _MAP_POINTS + 1)
    fields = {"deformation": signed[shown]}
    if (noise_mm := noise_as_sent(found.noise_mm)) is not None:
        fields["noise"] = np.full_like(signed[shown], noise_mm / 1000)
    points = transform_points(found.transform, after.points[shown])
    colours = deformation_colours(signed[shown], scale)
    score.deformation = encode.cloud(header, points, colours, **fields)
    score.colour_range_mm = 1000.0 * scale
    picture = encode.byte_array(deformation_png(after, signed))
    score.picture = CompressedImage(header=header, format="png", data=picture)
    return found


NODE = Scoring
