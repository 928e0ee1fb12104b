import fcntl
import termios
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
from foam.peers import Arm, Client, Vendor, write_rig
from foam.rigs import FOAM, in_real_time, make_device
from nodes.quick import until

from sograb_ros.drivers.clock import Clock
from sograb_ros.errors import InputError, RigError
from sograb_ros.nodes.core.host import node_class
from sograb_ros.runs.decode import seconds
from sograb_ros.sim.foam.material import Block

VENDOR = {
    "width": {"topic": "vendor/joints", "field": "position.1", "scale": -0.1, "offset": 0.085},
    "signal": {"topic": "vendor/wrench", "field": "wrench.force.z", "scale": -1},
    "rest": 0.5,
}


def start(host, tmp_path, driver, **settings):
    rig = write_rig(tmp_path, driver=driver, **settings)
    node = host.add(node_class(driver), "jaws", rig)
    client = host.add(Client, "", rig)
    client.await_ready(["jaws"], 60)
    return node, client


@contextmanager
def repeating(work):
    stop = threading.Event()

    def run():
        while not stop.wait(0.01):
            work()

    with ThreadPoolExecutor(1) as pool:
        pool.submit(run)
        try:
            yield
        finally:
            stop.set()


def test_a_node_refuses_a_rig_without_its_device_and_a_goal_beyond_it(host, tmp_path):
    with pytest.raises(InputError, match="no real squeezer robotiq_2f85"):
        host.add(node_class("robotiq_2f85"))
    _, client = start(host, tmp_path, "robotiq_2f85", port=str(tmp_path / "unplugged"))
    for change in {"speed": 0.0}, {"max_force": float("nan")}, {"closed_width": 0.05}:
        with pytest.raises(RigError, match=r"does 0\.001 to|must be"):
            client.squeeze(**change)
    with pytest.raises(RigError, match="cannot connect"):
        client.squeeze(cycles=0)


def test_the_2f85s_node_logs_on_the_real_clock_and_stops_on_a_cancel(host, tmp_path):
    with in_real_time(make_device("robotiq_2f85")) as device:
        _, client = start(host, tmp_path, "robotiq_2f85", **device.wire.address)
        client.squeeze(cycles=0)
        device.block = Block(FOAM, 0.04, 0.0016)
        with ThreadPoolExecutor(1) as pool:
            squeezing = pool.submit(client.squeeze, speed=0.02, cycles=1000)
            until(lambda: len(client.samples) > 30)
            client.closing.set()
            with pytest.raises(RigError, match="interrupted"):
                squeezing.result()
        until(lambda: device.command[0] == 0x0100)
    assert 0 < time.time() - seconds(client.samples[0].stamp) < 120


def test_the_ft300s_node_presses_through_the_arm_and_cancels_it_at_the_limit(host, tmp_path):
    device = make_device("robotiq_ft300")
    arm = host.add(Arm, "", write_rig(tmp_path))
    arm.press = device

    def read_up():
        return not any(fcntl.ioctl(device.wire._terminal, termios.FIONREAD, bytes(4)))

    def on_tick():
        """Let the arm go on only as fast as this machine runs its driver and the executor."""
        arm.on_tick()
        if device.moving():
            assert Clock().wait(lambda: read_up() or not device.moving(), 120)
            assert Clock().wait(arm.executor.create_task(lambda: None).done, 120)

    with in_real_time(device, on_tick):
        _, client = start(host, tmp_path, "robotiq_ft300", **device.wire.address)
        client.await_ready(["arm", "jaws"], 60)
        client.squeeze(cycles=0)
        device.block = Block(FOAM, 0.04, 0.0025)
        client.squeeze(speed=0.02, max_force=8.0, closed_width=0.008)
    assert arm.moves == ["done"] * 11 + ["cancelled", "done"]  # eight of them measure the delay
    width, force = np.transpose([(sample.width, sample.force) for sample in client.samples])
    assert 0.009 < width.min() < 0.04 and force.max() > 4
    assert width[-1] == pytest.approx(0.046, abs=0.002)


def test_a_vendors_topics_become_samples(host, tmp_path):
    vendor, steps = host.add(Vendor), []
    _, client = start(host, tmp_path, "vendor_topics", vendor=VENDOR, calibration=[2, 0])

    def width_at(at):
        return float(np.interp(at, [0, 0.6, 1.2], [0.046, 0.016, 0.046]))

    def publish():
        steps.append(bool(client.samples))
        at, since = len(steps) / 100, sum(steps) / 100
        if len(steps) % 2:
            vendor.send_width(at, width_at(since))
        vendor.send_force(at, -500 * max(0.04 - width_at(since), 0))

    with repeating(publish):
        client.squeeze(cycles=0)
        client.squeeze()
    width, force = np.transpose([(sample.width, sample.force) for sample in client.samples])
    assert force == pytest.approx(1000 * np.maximum(0.04 - width, 0), abs=0.6)
    assert width.min() < 0.02 and width[-1] == pytest.approx(0.046)


def test_a_vendors_missing_field_or_silence_is_named(host, tmp_path):
    vendor = host.add(Vendor)
    wrong = VENDOR | {"width": {"topic": "vendor/joints", "field": "effort.0"}}
    _, client = start(host, tmp_path, "vendor_topics", vendor=wrong, timeout=1)
    sending = repeating(lambda: vendor.send_width(1, 0.05))
    with sending, pytest.raises(RigError, match=r"has no number at effort\.0"):
        client.squeeze(cycles=0)
    with pytest.raises(RigError, match=r"vendor/joints (is silent|has no number)"):
        client.squeeze()
    with pytest.raises(RigError, match="vendor/joints is silent"):
        client.squeeze()
