"""Put a new rig file together: the robot, the cameras, and the table that they see."""

import re
from pathlib import Path

import numpy as np
import yaml

from sograb_ros.arm.settings import ArmSettings
from sograb_ros.errors import InputError, RigError, naming
from sograb_ros.geometry import Array
from sograb_ros.nodes.hardware.setup.calibration import pose_file
from sograb_ros.nodes.hardware.setup.questions import agree, ask, length, tell
from sograb_ros.nodes.hardware.setup.robot import Draft, draft_arm, draft_gripper
from sograb_ros.nodes.hardware.setup.survey import Survey
from sograb_ros.rig.cameras import CameraSettings
from sograb_ros.rig.settings import Rig
from sograb_ros.rig.table import Table, find_table, placed_by_table
from sograb_ros.settings import parse_settings

_Placed = tuple[Draft, Table | None]

_HEADER = """\
# Written by sograb init. Metres, radians and newtons. Heights count from the table.
# Before an arm moves, add every camera and fixture in its reach under arm.keep_out.
"""
_PLACE_OF_WORK = np.array([0.5, 0.0, 0.0])  # m; with no arm, any would do
_SCANNED = (0.07, 0.14)  # m to each side of the origin, and above it
_SCANNED_BY_HAND = (0.12, 0.2)  # since a hand is less exact
_CLOTH = 0.35  # m of table to each side of the cloth's middle
_ROOM = 0.25  # m round the origin, and round home, in which the tool may move
_NOISE_BAND = 4  # standard deviations of the table's points, which the scans leave out
_LEAST_BAND = 0.002  # m
_ROUGH = {"max_gap": 0.004, "max_drift": 0.002}  # m; streaming cameras agree less well than Zivids
_LATER = "none yet"


def write_rig(survey: Survey, file: Path) -> None:
    """Ask what the graph does not say, and write the rig. Its URDF goes beside it."""
    if not (streams := survey.cameras()):
        raise InputError("no depth camera streams here; start its driver in this ROS_DOMAIN_ID")
    urdf_file = file.with_suffix(".urdf")
    arm = draft_arm(survey, urdf_file)
    driven = arm["driver"] != "manual"
    bounds = {"workspace": {"low": [-1] * 3, "high": [1] * 3}}  # until the table is known
    settings = parse_settings(ArmSettings, arm | bounds, file)
    gripper = draft_gripper(survey, settings.joint_names if driven else [], urdf_file)
    chosen = [name for name in streams if len(streams) == 1 or agree(f"Use the camera {name}")]
    if not chosen:
        raise InputError("a rig needs a camera")
    base = settings.base_link if driven else ""
    if not driven and len(chosen) > 1:
        base = arm["base"] = ask("The frame, with z up, that they are calibrated in", "world", str)
    cameras, tables = {}, []
    for count, start in enumerate(chosen, 1):
        name = "_".join(re.findall("[A-Za-z][A-Za-z0-9]*", start)[-1:] or ["camera"])
        name = name if "cam" in name.lower() else f"camera_{name}"  # it names a node too
        name = f"{name}_{count}" if name in cameras else name
        name = name if streams[start] else start.strip("/")  # zivid-ros is found by its namespace
        cameras[name], table = _placed(survey, name, streams[start], base, file)
        tables += [table] if table else []
    if tables:
        x, y = np.mean([table.aim[:2] for table in tables], axis=0).round(3).tolist()
    elif driven:
        below = settings.robot.chain.forward(settings.home)[:2, 3]
        question = f"Where objects will stand: its {{}} in {base}"
        x, y = (length(question.format(a), at, -3, 3) for a, at in zip("xy", below, strict=True))
    else:
        x, y = _PLACE_OF_WORK[:2].tolist()
    if base and (tables or driven):
        seen = float(np.mean([table.height_at(x, y) for table in tables] or 0))
        arm["table_height"] = length(f"The table's height above {base} (measure it)", seen, -2, 2)
    if driven:
        arm["workspace"] = _workspace(parse_settings(ArmSettings, arm | bounds, file), x, y)
    side, top = _SCANNED if driven else _SCANNED_BY_HAND
    floor = max(_LEAST_BAND, *[_NOISE_BAND * table.noise for table in tables] or [2 * _LEAST_BAND])
    draft = {
        "name": file.stem,
        "arm": arm,
        "gripper": gripper,
        "cameras": cameras,
        "grasp": {
            "origin": [x, y, 0.0],
            "workspace": _box((x - side, y - side, floor), (x + side, y + side, top)),
            "cameras": list(cameras),
        },
        "cloth": {"camera": next(iter(cameras)), "centre": [x, y]}
        | _box((x - _CLOTH, y - _CLOTH), (x + _CLOTH, y + _CLOTH)),
        "squeezers": {},
    } | ({"agreement": _ROUGH} if len(chosen) > 1 and any(map(streams.get, chosen)) else {})
    parse_settings(Rig, draft, file)
    text = yaml.safe_dump(draft, sort_keys=False, default_flow_style=None)
    file.write_text(_HEADER + text, "utf-8")
    where = f"({x:g}, {y:g}) m in {base}" if base else "the middle of the camera's picture"
    tell(f"Wrote {file}. Objects stand at {where}.")
    if any(each.get("hand_eye") == pose_file(file, name).name for name, each in cameras.items()):
        tell(f"Next, add arm.keep_out, and calibrate with: sograb hand-eye --rig {file}")


def _placed(survey: Survey, name: str, stream: Draft, base: str, file: Path) -> _Placed:
    """Return a camera with its pose: from TF, from a file, or with no robot from the table."""
    camera: Draft
    camera = {"driver": "stream_camera", "stream": stream} if stream else {"driver": "external"}

    def looked(placing: Draft) -> _Placed:
        settings = parse_settings(CameraSettings, camera | placing, file)
        settings.calibration()  # which refuses a bad file
        return camera | placing, find_table(survey.view(settings, base)) if stream else None

    def calibrated(answer: str) -> _Placed:
        if answer.lower() == _LATER:
            return camera | {"hand_eye": pose_file(file, name).name, "calibration_units": "m"}, None
        path = Path(answer).expanduser().resolve()
        try:
            return looked({"hand_eye": str(path)})
        except InputError:  # no file passes for both units
            return looked({"hand_eye": str(path), "calibration_units": "m"})

    with naming(name, RigError, catching=RigError):
        if stream and not base:
            anywhere = camera | {"position": [0, 0, 1], "target": [0, 0, 0]}
            view = survey.view(parse_settings(CameraSettings, anywhere, file), base)
            position, roll = placed_by_table(view, _PLACE_OF_WORK)
            aim = {"position": position.tolist(), "target": _PLACE_OF_WORK.tolist()}
            return looked(aim | {"roll_deg": round(roll, 2) + 0.0})
        try:
            if stream:
                return looked({"stream": stream | {"tf": True}})
        except RigError as error:
            tell(f"{name}: {error}")
        return ask(f"The calibration file of {name}", _LATER, calibrated)


def _workspace(arm: ArmSettings, x: float, y: float) -> Draft:
    places = np.array([arm.robot.chain.forward(arm.home)[:3, 3], (x, y, 0)])
    return _box((*(places.min(axis=0) - _ROOM)[:2], 0), places.max(axis=0) + _ROOM)


def _box(low: tuple[float, ...], high: tuple[float, ...] | Array) -> Draft:
    return {"low": np.round(low, 4).tolist(), "high": np.round(high, 4).tolist()}
