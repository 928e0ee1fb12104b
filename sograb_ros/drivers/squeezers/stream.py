"""Streams of timed readings, and a squeeze by the lab's own controller that is logged from two."""

import threading
from bisect import bisect_left
from collections import deque
from collections.abc import Iterator
from typing import Protocol

import numpy as np

from sograb_ros.devices import Sample, Samples
from sograb_ros.errors import RigError
from sograb_ros.rig.squeezers import SqueezerSettings, VendorSettings

_KEPT = 2000  # readings: 2 s of a 1 kHz signal, longer than a pairing waits
_MOTION = 0.001  # m; the jaws rest while they stay within this
_CLOCK_ERROR = 2.0  # s between the two streams' stamps, beyond which they cannot be paired


class Stream(Protocol):
    """One signal of a sensor. It raises `RigError` when it goes silent."""

    def start(self) -> None:
        """Begin, and drop whatever was read before."""

    def read(self) -> list[tuple[float, float]]:
        """Wait for new readings, and return the time (s) and the value of each."""

    def close(self) -> None:
        """Let go of the sensor."""


class History:
    """The last readings of a signal, for pairing it with one that is sampled at other times."""

    def __init__(self) -> None:
        self._readings: deque[tuple[float, float]] = deque(maxlen=_KEPT)
        self._lock = threading.Lock()

    def add(self, time: float, value: float) -> None:
        """Keep a reading, unless it is no newer than the last."""
        with self._lock:
            if not self._readings or time > self._readings[-1][0]:
                self._readings.append((time, value))

    def at(self, time: float) -> float | None:
        """Interpolate, or return None until a reading at least as late has come."""
        with self._lock:
            if not self._readings or time > self._readings[-1][0] + 1e-9:
                return None
            index = min(bisect_left(self._readings, (time,)), len(self._readings) - 1)
            (then, before), (now, value) = self._readings[max(index - 1, 0)], self._readings[index]
        return value + (before - value) * (now - time) / (now - then) if now > then else value


class VendorJaws:
    """`Jaws` that only watch. They can enforce no limit and stop nothing."""

    def __init__(
        self, settings: SqueezerSettings, vendor: VendorSettings, width: Stream, signal: Stream
    ) -> None:
        self._settings, self._vendor = settings, vendor
        self._width, self._signal = width, signal

    def prepare(self, width: float) -> Samples:
        """Check that both streams run."""
        for stream in self._width, self._signal:
            stream.start()
            stream.read()
            yield None

    def close_in(self, width: float, speed: float, max_force: float) -> Samples:
        """Log until the jaws have moved and then rested."""
        anchor, moved = None, False
        for sample in self._samples():
            yield sample
            if anchor is None or abs(sample.width - anchor.width) > _MOTION:
                anchor, moved = sample, anchor is not None
            elif moved and sample.time - anchor.time > self._vendor.rest:
                return
            elif not moved and sample.time - anchor.time > self._vendor.start_within:
                raise RigError(f"the jaws did not move within {self._vendor.start_within:g} s")

    def release(self, width: float, speed: float) -> Samples:
        """Do nothing, since `close_in` has logged every cycle."""
        yield None

    def disconnect(self) -> None:
        """Stop listening."""
        self._width.close()
        self._signal.close()

    def _samples(self) -> Iterator[Sample]:
        widths, waiting = History(), deque[tuple[float, float]]()
        self._width.start()
        self._signal.start()
        while True:
            readings = self._width.read()
            for reading in readings:
                widths.add(*reading)
            if not waiting:
                waiting.extend(self._signal.read())
            if abs(waiting[-1][0] - readings[-1][0]) > _CLOCK_ERROR + self._settings.timeout:
                raise RigError("the width's and the signal's stamps are from different clocks")
            while waiting and (gap := widths.at(waiting[0][0])) is not None:
                time, signal = waiting.popleft()
                force = float(np.polyval(self._settings.formula, signal))
                gap -= self._settings.pad_thickness
                yield Sample(time, gap, signal, force, self._vendor.force_source)
