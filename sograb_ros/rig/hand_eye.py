"""Place cameras from their sights of the board, and test that on sights that were held out.

OpenCV's hand-eye solver gives the start. One least-squares fit then matches every corner to its
ray in the colour image and to the board's plane in the depth image. It also fits the printer's
scale and each camera's offset of colour from depth, so the pose is that of the camera's points.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

import cv2
import numpy as np
from numpy.linalg import inv, norm
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from sograb_ros.errors import RigError
from sograb_ros.geometry import Array, rigid_part, transform_points
from sograb_ros.rig.board import Sight

FEWEST_SIGHTS = 8  # by each camera, of which two or more are held out
_HELD_OUT = 4  # one sight in so many
_RAY_NOISE = 0.0003  # rad, a third of a usual camera's pixel
_DEPTH_NOISE = 0.002  # m; a sight's corners share their error, so each counts for less
_OFFSET = 0.01  # rad, by which colour may lie off depth
_LEAST_TURN = np.radians(4)  # RMS about a second axis; turns about one leave a shift along it free


class Shot(NamedTuple):
    """One place of the board."""

    carrier: Array | None  # what holds it, in the frame that the cameras are fixed in, if known
    sights: dict[str, Sight]  # by camera


class Placed(NamedTuple):
    """A calibrated camera."""

    pose: Array
    sights: int
    # m, RMS at the corners of sights that a first fit was not given: across the line of sight,
    # which shows a slip or the arm's own error, and along it, which is mostly the depth's error
    error: float
    depth_error: float


@dataclass(frozen=True)
class _Fit:
    cameras: dict[str, Array]
    offsets: dict[str, Array]
    held: Array  # the board on its carrier
    scale: float

    def corners(self, name: str, board: Array, sight: Sight) -> Array:
        """Return where a sight's corners should be in its camera's frame."""
        return transform_points(inv(self.cameras[name]) @ board, self.scale * sight.corners)

    def errors(self, name: str, shots: Sequence[Shot]) -> tuple[float, float]:
        """Compare a camera's corners with the arm's, or with no arm, with another camera's."""
        misses = []
        for carrier, sights in shots:
            if carrier is None:
                other = next(each for each in sights if each != name)
                board = self.cameras[other] @ _seen(sights[other], self.offsets[other], self.scale)
            else:
                board = carrier @ self.held
            seen = sights[name].points(self.offsets[name])
            due = self.corners(name, board, sights[name])
            along = norm(due, axis=1) - norm(seen, axis=1)
            across = norm(np.cross(due, seen), axis=1) / norm(seen, axis=1)
            misses.append(np.c_[across, along])
        return tuple(np.sqrt(np.mean(np.vstack(misses) ** 2, axis=0)).tolist())


def place_cameras(shots: Sequence[Shot], names: Sequence[str]) -> dict[str, Placed]:
    """Return each camera's pose. With no arm, the first shot's carrier is the board itself."""
    loose = any(shot.carrier is None for shot in shots)
    shots = [shot for shot in shots if len(shot.sights) > loose]
    own = {name: [i for i, shot in enumerate(shots) if name in shot.sights] for name in names}
    for name, seen in own.items():
        if len(seen) < FEWEST_SIGHTS:
            raise RigError(f"{name} saw the board in {len(seen)} poses, and needs {FEWEST_SIGHTS}")
    whole, found = _fit(shots, names, loose), {}
    for name, seen in own.items():
        held_out = seen[_HELD_OUT - 1 :: _HELD_OUT]
        given = [shot for i, shot in enumerate(shots) if i not in held_out]
        errors = _fit(given, names, loose).errors(name, [shots[i] for i in held_out])
        found[name] = Placed(whole.cameras[name], len(seen), *errors)
    return found


def _fit(shots: Sequence[Shot], names: Sequence[str], loose: bool) -> _Fit:
    cameras = {name: _first_guess(name, shots, loose) for name in names}
    firsts = (next(iter(shot.sights.items())) for shot in shots)
    boards = [cameras[name] @ _seen(sight) for name, sight in firsts]
    unknown = boards[1:] if loose else [inv(cast(Array, shots[0].carrier)) @ boards[0]]
    starts = np.array([*cameras.values(), *unknown])
    count = len(names)

    def unpacked(unknowns: Array) -> tuple[_Fit, Array]:
        steps, poses = unknowns[1 + 2 * count :].reshape(-1, 6), starts.copy()
        poses[:, :3, :3] @= Rotation.from_rotvec(steps[:, :3]).as_matrix()
        poses[:, :3, 3] += steps[:, 3:]
        offsets = unknowns[1 : 1 + 2 * count].reshape(-1, 2)
        placed, shifted = (dict(zip(names, each, strict=False)) for each in (poses, offsets))
        return _Fit(placed, shifted, np.eye(4) if loose else poses[-1], 1 + unknowns[0]), poses

    def misses(unknowns: Array) -> Array:
        fit, poses = unpacked(unknowns)
        found = [offset / _OFFSET for offset in fit.offsets.values()]
        for number, (carrier, sights) in enumerate(shots):
            board = poses[count + number - 1] if carrier is None else carrier @ fit.held
            for name, sight in sights.items():
                at = fit.corners(name, board, sight)
                across = at[:, :2] / at[:, 2:] - sight.rays - fit.offsets[name]
                along = (at @ sight.plane - 1) / norm(sight.plane)
                found += [across.ravel() / _RAY_NOISE, along / _DEPTH_NOISE]
        return np.concatenate(found)

    unknowns = np.zeros(1 + 2 * count + 6 * len(starts))
    return unpacked(least_squares(misses, unknowns, loss="soft_l1", max_nfev=50).x)[0]


def _first_guess(name: str, shots: Sequence[Shot], loose: bool) -> Array:
    known = [(at, _seen(seen[name])) for at, seen in shots if name in seen and at is not None]
    if loose:
        return np.asarray(known[0][0] @ inv(known[0][1]))
    hands, boards = inv([hand for hand, _ in known]), np.array([board for _, board in known])
    turns = Rotation.from_matrix(hands[:, :3, :3])
    spread = np.linalg.svd((turns * turns.mean().inv()).as_rotvec(), compute_uv=False)
    if spread[1] / np.sqrt(len(hands)) < _LEAST_TURN:
        raise RigError(f"the poses that {name} saw turn about one axis; tilt both ways too")
    parts = (list(p) for each in (hands, boards) for p in (each[:, :3, :3], each[:, :3, 3]))
    turn, shift = cv2.calibrateHandEye(*parts, method=cv2.CALIB_HAND_EYE_PARK)  # type: ignore[call-overload]
    if not np.isfinite(turn).all():
        raise RigError(f"no pose of {name} fits; is it fixed, or on the wrist, as was said?")
    return np.block([[turn, shift], [np.zeros(3), 1]])


def _seen(sight: Sight, offset: Array | float = 0.0, scale: float = 1.0) -> Array:
    """Return the board's pose in the camera's frame."""
    return rigid_part(sight.points(offset), scale * sight.corners, np.ones(len(sight.corners)))
