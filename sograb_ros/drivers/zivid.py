"""A Zivid camera through zivid-python, in metres. It never updates firmware."""

import importlib
import os
import tempfile
from contextlib import AbstractContextManager, suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from sograb_ros.drivers.clock import Clock, Guard
from sograb_ros.errors import InputError, RigError, naming
from sograb_ros.geometry import Array
from sograb_ros.rig.cameras import CameraSettings

_RETRY = 2.0  # s between tries to connect, short beside a camera's boot
_METRES_PER_UNIT = np.float32(0.001)  # the SDK gives millimetres


def load_sdk() -> ModuleType:
    """Import zivid-python, which only a machine with the Zivid SDK can have."""
    try:
        return importlib.import_module("zivid")
    except ImportError as error:
        raise RigError(
            f"zivid-python cannot be imported ({error}); install the Zivid SDK, "
            "then the same version of the PyPI package zivid"
        ) from None


@cache
def _application(sdk: ModuleType) -> Any:
    return sdk.Application()  # kept for good, since releasing one invalidates all the others


def _await_turn(guard: Guard) -> AbstractContextManager[object]:
    """Wait for any other node or process: Zivid advises against connecting to two at once."""
    lock = FileLock(Path(tempfile.gettempdir(), f"sograb-{os.getuid()}-zivid.lock"))
    while True:
        guard()
        with suppress(Timeout):
            return lock.acquire(timeout=_RETRY)


class ZividCamera:
    """One camera. After any failure it counts as disconnected, until `connect` is called again."""

    def __init__(self, settings: CameraSettings, clock: Clock) -> None:
        self._settings, self._clock = settings, clock
        self._sdk = load_sdk()
        self._camera: Any = None
        with naming("the Zivid SDK cannot start", RigError, RuntimeError):  # as without OpenCL
            self._app = _application(self._sdk)
        with naming(settings.settings_file, catching=RuntimeError):
            self._capture_settings = self._sdk.Settings.load(settings.settings_file)

    @property
    def coloured(self) -> bool:
        """Whether the capture settings include a colour image."""
        return self._capture_settings.color is not None

    def connected(self) -> bool:
        """Return whether the camera is there now."""
        with suppress(RuntimeError):
            return self._camera is not None and bool(self._camera.state.connected)
        return False

    def status(self) -> str:
        """Return the SDK's word for the camera, such as "available", without connecting."""
        if self._settings.file_camera:
            return "available"
        with naming("the Zivid SDK cannot list its cameras", RigError, RuntimeError):
            for camera in self._app.cameras():
                if camera.info.serial_number == self._settings.serial_number:
                    return str(camera.state.status)
        return "not found"

    def connect(self, guard: Guard) -> None:
        """Connect, trying again until `connect_timeout`. One try may itself take a minute."""
        self.disconnect()
        deadline = self._clock.now() + self._settings.connect_timeout
        while True:
            asked = self._clock.now()
            with _await_turn(guard):
                deadline += self._clock.now() - asked
                if not (problem := self._try_to_connect()):
                    return
            if self._clock.now() >= deadline:
                raise RigError(
                    f"camera {self._settings.serial_number} did not connect within "
                    f"{self._settings.connect_timeout:g} s ({problem}); check its power and "
                    "cable, and close Zivid Studio"
                )
            self._clock.wait(lambda: False, _RETRY, guard)

    def capture(self) -> tuple[Array, Array | None]:
        """Return points (height, width, 3; m; NaN where missing) and their sRGB colours."""
        if self._camera is None:
            raise RigError("the camera is not connected")
        capture = self._camera.capture_2d_3d if self.coloured else self._camera.capture_3d
        try:
            with capture(self._capture_settings) as frame:
                cloud = frame.point_cloud()  # a failed transfer shows only here
                points = cloud.copy_data("xyz") * _METRES_PER_UNIT
                colours = cloud.copy_data("rgba_srgb")[..., :3] if self.coloured else None
        except RuntimeError as error:
            self.disconnect()
            raise RigError(f"the capture failed: {error}") from None
        if np.isnan(points[..., 2]).all():  # it would pass for a dropped object
            raise RigError("the frame has no points; check the lens and the capture settings")
        return points, colours

    def disconnect(self) -> None:
        """Free the camera for other programs."""
        camera, self._camera = self._camera, None
        if camera is not None:
            with suppress(RuntimeError):
                camera.disconnect()

    def _try_to_connect(self) -> str:
        """Return why it failed, or ""."""
        serial, file = self._settings.serial_number, self._settings.file_camera
        if self.status() == "firmwareUpdateRequired":
            raise RigError(f"camera {serial} needs other firmware; update it in Zivid Studio")
        try:
            app = self._app
            self._camera = app.create_file_camera(file) if file else app.connect_camera(serial)
        except RuntimeError as error:
            if file:
                raise InputError(f"{file}: {error}") from None
            return str(error) or "no reason given"
        return ""
