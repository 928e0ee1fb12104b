"""Any streaming depth camera, as one that is triggered. This has not been run on hardware."""

from geometry_msgs.msg import PoseStamped
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from sograb_ros.drivers.settings import optical_frame
from sograb_ros.errors import InputError, RigError
from sograb_ros.nodes import encode
from sograb_ros.nodes.base import ERROR, OK, WARN, SograbNode
from sograb_ros.nodes.hardware.camera_stream import CameraStream
from sograb_ros.nodes.topics import frames_of, poses_of

_LOOK_PERIOD = 0.2  # s between looks at the stream
_OWN_SHARE = 0.8  # of the runner's timeout, so that the cause reaches it first


class StreamCameraNode(SograbNode):
    """Serves `<name>/capture`, and answers with a frame and its pose under one stamp."""

    default_name = "camera_left"

    def setup(self) -> None:
        """Listen to the topics of the rig's camera of this node's name."""
        name = self.get_name()
        camera = self.rig.cameras.get(name)
        if camera is None or not camera.streams:
            raise InputError(f"rig {self.rig.name} has no stream_camera named {name}")
        self._stream = CameraStream(self, camera, self.rig.arm.base_link)
        self._frames, self._poses = self.advertise(frames_of(name)), self.advertise(poses_of(name))
        self._coloured: bool | None = None  # unknown until a frame has been read
        self._look()
        self.create_timer(_LOOK_PERIOD, self._look)
        self.serve(Trigger, f"{name}/capture", self._capture)

    def _look(self) -> None:
        try:
            self._stream.check()
            if self._coloured is None:
                self._coloured = self._stream.glimpse().colours is not None
        except RigError as error:
            return self.set_health(ERROR, str(error))
        if self._coloured:
            return self.set_health(OK, "ready")
        return self.set_health(WARN, "it sends no colour, so the fingers may stay in the scans")

    def _capture(self, *_: object) -> None:
        view = self._stream.capture(_OWN_SHARE * self.rig.timeouts.capture, self.check_open)
        header = self.header(optical_frame(self.get_name()))
        placed = Header(stamp=header.stamp, frame_id=self.rig.arm.base_frame)
        self._poses.publish(PoseStamped(header=placed, pose=encode.pose(view.pose)))
        self._frames.publish(encode.frame(header, view))


NODE = StreamCameraNode
