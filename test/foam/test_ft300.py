import itertools
import time

import numpy as np
import pytest
from foam.rigs import SHORT_TIMEOUT, bench
from hypothesis import given
from hypothesis import strategies as st
from nodes.quick import until

from sograb_ros.drivers.squeezers.press import press_move
from sograb_ros.drivers.squeezers.robotiq_ft300 import FrameParser, FT300Stream
from sograb_ros.errors import RigError
from sograb_ros.sim.foam import press as simulated
from sograb_ros.sim.foam.material import Block, FoamMaterial

counts = st.lists(st.tuples(*[st.integers(-32768, 32767)] * 6), min_size=3, max_size=12)


def frame(values):
    """Build a frame with the bit-by-bit CRC of the Modbus specification."""
    body, crc = b"\x20\x4e" + np.array(values, "<i2").tobytes(), 0xFFFF
    for byte in body:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0xA001 if crc & 1 else crc >> 1
    return body + crc.to_bytes(2, "little")


def parse(data, size):
    parser = FrameParser()
    return [f for at in range(0, len(data), size) for f in parser.feed(data[at : at + size])]


def as_counts(found):
    return [tuple(round(force * 100) for force in each.force) for each in found]


@pytest.fixture
def rig():
    with bench("robotiq_ft300") as made:
        yield made


@given(counts, st.lists(st.binary(max_size=40) | st.just(b"\x20\x4e" * 5)), st.integers(1, 50))
def test_frames_survive_any_junk_between_them_and_any_cutting(readings, junk, size):
    junk = [*junk, *[b""] * len(readings)]
    data = b"".join(noise + frame(values) for noise, values in zip(junk, readings, strict=False))
    assert as_counts(parse(data, size)) == [values[:3] for values in readings]


@given(counts, st.integers(0, 15), st.integers(0, 255))
def test_a_damaged_frame_is_dropped_and_counted(readings, place, flip):
    data = bytearray(b"".join(map(frame, readings)))
    data[16 + place] ^= flip
    if not flip:
        del data[16 + place]
    found = parse(bytes(data), 7)
    assert as_counts(found) == [values[:3] for values in [readings[0], *readings[2:]]]
    assert [each.number for each in found] == [0, *range(2, len(readings))]


def test_a_megabyte_of_noise_gives_no_frame():
    noise = np.random.default_rng(0).choice(np.array([0x20, 0x4E, 0, 255, 7], np.uint8), 10**6)
    assert parse(noise.tobytes()[:200_000] + np.random.default_rng(1).bytes(800_000), 4096) == []


def test_ten_minutes_at_100_hz_lose_no_sample(rig):
    device, stream, readings = rig.device, FT300Stream(rig.device.settings, rig.device), []
    stream.start()
    numbers = iter(range(60_000))
    sizes = itertools.cycle([1, 3, 2, 60, 134])  # an adapter's bursts, and a stalled reader's

    def burst(_):
        frames = [
            frame([0, 0, n - 30_000, 0, 0, 0]) for n in itertools.islice(numbers, next(sizes))
        ]
        device.time += 0.01 * len(frames)
        device.wire.send(b"".join(frames))
        deadline = time.monotonic() + 120
        while stream._link.client.socket.in_waiting < 16 * len(frames):
            assert time.monotonic() < deadline
            time.sleep(0.0002)

    device.tick = burst
    while len(readings) < 60_000:
        readings += stream.read()
    stream.close()
    times, forces = np.transpose(readings)
    assert np.array_equal(np.round(forces * 100), np.arange(60_000) - 30_000)
    assert np.abs(np.diff(times) - 0.01).max() < 1e-4
    assert times[-1] - times[0] == pytest.approx(600, abs=0.05)


def test_a_press_gives_the_foam_with_the_sensors_bias_taken_off(rig):
    fit = rig.prepare().squeeze().fit()
    model = fit.figures["hunt_crossley"]
    assert model["K"] * 0.02 ** model["n"] == pytest.approx(50, rel=0.01)
    assert model["B"] / model["K"] == pytest.approx(0.2 / 0.04, rel=0.03)
    assert abs(rig.column("force")[:5].mean()) < 0.2 < 10 < rig.column("signal")[0]
    assert np.diff(rig.column("time")) == pytest.approx(0.01)
    assert rig.column("width").min() == pytest.approx(0.016, abs=1e-4)


def test_the_depth_limit_overrules_the_strain_limit(rig):
    rig.prepare().squeeze(closed_width=0.001, max_force=250)
    assert rig.column("width").min() == pytest.approx(0.008, abs=1e-4)


def test_a_plate_that_goes_too_deep_is_stopped(rig):
    height = rig.prepare().device.height
    rig.device.height = lambda at: height(at) and height(at) - 0.012
    with pytest.raises(RigError, match="depth limit"):
        rig.squeeze(max_force=250)


def test_the_force_limit_allows_for_the_arms_stopping(rig):
    assert 22 < rig.prepare().squeeze(max_force=30).column("force").max() < 31


def test_a_sample_taller_than_planned_stops_the_approach(rig):
    rig.prepare().device.block = Block(FoamMaterial(), height=0.09, area=0.0025)
    with pytest.raises(RigError, match="touched something"):
        rig.squeeze()
    assert rig.device.width > 0.07


def test_a_silent_stream_stops_the_arm(rig):
    def fall_silent():
        """Shorten the wait only now, so that a slow machine is not taken for the fault."""
        rig.device.wire.silent, stream = True, rig.jaws._stream
        stream._timeout = stream._link.client.socket.timeout = SHORT_TIMEOUT / 2

    with pytest.raises(RigError, match="silent"):
        rig.prepare().squeeze(at=20, then=fall_silent)
    rig.device.tick(0.1)
    assert not rig.device.moving() and rig.device.width > 0.03
    assert len(rig.samples) == 20


def test_a_cut_line_stops_the_arm(rig):
    with pytest.raises(RigError, match="cut"):
        rig.prepare().squeeze(at=20, then=rig.device.wire.close)
    rig.device.tick(0.1)
    assert not rig.device.moving() and len(rig.samples) == 20


def test_a_few_bad_checksums_leave_a_gap_of_the_right_length(rig):
    rig.prepare().squeeze(at=20, then=lambda: setattr(rig.device.wire, "corrupt", 3))
    steps = np.sort(np.diff(rig.column("time")))
    assert steps == pytest.approx([0.01] * (len(steps) - 1) + [0.04])


def test_checksum_errors_that_last_ask_for_a_power_cycle(rig):
    device = rig.device
    device.wire.corrupt = 10**9
    impatient = FT300Stream(device.settings.model_copy(update={"timeout": 0.2}), device)

    def named():
        with pytest.raises(RigError) as failure:  # to a slow machine, the line may seem silent
            impatient.start()
        return "bad checksums; cycle its power" in str(failure.value)

    until(named)
    impatient.close()
    device.wire.corrupt = 0
    assert rig.prepare().squeeze().fit().figures["energy_return"]


def test_a_sensor_left_streaming_is_stopped_first_and_at_the_end(rig):
    rig.device.streaming = True
    for _ in range(50):
        rig.device.tick(0.01)
    stream, jams = FT300Stream(rig.device.settings, rig.device), []
    jam = rig.device.jam
    rig.device.jam = lambda: jams.append(jam())
    stream.start()
    assert len(stream.read()) == 1 and jams
    stream.close()
    until(lambda: not rig.device.streaming)


def test_the_joints_never_show_a_move_that_is_still_being_planned(rig, monkeypatch):
    """Another thread may publish the joints at any moment of `start`."""
    device, seen = rig.prepare().squeeze().device, []
    monkeypatch.setattr(
        simulated.np, "gradient", lambda heights, _: seen.append(device.joints) or heights
    )
    resting = device.joints
    device.start(press_move(device.settings.press, 0.008, 0.02))
    assert seen and np.abs(np.array([*seen, device.joints]) - resting).max() < 1e-9


def test_a_false_joint_state_stops_the_press_and_is_not_logged(rig):
    """As from a second publisher on the topic: one state, 38 mm down, among 30 Hz true ones."""
    device = rig.prepare().device

    def mislead():
        height, since = device.height, device.time
        error = ([since, since + 0.03, since + 0.06], [0, 0.038, 0])
        device.height = lambda at: height(at) and height(at) - np.interp(at, *error)

    with pytest.raises(RigError, match="joint states jumped"):
        rig.squeeze(at=1, then=mislead, speed=0.02)
    device.tick(0.1)
    assert not device.moving() and min(device.width, rig.column("width").min()) > 0.044


def test_a_stalled_driver_cannot_take_the_plate_past_the_depth_limit(rig):
    def stall():
        for _ in range(200):
            rig.device.tick(0.01)

    rig.prepare().squeeze(at=1, then=stall, closed_width=0.001, max_force=250)
    assert rig.column("width").min() == pytest.approx(0.008, abs=1e-4)


@pytest.mark.parametrize("lag", [-0.03, 0.06])
def test_a_force_that_lags_or_leads_the_joint_states_is_lined_up_again(rig, lag):
    with bench("robotiq_ft300", **{"press.latency": 1e-9}) as prompt:
        right = prompt.prepare().squeeze().fit().figures["energy_return"]
    height = rig.device.height
    rig.device.height = lambda at: height(at + lag)
    found = rig.prepare().squeeze().fit().figures["energy_return"]
    assert (rig.jaws.latency, rig.jaws.mass) == (
        pytest.approx(lag, abs=0.004),
        pytest.approx(1.18, rel=0.1),
    )
    assert found == pytest.approx(right, abs=0.02)


def test_a_plate_with_no_inertia_shows_no_delay(rig, monkeypatch):
    monkeypatch.setattr(simulated, "_MASS", 0)
    assert (rig.prepare().jaws.latency, rig.jaws.mass) == (0, 0)
