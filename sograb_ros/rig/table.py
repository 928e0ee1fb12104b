"""Find the table in a camera's frame, to set a rig up and to check its calibration."""

from dataclasses import dataclass

import numpy as np

from sograb_ros.errors import RigError
from sograb_ros.geometry import Array, View, look_at, transform_points
from sograb_ros.planes import planes_in

_MIDDLE = 0.35  # tangent of the angle from the optical axis; walls and floor lie further out
_FEWEST, _SAMPLE = 100, 20_000  # points
_LEAST_SHARE = 0.3  # of the points in the middle of the frame
_GRAZING = 0.15  # cosine of incidence, under which the axis meets the plane too far off


@dataclass(frozen=True)
class Table:
    """The largest plane in the middle of a frame, in the frame that the camera's pose is in."""

    aim: Array  # m, where the optical axis meets it
    up: Array  # its unit normal, on the camera's side
    noise: float  # m, the standard deviation of its points

    @property
    def tilt_deg(self) -> float:
        """Its angle to the horizontal."""
        return float(np.degrees(np.arccos(self.up[2].clip(-1, 1))))

    def height_at(self, x: float, y: float) -> float:
        """Return its z (m) over a point."""
        return float(self.aim[2] - self.up[:2] @ ((x, y) - self.aim[:2]) / self.up[2])


def find_table(view: View) -> Table:
    """Return the table, or raise `RigError` if the camera does not look at one."""
    points = view.points[np.isfinite(view.points).all(axis=-1)].astype(float)
    points = points[np.hypot(points[:, 0], points[:, 1]) < _MIDDLE * points[:, 2]]
    points = points[:: len(points) // _SAMPLE + 1]
    planes = list(planes_in(points)) if len(points) >= _FEWEST else []
    shares = [np.mean(np.abs(plane.heights(points)) <= plane.band) for plane in planes]
    if max(shares, default=0) <= _LEAST_SHARE:
        raise RigError("no table fills the middle of its frame; aim it at the place of work")
    plane = planes[np.argmax(shares)]
    centre, normal = plane.centre, -np.sign(plane.axes[2] @ plane.centre) * plane.axes[2]
    if -normal[2] < _GRAZING:
        raise RigError("it looks along the table; tilt it down")
    aim = np.array([0, 0, centre @ normal / normal[2]])
    return Table(transform_points(view.pose, aim), view.pose[:3, :3] @ normal, plane.noise)


def placed_by_table(view: View, target: Array) -> tuple[Array, float]:
    """Return the position and roll (degrees) of a camera whose axis meets the table at `target`.

    The table leaves one turn free. It is chosen so that x runs up the picture.
    """
    table = find_table(View(view.points, None, np.eye(4)))
    ahead = np.array([0, table.up[2], -table.up[1]])  # across the picture's rows
    ahead /= np.linalg.norm(ahead)
    turn = np.array([ahead, np.cross(table.up, ahead), table.up])
    position = (target - turn @ table.aim).round(4)
    upright = look_at(position, target)[:3, :3]
    right = upright.T @ turn[:, 0]
    return position, float(np.degrees(np.arctan2(right[1], right[0])))
