"""Reasons to refuse a whole-body fit, or to doubt it."""

import numpy as np
import trimesh

from sograb_ros.caveats import BodyWarning, Caveat
from sograb_ros.errors import InputError
from sograb_ros.grasp.body.figures import Estimate
from sograb_ros.grasp.body.matching import Cloud, Matches
from sograb_ros.grasp.body.model import BodyModel
from sograb_ros.grasp.body.reference import Reference
from sograb_ros.grasp.body.squeeze import Squeeze

_SIZES = (0.3, 2.0)  # a scan's size over its mesh's; one face alone is about half
_SCALE_DOUBTED, _SCALE_REFUSED = 0.03, 0.08  # a print shrinks by 2 % at most
_WARP_DOUBTED, _WARP_REFUSED = 0.01, 0.025  # of the size, RMS: 0.5 and 1.3 mm on a usual object
_STRAY_DOUBTED, _STRAY_REFUSED = 0.03, 0.15  # of a scan; filters leave under 1 % of litter
_MISFIT = 0.1  # of the mean displacement: gaps that the model leaves, beyond the scans' own
_LEAST_SEEN = 0.15  # of the surface; two cameras see about half, and one a quarter
_MOST_STRAIN = 0.25  # RMS; beyond it rubber is far from linear, and dough has flowed
_MEAN_WANTED = 0.12  # of the mean; a wider margin is warned of
_NEGLIGIBLE = (5e-5, 0.001)  # m, and of the size: an error below either needs no warning
_MEAN_UNKNOWN = 0.5  # mm; a margin above both this and the mean says nothing, not even "small"


def check_size(mesh: trimesh.Trimesh, cloud: Cloud) -> None:
    """Refuse a mesh in another unit, before its model is built."""
    scanned, drawn = (
        np.sqrt(np.trace(np.cov(points.T, aweights=weights)))
        for points, weights in [(cloud.points, None), (mesh.triangles_center, mesh.area_faces)]
    )
    if not _SIZES[0] < scanned / drawn < _SIZES[1]:
        raise InputError(
            f"the mesh is {1000 * mesh.extents.max():.4g} mm long and the scan "
            f"{1000 * np.ptp(cloud.points, axis=0).max():.4g} mm: are they in the same unit?"
        )


def reference_doubts(model: BodyModel, reference: Reference, ambiguous: bool) -> list[Caveat]:
    """Say how the ungrasped scan differs from the mesh. Refuse the mesh if that is too much."""
    stray, warp = stray_share(model, reference.matches), reference.warp / model.size
    shape = BodyWarning.BODY_UNLIKE_MESH(mm=1000 * reference.warp, stray=stray)
    size = BodyWarning.BODY_SCALE(scale=reference.scale)
    if stray > _STRAY_REFUSED or warp > _WARP_REFUSED:
        raise InputError(shape)
    if abs(reference.scale - 1) > _SCALE_REFUSED:
        raise InputError(size)
    doubts = {
        shape: stray > _STRAY_DOUBTED or warp > _WARP_DOUBTED,
        size: abs(reference.scale - 1) > _SCALE_DOUBTED,
        BodyWarning.BODY_TWO_POSES(): ambiguous,
    }
    return [doubt for doubt, holds in doubts.items() if holds]


def squeeze_doubts(
    model: BodyModel, reference: Reference, squeeze: Squeeze, figures: dict[str, Estimate]
) -> list[Caveat]:
    """Say why the fit to the grasped scan may be wrong. Refuse one that plainly is."""
    stray, mean, strain = (
        stray_share(model, squeeze.matches),
        figures["mean_mm"],
        figures["strain_rms"],
    )
    poor = BodyWarning.BODY_POOR_FIT(mm=1000 * squeeze.misfit, stray=stray)
    if stray > _STRAY_REFUSED:
        raise InputError(poor)
    if mean.margin > max(mean.value, _MEAN_UNKNOWN) and strain.value <= _MOST_STRAIN:
        raise InputError("the scans show too little of the object to determine its deformation")
    seen = np.average(squeeze.seen, weights=model.areas)
    least = max(_NEGLIGIBLE[0], _NEGLIGIBLE[1] * model.size)
    allowed = max(
        _MISFIT * mean.value / 1000,
        2 * reference.bumps,
        squeeze.matches.noise / 2,
        least,
    )
    doubts = {
        poor: stray > _STRAY_DOUBTED or squeeze.misfit > allowed,
        BodyWarning.BODY_LITTLE_SEEN(seen=seen): seen < _LEAST_SEEN,
        BodyWarning.BODY_LARGE_STRAIN(strain=strain.value): strain.value > _MOST_STRAIN,
        BodyWarning.BODY_WIDE_MARGIN(mm=mean.margin): (
            mean.margin > max(_MEAN_WANTED * mean.value, 1000 * least)
        ),
    }
    return [doubt for doubt, holds in doubts.items() if holds]


def is_poor(model: BodyModel, squeeze: Squeeze) -> bool:
    """Return whether so much of the scan is unexplained that another start is worth trying."""
    return stray_share(model, squeeze.matches) > _STRAY_DOUBTED


def stray_share(model: BodyModel, matches: Matches) -> float:
    """Return the share of a scan's points that lie on no part of the surface."""
    return float(
        np.mean(matches.misses > 3 * min(matches.noise, model.spacing) + model.spacing / 2)
    )
