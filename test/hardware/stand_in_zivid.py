"""The part of zivid-python 2.17 that the product uses. Its C++ errors are `RuntimeError`s."""

from pathlib import Path
from types import ModuleType, SimpleNamespace

import numpy as np
import yaml


class StandInSdk(ModuleType):
    """Goes into `sys.modules` as `zivid`. It has no `firmware`, so an update would fail loudly."""

    __version__ = "2.17.1"

    def __init__(self, *cameras):
        super().__init__("zivid")
        self.Settings = SimpleNamespace(load=_load_settings)
        self.Application = lambda: _Application(cameras)


class StandInCamera:
    def __init__(self, serial, look, sleep=lambda seconds: None):
        self.info = SimpleNamespace(serial_number=serial)
        self._look, self._sleep = look, sleep  # `look` returns points in metres, and colours
        self._connected = False
        # Faults.
        self.plugged_in, self.old_firmware, self.transfer_fails = True, False, False
        self.connection_time = 0.0

    @property
    def state(self):
        self._connected &= self.plugged_in
        status = "connected" if self._connected else "available"
        status = "firmwareUpdateRequired" if self.old_firmware else status
        return SimpleNamespace(connected=self._connected, status=status)

    def connect(self):
        self._sleep(self.connection_time)
        if self.old_firmware or self._connected:
            raise RuntimeError("The camera is not available")
        self._connected = True
        return self

    def disconnect(self):
        self._connected = False

    def capture_2d_3d(self, settings):
        if settings.color is None:
            raise RuntimeError("Settings::Color is not set")
        return self.capture_3d(settings)

    def capture_3d(self, settings):
        if not self.state.connected:
            raise RuntimeError("The camera is not connected")
        return _Frame(*self._look(), self.transfer_fails)


class _Application:
    def __init__(self, cameras):
        self._cameras = cameras

    def cameras(self):
        return [camera for camera in self._cameras if camera.plugged_in]

    def connect_camera(self, serial_number=None):
        for camera in self.cameras():
            if serial_number in (None, camera.info.serial_number):
                return camera.connect()
        raise RuntimeError(f"No camera found with serial number '{serial_number}'")

    def create_file_camera(self, camera_file):
        if not Path(camera_file).is_file():
            raise RuntimeError("Failed to open the file")
        return self._cameras[0].connect()


class _Frame:
    def __init__(self, points, colours, broken):
        alpha = np.full((*colours.shape[:2], 1), 255, np.uint8)
        self._data = {"xyz": np.float32(1000) * points, "rgba_srgb": np.dstack([colours, alpha])}
        self._broken = broken

    def point_cloud(self):
        if self._broken:
            raise RuntimeError("Failed to transfer the data")
        return SimpleNamespace(copy_data=lambda data_format: self._data[data_format].copy())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._data = None


def _load_settings(file_name):
    if not Path(file_name).is_file():
        raise RuntimeError("Failed to open the file")
    return SimpleNamespace(
        color=yaml.safe_load(Path(file_name).read_text())["Settings"].get("Color")
    )
