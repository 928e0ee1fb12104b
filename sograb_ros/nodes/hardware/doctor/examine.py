"""Run every check of a rig, within a fixed time."""

import threading
import time
from collections.abc import Iterator
from itertools import chain

from sograb_ros.nodes.hardware.doctor.devices import check_rig_file, check_squeezers, check_zivids
from sograb_ros.nodes.hardware.doctor.finding import Finding
from sograb_ros.nodes.hardware.doctor.packages import check_launch, check_packages
from sograb_ros.rig.settings import Rig

PATIENCE = 20.0  # s, which leaves time to start and to print within 30 s


def examine(rig: Rig) -> list[Finding]:
    """Run the groups of checks side by side, so that one that hangs hides no other."""
    groups = {  # each is a generator, so its work is done in its thread
        # In one thread, since both import rclpy.
        "packages and ROS drivers": chain(check_packages(rig), _check_graph(rig)),
        "ros2 launch": check_launch(),
        "rig file": check_rig_file(rig),
        "cameras": check_zivids(rig),
        "squeezers": check_squeezers(rig),
    }
    found: dict[str, list[Finding]] = {name: [] for name in groups}

    def run(name: str) -> None:
        try:
            for finding in groups[name]:
                found[name].append(finding)
        except Exception as error:  # whatever a vendor's library raises is a finding too
            found[name].append(Finding(name, "wrong", f"{type(error).__name__}: {error}"))

    threads = {name: threading.Thread(target=run, args=(name,), daemon=True) for name in groups}
    deadline = time.monotonic() + PATIENCE
    for thread in threads.values():
        thread.start()
    for name, thread in threads.items():
        thread.join(max(0.0, deadline - time.monotonic()))
        if thread.is_alive():
            fix = "check the cables, and try again"
            found[name].append(Finding(name, "wrong", f"no answer within {PATIENCE:g} s", fix))
    return [finding for findings in found.values() for finding in findings]


def _check_graph(rig: Rig) -> Iterator[Finding]:
    drivers: set[str] = {rig.arm.driver, *(g.driver for g in rig.all_grippers)}
    drivers |= {camera.driver for camera in rig.cameras.values()}
    if drivers - {"sim", "zivid_camera", "manual"}:  # with nothing to hear, stay off the network
        from sograb_ros.nodes.hardware.doctor.graph import check_graph

        yield from check_graph(rig)
