"""Read a grasp trial's messages, live or from its bag."""

import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sograb_ros import caveats
from sograb_ros.caveats import Caveat, GraspWarning
from sograb_ros.errors import InputError, naming
from sograb_ros.geometry import Array, Box, View
from sograb_ros.grasp.protocol.cycle import GRASPED, SQUEEZED, UNGRASPED
from sograb_ros.grasp.scan import Scan
from sograb_ros.grasp.settings import FilterSettings, GraspSettings
from sograb_ros.grasp.views.files import Reading, read_scene
from sograb_ros.runs import decode
from sograb_ros.runs.bags import read_bag
from sograb_ros.runs.decode import FRAME_SUFFIX
from sograb_ros.runs.folder import Row
from sograb_ros.settings import parse_settings

EMPTY_TOPIC = "grasp/empty_scene"


@dataclass(frozen=True)
class RecordedGrasp:
    """All that a trial's bag holds to score it again. Its outcome is in `Run.result`."""

    settings: GraspSettings
    views: dict[str, list[View]]  # by phase; a trial with no grasp has no grasped phase
    workspace: Box | None
    estimate: Array | None  # 4x4, from kinematics: moves the grasped scan onto the ungrasped one
    openings: dict[str, float]  # from `decode_openings`
    empty: Scan | None  # the station with no object on it
    warnings: tuple[Caveat, ...]  # that came with the outcome
    simulated: bool

    def arguments(self, reading: Reading, settings: GraspSettings, phase: str = GRASPED) -> Row:
        """Return what `measure` takes for a `phase`. A box or an empty scene replaces its own."""
        check_pixel(settings.filter, self.workspace)
        empty = None if reading.empty is None else read_scene(reading.empty, reading)
        if empty is None and settings.filter.empty_scene and (empty := self.empty) is None:
            raise InputError(f"filter.empty_scene needs /{EMPTY_TOPIC}, which its bag lacks")
        given: Row = {"before": self.views[UNGRASPED], "after": self.views.get(phase)}
        given |= {"box": reading.box or self.workspace, "empty": empty, "init": np.eye(4)}
        if phase == GRASPED:
            given |= {"squeezed": self.views.get(SQUEEZED), "init": self.estimate}
            given |= {"set": self.openings, "warnings": self.warnings}
        return given


def read_grasp(folder: Path) -> RecordedGrasp:
    """Read the bag of one trial, or of an attempt that a fault cut short."""
    messages, frames = defaultdict(list), {}
    for record in read_bag(folder):
        if record.topic.endswith(FRAME_SUFFIX):
            cloud = record.decode()
            frames[decode.frame_key(record.topic.removesuffix(FRAME_SUFFIX), cloud.header)] = cloud
        elif record.topic in ("trial", "capture", "grasp/outcome", EMPTY_TOPIC):
            messages[record.topic].append(record.decode())

    def view(frame: Any) -> View:
        return decode.captured_view(frames[decode.frame_key(frame.camera, frame.header)], frame)

    with naming(f"{folder}: the bag lacks its trial, a capture or a frame", catching=LookupError):
        trial, workspace = messages["trial"][0], decode.workspace(messages["capture"][0])
        views = {capture.phase: list(map(view, capture.frames)) for capture in messages["capture"]}
    settings = parse_settings(GraspSettings, json.loads(trial.settings_json), str(folder))
    empty = next(map(decode_scan, messages[EMPTY_TOPIC]), None)
    estimate, warnings, openings = None, [GraspWarning.CUT_SHORT()], {}
    for outcome in messages["grasp/outcome"]:
        estimate, warnings = decode_estimate(outcome), caveats.of_message(outcome)
        openings = decode_openings(outcome)
    ending = estimate, openings, empty, tuple(warnings)
    return RecordedGrasp(settings, views, workspace, *ending, bool(trial.simulated))


def decode_openings(outcome: Any) -> dict[str, float]:
    """Read the gripper's known widths in a `GraspOutcome`, as settings for the whole-body fit."""
    widths = {"opening": outcome.grasped_width, "squeezed_opening": outcome.squeezed_width}
    return {f"body.{name}": float(width) for name, width in widths.items() if 0 < width <= 1}


def decode_estimate(outcome: Any) -> Array | None:
    """Read the pose in a `GraspOutcome`. Its position is NaN if nobody knows it."""
    estimate = decode.pose(outcome.estimate)
    return estimate if np.isfinite(estimate).all() else None


def decode_scan(message: Any) -> Scan:
    """Read an `ObjectCloud`."""
    fields = decode.cloud_fields(message.cloud)[0]
    occluders = decode.cloud_fields(message.occluders)[0]
    colours = decode.cloud_colours(fields)
    return Scan(
        points=decode.cloud_points(fields).copy(),
        colours=None if colours is None else colours.copy(),
        views=_labels(fields, "view"),
        edges=_labels(fields, "edge"),
        cameras=np.reshape(list(map(decode.pose, message.cameras)), (-1, 4, 4)),
        calibrated=np.reshape(list(map(decode.pose, message.calibrated)), (-1, 4, 4)),
        occluders=decode.cloud_points(occluders).copy(),
        occluder_views=_labels(occluders, "view"),
        warnings=tuple(caveats.of_message(message)),
        found=True,
        masked=bool(message.masked),
    )


def check_pixel(settings: FilterSettings, workspace: Box | None) -> None:
    """Refuse a pixel in frames that are recorded cropped, where it would name another."""
    if settings.at and workspace:
        raise InputError("--at is for whole frames, and these are cropped to a workspace")


def _labels(fields: Array, name: str) -> Array:
    return fields[name].copy() if name in (fields.dtype.names or ()) else np.empty(0, np.uint8)
