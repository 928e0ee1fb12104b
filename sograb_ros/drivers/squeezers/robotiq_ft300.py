"""The Robotiq FT300's 100 Hz stream of forces. Never run on hardware."""

import struct
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from pymodbus.framer import FramerRTU
from serial import Serial

from sograb_ros.drivers.clock import Clock
from sograb_ros.drivers.squeezers.modbus import Link, NoReplyError
from sograb_ros.errors import RigError
from sograb_ros.rig.squeezers import SqueezerSettings

PERIOD = 0.01  # s between frames. This and the next four are from Robotiq's manual.
_HEADER, _FRAME_BYTES, _BAUD = b"\x20\x4e", 16, 19200
_COUNTS_PER_NEWTON = 100
_STREAM_REGISTER, _STREAM = 410, 0x0200
_STOP = b"\xff" * 50
_STOP_TIME = 0.06  # s: 26 ms to send that, and the frames already on their way
_MAX_DELAY = 0.04  # s that a frame can wait in a USB adapter and for the next read
_CLOCK_ERROR = 0.002  # share by which the sensor's clock may run slower than ours


class Frame(NamedTuple):
    """One reading. A press has no use for the frame's three moments."""

    number: int  # its place in the stream, counting the frames that were lost
    force: tuple[float, ...]  # N, x y z


class FrameParser:
    """Finds the frames with a good checksum in a stream of bytes, however it is cut up."""

    def __init__(self) -> None:
        self._buffer = b""
        self._skipped = 0
        self._number = -1

    def feed(self, data: bytes) -> list[Frame]:
        """Return the frames that `data` completes."""
        buffer, start, frames = self._buffer + data, 0, []
        while len(buffer) - start >= _FRAME_BYTES:
            raw = buffer[start : start + _FRAME_BYTES]
            # pymodbus returns the CRC with its bytes in the order of the wire.
            if raw[:2] == _HEADER and FramerRTU.check_CRC(raw[:14], int.from_bytes(raw[14:])):
                lost = round(self._skipped / _FRAME_BYTES) if self._number >= 0 else 0
                self._number, self._skipped = self._number + 1 + lost, 0
                forces = (count / _COUNTS_PER_NEWTON for count in struct.unpack("<3h", raw[2:8]))
                frames.append(Frame(self._number, tuple(forces)))
                start += _FRAME_BYTES
            else:
                self._skipped, start = self._skipped + 1, start + 1
        self._buffer = buffer[start:]
        return frames


class FT300Stream:
    """The sensor on its serial line, as a `Stream`."""

    def __init__(self, settings: SqueezerSettings, clock: Clock) -> None:
        self._timeout, self._clock = settings.timeout, clock
        self._link = Link(settings, baud=_BAUD)
        self._parser = FrameParser()
        self._last: tuple[int, float] | None = None  # the newest frame's number and time

    def start(self) -> None:
        """Start the stream afresh, with nothing old in any buffer."""
        for last_try in (False, False, True):
            self._silence()
            with suppress(NoReplyError):  # the first frames can run into the reply
                self._link.write(_STREAM_REGISTER, [_STREAM])
            self._parser, self._last = FrameParser(), None
            try:
                self.read()
                return
            except NoReplyError:
                if last_try:
                    raise

    def read(self) -> list[tuple[float, float]]:
        """Wait for new frames, and return the time (s) and the force along z (N) of each."""
        heard, deadline = False, time.monotonic() + self._timeout
        frames: list[Frame] = []
        while not frames:
            with self._port() as port:
                self._clock.tick(PERIOD)
                data = port.read(max(port.in_waiting, _FRAME_BYTES))
            frames, heard = self._parser.feed(data), heard or bool(data)
            if not frames and time.monotonic() >= deadline:
                cause = "only bad checksums; cycle its power" if heard else "the stream is silent"
                raise NoReplyError(f"{self._link.name}: {cause}")
        return self._stamp(frames)

    def close(self) -> None:
        """Stop the stream, so that the sensor answers other programs, and close the port."""
        if self._link.client.connected:
            with suppress(RigError):
                self._silence()
        self._link.close()

    @contextmanager
    def _port(self) -> Iterator[Serial]:
        self._link.connect()
        try:
            yield self._link.client.socket
        except OSError:
            self._link.close()
            raise RigError(f"{self._link.name}: the serial line was cut") from None

    def _silence(self) -> None:
        with self._port() as port:
            port.write(_STOP)
            time.sleep(_STOP_TIME)
            port.read(port.in_waiting)

    def _stamp(self, frames: list[Frame]) -> list[tuple[float, float]]:
        """Space the frames by the sensor's own rate, since they arrive in bursts with no time."""
        newest, now = frames[-1].number, self._clock.now()
        number, before = self._last or (frames[0].number - 1, now - len(frames) * PERIOD)
        # Running a little fast, and never past the arrival, follows the least delayed frames.
        expected = before + (newest - number) * PERIOD * (1 + _CLOCK_ERROR)
        latest = max(min(expected, now), now - _MAX_DELAY)
        self._last = newest, latest
        period = (latest - before) / (newest - number)
        return [(before + (frame.number - number) * period, frame.force[2]) for frame in frames]
