"""Write scans as messages. `suites.grasp.recorded` reads them."""

from collections.abc import Sequence

import numpy as np
from geometry_msgs.msg import Pose
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Header

from sograb_ros import caveats
from sograb_ros.geometry import Array
from sograb_ros.grasp.find.finder import EMPTY
from sograb_ros.grasp.scan import Scan
from sograb_ros.msg import ObjectCloud
from sograb_ros.nodes import encode


def object_cloud(header: Header, phase: str, scan: Scan, cameras: Sequence[Pose]) -> ObjectCloud:
    """Write a scan. One from no known camera has no `view` field and no cameras."""

    def cloud(points: Array, colours: Array | None, views: Array) -> PointCloud2:
        extra = {"view": views} if len(scan.cameras) else {}
        return encode.cloud(header, points, colours, **extra)

    return ObjectCloud(
        phase=phase,
        cloud=cloud(scan.points, scan.colours, scan.views),
        occluders=cloud(scan.occluders, None, scan.occluder_views),
        cameras=list(cameras) if len(scan.cameras) else [],
        masked=scan.masked,
        **caveats.fields(scan.warnings),
    )


def empty_cloud(header: Header, points: Array) -> ObjectCloud:
    """Write the points of a scene with no object in it."""
    return object_cloud(header, EMPTY, Scan(points.astype(np.float32)), ())


def estimate_pose(estimate: Array | None) -> Pose:
    """Write the pose of a `GraspOutcome`. The identity would claim that nothing was lifted."""
    unknown = np.eye(4)
    unknown[:3, 3] = np.nan
    return encode.pose(unknown if estimate is None else estimate)
