"""Log a squeeze that the lab's own controller makes, from a vendor's driver."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from sograb_ros.devices import Sample, Samples
from sograb_ros.drivers.squeezers.stream import History, Stream
from sograb_ros.errors import RigError
from sograb_ros.rig.squeezers import SqueezerSettings, VendorSettings

_MOTION = 0.001  # m; the jaws rest while they stay within this
_CLOCK_ERROR = 2.0  # s between the two streams' stamps, beyond which they cannot be paired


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
