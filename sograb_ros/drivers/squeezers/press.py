"""A press: the arm pushes a plate onto the sample, and a wrist sensor gives the force."""

from collections import deque
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from statistics import fmean
from typing import Protocol

import numpy as np
from scipy.ndimage import gaussian_filter1d

from sograb_ros.devices import Move, Sample, Samples
from sograb_ros.drivers.squeezers.stream import Stream
from sograb_ros.errors import RigError
from sograb_ros.geometry import top_down
from sograb_ros.rig.squeezers import PressSettings, SqueezerSettings

HOVER = 0.08  # m above the start, where the plate waits for the sample
_TARE_READINGS = 30  # averaged, which brings the sensor's 0.1 N of noise under 0.02 N
_OVERSHOOT = 0.002  # m past the depth limit that count as a fault, not as tracking error
_APPROACH_SPEED = 0.04  # m/s, at which the arm stops within 4 mm of a touch
_TOUCH = 5.0  # N; more than this on the way down to the start is a collision
_LOOK_AHEAD = 0.1  # s that the arm needs to stop; ros2_control took 45 to 100 ms
_WIDTH_DELAY = 0.5  # s that a force may wait for the arm's position: 15 joint states
_STAMP_ERROR = 0.1  # s by which a joint state's stamp may be off
_JITTER = 0.002  # m that the measured plate may move by unbidden
_DEEP_ENOUGH = 0.0005  # m short of its width at which a squeeze ends: 1 % of a usual sample
_MAX_STROKES = 8  # in one squeeze; three are usual
_SETTLE_TIME = 0.2  # s after a stroke, by which an arm that gives way has caught up
_BOBS, _BOB = 4, 0.01  # times that the plate dips in the air to show the sensor's delay, and m
_BLUR = 0.03  # s over which an acceleration is taken: the period of the slowest joint states
_MOST_DELAY = 0.25  # s, either way; a dip's next jerk comes later than this


class PressArm(Protocol):
    """The arm, moving in the background."""

    def start(self, move: Move) -> None:
        """Begin a move."""

    def moving(self) -> bool:
        """Return whether the move goes on. Raise `RigError` if it failed."""

    def stop(self) -> None:
        """Ask a move to end early, without waiting."""

    def height(self, time: float) -> float | None:
        """Return the height (m) of the hand's TCP at `time`, or None if that is not known yet."""


def press_move(press: PressSettings, width: float, speed: float | None = None) -> Move:
    """Return the move that brings the plate to `width` above the base: straight, at any `speed`."""
    x, y, base = press.position
    pose = top_down((x, y, base + width), press.yaw)
    straight = speed is not None
    return Move(poses=(pose,), straight=straight, speed=speed or 0, tool_offset=press.tool_offset)


class Press:
    """The arm and its sensor as `Jaws`."""

    def __init__(
        self,
        settings: SqueezerSettings,
        home: tuple[float, ...],
        stream: Stream,
        arm: PressArm,
        compliance: float = 0.0,
    ) -> None:
        self._settings, self._press, self._home = settings, settings.press, home
        self._stream, self._arm = stream, arm
        self._compliance = compliance  # m/N by which the arm gives way, at most
        self._beyond = 0.0  # m past its width that the last squeeze of this sample was aimed
        self._max_force = 0.0  # N, of that squeeze
        self._width, self._paired_until = np.inf, -np.inf  # m and s, of the latest sample
        self._zero = 0.0
        self._waiting: deque[tuple[float, float]] = deque()  # for the arm's position
        self._placed: deque[Sample] = deque()  # for its acceleration
        self.latency = self._press.latency  # s; if the rig gives none, `prepare` measures it
        self.mass: float | None = None  # kg that the sensor carries; 0 if its inertia did not show
        self._approach: float | None = None  # m, the width to come down to before a squeeze

    def prepare(self, width: float) -> Samples:
        """Go home, as an arm must after a fault, then wait well above where the sample goes."""
        yield from self._tare()
        for move in Move(joints=self._home), press_move(self._press, width + HOVER):
            yield from self._travel(move, np.inf, log=False)
        self._approach, self._beyond = width, 0.0
        if self.mass is None:
            samples = []
            yield from self._tare()
            for stop in (width + HOVER - _BOB, width + HOVER) * _BOBS:
                with closing(self._through_air(stop, _TOUCH, log=True)) as motion:
                    for sample in motion:
                        samples += [sample] if sample else []
                        yield None
            delay, self.mass = find_delay(samples)
            self.latency = self._press.latency or delay

    def close_in(self, width: float, speed: float, max_force: float) -> Samples:
        """Zero the sensor in the air, then press until `width`, the depth limit or `max_force`.

        A real arm gives way like a spring, so the plate ends short of where it was aimed. Further
        strokes make up what was measured to be missing, and the next cycle aims there at once.
        """
        if self._approach is not None:
            start, self._approach = self._approach, None
            yield from self._tare()
            yield from self._through_air(start, min(_TOUCH, max_force), log=False)
        yield from self._tare()
        width, self._max_force = max(width, self._press.min_width), max_force
        was_aimed = was_at = self._width
        for _ in range(_MAX_STROKES):
            aim = width - self._beyond
            stop_at = width - _DEEP_ENOUGH if self._beyond else -np.inf
            limited = yield from self._travel(self._stroke(aim, speed), max_force, True, stop_at)
            missing, spare = self._width - width, self._compliance * max_force - self._beyond
            if limited or missing <= _DEEP_ENOUGH or spare <= _DEEP_ENOUGH:
                return
            gearing = (was_aimed - aim) / max(was_at - self._width, _DEEP_ENOUGH)
            self._beyond += min(missing * max(gearing, 1), spare)
            was_aimed, was_at = aim, self._width

    def hold(self, duration: float, max_force: float) -> Samples:
        """Log with the arm at rest. A force that grows past `max_force` ends the hold early."""
        start = last = None
        while True:
            self._waiting.extend(self._stream.read())
            yield None
            for sample in self._without_inertia(self._paired()):
                _check_jump(last or sample, sample, 0.0)
                start, last = start or sample, sample
                yield sample
                # A relaxing sample pushes less and less, so more force is something else.
                is_pressed = abs(sample.force) > max(max_force, abs(start.force)) + _TOUCH
                if is_pressed or sample.time - start.time >= duration:
                    return

    def release(self, width: float, speed: float) -> Samples:
        """Rise to `width`."""
        yield from self._travel(self._stroke(width, speed), np.inf, log=True)

    def disconnect(self) -> None:
        """Let go of the sensor."""
        self._stream.close()

    def _stroke(self, width: float, speed: float) -> Move:
        return replace(press_move(self._press, width, speed), press_force=self._max_force)

    def _through_air(self, width: float, max_force: float, log: bool) -> Samples:
        move = press_move(self._press, width, _APPROACH_SPEED)
        if (yield from self._travel(move, max_force, log)):
            raise RigError("the plate touched something above the sample; check its height")

    def _tare(self) -> Samples:
        self._stream.start()
        self._waiting.clear()
        self._placed.clear()
        readings: list[float] = []
        while len(readings) < _TARE_READINGS:
            readings += [force for _, force in self._stream.read()]
            yield None
        self._zero = fmean(readings)

    def _travel(
        self, move: Move, max_force: float, log: bool, stop_at: float = -np.inf
    ) -> Generator[Sample | None, None, bool]:
        """Follow a move until the arm rests. Return whether `max_force` or `stop_at` ended it."""
        recent: deque[tuple[float, float]] = deque()
        limited, ended, waiting = False, -np.inf, self._waiting
        floor = self._press.min_width - _OVERSHOOT if max_force < np.inf else -np.inf
        last: Sample | None = None
        settle = _SETTLE_TIME if self._compliance and move.press_force else 0.0
        self._arm.start(move)
        try:
            while (moving := self._arm.moving()) or self._paired_until < ended + settle:
                readings = self._stream.read()
                ended = readings[-1][0] if moving else ended
                recent.extend((time, abs(self._force(signal))) for time, signal in readings)
                heading = _heading_for(recent, _LOOK_AHEAD + max(self.latency, 0))
                if not limited and (heading >= max_force or self._width <= stop_at):
                    limited = True
                    self._arm.stop()
                waiting.extend(readings)
                samples = self._paired()
                for sample in samples if move.straight else ():
                    _check_jump(last or sample, sample, move.speed)
                    last = sample
                logged = self._without_inertia(samples) if log else []
                yield from logged if logged else [None]
                if samples and samples[-1].width < floor:
                    raise RigError("the plate has gone past the depth limit, press.min_width")
        finally:
            self._arm.stop()
        return limited

    def _force(self, signal: float) -> float:
        """Return the push on the plate, which is against the sensor's z."""
        unloaded, loaded = np.polyval(self._settings.formula, [self._zero, signal])
        return float(unloaded - loaded)

    def _paired(self) -> list[Sample]:
        samples = []
        while self._waiting:
            time, signal = self._waiting[0]
            if (width := self._width_at(time)) is None:
                if self._waiting[-1][0] - time > max(_WIDTH_DELAY, self._settings.timeout):
                    raise RigError("the arm's joint states have stopped, or their clock is off")
                break
            samples.append(Sample(time, width, signal, self._force(signal), "measured"))
            self._waiting.popleft()
            self._width, self._paired_until = width, time
        return samples

    def _without_inertia(self, paired: list[Sample]) -> list[Sample]:
        """Take off the force that speeds up the plate, once the joint states have shown that."""
        self._placed.extend(paired)
        samples, span = [], _BLUR * bool(self.mass)
        while self._placed and (later := self._width_at(self._placed[0].time + span)) is not None:
            sample = self._placed.popleft()
            bend = later - 2 * sample.width + (self._width_at(sample.time - span) or later)
            samples.append(replace(sample, force=sample.force + (self.mass or 0) * bend / _BLUR**2))
        return samples

    def _width_at(self, time: float) -> float | None:
        height = self._arm.height(time - self.latency)
        return height and height - self._press.tool_offset - self._press.position[2]


def find_delay(samples: list[Sample]) -> tuple[float, float]:
    """Return by how long (s) the force in the air lags the plate's acceleration, and the mass (kg).

    In the air the sensor feels only the inertia of what it carries, so no sample's damping can pass
    for a delay. Both are 0 if that explains less than half of the force.
    """
    time, width, force = np.transpose([(s.time, s.width, s.force) for s in samples])
    grid, blur, most = np.arange(time[0], time[-1], 1e-3), 1e3 * _BLUR, int(1e3 * _MOST_DELAY)  # ms
    pull = gaussian_filter1d(np.interp(grid, time, force.mean() - force), blur)[most:-most]
    rate = np.gradient(gaussian_filter1d(np.interp(grid, time, width), blur), grid)
    shifted = np.lib.stride_tricks.sliding_window_view(np.gradient(rate, grid), len(pull))
    products, squares = shifted @ pull, np.einsum("ij,ij->i", shifted, shifted)
    best = int(np.argmax(products / np.sqrt(squares)))
    if products[best] ** 2 <= squares[best] * (pull @ pull) / 2:
        return 0.0, 0.0
    return (most - best) / 1e3, float(products[best] / squares[best])


def _check_jump(last: Sample, sample: Sample, speed: float) -> None:
    """Refuse a width that the plate cannot have reached, since it would be logged as true."""
    jump = abs(sample.width - last.width)
    if jump > speed * (sample.time - last.time + _STAMP_ERROR) + _JITTER:
        raise RigError(
            f"the arm's joint states jumped by {1000 * jump:.0f} mm; does a second node send them?"
        )


def _heading_for(recent: deque[tuple[float, float]], ahead: float) -> float:
    """Return the force (N) that the press would reach in `ahead` (s). Forget old readings."""
    peak = max(force for _, force in recent)
    while recent[-1][0] - recent[0][0] > _LOOK_AHEAD:
        recent.popleft()
    (then, before), (now, force) = recent[0], recent[-1]
    rate = (force - before) / (now - then) if now - then > _LOOK_AHEAD / 2 else 0.0
    return max(peak, force + rate * ahead)
