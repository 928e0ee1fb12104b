"""What a rig file says about its cameras. The defaults describe simulated ones."""

from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, NonNegativeFloat, PositiveFloat, PrivateAttr, model_validator
from scipy.spatial.transform import Rotation

from sograb_ros.depth import METRES_PER_COUNT
from sograb_ros.errors import InputError
from sograb_ros.geometry import Array, Vector, look_at
from sograb_ros.poses import Calibration, read_calibration_file
from sograb_ros.settings import RelativePath, Settings

_WIDEST_VIEW = np.radians(35)  # from the optical axis; more than the corner of any Zivid's frame


class AgreementSettings(Settings):
    """When to warn that real cameras no longer agree."""

    max_gap: PositiveFloat = 0.002  # m between their views of one surface
    max_drift: PositiveFloat = 0.0005  # m by which that gap may grow during a run


class StreamSettings(Settings):
    """The topics of a streaming camera. Give either `points` or `depth`."""

    points: str = ""  # a PointCloud2 in metres, in the camera's own frame
    depth: str = ""  # a depth Image
    info: str = ""  # its CameraInfo; empty: camera_info beside it
    colour: str = ""  # the colour Image that it is aligned to
    depth_scale: PositiveFloat = METRES_PER_COUNT  # m for each count of a 16-bit depth image
    tf: bool = False  # take its pose from TF alone, with no calibration file
    mount: str = ""  # the TF frame that hand_eye or position is given in, if not the base
    frames: int = Field(default=5, ge=1, le=30)  # of which each capture is the median
    settle: NonNegativeFloat = 0.3  # s from the end of a move to the first of those
    stale_after: PositiveFloat = 2.0  # s; an older frame or transform is a fault


class CameraSettings(Settings):
    """A depth camera. Calibration files give its pose; without them, `position` and `target` do."""

    # external: zivid-ros's own node; stream_camera: any camera that streams on topics
    driver: Literal["sim", "zivid_camera", "external", "stream_camera"] = "sim"
    width: int = Field(default=612, ge=8, le=8192)  # pixels of a simulated frame
    height: int = Field(default=512, ge=8, le=8192)  # pixels of a simulated frame
    fov: float = Field(default=0.6, gt=0, lt=3)  # rad, across the width
    position: Vector = (0.5, 0.45, 0.35)  # m, in the base frame
    target: Vector = (0.5, 0.0, 0.05)  # m, the point that it looks at
    roll_deg: float = 0.0  # from upright, clockwise as seen from behind it
    hand_eye: RelativePath | None = None  # eye-to-hand: the first camera in the base frame
    multi_camera: RelativePath | None = None  # this camera in the first camera's frame
    calibration_units: Literal["mm", "m"] = "mm"  # of the translations in those two files
    serial_number: str = ""  # of the Zivid to connect to
    file_camera: RelativePath | None = None  # a .zfc file, in place of a camera
    settings_file: RelativePath | None = None  # capture settings exported from Zivid Studio
    connect_timeout: PositiveFloat = 180.0  # s; a connection can take over a minute
    stream: StreamSettings = StreamSettings()

    _table_height: float = PrivateAttr(0.0)
    _encoding: str = PrivateAttr("utf-8")

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.multi_camera and not self.hand_eye:
            raise ValueError("multi_camera also needs hand_eye, the first camera's calibration")
        if self.streams:
            self._check_stream()
        elif self.stream != StreamSettings():
            raise ValueError("only the driver stream_camera takes the settings under stream")
        elif self.driver != "sim" and not self.hand_eye:
            raise ValueError("a real camera needs hand_eye, the file of its calibration")
        if self.driver == "zivid_camera":
            if bool(self.serial_number) == bool(self.file_camera):
                raise ValueError("give either serial_number or file_camera")
            if not self.settings_file:
                raise ValueError("a Zivid needs settings_file, exported from Zivid Studio")
        if self.position == self.target:
            raise ValueError("position and target must differ")
        return self

    def _check_stream(self) -> None:
        stream = self.stream
        if bool(stream.points) == bool(stream.depth):
            raise ValueError("give either stream.points or stream.depth")
        if stream.points and (stream.info or stream.colour):
            raise ValueError("stream.info and stream.colour go with stream.depth")
        if stream.tf and (self.hand_eye or stream.mount):
            raise ValueError("stream.tf takes the place of hand_eye and stream.mount")
        if not (stream.tf or self.hand_eye or {"position", "target"} <= self.model_fields_set):
            raise ValueError("say where it is: stream.tf, hand_eye, or position and target")

    @property
    def streams(self) -> bool:
        """Whether it streams. Such a camera's node finds its pose anew for each capture."""
        return self.driver == "stream_camera"

    @property
    def is_placed(self) -> bool:
        """Whether `pose` holds without TF."""
        return not (self.streams and (self.stream.tf or self.calibration().parent))

    def in_rig(self, height: float, encoding: str) -> Self:
        """Return the camera of a rig whose table is `height` (m) above the robot's base."""
        camera = self.model_copy()
        camera._table_height, camera._encoding = height, encoding
        return camera

    def calibration(self) -> Calibration:
        """Return its pose on the robot, as far as the rig file and its calibration files tell."""
        if self.hand_eye:
            reading = self.calibration_units, self._encoding
            if not (found := read_calibration_file(self.hand_eye, *reading)).pose[:3, 3].any():
                raise InputError(f"{self.hand_eye}: the camera sits in the base; is it hand-eye?")
            if self.multi_camera:
                own = read_calibration_file(self.multi_camera, *reading)
                found = found._replace(pose=found.pose @ own.pose, child=own.child)
        else:
            found = Calibration(look_at(self.position, self.target))
            roll = Rotation.from_euler("z", self.roll_deg, degrees=True)
            found.pose[:3, :3] = found.pose[:3, :3] @ roll.as_matrix()
            found.pose[2, 3] += 0 if self.stream.mount else self._table_height
        return found._replace(parent=found.parent or self.stream.mount)

    def from_base(self, pose: Array) -> Array:
        """Return a pose in the robot's base frame with its height counted from the table."""
        lowered = pose.copy()
        lowered[2, 3] -= self._table_height
        return lowered

    def pose(self) -> Array:
        """Return a fixed camera's optical frame in the rig's frame, 4x4, in metres."""
        found = self.calibration()
        if found.on_wrist and not self.streams:
            raise InputError(f"{self.hand_eye}: only a stream_camera can ride on the wrist")
        return self.from_base(found.pose)


def check_aim(name: str, camera: CameraSettings, point: ArrayLike) -> None:
    """Raise `InputError` if the camera's calibration is unusable, or points away from `point`."""
    pose = camera.pose()
    if camera.hand_eye is None or camera.streams:
        return
    x, y, z = (np.asarray(point) - pose[:3, 3]) @ pose[:3, :3]
    angle = np.arctan2(np.hypot(x, y), z)
    if angle > _WIDEST_VIEW:
        raise InputError(
            f"{name}: by its calibration it looks {np.degrees(angle):.0f} degrees past the "
            "place of work; hand_eye must be eye-to-hand (the camera in the robot's base frame)"
        )
