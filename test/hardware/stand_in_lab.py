"""A whole stand-in rig, in real time: the shipped rig file filled in as a lab would."""

import shutil
import threading

import numpy as np
import yaml
from hardware.stand_in_franka import StandInArm, StandInHand
from hardware.stand_in_zivid import StandInCamera, StandInSdk

from sograb_ros.arm.kinematics import forward
from sograb_ros.drivers.clock import Clock
from sograb_ros.geometry import look_at, top_down
from sograb_ros.paths import CONFIG
from sograb_ros.rig.simulation import SensorSettings
from sograb_ros.sim.camera import RayCamera
from sograb_ros.sim.world import WHITE, box_surface

POSES = {
    "LEFT-SERIAL": look_at((0.75, 0.45, 0.35), (0.5, 0, 0.04)),
    "RIGHT-SERIAL": look_at((0.25, -0.45, 0.35), (0.5, 0, 0.04)),
}
PATIENT = 30.0  # s; a busy test machine must not look like a silent sensor
QUICK = [
    "rig.arm.speed=1",
    "rig.arm.tool_speed=0.5",
    "rig.gripper.max_step=0.001",
    "rig.gripper.settle_time=0",
    *(
        f"rig.{key}={PATIENT}"
        for key in (
            "arm.franka.stale_after",
            "gripper.stale_after",
            "gripper.force_sensor.stale_after",
            "timeouts.heartbeat",
            "timeouts.silence",
        )
    ),
]


class StandInLab:
    """A block that gives way between the fingers, and goes with the hand while it is squeezed."""

    def __init__(self, folder):
        clock = Clock()
        self.arm = StandInArm(clock, PATIENT)
        self.arm.pace = 20.0
        self.hand = StandInHand(clock, stiffness=100.0, stale_after=PATIENT)
        self.hand.delay = 0.0  # it runs in real time
        self.cameras = {serial: StandInCamera(serial, self._eye(serial)) for serial in POSES}
        self.sdk = StandInSdk(*self.cameras.values())
        self.rig = _write_rig(folder)
        self.plan = folder / "plan.yaml"
        self.plan.write_text(
            "objects: [{name: block}]\nhardnesses: [40, 85]\ngrippers: [FR]\n"
            "motion: {slow_margin: 0.002}\nsettings: {body: {fit: false}}\n"
        )
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._live, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._ended.set()
        self._thread.join(PATIENT)

    def _live(self):
        while not self._ended.wait(0.02):
            self.arm.step()
            self.hand.step()

    def _eye(self, serial):
        camera = RayCamera(POSES[serial], 306, 256, 0.35, SensorSettings())

        def look():
            held = self.hand.force > 0
            centre = forward(self.arm.position)[:3, 3] if held else (0.5, 0, 0.015)
            width = min(self.hand.width, self.hand.object_width)
            block = box_surface(top_down(centre), (width / 2, 0.02, 0.015), WHITE)
            view = camera.capture([block], seed=0)
            return view.points, view.colours

        return look


def _write_rig(folder):
    left, right = POSES.values()
    (folder / "calibration").mkdir()
    for name, pose in (("hand_eye", left.copy()), ("RIGHT-SERIAL", np.linalg.inv(left) @ right)):
        pose[:3, 3] *= 1000
        text = yaml.safe_dump({"FloatMatrix": {"Data": pose.tolist()}})
        (folder / "calibration" / f"{name}.yaml").write_text(text)
    (folder / "zivid_settings.yml").write_text("Settings: {Color: {}}")
    return shutil.copy(CONFIG / "rigs" / "franka_zivid.yaml", folder / "rig.yaml")
