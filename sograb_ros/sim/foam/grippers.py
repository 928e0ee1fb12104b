"""Simulated grippers: a Robotiq 2F-85 on its serial line, and an OnRobot RG6 behind its box."""

import numpy as np
from scipy.optimize import brentq

from sograb_ros.drivers.squeezers.onrobot_rg6 import OnRobotRG6
from sograb_ros.drivers.squeezers.robotiq_2f85 import Robotiq2F85
from sograb_ros.rig.squeezers import SqueezerSettings
from sograb_ros.sim.foam.device import SimulatedDevice

_ACTIVATION = 1.5  # s for the 2F-85's sweep
_FRICTION = 3.0  # N that the drive adds while it moves
_CURRENT_NOISE = 0.006  # A, under one count of the current
_SPIKES = 0.003  # the share of readings that jump to about 1 A
_AMPERES = np.linspace(0, 2.55, 1024)
_RG6_SPEED = 0.08  # m/s
_GRIP_NOISE = 0.4  # N by which an RG6's grip misses its target
_POWER_UNIT, _RESTART = 63, 2.0  # s


class Simulated2F85(SimulatedDevice):
    """The gripper. `fault`, `mute_while_activating` and `reports_current` play its failures."""

    serial = True

    def __init__(self, settings: SqueezerSettings, seed: int) -> None:
        super().__init__(settings, seed)
        self.fault = 0
        self.mute_while_activating = False
        self.reports_current = True
        self.position = float(settings.open_count)
        self.command = [0, 0, 0]
        self.activations = 0
        self._state = 0  # gSTA
        self._ready_at = 0.0
        self._motion = 0  # gOBJ
        self._current = 0  # gCU
        self._step = settings.model.stroke / (settings.closed_count - settings.open_count)  # m
        self._forces = np.polyval(settings.formula, _AMPERES)

    def driver(self) -> Robotiq2F85:
        """Return the real driver, on this gripper's pseudo-terminal."""
        return Robotiq2F85(self.settings, self)

    def emergency_stop(self) -> None:
        """Lose the activation while rACT stays set, so that only a new rising edge restores it."""
        self._state, self.fault = 0, 7

    def answers(self, unit: int) -> bool:
        """Reply, unless this gripper is one that is silent during its sweep."""
        return unit == self.unit and not (self.mute_while_activating and self._state == 1)

    def read(self, address: int, count: int) -> list[int]:
        """Return registers from 2000."""
        if not 2000 <= address <= 2003 - count:
            raise LookupError(address)
        flags = self.command[0] >> 8 & 0b1001 | self._state << 4 | self._motion << 6
        echo = self.fault << 8 | self.command[1] & 0xFF
        reading = round(self.position) << 8 | self._current
        return [flags << 8, echo, reading][address - 2000 :][:count]

    def write(self, unit: int, address: int, values: list[int]) -> None:
        """Set registers from 1000."""
        if address != 1000 or len(values) > 3:
            raise LookupError(address)
        before, self.command = self.command, [*values, *self.command[len(values) :]]
        if not self.command[0] & 0x0100:
            self._state, self.fault = 0, self.fault if self.fault == 8 else 0
        elif not before[0] & 0x0100:
            self._state, self._ready_at = 1, self.time + _ACTIVATION
            self.activations += 1
        if self.command[:2] != before[:2]:
            self._motion = 0

    def advance(self, duration: float) -> None:
        """Finish activating, or move the fingers."""
        if self._state == 1 and self.time >= self._ready_at:
            self._state, self.position = 3, float(self.settings.open_count)
        self._current = 0  # the drive locks itself
        if self._state == 3 and self.command[0] & 0x0800 and not self._motion and self.fault < 8:
            self._move(duration)

    def _move(self, duration: float) -> None:
        settings = self.settings
        speed = 0.020 + 0.130 * (self.command[2] >> 8) / 255
        limit = 20 + 215 * (self.command[2] & 0xFF) / 255
        target = min(max(self.command[1] & 0xFF, settings.open_count), settings.closed_count)
        left, reach = target - self.position, speed * duration / self._step
        self.position += min(max(left, -reach), reach)
        width = (settings.closed_count - self.position) * self._step - settings.pad_thickness
        force = self.push(width, speed * np.sign(left))
        if abs(left) <= reach:
            self._motion = 3
        elif left > 0 and force > limit:
            self._motion = 2
        elif self.reports_current:
            current = np.interp(force + _FRICTION, self._forces, _AMPERES)
            current += self.random.normal(0, _CURRENT_NOISE)
            counts = round(np.clip(current, 0, 2.55) * 100)
            self._current = 98 if self.random.random() < _SPIKES else counts


class SimulatedRG6(SimulatedDevice):
    """The gripper. `press_switch` and `pushed` play its safety switches."""

    serial = False

    def __init__(self, settings: SqueezerSettings, seed: int) -> None:
        super().__init__(settings, seed)
        self.width: float = 0.1  # m between the fingertips
        self._goal: float = self.width
        self.pushed = self.tripped = False
        self._will_grip = False
        self._powered_at = 0.0

    def driver(self) -> OnRobotRG6:
        """Return the real driver, on this gripper's loopback socket."""
        return OnRobotRG6(self.settings, self)

    @property
    def busy(self) -> bool:
        """Whether the fingers move."""
        return self.width != self._goal

    def press_switch(self) -> None:
        """Push a safety switch, which trips its circuit until the power is cycled."""
        self.pushed = self.tripped = True
        self._goal = self.width

    def answers(self, unit: int) -> bool:
        """Reply for the box, and for the gripper while it has power."""
        return unit == _POWER_UNIT or (unit == self.unit and self.time >= self._powered_at)

    def read(self, address: int, count: int) -> list[int]:
        """Return registers from 258."""
        if not 258 <= address <= 276 - count:
            raise LookupError(address)
        gripping = self._will_grip and not self.busy
        flags = self.busy | gripping << 1 | self.pushed << 2 | self.tripped << 3
        tenths = round(self.width * 1e4)
        known = {258: 50, 267: tenths + 100, 268: flags, 275: tenths}  # 5 mm fingertips
        return [known.get(register, 0) for register in range(address, address + count)]

    def write(self, unit: int, address: int, values: list[int]) -> None:
        """Take a force, a width and a command, or cycle the power."""
        if (unit, address, values) == (_POWER_UNIT, 0, [2]):
            self.tripped, self._powered_at = self.pushed, self.time + _RESTART
        elif address != 0 or len(values) != 3 or values[0] > 1200 or values[1] > 1600:
            raise LookupError(address)
        elif values[2] == 8:
            self._goal, self._will_grip = self.width, False
        elif not (self.busy or self.tripped):
            self._grip(values[0] / 10, values[1] / 1e4 - (0.01 if values[2] == 1 else 0))

    def advance(self, duration: float) -> None:
        """Move the fingers."""
        reach = _RG6_SPEED * duration
        self.width = min(max(self._goal, self.width - reach), self.width + reach)

    def _grip(self, target: float, width: float) -> None:
        force = float(np.polyval(self.settings.formula, target)) + self.random.normal(
            0, _GRIP_NOISE
        )

        def excess(width: float) -> float:
            return float(self.push(width - self.settings.pad_thickness) - max(force, 0.1))

        self._will_grip = width < self.width and excess(width) > 0
        self._goal = width
        if self._will_grip:
            self._goal = min(float(brentq(excess, width, 1)), self.width)
