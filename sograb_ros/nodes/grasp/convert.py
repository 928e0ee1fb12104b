"""Write scans and fits as messages. `suites.grasp.recorded` reads the scans."""

from array import array
from collections.abc import Mapping

import numpy as np
from std_msgs.msg import Header

from sograb_ros import caveats
from sograb_ros.devices import GripperReading
from sograb_ros.geometry import Array
from sograb_ros.grasp.body.picture import strain_colours, strain_scale
from sograb_ros.grasp.body.result import FIGURES, BodyFit, BodySurface
from sograb_ros.grasp.find.finder import EMPTY
from sograb_ros.grasp.protocol.cycle import GRASPED, SQUEEZED
from sograb_ros.grasp.protocol.verdict import Verdict
from sograb_ros.grasp.scan import Scan
from sograb_ros.manual import UNKNOWN_GRASP
from sograb_ros.msg import GraspBody, GraspOutcome, ObjectCloud, TrialTag
from sograb_ros.nodes import encode
from sograb_ros.runs import decode

_QUALITIES = ("seen", "residual_mm", "scale")
_MOVES = ("dx", "dy", "dz")


def object_cloud(header: Header, phase: str, scan: Scan) -> ObjectCloud:
    """Write a scan. One from no known camera has no `view` or `edge` field, and no cameras."""
    seen = len(scan.cameras) > 0
    own = {"view": scan.views, "edge": scan.edges} if seen else {}
    others = {"view": scan.occluder_views} if seen else {}
    return ObjectCloud(
        phase=phase,
        cloud=encode.cloud(header, scan.points, scan.colours, **own),
        occluders=encode.cloud(header, scan.occluders, None, **others),
        cameras=list(map(encode.pose, scan.cameras)),
        calibrated=list(map(encode.pose, scan.calibrated)),
        masked=scan.masked,
        **caveats.fields(scan.warnings),
    )


def empty_cloud(header: Header, points: Array) -> ObjectCloud:
    """Write the points of a scene with no object in it."""
    return object_cloud(header, EMPTY, Scan(points.astype(np.float32)))


def outcome_message(
    verdict: Verdict,
    estimate: Array | None,
    grips: Mapping[str, GripperReading] = {},
    force: float | None = None,
) -> GraspOutcome:
    """Write an outcome, with the readings by phase. They give forces only with the set `force`."""
    unknown = np.eye(4)
    unknown[:3, 3] = np.nan  # the identity would claim that nothing was lifted
    message = GraspOutcome(
        outcome=verdict.outcome.value,
        reason=verdict.reason,
        t_dropped=encode.number(verdict.t_dropped),
        t_cycle=encode.number(verdict.t_cycle),
        estimate=encode.pose(unknown if estimate is None else estimate),
        force=encode.number(force),
        peak_force=np.nan,
        squeezed=SQUEEZED in grips,
        **caveats.fields(verdict.warnings),
    )
    for phase in (SQUEEZED, GRASPED):
        grip = grips.get(phase, UNKNOWN_GRASP.reading)
        setattr(message, f"{phase}_force", encode.number(grip.force if force else None))
        setattr(message, f"{phase}_width", float(grip.width))
    return message


def encode_body(tag: TrialTag, header: Header, fit: BodyFit | None) -> GraspBody:
    """Write a fit, or say that none was attempted."""
    attempted, fit = fit is not None, fit or BodyFit()
    message = GraspBody(tag=tag, attempted=attempted, **caveats.fields(fit.warnings))
    for name in (*FIGURES, *_QUALITIES):
        value = getattr(fit, name) if name in _QUALITIES else fit.values.get(name)
        setattr(message, name, encode.number(value))
    message.shape = fit.shape or ""
    message.uncertainty = array("d", [encode.number(fit.margins.get(name)) for name in FIGURES])
    message.missing = [fit.missing.get(name, "") for name in FIGURES]
    if surface := fit.surface:
        fields = dict(zip(_MOVES, surface.displacement.T, strict=True))
        fields |= {"strain": surface.strain, "stress_kpa": surface.stress_kpa}
        fields = {name: values.astype(np.float32) for name, values in fields.items()}
        colours = strain_colours(surface.strain, strain_scale(surface.strain))
        seen = surface.seen.astype(np.uint8)
        message.vertices = encode.cloud(header, surface.vertices, colours, seen=seen, **fields)
        message.triangles = array("I", surface.triangles.ravel().tolist())
    return message


def decode_body(message: GraspBody) -> BodyFit | None:
    """Read a fit, if one was attempted."""
    if not message.attempted:
        return None
    # An older release gave fewer figures.
    missing = {name: why for name, why in zip(FIGURES, message.missing, strict=False) if why}
    margins = dict(zip(FIGURES, map(float, message.uncertainty), strict=False))
    return BodyFit(
        values={name: getattr(message, name) for name in margins if name not in missing},
        margins={name: margins[name] for name in margins if name not in missing},
        missing=missing,
        shape=message.shape or "mesh",
        warnings=tuple(caveats.of_message(message)),
        seen=decode.number(message.seen),
        residual_mm=decode.number(message.residual_mm),
        scale=decode.number(message.scale),
        surface=_surface(message) if len(message.triangles) else None,
    )


def _surface(message: GraspBody) -> BodySurface:
    fields = decode.cloud_fields(message.vertices)[0]
    return BodySurface(
        vertices=decode.cloud_points(fields).astype(float),
        triangles=np.array(message.triangles, np.int32).reshape(-1, 3),
        displacement=np.column_stack([fields[name] for name in _MOVES]),
        strain=fields["strain"],
        stress_kpa=fields["stress_kpa"],
        seen=fields["seen"] > 0,
    )
