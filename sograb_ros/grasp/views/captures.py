"""A scene before any filter: one plain cloud, or the views of calibrated cameras."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sograb_ros.geometry import Array, Box, View
from sograb_ros.grasp.find.clusters import bounds_of
from sograb_ros.grasp.find.outliers import voxel_cells
from sograb_ros.grasp.fusion import filter_scan, fuse
from sograb_ros.grasp.scan import Scan
from sograb_ros.grasp.settings import FilterSettings

Scene = Scan | Sequence[View]

EMPTY = "empty"  # the phase of a capture with no object in it
_NO_FILTER = FilterSettings(colour_tolerance=0, outlier_neighbours=0, find_object=False)
_EMPTY_VOXEL = 0.0005  # m; finer than a camera's noise lets two surfaces be told apart
_WIDEST_VIEW = np.radians(65)  # from the optical axis; the corner of a wide depth camera's frame
_NEAREST_VIEW = 0.07  # m; the least range of any common depth camera


@dataclass(frozen=True)
class Scenes:
    """Captures of one object, of which the first is the ungrasped one."""

    captures: Sequence[Scene]
    workspace: Box | None = None
    empty: Array | None = None  # (n, 3), from `empty_scene`
    estimate: Array | None = None  # 4x4, moves the second capture onto the first
    warnings: tuple[str, ...] = ()  # of the rig or the recording

    def objects(self, settings: FilterSettings) -> list[Scan]:
        """Return the object in each capture. The first says what to look for in the others."""
        first = object_in(self.captures[0], self.workspace, settings, None, self.empty)
        later = [
            object_in(each, self.workspace, settings, first, self.empty)
            for each in self.captures[1:]
        ]
        return [replace(first, warnings=self.warnings + first.warnings), *later]


def object_in(
    scene: Scene,
    workspace: Box | None,
    settings: FilterSettings,
    like: Scan | None = None,
    empty: Array | None = None,
) -> Scan:
    """Filter a scene, as `fuse` and `filter_scan` do."""
    if isinstance(scene, Scan):
        return _checked(filter_scan(scene, workspace, settings, like, empty))
    return _checked(fuse(scene, workspace, settings, like, empty))


def unfiltered(scene: Scene, workspace: Box | None) -> Scan:
    """Return every valid point of a scene that lies in the workspace, in the base frame."""
    if isinstance(scene, Scan):
        return object_in(scene.only((scene.points != 0).sum(axis=1) > 0), workspace, _NO_FILTER)
    views = [replace(v, points=np.where(v.points[..., 2:] != 0, v.points, np.nan)) for v in scene]
    return object_in(views, workspace, _NO_FILTER)


def empty_scene(scene: Scene, workspace: Box | None) -> Array:
    """Return the points of a scene with no object in it, thinned, for the filters' `empty`."""
    points = unfiltered(scene, workspace).points
    if not len(points):
        return points
    return points[np.unique(voxel_cells(points, _EMPTY_VOXEL)[0], return_index=True)[1]]


def _checked(scan: Scan) -> Scan:
    """Forget cameras that cannot have seen the object, as when its cloud was moved elsewhere."""
    if not len(scan) or all(_could_see(camera, scan.points) for camera in scan.cameras):
        return scan
    unknown = Scan(scan.points)
    return replace(scan, cameras=unknown.cameras, views=unknown.views, occluder_views=unknown.views)


def _could_see(camera: Array, points: Array) -> bool:
    x, y, z = (bounds_of(points).mean(axis=0) - camera[:3, 3]) @ camera[:3, :3]
    return bool(z > _NEAREST_VIEW and np.arctan2(np.hypot(x, y), z) < _WIDEST_VIEW)
