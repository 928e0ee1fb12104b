"""What the simulated squeezing devices share: a line, a sample, noise and a clock."""

import os
import select
import socket
import threading
import tty
from abc import abstractmethod
from contextlib import suppress
from typing import ClassVar

import numpy as np
from pymodbus.framer import FramerRTU, FramerSocket
from pymodbus.pdu import DecodePDU, ExceptionResponse, ModbusPDU
from pymodbus.pdu.register_message import (
    ReadHoldingRegistersResponse,
    WriteMultipleRegistersResponse,
)

from sograb_ros.devices import Jaws
from sograb_ros.drivers.clock import Clock
from sograb_ros.rig.squeezers import SqueezerSettings
from sograb_ros.sim.foam.material import Block

_READ, _WRITE = 3, 16
_ILLEGAL_FUNCTION, _ILLEGAL_ADDRESS = 1, 2


class SimulatedDevice(Clock):
    """A device that is also its driver's clock: time passes only when the driver waits.

    So a squeeze gives the same samples however slow the machine is.
    """

    serial: ClassVar[bool]

    def __init__(self, settings: SqueezerSettings, seed: int) -> None:
        self.block: Block | None = None
        self.time = 0.0
        self._pushed_at = np.inf  # m between the jaws, when the sample was last asked
        self.random = np.random.default_rng(seed)
        self.wire = Wire(self)
        self.settings = settings.model_copy(update=self.wire.address)
        self.unit = settings.unit or settings.model.unit

    def now(self) -> float:
        """Return the simulated time (s)."""
        return self.time

    def tick(self, period: float) -> None:
        """Let `period` seconds pass."""
        self.time += period
        self.advance(period)
        if self.block:
            self.block.relax(self._pushed_at, period)

    def push(self, width: float, closing_speed: float = 0.0) -> float:
        """Return the sample's force (N), or 0 without one."""
        self._pushed_at = width
        return self.block.force(width, closing_speed) if self.block else 0.0

    def answers(self, unit: int) -> bool:
        """Return whether a request to `unit` gets a reply."""
        return unit == self.unit

    def read(self, address: int, count: int) -> list[int]:
        """Return holding registers. An address that the device lacks raises `LookupError`."""
        raise LookupError(address)

    def jam(self) -> None:
        """Take note of a run of 0xFF bytes, which most devices ignore."""

    @abstractmethod
    def write(self, unit: int, address: int, values: list[int]) -> None:
        """Set registers, or raise `LookupError`."""

    @abstractmethod
    def driver(self) -> Jaws:
        """Return the real driver, connected to this device."""

    @abstractmethod
    def advance(self, duration: float) -> None:
        """Move on by `duration` seconds."""


class Wire:
    """A device's end of a Modbus line: a pseudo-terminal for RTU, or a loopback socket for TCP.

    It answers requests on a thread. `silent`, `corrupt` and `close` play the line's faults.
    """

    def __init__(self, device: SimulatedDevice) -> None:
        self.silent = False
        self.corrupt = 0  # how many of the next frames get a wrong checksum
        self._device = device
        self._framer = (FramerRTU if device.serial else FramerSocket)(DecodePDU(is_server=True))
        self._closing = threading.Event()
        self._listener: socket.socket | None = None
        self._line: int | None = None
        if device.serial:
            self._line, self._terminal = os.openpty()
            tty.setraw(self._terminal)
            os.set_blocking(self._line, False)
            self.address: dict[str, str | int] = {"port": os.ttyname(self._terminal)}
        else:
            self._listener = socket.create_server(("127.0.0.1", 0))
            self.address = {"host": "127.0.0.1", "tcp_port": self._listener.getsockname()[1]}
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def send(self, frame: bytes) -> None:
        """Put a frame on the line. As on a real one, what nobody reads is lost."""
        if self.corrupt:
            self.corrupt -= 1
            frame = frame[:-1] + bytes([frame[-1] ^ 0x55])
        if not self.silent and self._line is not None:
            with suppress(OSError):
                os.write(self._line, frame)

    def close(self) -> None:
        """Cut the line."""
        if not self._closing.is_set():
            self._closing.set()
            self._thread.join()
            self._hang_up()
            if self._listener:
                self._listener.close()
            else:
                os.close(self._terminal)

    def _hang_up(self) -> None:
        line, self._line = self._line, None
        if line is not None:
            os.close(line)

    def _serve(self) -> None:
        buffer = b""
        while not self._closing.is_set():
            sources = [each for each in (self._listener, self._line) if each is not None]
            ready = select.select(sources, [], [], 0.05)[0]
            if self._listener and self._listener in ready:
                self._hang_up()
                self._line, buffer = self._listener.accept()[0].detach(), b""
            elif ready and self._line is not None:
                data = b""
                with suppress(OSError):
                    data = os.read(self._line, 4096)
                if data:
                    buffer = self._answer(buffer + data)
                elif not self._device.serial:
                    self._hang_up()

    def _answer(self, buffer: bytes) -> bytes:
        """Reply to each whole request, and return the bytes left over."""
        while buffer:
            if self._device.serial and buffer[0] == 0xFF:
                buffer = buffer.lstrip(b"\xff")
                self._device.jam()
                continue
            used, request = self._framer.handleFrame(buffer, 0, 0)
            buffer = buffer[used:]
            if request is None:
                break
            if self._device.answers(request.dev_id):
                reply = self._reply(request)
                reply.dev_id, reply.transaction_id = request.dev_id, request.transaction_id
                self.send(self._framer.buildFrame(reply))
        return buffer

    def _reply(self, request: ModbusPDU) -> ModbusPDU:
        try:
            if request.function_code == _READ:
                registers = self._device.read(request.address, request.count)
                return ReadHoldingRegistersResponse(registers=registers)
            if request.function_code == _WRITE:
                self._device.write(request.dev_id, request.address, list(request.registers))
                return WriteMultipleRegistersResponse(address=request.address, count=request.count)
        except LookupError:
            return ExceptionResponse(request.function_code, _ILLEGAL_ADDRESS)
        return ExceptionResponse(request.function_code, _ILLEGAL_FUNCTION)
