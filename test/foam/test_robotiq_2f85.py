import os
import select
import threading
import tty
from itertools import islice

import numpy as np
import pytest
from foam.rigs import SHORT_TIMEOUT, bench, interrupt

from sograb_ros.drivers.clock import Clock
from sograb_ros.drivers.squeezers.checks import check_squeezer
from sograb_ros.drivers.squeezers.robotiq_2f85 import Robotiq2F85
from sograb_ros.errors import InputError, RigError
from sograb_ros.rig.squeezers import SqueezerSettings

GO = 0x0800


@pytest.fixture
def rig():
    with bench("robotiq_2f85") as made:
        yield made


@pytest.fixture
def impatient():
    with bench("robotiq_2f85", timeout=SHORT_TIMEOUT) as made:
        yield made


def test_the_status_exchange_is_the_one_in_robotiqs_manual():
    line, terminal = os.openpty()
    tty.setraw(terminal)
    asked = []

    def answer():
        asked.append(select.select([line], [], [], 20)[0] and os.read(line, 8))
        os.write(line, bytes.fromhex("09 03 06 39 00 00 FF 0E 0A F7 8B"))

    threading.Thread(target=answer, daemon=True).start()
    settings = SqueezerSettings(port=os.ttyname(terminal), jaw_area=1e-3, timeout=20)
    gripper = Robotiq2F85(settings, Clock())
    status = gripper.status()
    gripper.disconnect()
    os.close(line), os.close(terminal)
    assert asked == [bytes.fromhex("09 03 07 D0 00 03 04 0E")]
    assert (status.activated, status.going, status.motion, status.fault) == (True, True, 0, 0)
    assert (status.request, status.position, status.current) == (255, 14, 0.1)


def test_a_squeeze_gives_the_foam_in_the_real_steps(rig):
    fit = rig.prepare().squeeze().fit()
    assert fit.linear.modulus * 1e3 == pytest.approx(40e3 * (1 + 0.2 * 0.05 / 0.04), rel=0.1)
    assert fit.cycle.loading.speed == pytest.approx(0.05, rel=0.03)
    assert rig.column("signal") * 100 == pytest.approx((rig.column("signal") * 100).round())
    assert np.diff(np.unique(rig.column("width"))).min() == pytest.approx(0.085 / 227)
    assert 0.016 <= rig.column("width").min() < 0.017
    assert set(rig.column("force_source")) == {"calibrated"}


def test_a_speed_below_the_motors_is_made_of_steps(rig):
    rig.prepare().squeeze(speed=0.01, closed_width=0.03)
    assert rig.fit().cycle.loading.speed == pytest.approx(0.01, rel=0.05)
    assert rig.column("signal")[rig.column("width") < 0.038].min() > 0  # none taken at rest


def test_the_force_limit_ends_the_loading_but_a_spike_does_not(rig):
    rig.prepare()
    push, calls = rig.device.push, iter(range(10_000))
    rig.device.push = lambda *state: 19 if next(calls) in (5, 6) else push(*state)
    rig.squeeze(max_force=15)
    assert 12 < push(rig.column("width").min(), 0.05) < 16


def test_a_cancel_stops_the_fingers_and_keeps_the_activation(rig):
    with pytest.raises(InterruptedError):
        rig.prepare().squeeze(at=10, then=interrupt)
    assert rig.device.command[0] == 0x0100


def test_a_cancel_ends_the_activation_sweep(rig):
    motion = rig.jaws.prepare(0.05)
    assert any(rig.device.activations for _ in islice(motion, 100))
    motion.close()
    assert rig.device.command[0] == 0


@pytest.mark.parametrize(("code", "cause"), [(8, "too hot"), (10, "voltage"), (14, "current")])
def test_a_fault_code_is_named_and_stops_the_fingers(rig, code, cause):
    with pytest.raises(RigError, match=f"fault {code}.*{cause}"):
        rig.prepare().squeeze(at=10, then=lambda: setattr(rig.device, "fault", code))
    assert not rig.device.command[0] & GO
    if code == 8:
        with pytest.raises(RigError, match="too hot"):
            rig.prepare()
    else:
        assert rig.prepare().device.activations == 2


def test_it_reactivates_after_an_emergency_stop_but_only_when_prepared(rig):
    with pytest.raises(RigError, match="activating"):
        rig.prepare().squeeze(at=10, then=rig.device.emergency_stop)
    with pytest.raises(RigError, match="activating"):
        rig.squeeze()
    assert rig.device.activations == 1
    rig.samples.clear()
    assert rig.prepare().squeeze().fit().figures["energy_return"]
    assert rig.device.activations == 2


def test_a_power_cut_never_starts_a_sweep_on_the_sample(rig):
    with pytest.raises(RigError, match="lost its activation"):
        rig.prepare().squeeze(at=10, then=lambda: rig.device.write(9, 1000, [0, 0, 0]))
    assert rig.device.activations == 1


def test_no_reply_during_activation_is_waited_out(impatient):
    device = impatient.device
    device.mute_while_activating, tick = True, device.tick
    device.tick = lambda period: tick(period * (8 if device.activations else 1))
    assert impatient.prepare().jaws.status().activated
    assert device.activations == 1


def test_a_current_that_is_always_zero_is_a_fault(rig):
    rig.device.reports_current = False
    with pytest.raises(RigError, match="signal was zero"):
        rig.prepare().squeeze(cycles=4)
    assert rig.column("time")[-1] - rig.column("time")[0] < 1.5  # one cycle


def test_one_bad_checksum_is_retried(impatient):
    impatient.prepare().squeeze(at=10, then=lambda: setattr(impatient.device.wire, "corrupt", 1))
    assert np.diff(impatient.column("time")[:30]) == pytest.approx(0.01)


@pytest.mark.parametrize("fault", [("silent", True), ("corrupt", 99)])
def test_a_line_with_no_good_reply_stops_the_squeeze(impatient, fault):
    with pytest.raises(RigError, match="no valid reply"):
        impatient.prepare().squeeze(at=10, then=lambda: setattr(impatient.device.wire, *fault))
    assert len(impatient.samples) == 10
    assert not impatient.device.command[0] & GO


def test_the_doctor_moves_nothing_and_names_what_is_wrong(rig, tmp_path):
    real = rig.device.settings.model_copy(update={"simulated": False})
    assert "will be activated" in check_squeezer(real)
    assert rig.device.activations == 0
    with pytest.raises(RigError, match="cannot connect"):
        check_squeezer(real.model_copy(update={"port": str(tmp_path / "unplugged")}))
    with pytest.raises(InputError, match="its port"):
        check_squeezer(real.model_copy(update={"port": ""}))
