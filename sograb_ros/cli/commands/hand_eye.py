"""`sograb hand-eye`: find where a rig's cameras stand."""

import argparse

from sograb_ros.arm.path import place
from sograb_ros.cli.output import finish
from sograb_ros.errors import InputError, RigError
from sograb_ros.nodes.hardware.setup import calibration
from sograb_ros.paths import CONFIG, find_config
from sograb_ros.rig.board import write_board
from sograb_ros.runs.rig import load_rig

# m across the line of sight, on held-out poses. A sound arm and camera agree within about one.
_ROUGH, _WORST = 0.0015, 0.003
_WORST_DEPTH = 0.01  # m along it, past which doctor would refuse the table's height too


def run(arguments: argparse.Namespace) -> None:
    """Write the board, or else calibrate cameras with it."""
    if page := arguments.board:
        write_board(page)
        return finish(arguments, {"board": str(page)}, f"Wrote {page}. Print it at 100 %.")
    file, wrist = find_config("rigs", arguments.rig), arguments.wrist
    rig = load_rig(file)
    usual = [name for name, camera in rig.cameras.items() if bool(camera.stream.mount) == wrist]
    names = list(dict.fromkeys(arguments.camera or usual))
    if not names or not {*names} <= {*rig.cameras}:
        raise InputError(f"give --camera, with one of the rig's: {', '.join(rig.cameras) or '-'}")
    if wrist and not (rig.arm.is_real and all(rig.cameras[name].streams for name in names)):
        raise InputError("only a stream_camera on a real arm can ride on the wrist")
    if rig.arm.by_hand and len(names) < 2:
        raise InputError("with no arm it takes two cameras; sograb init places one by the table")
    if simulated := rig.arm.driver == "sim":
        found = calibration.calibrate_simulated(rig, names)
    elif CONFIG in file.parents:
        raise InputError(f"{file} is a shipped rig; copy it, and fill it in")
    else:
        found = calibration.calibrate(file, names, wrist, arguments.jog)
    lines, cameras = [], {}
    for name, (pose, sights, error, depth_error) in found.items():
        errors = {"across_mm": 1e3 * error, "depth_mm": 1e3 * depth_error}
        cameras[name] = {"pose": pose.tolist(), "poses": sights, **errors}
        lines.append(
            f"{name} is at {place(pose[:3, 3])}{' from the TCP' * wrist}, by {sights} poses. "
            f"On those held out it is off by {1000 * error:.2f} mm across its view, "
            f"and {1000 * depth_error:.2f} mm in depth."
        )
    worst = max(each.error for each in found.values())
    if worst > _WORST or any(each.depth_error > _WORST_DEPTH for each in found.values()):
        cause = "Did the board slip, or a camera move? Is --wrist right? Nothing was written."
        raise RigError(" ".join([*lines, cause]))
    if not simulated:
        calibration.write_poses(file, rig, {name: each.pose for name, each in found.items()}, wrist)
    rough = "the calibration is rough; stiffen the board's hold, and calibrate again"
    warnings = [rough] if worst > _ROUGH else []
    end = "Simulated, so nothing was written." if simulated else f"Wrote {file}. Run sograb doctor."
    result = {"simulated": simulated, "cameras": cameras, "warnings": warnings}
    return finish(arguments, result, *lines, end)
