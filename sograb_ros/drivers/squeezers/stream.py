"""A stream of timed readings, and its recent history."""

import threading
from bisect import bisect_left
from collections import deque
from typing import Protocol

_KEPT = 2000  # readings: 2 s of a 1 kHz signal, longer than a pairing waits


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
