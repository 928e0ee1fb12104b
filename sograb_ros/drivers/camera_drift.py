"""How well calibrated cameras agree on the surfaces that they both see."""

from collections.abc import Sequence
from itertools import combinations
from statistics import median

import numpy as np

from sograb_ros.geometry import Array, Box, View, transform_points
from sograb_ros.neighbours import Tree
from sograb_ros.normals import fit_normals
from sograb_ros.rig.cameras import AgreementSettings

_PIXELS = 300_000  # looked at in a frame, which puts a Zivid's points about 1 mm apart
_PATCHES = 2000  # compared, at most, which bounds the time
_PATCH_POINTS = 24  # averaged in a patch, which takes out most of the noise
_FLATNESS = 0.35  # a patch's thickness over its width, at most: edges have no one normal
_SAME_SIDE = 0.95  # least cosine between two normals of one surface
_REACH = 0.02  # m; surfaces further apart are taken for different ones
_ENOUGH = 30  # shared patches; a percentile of fewer is chance
_PERCENTILE = 90  # of their gaps: near the worst, yet above a few mismatched patches
_MARGIN = 0.03  # m round the workspace, which brings in the table
_RECENT = 3  # captures in a median, so that one odd object raises no alarm


def disagreement(views: Sequence[View], workspace: Box) -> float | None:
    """Return the gap (m) between the worst pair of views, or None if no two share a surface.

    It is a high percentile of the distance, along the normal, between small flat patches.
    A shift along a bare table is therefore unseen; any slanted or upright face shows it.
    """
    region = workspace.grown(_MARGIN)
    clouds = [(_points_in(view, region), view.pose[:3, 3]) for view in views]
    usable = [cloud for cloud in clouds if len(cloud[0]) >= _PATCH_POINTS]
    gaps = [_gap(*first, *second) for first, second in combinations(usable, 2)]
    return max((gap for gap in gaps if gap is not None), default=None)


class DriftWatch:
    """Follows the disagreement through a run."""

    def __init__(self, settings: AgreementSettings) -> None:
        self._settings = settings
        self._gaps: list[float] = []

    def add(self, gap: float | None) -> str:
        """Take one capture's disagreement (m). Return a warning, or "" if all is well."""
        if gap is None:
            return "the cameras share no surface, so one may have moved; check the calibration"
        self._gaps.append(gap)
        first, now = median(self._gaps[:_RECENT]), median(self._gaps[-_RECENT:])
        if now - first > self._settings.max_drift:
            return (
                f"the cameras have drifted apart, from {1000 * first:.1f} mm to "
                f"{1000 * now:.1f} mm; calibrate them for a new run"
            )
        if now > self._settings.max_gap:
            return f"the cameras disagree by {1000 * now:.1f} mm; calibrate them for a new run"
        return ""


def _points_in(view: View, region: Box) -> Array:
    height, width = view.points.shape[:2]
    thinning = height * width / _PIXELS
    stride = max(1, round(thinning if height == 1 else thinning**0.5))
    points = view.points[::stride, ::stride].reshape(-1, 3)
    points = transform_points(view.pose, points[np.isfinite(points).all(axis=1)])
    return np.asarray(points[region.contains(points)])


def _gap(first: Array, first_from: Array, second: Array, second_from: Array) -> float | None:
    seeds = first[:: len(first) // _PATCHES + 1]
    centres, normals, widths, flat = _patches(first, seeds, first_from)
    others, other_normals, _, other_flat = _patches(second, centres, second_from)
    along = ((others - centres) * normals).sum(axis=1)
    beside = np.linalg.norm(others - centres - along[:, None] * normals, axis=1)
    facing = (normals * other_normals).sum(axis=1) > _SAME_SIDE
    shared = flat & other_flat & facing & (beside < widths) & (np.abs(along) < _REACH)
    if shared.sum() < _ENOUGH:
        return None
    return float(np.percentile(np.abs(along[shared]), _PERCENTILE))


def _patches(points: Array, near: Array, camera: Array) -> tuple[Array, Array, Array, Array]:
    """Return the centre, the normal towards `camera`, the width and the flatness of each patch."""
    members = Tree(points).nearest(near, _PATCH_POINTS)[1]
    normals, offsets, thickness = fit_normals(points, members)
    centres = points[members[:, 0]] + offsets
    normals *= np.sign(((camera - centres) * normals).sum(axis=1))[:, None]
    widths = np.sqrt(points[members].var(axis=1).sum(axis=1) / 2)
    return centres, normals, widths, thickness < _FLATNESS
