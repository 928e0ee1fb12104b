"""Check what a rig file says, and the devices that are reached without ROS."""

from collections.abc import Iterator
from functools import partial

from sograb_ros.arm.path import place
from sograb_ros.arm.safety import check_moves
from sograb_ros.drivers.clock import Clock
from sograb_ros.drivers.squeezers.checks import check_squeezer
from sograb_ros.drivers.zivid import ZividCamera, load_sdk
from sograb_ros.nodes.hardware.doctor.finding import Finding, State, attempt
from sograb_ros.rig.cameras import CameraSettings, check_aim
from sograb_ros.rig.gripper import HAND_FORCES, check_force
from sograb_ros.rig.settings import Rig
from sograb_ros.suites.registry import BENCHMARKS

_CAMERA_STATES: dict[str, tuple[State, str]] = {
    "available": ("fine", ""),
    "connected": ("fine", ""),
    "not found": ("missing", "check its power, its cable and serial_number (ZividListCameras)"),
    "busy": ("wrong", "close Zivid Studio, or the run that is using it"),
    "inaccessible": ("wrong", "give this computer an address in the camera's subnet"),
    "firmwareUpdateRequired": ("wrong", "update its firmware in Zivid Studio"),
}


def check_rig_file(rig: Rig) -> Iterator[Finding]:
    """Check the arm's room, the gripper's forces and each camera's calibration."""
    room = "change arm.home, arm.workspace, arm.keep_out or grasp.origin"
    described = attempt("arm.urdf", partial(_described, rig), "see docs/your-rig.md")
    if rig.arm.urdf:
        yield described
    if described.passed and not rig.arm.by_hand:
        yield attempt("arm paths", partial(_paths, rig), room)
    if rig.gripper.driver == "franka_hand":
        yield attempt("gripper forces", partial(_forces, rig), "see the gripper in the rig file")
    for name in rig.grasp.cameras:
        if rig.cameras and name not in rig.cameras:
            yield Finding(f"camera {name}", "note", "the grasp benchmark needs it", "add it")
    for name, camera in rig.cameras.items():
        files = [path for path in (camera.hand_eye, camera.multi_camera) if path]
        absent: State = "wrong" if all(path.is_file() for path in files) else "missing"
        fix = "run sograb hand-eye, or give the file of its calibration"
        yield attempt(f"calibration of {name}", partial(_calibration, rig, name), fix, absent)


def check_zivids(rig: Rig) -> Iterator[Finding]:
    """Ask the SDK about each Zivid. Connecting could take minutes, so it is not tried."""
    zivids = {name: c for name, c in rig.cameras.items() if c.driver == "zivid_camera"}
    if not zivids:
        return
    fix = "install the Zivid SDK and zivid-python"
    sdk = attempt("package zivid", lambda: str(load_sdk().__version__), fix, "missing")
    yield sdk
    for name, settings in zivids.items():
        files = filter(None, (settings.settings_file, settings.file_camera))
        absent = [path for path in files if not path.is_file()]
        for path in absent:
            yield Finding(f"file of {name}", "missing", str(path), "save it from Zivid Studio")
        if sdk.passed and not absent:
            yield _zivid(f"camera {name}", settings)


def check_squeezers(rig: Rig) -> Iterator[Finding]:
    """Read each real squeezer's state."""
    for name, squeezer in rig.squeezers.items():
        if not squeezer.simulated:
            fix = "check its power, its cable and its address"
            yield attempt(f"squeezer {name}", partial(check_squeezer, squeezer), fix, "missing")


def _described(rig: Rig) -> str:
    robot = rig.arm.robot
    return f"{len(robot.joint_names)} joints from {robot.base_link}, {len(robot.shells)} shapes"


def _paths(rig: Rig) -> str:
    for benchmark in BENCHMARKS.values():
        check_moves(benchmark.default_moves(rig), rig.arm)
    return "home and the default grasp are clear"


def _forces(rig: Rig) -> str:
    stepped = rig.gripper.mode == "stepped"
    least = rig.gripper.force_sensor.min_force if stepped else HAND_FORCES[0]
    check_force(rig.gripper, least)
    source = "measured" if rig.gripper.force_sensor.topic else "commanded"
    return f"{least:g} to {HAND_FORCES[1]:g} N, {source}"


def _calibration(rig: Rig, name: str) -> str:
    camera = rig.cameras[name]
    if camera.streams:
        return "from TF" if camera.stream.tf else f"in {camera.calibration().parent or 'the base'}"
    if name in rig.grasp.cameras:
        check_aim(name, camera, rig.grasp.origin)
    return f"at {place(camera.pose()[:3, 3])}"


def _zivid(item: str, settings: CameraSettings) -> Finding:
    found = attempt(
        item,
        lambda: ZividCamera(settings, Clock()).status(),
        "open the camera and its settings in Zivid Studio",
    )
    if not found.passed:
        return found
    state, fix = _CAMERA_STATES.get(found.detail, ("wrong", "wait a minute, and try again"))
    return Finding(item, state, found.detail, fix)
