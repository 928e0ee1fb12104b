"""Bring the cameras of one capture together, and merge their points of the object."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import repeat

import numpy as np

from sograb_ros.caveats import Caveat, GraspWarning
from sograb_ros.cropping import window_of
from sograb_ros.geometry import Array, View
from sograb_ros.grasp.find.edges import outline
from sograb_ros.grasp.find.frame import Frame
from sograb_ros.grasp.find.outliers import inliers, spread_bound
from sograb_ros.grasp.find.support import Layout
from sograb_ros.grasp.points import bounds_of, cell_means, reach_of, voxel_cells
from sograb_ros.grasp.register.cameras import Sighting, corrections, error_of
from sograb_ros.grasp.register.misplaced import check_poses
from sograb_ros.grasp.scan import MIN_POINTS, Scan
from sograb_ros.grasp.settings import FilterSettings
from sograb_ros.threads import side_by_side

_TABLE = 0.1  # m past the object; so much of the table gives its tilt to a tenth of a degree
_MOST_TURN, _MOST_SHIFT = 5.0, 40.0  # degrees and mm; more is a mistake, and no poor calibration
_MOST_CLASH = 0.1  # of the object's points
_WIDEST_VIEW = np.radians(65)  # from the optical axis; the corner of a wide depth camera's frame
_NEAREST_VIEW = 0.07  # m; the least range of any common depth camera


def registered(
    views: Sequence[View], frames: list[Frame], kept: Sequence[Array], warnings: list[Caveat]
) -> list[Frame]:
    """Return the frames, each moved onto the first that shows the object."""
    seeing = [index for index, own in enumerate(kept) if own.sum() >= MIN_POINTS]
    if blind := [n for n, frame in enumerate(frames) if n not in seeing and frame.mask is None]:
        check_poses(views, certain=False)
        warnings += [GraspWarning.NOT_IN_VIEW(number=n + 1) for n in blind if seeing]
    scans = [frames[index].scan.only(kept[index]) for index in seeing]
    if len(scans) < 2 or not all(_could_see(scan.cameras[0], scan.points) for scan in scans):
        return frames
    centre, radius = reach_of(scans[0].points)
    sightings = list[Sighting]()
    for index, scan in zip(seeing, scans, strict=True):
        frame = frames[index]
        supports = Layout.of(frame, radius, frame.within(centre, radius + _TABLE)).supports
        table = max((each.flat() for each in supports), key=lambda p: len(p.own), default=None)
        first = sightings[0].table if sightings else None
        cameras = scans[0].cameras[0], scan.cameras[0]
        if table and first and not first.is_like(table, cameras, 3 * _MOST_TURN):
            table = None  # one of the two is a wall, or a face of the hand
        sightings.append(Sighting.of(scan, frame.scan.points.compress(~kept[index], axis=0), table))
    frames = list(frames)
    for index, pose, clash in zip(seeing, *corrections(sightings), strict=True):
        degrees, mm = error_of(pose, centre)
        if degrees > _MOST_TURN or mm > _MOST_SHIFT or clash > _MOST_CLASH:
            check_poses(views, certain=True)
        frames[index] = frames[index].moved(pose)
    return frames


def merged(frames: Sequence[Frame], kept: Sequence[Array], settings: FilterSettings) -> Scan:
    """Merge the `kept` points. Outliers go last, so that nothing else has a say in them."""
    parts = [frame.scan for frame in frames]
    colours = [part.colours for part in parts if part.colours is not None]
    cameras = np.concatenate([part.cameras for part in parts])
    views = np.repeat(np.arange(len(parts), dtype=np.uint8), [len(part) for part in parts])
    inside, own = (np.concatenate(each) for each in ([frame.inside for frame in frames], kept))
    edges = np.concatenate(side_by_side(_edges, frames, kept))
    seen = inside & bool(len(cameras))  # a cloud has neither views nor edges
    scan = Scan(
        points=np.concatenate([part.points for part in parts]).compress(inside, axis=0),
        colours=np.concatenate(colours).compress(inside, 0) if len(colours) == len(parts) else None,
        views=views[seen],
        cameras=cameras,
        edges=edges[seen],
    )
    own = own[inside]
    if 1 < (count := settings.outlier_neighbours) < own.sum():

        def bounds() -> Array:
            return np.concatenate(list(map(_spread_bounds, frames, kept, repeat(count))))

        own[own] = inliers(scan.points.compress(own, axis=0), bounds, settings)
    scan = scan.only(own)
    return _seen_from(_on_grid(scan, settings.voxel) if settings.voxel and len(scan) else scan)


def _edges(frame: Frame, kept: Array) -> Array:
    edges = np.zeros(len(kept), np.uint8)
    if frame.depth is not None and frame.has_pixels and kept.any():
        mask, image = frame.image(kept), np.zeros(frame.depth.shape, np.uint8)
        window = window_of(mask, 4)
        image[window] = outline(mask[window], frame.depth[window])
        edges = frame.at_points(image)
    return edges


def _spread_bounds(frame: Frame, kept: Array, neighbours: int) -> Array:
    """Return at least each kept point's spread (m), or NaN where its pixels do not say."""
    if not (frame.has_pixels and kept.any()):
        return np.full(np.count_nonzero(kept), np.nan, np.float32)
    mask = frame.image(kept)
    mask = mask[window_of(mask)]
    planes = np.full((3, *mask.shape), np.nan, np.float32)
    for plane, values in zip(planes, frame.scan.points.compress(kept, axis=0).T, strict=True):
        plane[mask] = values
    return np.asarray(spread_bound(planes, neighbours)[mask])


def _seen_from(scan: Scan) -> Scan:
    """Forget cameras that cannot have seen the object, as when its cloud was moved elsewhere."""
    if not len(scan) or all(_could_see(camera, scan.points) for camera in scan.cameras):
        return scan
    return Scan(scan.points, scan.colours, occluders=scan.occluders)


def _could_see(camera: Array, points: Array) -> bool:
    x, y, z = (bounds_of(points).mean(axis=0) - camera[:3, 3]) @ camera[:3, :3]
    return bool(z > _NEAREST_VIEW and np.arctan2(np.hypot(x, y), z) < _WIDEST_VIEW)


def _on_grid(scan: Scan, size: float) -> Scan:
    """Keep the mean of each voxel, as seen by the first camera that saw into it."""
    cells, counts = voxel_cells(scan.points, size)
    first, colours = np.unique(cells, return_index=True)[1], scan.colours
    if colours is not None:
        colours = cell_means(colours, cells, counts).round().astype(np.uint8)
    return replace(
        scan,
        points=cell_means(scan.points, cells, counts).astype(scan.points.dtype),
        colours=colours,
        views=scan.views[first] if len(scan.views) else scan.views,
        edges=scan.edges[first] if len(scan.edges) else scan.edges,
    )
