"""Pair each capture event with the camera frames that it names."""

from collections import deque
from collections.abc import Callable

from sensor_msgs.msg import PointCloud2

from sograb_ros.msg import Capture
from sograb_ros.runs.decode import FrameKey, frame_key

_MAX_WAITING = 16  # frames or captures with no partner yet; a frame may take 80 MB


class FrameMatcher:
    """Takes events and frames in any order, and hands each whole capture to `on_match`."""

    def __init__(self, on_match: Callable[[Capture, list[PointCloud2]], object]) -> None:
        self._on_match = on_match
        self._frames: dict[FrameKey, PointCloud2] = {}
        self._captures: deque[Capture] = deque(maxlen=_MAX_WAITING)

    def add_frame(self, camera: str, cloud: PointCloud2) -> None:
        """Take a camera's cloud."""
        self._frames[frame_key(camera, cloud.header)] = cloud
        if len(self._frames) > _MAX_WAITING:
            del self._frames[next(iter(self._frames))]
        self._complete()

    def add_capture(self, capture: Capture) -> None:
        """Take a capture event."""
        self._captures.append(capture)
        self._complete()

    def _complete(self) -> None:
        for capture in list(self._captures):
            keys = [frame_key(frame.camera, frame.header) for frame in capture.frames]
            if all(key in self._frames for key in keys):
                self._captures.remove(capture)
                self._on_match(capture, [self._frames.pop(key) for key in keys])
