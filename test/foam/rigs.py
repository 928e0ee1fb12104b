"""Simulated squeezing devices for tests, in lock-step or in real time."""

import threading
import time
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from sograb_ros.arm.settings import ArmSettings
from sograb_ros.foam.analysis import analyse
from sograb_ros.foam.log import Log
from sograb_ros.foam.settings import Specimen
from sograb_ros.foam.squeeze import Squeeze, follow, run_squeeze
from sograb_ros.rig.squeezers import SIMULATED_SQUEEZERS
from sograb_ros.settings import with_overrides
from sograb_ros.sim.foam.material import Block, FoamMaterial
from sograb_ros.sim.foam_rig import simulated_device

FOAM = FoamMaterial(modulus_kpa=40, exponent=1, damping_time=0.2)
SQUEEZE = Squeeze(open_width=0.046, closed_width=0.016, max_force=100, speed=0.05, cycles=1)
SHORT_TIMEOUT = 1.0  # s; long enough for a busy machine, for tests that must wait it out


class Bench:
    """A device, its real driver, and the samples so far."""

    def __init__(self, device):
        self.device, self.jaws, self.samples = device, device.driver(), []
        self.specimen = Specimen(area=device.settings.jaw_area, height=0.04)

    def prepare(self):
        self.device.block = None
        follow(self.jaws.prepare(SQUEEZE.open_width), lambda _: None, lambda: None)
        self.device.block = Block(FOAM, self.specimen.height, self.specimen.area)
        return self

    def squeeze(self, at=0, then=None, **changes):
        """Squeeze, and call `then` once when `at` samples are in."""
        pending = [then] if then else []

        def check():
            if pending and len(self.samples) >= at:
                pending.pop()()

        run_squeeze(self.jaws, replace(SQUEEZE, **changes), self.samples.append, check)
        return self

    def column(self, name):
        return np.array([getattr(sample, name) for sample in self.samples])

    def fit(self):
        stepped = self.samples[0].force_source == "commanded"
        log = Log(*map(self.column, ("width", "force", "time")), is_gap=True, stepped=stepped)
        return analyse(log, self.specimen).cycles[0]


def make_device(driver, **overrides):
    settings = with_overrides(SIMULATED_SQUEEZERS[driver], overrides)
    return simulated_device(settings, ArmSettings(speed=0.6), seed=1)


@contextmanager
def bench(driver, **overrides):
    made = Bench(make_device(driver, **overrides))
    try:
        yield made
    finally:
        made.jaws.disconnect()
        made.device.wire.close()


@contextmanager
def in_real_time(device, on_tick=lambda: None):
    """Let a device run by itself, as hardware does, for a driver on the real clock."""
    stop = threading.Event()

    def run():
        began = time.monotonic()
        while not stop.wait(max(began + device.time + 0.01 - time.monotonic(), 0)):
            device.tick(0.01)
            on_tick()
            # A stall of this process stalls the driver too, so the device must not race ahead.
            began = max(began, time.monotonic() - device.time - 0.05)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    try:
        yield device
    finally:
        stop.set()
        thread.join(120)
        device.wire.close()


def interrupt():
    raise InterruptedError
