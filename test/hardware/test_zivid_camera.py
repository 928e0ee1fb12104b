import ctypes
import os
import subprocess
import sys
import tempfile

import numpy as np
import pytest
from hardware.stand_in_franka import SimulatedClock
from hardware.stand_in_zivid import StandInCamera, StandInSdk

from sograb_ros.drivers.clock import Clock
from sograb_ros.drivers.feed import Feed
from sograb_ros.drivers.zivid import ZividCamera
from sograb_ros.errors import InputError, RigError
from sograb_ros.rig.cameras import CameraSettings

POINTS = np.array([[[0.01, -0.02, 0.6], [np.nan] * 3]], np.float32)
COLOURS = np.array([[[200, 100, 50], [0, 0, 0]]], np.uint8)


class Bench:
    def __init__(self, folder):
        self.clock, self.points, self.folder = SimulatedClock(), POINTS, folder
        self.device = StandInCamera("B", lambda: (self.points, COLOURS), self.clock.sleep)
        self.sdk = StandInSdk(self.device, StandInCamera("A", None))
        (folder / "settings.yml").write_text("Settings: {Color: {}}")

    def camera(self, **settings):
        given = {"serial_number": "B", "settings_file": self.folder / "settings.yml"} | settings
        camera = ZividCamera(
            CameraSettings(driver="zivid_camera", hand_eye="x", **given), self.clock
        )
        camera.connect(lambda: None)
        return camera


@pytest.fixture
def bench(tmp_path, monkeypatch):
    bench = Bench(tmp_path)
    monkeypatch.setitem(sys.modules, "zivid", bench.sdk)
    return bench


def test_a_frame_comes_in_metres_with_its_gaps_and_colours(bench):
    points, colours = bench.camera().capture()
    np.testing.assert_allclose(points, POINTS, rtol=1e-6)
    assert points.dtype == np.float32
    assert (colours == COLOURS).all()


def test_settings_without_colour_capture_only_depth(bench):
    (bench.folder / "settings.yml").write_text("Settings: {}")
    assert bench.camera().capture()[1] is None


def test_a_file_camera_needs_its_file(bench):
    file = bench.folder / "scene.zfc"
    with pytest.raises(InputError, match=r"scene\.zfc: Failed to open"):
        bench.camera(serial_number="", file_camera=file)
    file.touch()
    assert bench.camera(serial_number="", file_camera=file).connected()


def test_a_connection_of_over_a_minute_is_waited_out(bench):
    bench.device.plugged_in, bench.device.connection_time = False, 75.0
    bench.clock.after(30, lambda: setattr(bench.device, "plugged_in", True))
    assert bench.camera().connected()
    assert bench.clock.now() == pytest.approx(106, abs=2)


def test_a_camera_that_never_comes_is_named(bench):
    with pytest.raises(RigError, match=r"camera C did not connect within 10 s \(No camera found"):
        bench.camera(serial_number="C", connect_timeout=10)


def test_firmware_is_never_updated(bench):
    bench.device.old_firmware = True
    with pytest.raises(RigError, match="update it in Zivid Studio"):
        bench.camera()
    assert bench.clock.now() == 0


@pytest.mark.parametrize(("fault", "value"), [("plugged_in", False), ("transfer_fails", True)])
def test_a_lost_camera_gives_no_frame_until_it_is_connected_again(bench, fault, value):
    camera = bench.camera()
    setattr(bench.device, fault, value)
    with pytest.raises(RigError, match="the capture failed"):
        camera.capture()
    setattr(bench.device, fault, not value)
    assert not camera.connected()
    camera.connect(lambda: None)
    assert camera.capture()[0][0, 0, 2] == pytest.approx(0.6)


def test_a_blind_frame_is_a_fault(bench):
    bench.points = POINTS * np.nan
    with pytest.raises(RigError, match="no points"):
        bench.camera().capture()


def test_a_missing_sdk_says_what_to_install(bench, monkeypatch):
    monkeypatch.setitem(sys.modules, "zivid", None)
    with pytest.raises(RigError, match="install the Zivid SDK"):
        bench.camera()


def test_a_camera_waits_for_another_process_to_connect(bench, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr("sograb_ros.drivers.zivid._RETRY", 0.01)
    camera, waits = bench.camera(), []
    camera.disconnect()
    holder = ["flock", tmp_path / f"sograb-{os.getuid()}-zivid.lock", "cat"]
    with subprocess.Popen(
        holder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as other:
        other.stdin.write(b"x")
        assert other.stdout.read(1) == b"x"

        def guard():
            waits.append(bench.device.state.connected)
            if len(waits) == 5:
                other.stdin.close()

        camera.connect(guard)
    assert len(waits) >= 5 and not any(waits) and camera.connected()


def test_a_copy_that_holds_the_gil_does_not_make_a_sensor_look_silent():
    clock = Clock()
    forces = Feed("the force sensor", 0.4, clock)
    forces.add(1.0)
    ctypes.PyDLL(None).usleep(600_000)  # as `copy_data` does
    assert forces.latest() == 1.0
    assert clock.wait(lambda: not forces.fresh(), 60)
