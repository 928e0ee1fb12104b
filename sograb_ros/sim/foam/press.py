"""A simulated FT300 on an arm that follows the real one's trajectories."""

import struct
import threading

import numpy as np
from pymodbus.framer import FramerRTU

from sograb_ros.arm.safety import plan_safe_move
from sograb_ros.arm.settings import ArmSettings
from sograb_ros.devices import Move
from sograb_ros.drivers.squeezers.press import Press
from sograb_ros.drivers.squeezers.robotiq_ft300 import FT300Stream
from sograb_ros.drivers.squeezers.stream import History
from sograb_ros.geometry import Array
from sograb_ros.rig.squeezers import SqueezerSettings
from sograb_ros.sim.foam.device import SimulatedDevice

_NOISE = (0.1, 0.1, 0.1, 0.005, 0.005, 0.003)  # N, then N·m
_BIAS = (0.8, -1.3, 11.6, 0.02, -0.05, 0.01)  # the weight of the hand and the plate
_MASS = 1.18  # kg, of those
_STOP_DELAY = 0.06  # s; within the time that the press allows an arm for stopping


def ft300_frame(wrench: Array) -> bytes:
    """Return the stream's frame for three forces (N) and three moments (N·m)."""
    counts = np.clip(np.round(wrench * (100, 100, 100, 1000, 1000, 1000)), -32768, 32767)
    body = b"\x20\x4e" + struct.pack("<6h", *counts.astype(int))
    return body + FramerRTU.compute_CRC(body).to_bytes(2)


class SimulatedPress(SimulatedDevice):
    """The sensor, and the arm as its driver's `PressArm`."""

    serial = True

    def __init__(self, settings: SqueezerSettings, seed: int, arm: ArmSettings) -> None:
        super().__init__(settings, seed)
        self.streaming = False
        self._arm = arm
        self._trajectory = plan_safe_move(arm.home, Move(joints=arm.home), arm)
        self._path = np.zeros((3, 1))  # the TCP's height, speed and acceleration along it
        self._elapsed = self._end = 0.0
        self._height = float(arm.robot.chain.forward(arm.home)[2, 3])
        self._heights = History()
        self._lock = threading.Lock()  # one thread starts a move while others advance and read it

    def driver(self) -> Press:
        """Return the real press, with the real stream on this sensor's pseudo-terminal."""
        return Press(self.settings, self._arm.home, FT300Stream(self.settings, self), self)

    @property
    def joints(self) -> Array:
        """The arm's joints (rad)."""
        with self._lock:
            return self._trajectory.at(self._elapsed)

    @property
    def width(self) -> float:
        """The height (m) of the plate over the sample's base."""
        return self._height - self.settings.press.tool_offset - self.settings.press.position[2]

    def start(self, move: Move) -> None:
        """Begin a move, or refuse it as the real arm's node would."""
        trajectory = plan_safe_move(self.joints, move, self._arm)
        heights = self._arm.robot.chain.forward(trajectory.positions)[:, 2, 3]
        speeds = np.gradient(heights, trajectory.times)
        path = np.array([heights, speeds, np.gradient(speeds, trajectory.times)])
        with self._lock:
            self._trajectory, self._path = trajectory, path
            self._elapsed, self._end = 0.0, trajectory.duration

    def moving(self) -> bool:
        """Return whether a move goes on."""
        return self._elapsed < self._end

    def stop(self) -> None:
        """End the move after a short delay."""
        self._end = min(self._end, self._elapsed + _STOP_DELAY)

    def height(self, time: float) -> float | None:
        """Return the TCP's height (m) at `time`."""
        return self._heights.at(time)

    def jam(self) -> None:
        """Stop the stream."""
        self.streaming = False

    def answers(self, unit: int) -> bool:
        """Reply only while not streaming."""
        return unit == self.unit and not self.streaming

    def write(self, unit: int, address: int, values: list[int]) -> None:
        """Start the stream."""
        if (address, values) != (410, [0x0200]):
            raise LookupError(address)
        self.streaming = True

    def advance(self, duration: float) -> None:
        """Move the arm, and send one frame."""
        rising = lift = 0.0
        with self._lock:
            if self.moving():
                now = self._elapsed = min(self._elapsed + duration, self._end)
                times = self._trajectory.times
                self._height, rising, lift = (float(np.interp(now, times, y)) for y in self._path)
        self._heights.add(self.time, self._height)
        if self.streaming:
            wrench = self.random.normal(_BIAS, _NOISE)
            wrench[2] += _MASS * lift - self.push(self.width, -rising)
            self.wire.send(ft300_frame(wrench))
