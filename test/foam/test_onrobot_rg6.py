import asyncio
import socket
import threading
from itertools import islice

import numpy as np
import pytest
from foam.rigs import bench, interrupt
from pymodbus.server import ModbusTcpServer
from pymodbus.simulator import DataType, SimData, SimDevice

from sograb_ros.drivers.squeezers.checks import check_squeezer
from sograb_ros.errors import RigError
from sograb_ros.rig.squeezers import SqueezerSettings


@pytest.fixture
def rig():
    with bench("onrobot_rg6") as made:
        yield made.prepare()


def test_it_reads_the_register_map_from_pymodbuss_own_server():
    registers = [0] * 18
    registers[9], registers[17] = 612, 512
    device = SimDevice(65, [SimData(258, values=registers, datatype=DataType.REGISTERS)])
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()

    async def listen():
        server = ModbusTcpServer(device, address=("127.0.0.1", port))
        await server.serve_forever(background=True)
        return server

    server = asyncio.run_coroutine_threadsafe(listen(), loop).result(30)
    address = {"host": "127.0.0.1", "tcp_port": port, "timeout": 20}
    settings = SqueezerSettings(driver="onrobot_rg6", jaw_area=1e-3, **address)
    try:
        assert "51.2 mm open" in check_squeezer(settings)
        with pytest.raises(RigError, match="Modbus exception"):
            check_squeezer(settings.model_copy(update={"unit": 66}))
    finally:
        asyncio.run_coroutine_threadsafe(server.shutdown(), loop).result(30)
        loop.call_soon_threadsafe(loop.stop)
        thread.join(30)
        loop.close()


def test_steps_of_one_newton_give_a_modulus_and_no_damping(rig):
    fit = rig.squeeze().fit()
    targets = rig.column("signal")[1:-1]
    assert targets[0] == 25 and set(np.diff(targets)) == {1}
    assert rig.column("force")[1:-1] == pytest.approx(0.8678 * targets - 2.13)
    assert rig.column("width").min() >= 0.016
    assert fit.linear.modulus * 1e3 == pytest.approx(40e3, rel=0.03)
    assert (
        fit.figures["energy_return"]
        is fit.figures["hunt_crossley"]["B"]
        is fit.figures["local_moduli_kpa"]["5"]
        is None
    )
    assert "moved in steps" in fit.figures["missing"]["damping"]


def test_no_step_exceeds_the_force_limit(rig):
    assert 39 < rig.squeeze(max_force=40).column("force").max() <= 40


def test_a_cancel_stops_the_fingers(rig):
    motion = rig.jaws.close_in(0.016, 0, 100)
    assert any(rig.device.busy for _ in islice(motion, 100))
    motion.close()
    assert not rig.device.busy and rig.device.width > 0.04
    with pytest.raises(InterruptedError):
        rig.squeeze(at=5, then=interrupt)


def test_a_safety_switch_stops_it_until_it_is_free_and_prepared_again(rig):
    with pytest.raises(RigError, match="safety switch is pressed"):
        rig.squeeze(at=5, then=rig.device.press_switch)
    with pytest.raises(RigError, match="safety switch is pressed"):
        rig.prepare()
    rig.device.pushed = False
    with pytest.raises(RigError, match="has tripped"):
        rig.squeeze()
    tick = rig.device.tick
    rig.device.tick = lambda period: tick(period * 5)  # so that no request waits out the restart
    assert not rig.prepare().device.tripped
    assert rig.device.width == pytest.approx(0.046)


def test_a_cut_connection_keeps_the_samples(rig):
    with pytest.raises(RigError, match=r"OnRobot RG6 at 127\.0\.0\.1"):
        rig.squeeze(at=8, then=rig.device.wire.close)
    assert len(rig.samples) == 8
