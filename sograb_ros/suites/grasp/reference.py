"""A squeeze of a known size: a printed ring, and a rigid clip that holds it to a known width."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np
import trimesh

from sograb_ros.grasp.body.result import BodyFit
from sograb_ros.grasp.objects import ObjectSpec
from sograb_ros.grasp.settings import ReferenceSqueeze
from sograb_ros.pages.statistics import Summary

RING = ObjectSpec(name="reference-ring", shape="ring", wall=0.005, height=0.02, up="y")
RING_MM, CLIP_MM = 55.0, 49.0  # across the ring's outside, and between the clip's jaws
_JAW, _DEPTH, _WIDTH = 0.01, 0.024, 0.012  # m; in PLA the jaws part by under 0.1 mm at 10 N
_SCALE_ERROR = 0.02  # a print that was not measured is within this of its size


def clip_mesh() -> trimesh.Trimesh:
    """Return the clip, in metres, as it stands over the ring: its jaws close along x."""
    inner = CLIP_MM / 2000
    inside = [(-inner, 0), (-inner, _DEPTH), (inner, _DEPTH), (inner, 0)]
    outside = [(x + np.copysign(_JAW, x), z and z + _JAW) for x, z in inside]
    faces = [face for i in range(3) for face in ((i, i + 1, i + 5), (i, i + 5, i + 4))]
    x, z, y = (
        flat := trimesh.creation.extrude_triangulation([*inside, *outside], faces, _WIDTH)
    ).vertices.T
    return trimesh.Trimesh(np.column_stack([x, _WIDTH / 2 - y, z]), flat.faces)


def reference_squeeze(
    clipped: Sequence[BodyFit], still: Sequence[BodyFit], known: float, limit: float
) -> tuple[ReferenceSqueeze, list[str]]:
    """Judge a rig by its fits of the ring, `clipped` by `known` mm and `still`.

    The fit reads a still object as next to nothing, so the surface map's `limit` (mm) holds too.
    """
    blanks = (fit.values["mean_mm"] + fit.margins["mean_mm"] for fit in still)
    read = Summary.of([fit.values["squeeze_mm"] for fit in clipped])
    found = ReferenceSqueeze(
        known_mm=round(known, 3),
        bias_mm=round(read.mean - known, 3),
        sd_mm=round(read.sd, 3) if read.n > 1 else None,
        count=read.n,
        scale=round(fmean(fit.scale or 1 for fit in clipped), 4),
        detection_mm=round(max([limit, *blanks]), 3),
    )
    warnings = []
    if abs(found.scale - 1) > _SCALE_ERROR:
        warnings.append(
            f"the rig reads the ring as {found.scale:.1%} of its size; check the cameras' depth "
            "scale and lenses, and measure the ring for --ring-mm"
        )
    if abs(found.bias_mm) > (margin := fmean(fit.margins["squeeze_mm"] for fit in clipped)):
        warnings.append(
            f"the bias is beyond the fit's margin of {margin:.2f} mm, so margins mislead"
        )
    return found, warnings
