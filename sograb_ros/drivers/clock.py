"""The time that a polling driver runs on, which a simulated device replaces with its own."""

import time


class Clock:
    """Seconds since the epoch that never jump, so that they compare with ROS stamps."""

    def __init__(self) -> None:
        self._epoch = time.time() - time.monotonic()
        self._tick = 0.0

    def now(self) -> float:
        """Return the time (s)."""
        return self._epoch + time.monotonic()

    def tick(self, period: float) -> None:
        """Wait until `period` seconds after the last tick, whatever the work between took."""
        self._tick = max(self._tick + period, time.monotonic())
        time.sleep(max(self._tick - time.monotonic(), 0))
