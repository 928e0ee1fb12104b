import sys

import pytest
from hardware.stand_in_franka import behind_links
from hardware.stand_in_lab import StandInLab


@pytest.fixture
def lab(tmp_path, monkeypatch):
    with StandInLab(tmp_path) as lab:
        monkeypatch.setitem(sys.modules, "zivid", lab.sdk)
        monkeypatch.setattr("sograb_ros.drivers.zivid._RETRY", 0.05)
        monkeypatch.setattr("sograb_ros.nodes.hardware.zivid_camera_node._LOOK_PERIOD", 0.1)
        yield lab


@pytest.fixture
def franka_ros2(lab, host):
    """The stand-in robot on ROS, with the vendors' real messages."""
    for package in ("franka_msgs", "control_msgs", "controller_manager_msgs"):
        pytest.importorskip(package, reason=f"{package} comes with franka_ros2, not from PyPI")
    from hardware.stand_in_servers import FrankaServers

    servers = host.add(FrankaServers)
    servers.serve_stand_ins(lab.arm, lab.hand)
    return servers


@pytest.fixture(params=["direct", "vendor messages"])
def robot(request, lab, monkeypatch):
    """Put the stand-in robot behind the arm and gripper nodes, in each of two ways."""
    from sograb_ros.nodes.hardware import grippers

    if request.param == "direct":
        behind_links(monkeypatch, lab.arm, lab.hand)
        monkeypatch.setattr(grippers, "follow_force", lambda *_: lab.hand.forces)
    else:
        request.getfixturevalue("franka_ros2")
    return lab.arm
