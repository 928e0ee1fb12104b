"""Measures each grasp from its outcome and its clouds."""

from typing import TYPE_CHECKING

import numpy as np
from sensor_msgs.msg import CompressedImage
from std_msgs.msg import Header

from sograb_ros import caveats
from sograb_ros.grasp.body.subject import reference_of
from sograb_ros.grasp.deformation.picture import colour_scale, deformation_colours, deformation_png
from sograb_ros.grasp.figures import SCORED
from sograb_ros.grasp.measure import measure
from sograb_ros.grasp.measurement import Measurement
from sograb_ros.grasp.protocol.cycle import GRASPED, SQUEEZED, UNGRASPED
from sograb_ros.grasp.score import Outcome, parse_outcome
from sograb_ros.grasp.settings import GraspSettings
from sograb_ros.msg import GraspOutcome, GraspScore, ObjectCloud
from sograb_ros.nodes import encode
from sograb_ros.nodes.core.processor import Inbox, Processor
from sograb_ros.nodes.grasp.convert import encode_body
from sograb_ros.nodes.grasp.topics import BODY, OBJECT_CLOUD, OUTCOME, SCORE
from sograb_ros.runs import decode
from sograb_ros.suites.grasp.recorded import decode_estimate, decode_openings, decode_scan

if TYPE_CHECKING:
    from sograb_ros.grasp.body.reference import Reference

_MAP_POINTS = 50_000  # at most, in the published map; the figures use every point


class Scoring(Processor[GraspSettings]):
    """Turns `grasp/outcome` and `grasp/object_cloud` into `grasp/score` and `grasp/body`."""

    default_name = "scoring"
    settings_class = GraspSettings
    inputs = (OBJECT_CLOUD, OUTCOME)
    outputs = (SCORE, BODY)

    _early: tuple[ObjectCloud, "Reference | None"] | None = None  # a first scan, and its model

    def advance(self, inbox: Inbox[GraspSettings]) -> None:
        """Publish the score, once the outcome and any clouds that it needs are in."""
        clouds = {c.phase: c for c in inbox.on(OBJECT_CLOUD)}
        first = clouds.get(UNGRASPED)
        early = self._early if self._early and self._early[0] is first else None
        if not inbox.on(OUTCOME):
            if first and not early:  # so the model is built while the arm moves
                model = reference_of(inbox.settings.body, inbox.labels, decode_scan(first))
                self._early = first, model
            return
        grasp = inbox.on(OUTCOME)[0]
        phases = (UNGRASPED, GRASPED, SQUEEZED) if grasp.squeezed else (UNGRASPED, GRASPED)
        scans, header = {}, Header()
        if parse_outcome(grasp.outcome) != Outcome.UNSUCCESSFUL:
            if any(phase not in clouds for phase in phases):
                return
            scans = {phase: decode_scan(clouds[phase]) for phase in phases}
            header = clouds[GRASPED].cloud.header
        found = measure(
            scans.get(UNGRASPED),
            scans.get(GRASPED),
            squeezed=scans.get(SQUEEZED),
            settings=inbox.settings,
            labels=inbox.labels,
            warnings=caveats.of_message(grasp),
            reference=early[1] if early else None,
            init=decode_estimate(grasp),
            set=decode_openings(grasp),
            outcome=grasp.outcome,
            t_dropped=decode.number(grasp.t_dropped),
            t_cycle=decode.number(grasp.t_cycle),
        )
        inbox.messages.clear()
        score = _message(found, grasp, header)
        self.publish(BODY, score.body)
        self.publish(SCORE, score)


def _message(found: Measurement, grasp: GraspOutcome, header: Header) -> GraspScore:
    score = GraspScore(tag=grasp.tag, grasp=grasp, **caveats.fields(found.warnings))
    score.body, score.alignment = encode_body(grasp.tag, header, found.fit), found.alignment or ""
    columns, score.colour_range_mm = found.columns(), encode.number(None)
    for figure in SCORED:
        setattr(score, figure.name, encode.number(columns[figure.name]))
    if found.below_detection is not None:
        score.detection = score.BELOW if found.below_detection else score.ABOVE
    if scans := found.scans:
        shown = slice(None, None, len(scans.signed) // _MAP_POINTS + 1)
        scale, signed = colour_scale(scans.signed), scans.signed[shown]
        colours = deformation_colours(signed, scale)
        score.deformation = encode.cloud(header, scans.aligned[shown], colours, deformation=signed)
        score.colour_range_mm = 1000 * scale
        score.transform = encode.pose(np.array(found.transform))
        picture = encode.byte_array(deformation_png(scans.after, scans.signed))
        score.picture = CompressedImage(header=header, format="png", data=picture)
    return score


NODE = Scoring
