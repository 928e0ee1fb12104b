"""RealSense Viewer's bags, which name no frames and keep each stream's calibration beside it."""

from dataclasses import replace
from typing import Any

import numpy as np

from sograb_ros.depth import Intrinsics, colour_view, depth_view
from sograb_ros.errors import InputError
from sograb_ros.geometry import Array, View
from sograb_ros.runs import decode, images
from sograb_ros.runs.bag_cameras import COLOUR_LAG, BagCameras
from sograb_ros.runs.camera_poses import Frame
from sograb_ros.units import METRES_PER, agreed_scale


class ViewerCameras(BagCameras):
    """Reads topics such as `/device_0/sensor_0/Depth_0/image/data`."""

    def _from_depths(self, frame: Frame, message: Any, pose: Array) -> View:
        scale, option = self._choice.depth_scale, "option/Depth_Units/value"
        if not scale or self._topics_of(frame, option):
            scale = agreed_scale(scale, self._setting(frame, option).data, "the bag says")
        depths = images.depths(message, scale or 0)
        view = depth_view(depths, self._optics(frame), None, pose)
        for topic, first in self._firsts("sensor_msgs/msg/Image").items():
            if images.is_colour(first) and "/Color_" in topic:
                other = self._nearest(topic, frame, "received", COLOUR_LAG)  # clocks may differ
                shift = self._extrinsics(other) @ np.linalg.inv(self._extrinsics(frame))
                picture = images.colours(self._message(other))
                view = colour_view(view, picture, self._optics(other), shift)
        return replace(view, points=view.points / METRES_PER[self._choice.units])

    def _optics(self, frame: Frame) -> Intrinsics:
        info = self._setting(frame, "info/camera_info")
        info.distortion_model = info.distortion_model.lower().replace(" ", "_")
        return images.intrinsics(info, bool(self._choice.rectified))

    def _extrinsics(self, frame: Frame) -> Array:
        """Return the pose that takes points from the device's reference stream into a frame's."""
        transform = self._setting(frame, "tf/")
        return decode.pose_from_parts(transform.translation, transform.rotation)

    def _setting(self, frame: Frame, name: str) -> Any:
        """Return the message that was in force when a frame came."""
        if not (records := list(self._bag.records(self._topics_of(frame, name)))):
            raise InputError(f"the bag has no {name} for /{frame.topic}")
        return ([r for r in records if r.time <= frame.received] or records[:1])[-1].decode()

    def _topics_of(self, frame: Frame, name: str) -> list[str]:
        """Find topics under a frame's stream or sensor. Older bags have spaces in their names."""
        starts = tuple(f"{frame.topic.rsplit('/', up)[0]}/{name}" for up in (2, 3))
        return [topic for topic in self._bag.topics if topic.replace(" ", "_").startswith(starts)]
