"""Publishes real cameras' poses to TF, and warns when the cameras stop agreeing."""

from functools import partial

from sensor_msgs.msg import PointCloud2

from sograb_ros.drivers.camera_drift import DriftWatch, disagreement
from sograb_ros.msg import Capture, TrialTag
from sograb_ros.nodes.base import OK, SograbNode
from sograb_ros.nodes.core.processor import follow_captures
from sograb_ros.nodes.core.robot_model import camera_frames, publish_static, tf_message
from sograb_ros.runs import decode


class CameraWatch(SograbNode):
    """Measures the first capture of each attempt, in which the hand is out of the way."""

    default_name = "camera_watch"

    def setup(self) -> None:
        """Publish the poses of the plan's cameras, or without a plan the grasp station's."""
        names = self.job.plan.cameras(self.rig) if self.option("plan") else self.rig.grasp.cameras
        if tf_message():
            placed = [n for n in names if n in self.rig.cameras and self.rig.cameras[n].is_placed]
            publish_static(self, camera_frames(self, placed))
        else:
            self.get_logger().info("tf2_msgs is not installed, so the camera poses are not on TF")
        self._drift = DriftWatch(self.rig.agreement)
        self._measured: TrialTag | None = None
        if len(names) > 1:
            follow_captures(self, names, self._queue)

    def _queue(self, capture: Capture, clouds: list[PointCloud2]) -> None:
        if capture.tag != self._measured:
            self._measured = capture.tag
            self.on_worker(partial(self._measure, capture, clouds))

    def _measure(self, capture: Capture, clouds: list[PointCloud2]) -> None:
        views = list(map(decode.view, clouds, (decode.pose(f.pose) for f in capture.frames)))
        gap = disagreement(views, decode.workspace(capture) or self.rig.grasp.workspace)
        self.facts["gap_m"] = gap
        if (warning := self._drift.add(gap)) or gap is None:
            return self.warn(warning)
        return self.set_health(OK, f"the cameras agree within {1000 * gap:.2f} mm")


NODE = CameraWatch
