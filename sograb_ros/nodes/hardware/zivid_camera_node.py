"""A Zivid camera that looks like zivid-ros's node. This has not been run on hardware."""

import numpy as np
from rclpy.task import Future
from std_srvs.srv import Trigger

from sograb_ros.drivers.clock import Clock
from sograb_ros.drivers.settings import optical_frame
from sograb_ros.drivers.zivid import ZividCamera
from sograb_ros.errors import InputError, RigError, SograbError
from sograb_ros.geometry import View
from sograb_ros.nodes import encode
from sograb_ros.nodes.base import ERROR, OK, WARN, SograbNode
from sograb_ros.nodes.topics import frames_of

_LOOK_PERIOD = 1.0  # s between looks at the connection


class ZividCameraNode(SograbNode):
    """Serves `<name>/capture` for the rig's camera of the node's name, and keeps it connected."""

    default_name = "camera_left"
    closing_time = 120.0  # a connection in progress cannot be cut short

    def setup(self) -> None:
        """Load the SDK and the capture settings. The slow connection comes later."""
        name = self.get_name()
        settings = self.rig.cameras.get(name)
        if settings is None or settings.driver != "zivid_camera":
            raise InputError(f"rig {self.rig.name} has no Zivid named {name}, as this node is")
        self._camera = ZividCamera(settings, Clock())
        self._frames = self.advertise(frames_of(name))
        self._was_connected = False
        self._tending: Future | None = None
        self.set_health(ERROR, "connecting, which can take over a minute")
        self.serve(Trigger, f"{name}/capture", self._capture)

    def start(self) -> None:
        """Connect, and from then on reconnect."""
        self._look()
        self.create_timer(_LOOK_PERIOD, self._look)

    def close(self) -> None:
        """Free the camera."""
        super().close()
        self._camera.disconnect()

    def _look(self) -> None:
        if not self.finished.is_set() and (self._tending is None or self._tending.done()):
            self._tending = self.on_worker(self._keep_connected)

    def _keep_connected(self) -> None:
        if self._camera.connected():
            return
        if self._was_connected:
            self.set_health(ERROR, "it lost its connection and is trying again; check its cable")
        try:
            self._camera.connect(self.check_open)
        except SograbError as error:
            if self.closing.is_set():
                return
            self.get_logger().error(str(error), throttle_duration_sec=60)
            if not self._was_connected:  # no run has begun, so end with the cause
                self.finish(type(error)(f"{self.get_name()}: {error}"))
            return
        self._was_connected = True
        if self._camera.coloured:
            self.set_health(OK, "ready")
        else:
            self.set_health(WARN, "its settings have no colour, so the fingers stay in the scans")

    def _capture(self, *_: object) -> None:
        header = self.header(optical_frame(self.get_name()))
        try:
            points, colours = self._camera.capture()
        except RigError:
            self._look()
            raise
        self._frames.publish(encode.frame(header, View(points, colours, np.eye(4))))


NODE = ZividCameraNode
