"""A depth camera that casts one ray for each pixel, and has the flaws of real ones."""

from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np
from open3d.t.geometry import RaycastingScene
from scipy import ndimage
from scipy.spatial.transform import Rotation

from sograb_ros.geometry import Array, View, transform_points
from sograb_ros.rig.simulation import SensorSettings
from sograb_ros.sim import stereo
from sograb_ros.sim.world import BLACK, Colour, Surface, wood_grain

_RANGE = 3.0  # m, past any Zivid's working distance; the table beyond it returns no point
_AMBIENT = 0.65  # share of the light that does not come from the camera's own projector
_SWELLS = (6, 8)  # independent values of the distortion, down and across the frame
_EDGE = 0.004  # m; a smaller step in depth is within a surface's own curve or noise
_FAR = 100.0  # m, which stands for a missing depth
_Seed = int | Sequence[int]


class RayCamera:
    """A pinhole camera above a table at z = 0. `fov` is the angle across the width, in radians.

    It sees from `true_pose` and reports `pose`. Its `serial` number decides its steady flaws.
    """

    def __init__(
        self,
        pose: Array,
        width: int,
        height: int,
        fov: float,
        sensor: SensorSettings,
        serial: int = 0,
    ) -> None:
        own = np.random.default_rng(serial)
        self.pose, self.true_pose = pose, _true_pose(pose, sensor, own)
        self._distortion = sensor.distortion * _smooth_field(width, height, own)
        self._sensor, self._serial = sensor, serial
        self._size = np.array([width, height])
        self._focal = width / 2 / np.tan(fov / 2)  # pixels
        # Each ray has z = 1 in the camera's frame, so the distance to a hit is its depth.
        self._rays = np.ones((height, width, 3), np.float32)
        self._rays[..., 0] = (np.arange(width) - (width - 1) / 2) / self._focal
        self._rays[..., 1] = (np.arange(height)[:, None] - (height - 1) / 2) / self._focal
        self._lengths = np.sqrt(np.einsum("ijk,ijk->ij", self._rays, self._rays))
        self._streaks = lru_cache(2)(self._grain_from)  # for each eye

    def capture(
        self, surfaces: Sequence[Surface], seed: _Seed, table: Colour = BLACK, grain: float = 0.0
    ) -> View:
        """Return an organised frame, with noise and missing points that depend on `seed` alone."""
        depth, facing, colours = self._shade(surfaces, self.true_pose, table, grain)
        sensor, random = self._sensor, np.random.default_rng(seed)
        if sensor.stereo_baseline:
            right_eye = self.true_pose.copy()
            right_eye[:3, 3] += sensor.stereo_baseline * right_eye[:3, 0]
            right_depth, _, right_colours = self._shade(surfaces, right_eye, table, grain)
            # The projector is midway between the eyes, so each sees half of the disparity.
            scale = np.float32(self._focal * sensor.stereo_baseline)  # pixels times metres
            left = stereo.infrared(-scale / depth / 2, colours, self._serial, random)
            right = stereo.infrared(scale / right_depth / 2, right_colours, self._serial, random)
            depth = scale / stereo.matched_disparity(left, right, scale / depth)
        if sensor.flying_pixels:
            depth = _with_flying_pixels(depth, sensor.flying_pixels, random)

        depth += self._distortion
        depth += sensor.depth_noise * random.standard_normal(depth.shape, np.float32)
        lost = random.random(depth.shape, np.float32) < sensor.dropout
        lost |= facing < np.cos(np.radians(sensor.grazing_angle_deg))
        depth[lost] = np.nan
        if sensor.depth_step:
            depth = sensor.depth_step * np.rint(depth / sensor.depth_step)

        if any(offset := sensor.colour_offset_px):
            colours = ndimage.shift(colours, (*offset[::-1], 0), order=0, mode="nearest")
        colours += sensor.colour_noise * random.standard_normal((*depth.shape, 1), np.float32)
        colours = colours.clip(0, 255, out=colours).astype(np.uint8)
        return View(self._rays * depth[..., None], colours, self.pose)

    def _shade(
        self, surfaces: Sequence[Surface], pose: Array, table: Colour, grain: float
    ) -> tuple[Array, Array, Array]:
        """Return each pixel's true depth, cosine of incidence and colour."""
        depth, facing, hit = self.trace(surfaces, pose)
        palette = np.array([table, *(surface.colour for surface in surfaces)], np.float32)
        colours = palette.take(hit, axis=0)
        colours *= (_AMBIENT + (1 - _AMBIENT) * facing)[..., None]
        if grain:
            colours *= (1 + grain * self._streaks(pose.tobytes()) * (hit == 0))[..., None]
        return depth, facing, colours

    def _grain_from(self, pose_bytes: bytes) -> Array:
        pose = np.frombuffer(pose_bytes).reshape(4, 4)
        depth = np.nan_to_num(self.trace([], pose)[0])
        return wood_grain(transform_points(pose, self._rays * depth[..., None]))

    def trace(self, surfaces: Sequence[Surface], pose: Array) -> tuple[Array, Array, Array]:
        """Return each pixel's depth, cosine of incidence, and surface counted from 1."""
        rotation, eye = pose[:3, :3], pose[:3, 3]
        descent = self._rays @ -rotation[2].astype(np.float32)
        depth = np.float32(eye[2]) / np.where(descent * _RANGE > eye[2], descent, np.nan)
        facing = np.abs(descent) / self._lengths
        hit = np.zeros(depth.shape, np.int32)

        scene = RaycastingScene(nthreads=1)
        wanted = np.zeros(depth.shape, bool)
        for surface in surfaces:
            vertices = ((surface.vertices - eye) @ rotation).astype(np.float32)
            scene.add_triangles(vertices, np.array(surface.triangles, np.uint32))
            wanted[self._window(vertices)] = True

        rays = self._rays[wanted]
        cast = scene.cast_rays(np.hstack([np.zeros_like(rays), rays]), nthreads=1)
        reach = cast["t_hit"].numpy()
        wanted[wanted.copy()] = nearer = np.isfinite(reach) & ~(depth[wanted] < reach)
        normals = cast["primitive_normals"].numpy()[nearer]
        depth[wanted], hit[wanted] = reach[nearer], cast["geometry_ids"].numpy()[nearer] + 1
        facing[wanted] = np.abs((normals * rays[nearer]).sum(axis=1)) / self._lengths[wanted]
        return depth, facing, hit

    def _window(self, vertices: Array) -> tuple[slice, slice]:
        """Return the rows and columns that a mesh can cover; most of a frame is bare table."""
        if vertices[:, 2].min() <= 0:
            return (slice(None if vertices[:, 2].max() > 0 else 0),) * 2
        pixels = vertices[:, :2] / vertices[:, 2:] * self._focal + (self._size - 1) / 2
        left, top = np.floor(pixels.min(axis=0)).clip(0, self._size).astype(int)
        right, bottom = np.ceil(pixels.max(axis=0) + 1).clip(0, self._size).astype(int)
        return slice(top, bottom), slice(left, right)


def _true_pose(pose: Array, sensor: SensorSettings, random: np.random.Generator) -> Array:
    """Return a pose turned about its own origin and shifted, by the errors of calibration."""
    axis, way = (each / np.linalg.norm(each) for each in random.standard_normal((2, 3)))
    turn = Rotation.from_rotvec(sensor.calibration_error_deg * axis, degrees=True).as_matrix()
    error = np.block([[turn, sensor.calibration_error * way[:, None]], [np.zeros(3), 1]])
    return np.asarray(pose @ error)


def _smooth_field(width: int, height: int, random: np.random.Generator) -> Array:
    """Return a smooth random picture whose root mean square is 1."""
    coarse = random.standard_normal(_SWELLS, np.float32)
    field = cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)
    return np.asarray(field / np.sqrt(np.mean(field**2)))


def _with_flying_pixels(depth: Array, share: float, random: np.random.Generator) -> Array:
    """Put a `share` of the pixels on each side of a step anywhere between its two depths."""
    near = cv2.erode(np.nan_to_num(depth, nan=_FAR), np.ones((3, 3)))
    far = cv2.dilate(np.nan_to_num(depth), np.ones((3, 3)))
    at_step = np.abs(near + far - 2 * depth) > _EDGE  # zero on a slope, however steep
    chance, mix = random.random((2, *depth.shape), np.float32)
    return np.where(at_step & (chance < share), near + mix * (far - near), depth)
