"""Find the object in each capture: by its masks, or else by a search."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from sograb_ros.caveats import Caveat, GraspWarning
from sograb_ros.errors import InputError
from sograb_ros.geometry import Array, Box
from sograb_ros.grasp.body.fingers import Fingers
from sograb_ros.grasp.clouds.files import naming
from sograb_ros.grasp.find import search
from sograb_ros.grasp.find.colours import as_named
from sograb_ros.grasp.find.frame import Frame, frames_of
from sograb_ros.grasp.find.merging import merged, registered
from sograb_ros.grasp.points import voxel_cells
from sograb_ros.grasp.register.misplaced import check_depth
from sograb_ros.grasp.scan import MIN_POINTS, Scan
from sograb_ros.grasp.settings import FilterSettings
from sograb_ros.grasp.views.captures import Captures
from sograb_ros.grasp.views.files import Scene
from sograb_ros.neighbours import Tree
from sograb_ros.threads import one_blas_thread

EMPTY = "empty"  # the phase of a capture with no object in it
_EMPTY_VOXEL = 0.0005  # m; finer than a camera's noise lets two surfaces be told apart
_STILL = 0.001  # m within which a point is the empty scene's own, at least
_SAME_POSE = 1e-5  # of each entry; a message rounds a pose by less
_AS_THEY_ARE = FilterSettings(outlier_neighbours=0)


def find_objects(
    captures: Captures,
    settings: FilterSettings,
    fingers: Callable[[Scan, bool], Fingers | None] = lambda first, lifted: None,
) -> list[Scan]:
    """Return the object in each capture. The first says what to look for in the others."""
    box, empty, found = captures.reading.box, captures.empty, list[Scan]()
    points = None if empty is None else empty_scene(empty, box)
    for name, scene in zip(captures.names, captures.scenes, strict=True):
        lifted = len(found) == 1  # in the third capture, the object is squeezed where it stood
        if isinstance(scene, Scan) and scene.found:
            found.append(scene)
        elif lifted and captures.are_one():
            found.append(found[0])
        else:
            first = found[0] if found else None
            hand = fingers(first, lifted) if first else None
            motion = captures.motion() if lifted else None
            with naming(name):
                scan = find_object(scene, box, settings, first, points, hand, motion)
            found.append(scan)
    return found


def require_objects(captures: Captures, *scans: Scan) -> None:
    """Refuse a capture in which nothing was found."""
    for name, scan in zip(captures.names, scans, strict=False):
        if not len(scan) and not len(scan.occluders):
            place = "inside the box" if captures.reading.box else "valid"
            raise InputError(f"{name}: none of its points is {place}")
        if not len(scan) and scan.masked:
            raise InputError(f"{name}: its mask is black wherever there is a point")
        if not len(scan):
            raise InputError(
                f"{name}: no object was found; look at it with sograb preview, and then give --at "
                "or a mask, or --no-filter if it holds the object alone"
            )


@one_blas_thread()
def find_object(
    scene: Scene,
    workspace: Box | None,
    settings: FilterSettings,
    like: Scan | None = None,
    empty: Array | None = None,
    fingers: Fingers | None = None,
    motion: Array | None = None,
) -> Scan:
    """Return the object. In a later capture it is `like` the first, after about that `motion`."""
    frames = frames_of(scene, workspace, settings.find_object)
    frames = [_sifted(frame, settings, empty) for frame in frames]
    views, warnings = () if isinstance(scene, Scan) else scene, list[Caveat]()
    calibrated = np.concatenate([frame.scan.cameras for frame in frames])
    if known := _corrections(like, calibrated):
        frames = [frame.moved(pose) for frame, pose in zip(frames, known, strict=True)]

    if not settings.find_object:
        kept = [frame.usable if frame.mask is None else frame.masked() for frame in frames]
    elif like is not None and len(like) >= MIN_POINTS:
        kept = search.in_later(frames, like, motion, fingers)
    else:
        for number, view in enumerate(views, 1):
            check_depth(view, number)
        kept = search.in_first(frames, settings, workspace is not None, warnings)
    if len(frames) > 1 and settings.find_object and settings.register_cameras and not known:
        frames = registered(views, frames, kept, warnings)

    black = [n for n, f in enumerate(frames, 1) if f.mask is not None and not f.masked().any()]
    warnings += [GraspWarning.MASK_EMPTY(number=number) for number in black]
    masks = [f.whole_image(own) for f, own in zip(frames, kept, strict=True) if f.has_pixels]
    return replace(
        merged(frames, kept, settings),
        calibrated=calibrated,
        masks=tuple(masks),
        warnings=tuple(dict.fromkeys(warnings)),
        found=True,
        masked=all(frame.mask is not None for frame in frames),
    )


def unfiltered(scene: Scene, workspace: Box | None) -> Scan:
    """Return every valid point of a scene that lies in the workspace, in the base frame."""
    frames = frames_of(scene, workspace)
    return merged(frames, [frame.inside for frame in frames], _AS_THEY_ARE)


def empty_scene(scene: Scene, workspace: Box | None) -> Array:
    """Return the points of a scene with no object in it, thinned unless they already are."""
    if isinstance(scene, Scan) and scene.found:
        return scene.points
    if not len(points := unfiltered(scene, workspace).points):
        return points
    return points[np.unique(voxel_cells(points, _EMPTY_VOXEL)[0], return_index=True)[1]]


def _corrections(first: Scan | None, calibrated: Array) -> list[Array]:
    """Return the poses that mended the first capture's cameras, unless these have moved since."""
    if first is None or not first.calibrated.shape == first.cameras.shape == calibrated.shape:
        return []
    if not np.allclose(first.calibrated, calibrated, atol=_SAME_POSE):
        return []
    return list(first.cameras @ np.linalg.inv(first.calibrated))


def _sifted(frame: Frame, settings: FilterSettings, empty: Array | None) -> Frame:
    """Set aside what the user has ruled out, by its colour or by the empty scene."""
    scan, usable = frame.scan, frame.usable.copy()
    if frame.mask is not None:
        return frame
    if scan.colours is not None:
        usable &= as_named(scan.colours, settings)
    if empty is not None and len(empty) >= MIN_POINTS and usable.any():
        tree = Tree(empty.astype(scan.points.dtype))
        spacing = np.median(tree.nearest(empty[:: len(empty) // 500 + 1], 5)[0][:, -1])
        usable[usable] = tree.nearest(scan.points[usable])[0] >= max(2 * spacing, _STILL)
    return replace(frame, usable=usable)
