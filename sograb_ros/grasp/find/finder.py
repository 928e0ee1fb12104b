"""Find the object in each capture: by its masks, or else by a search, and then drop outliers."""

from dataclasses import replace
from functools import partial

import numpy as np

from sograb_ros.caveats import GraspWarning
from sograb_ros.errors import InputError
from sograb_ros.geometry import Array, Box
from sograb_ros.grasp.find.clusters import bounds_of
from sograb_ros.grasp.find.cropping import Cropped
from sograb_ros.grasp.find.isolation import isolate
from sograb_ros.grasp.find.outliers import cell_means, inliers, voxel_cells
from sograb_ros.grasp.scan import Scan
from sograb_ros.grasp.settings import FilterSettings
from sograb_ros.grasp.views.captures import Captures
from sograb_ros.grasp.views.files import Scene

EMPTY = "empty"  # the phase of a capture with no object in it
_EMPTY_VOXEL = 0.0005  # m; finer than a camera's noise lets two surfaces be told apart
_WIDEST_VIEW = np.radians(65)  # from the optical axis; the corner of a wide depth camera's frame
_NEAREST_VIEW = 0.07  # m; the least range of any common depth camera


def find_objects(captures: Captures, settings: FilterSettings) -> list[Scan]:
    """Return the object in each capture. The first says what to look for in the second."""
    box, empty, found = captures.reading.box, captures.empty, list[Scan]()
    points = None if empty is None else empty_scene(empty, box)
    for scene in captures.scenes:
        if not (isinstance(scene, Scan) and scene.found):
            scene = find_object(scene, box, settings, found[0] if found else None, points)
        found.append(scene)
    return found


def require_objects(captures: Captures, *scans: Scan) -> None:
    """Refuse a capture in which nothing was found."""
    for name, scan in zip(captures.names, scans, strict=True):
        if not len(scan) and not len(scan.occluders):
            place = "inside the box" if captures.reading.box else "valid"
            raise InputError(f"{name}: none of its points is {place}")
        if not len(scan) and scan.masked:
            raise InputError(f"{name}: its mask is black wherever there is a point")
        if not len(scan):
            raise InputError(
                f"{name}: the filters leave no point; see why with sograb preview, then name "
                "the object's colour with --keep-colour, or give --no-filter"
            )


def find_object(
    scene: Scene,
    workspace: Box | None,
    settings: FilterSettings,
    like: Scan | None = None,
    empty: Array | None = None,
) -> Scan:
    """Return the object. Outliers go last, so that what else was in view has no say in them."""
    cropped = Cropped.of(scene, workspace, settings.find_object)
    scan, (masked, kept) = cropped.scan, cropped.marked()
    black = [n for n, mask in enumerate(cropped.masks, 1) if mask is not None and not mask.any()]
    warnings = [GraspWarning.MASK_EMPTY(number=number) for number in black]
    if not masked.all():
        like = like or (scan.only(kept) if kept.any() else None)
        kept[~masked], doubts = isolate(scan.only(~masked), settings, like, empty)
        warnings += doubts
    if 1 < settings.outlier_neighbours < kept.sum():
        points = scan.points.compress(kept, axis=0)
        bounds = partial(cropped.spread_bounds, points, kept, settings.outlier_neighbours)
        kept[kept] = inliers(points, bounds, settings)
    scan = replace(scan.only(kept), warnings=tuple(warnings), found=True, masked=bool(masked.all()))
    return _seen_from(_on_grid(scan, settings.voxel) if settings.voxel and len(scan) else scan)


def unfiltered(scene: Scene, workspace: Box | None) -> Scan:
    """Return every valid point of a scene that lies in the workspace, in the base frame."""
    return _seen_from(Cropped.of(scene, workspace).scan)


def empty_scene(scene: Scene, workspace: Box | None) -> Array:
    """Return the points of a scene with no object in it, thinned unless they already are."""
    if isinstance(scene, Scan) and scene.found:
        return scene.points
    if not len(points := unfiltered(scene, workspace).points):
        return points
    return points[np.unique(voxel_cells(points, _EMPTY_VOXEL)[0], return_index=True)[1]]


def _seen_from(scan: Scan) -> Scan:
    """Forget cameras that cannot have seen the object, as when its cloud was moved elsewhere."""
    if not len(scan) or all(_could_see(camera, scan.points) for camera in scan.cameras):
        return scan
    unknown = Scan(scan.points)
    return replace(scan, cameras=unknown.cameras, views=unknown.views, occluder_views=unknown.views)


def _could_see(camera: Array, points: Array) -> bool:
    x, y, z = (bounds_of(points).mean(axis=0) - camera[:3, 3]) @ camera[:3, :3]
    return bool(z > _NEAREST_VIEW and np.arctan2(np.hypot(x, y), z) < _WIDEST_VIEW)


def _on_grid(scan: Scan, size: float) -> Scan:
    """Keep the mean of each voxel, as seen by the first camera that saw into it."""
    cells, counts = voxel_cells(scan.points, size)
    colours = scan.colours
    if colours is not None:
        colours = cell_means(colours, cells, counts).round().astype(np.uint8)
    return replace(
        scan,
        points=cell_means(scan.points, cells, counts).astype(scan.points.dtype),
        colours=colours,
        views=scan.views[np.unique(cells, return_index=True)[1]] if len(scan.views) else scan.views,
    )
