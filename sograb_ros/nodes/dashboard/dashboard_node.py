"""Draws a run for RViz, and takes the operator's clicks."""

import json
import textwrap
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from sensor_msgs.msg import JointState, PointCloud2
from std_msgs.msg import Header

from sograb_ros.msg import Capture, GripperState, Trial
from sograb_ros.nodes import encode
from sograb_ros.nodes.base import WARN
from sograb_ros.nodes.core import display, markers
from sograb_ros.nodes.core.robot_model import RobotModel
from sograb_ros.nodes.core.runner import wiring_of
from sograb_ros.nodes.dashboard.buttons import Buttons
from sograb_ros.nodes.dashboard.follower import Follower, pairs
from sograb_ros.nodes.dashboard.scene import CAMERA_CONE, fixtures, robot, thinned
from sograb_ros.nodes.topics import CAPTURE, GRIPPER_STATE, JOINT_STATES, UNLATCHED_TRIAL, frames_of
from sograb_ros.runs import decode
from sograb_ros.srv import Command
from sograb_ros.suites.registry import BENCHMARKS

CAMERA_CONE[:, :2] *= (0.035, 0.027)
_PERIOD = 0.1  # s between redraws
_REFUSAL_TIME = 8.0  # s that a refused command stays on show
_DISCOVERY_TIME = 3.0  # s in which a runner would have been heard
_LETTERS = 62  # in a line of ordinary text
_LINE = 0.036  # m, its height
_STYLES = {  # of each paragraph, from the top: its relative size and its colour
    "headline": (1.2, markers.WHITE),
    "trial": (1.0, markers.WHITE),
    "progress": (1.0, markers.GREY),
    "fault": (1.1, markers.RED),
    "prompt": (1.2, markers.AMBER),
    "refusal": (1.0, markers.RED),
    "cautions": (0.85, markers.AMBER),
    "result": (0.85, markers.BLUE),
    "standing": (0.85, markers.BLUE),
}


class Dashboard(Follower):
    """Callbacks only keep the newest data. The worker draws, so a fault here cannot end a run."""

    default_name = "dashboard"

    def setup(self) -> None:
        """Listen to everything that is drawn."""
        super().setup()
        rig, plan = self.rig, self.job.plan if self.option("plan") else None
        self._frame = rig.arm.base_frame
        names = plan.cameras(rig) if plan else [n for n in rig.grasp.cameras if n in rig.cameras]
        self._cameras = {n: rig.cameras[n].pose() for n in names if rig.cameras[n].is_placed}
        self._scanned = plan.scanned(rig) if plan else rig.grasp.workspace
        self._joints, self._width = np.array(rig.arm.home), rig.gripper.max_width
        self._frames: dict[str, PointCloud2] = {}
        wirings = map(wiring_of, BENCHMARKS.values())  # a played bag may be of any benchmark
        self._panels = [wiring.panel(self) for wiring in wirings if wiring.panel]
        self._refusal, self._played, self._began = ("", 0.0), "", time.monotonic()
        self._shown: list[tuple[str, float, markers.Colour]] = []
        self._stale = {self._draw_scene, self._draw_arm, self._draw_frames}
        self._drawing = self.on_worker(lambda: None)
        self.buttons = Buttons(self, self._frame, self._command)
        if not self.buttons.server:
            self.get_logger().warning("no buttons without interactive_markers: use sograb operate")

        self.subscribe(replace(JOINT_STATES, depth=5), self._on_joints)
        self.subscribe(replace(GRIPPER_STATE, depth=1), self._on_gripper)
        self.subscribe(CAPTURE, self._on_capture)
        self.subscribe(UNLATCHED_TRIAL, self._on_trial)
        self._model = RobotModel(self, wanted=self._has_no_runner)
        for name in names:
            self.subscribe(replace(frames_of(name), depth=1), partial(self._on_frame, name))
        self.create_timer(_PERIOD, self._tick)

    def close(self) -> None:
        """Leave the run's last state on show, without buttons."""
        super().close()
        self._redraw([])
        self.buttons.close()

    def _tick(self) -> None:
        if self._drawing.done() and not self.closing.is_set():
            stale, self._stale = list(self._stale), set()
            self._drawing = self.on_worker(lambda: self._redraw(stale))

    def _redraw(self, stale: list[Callable[[], None]]) -> None:
        def draw_buttons() -> None:
            self.buttons.show(self.status, self.rows)

        for draw in (self._draw_text, draw_buttons, *stale, *(p.draw for p in self._panels)):
            try:
                draw()
            except Exception as error:
                self.set_health(WARN, f"cannot draw: {self.explain(error)}")

    def _has_no_runner(self) -> bool:
        looked_enough = time.monotonic() - self._began > _DISCOVERY_TIME
        return looked_enough and not (self.option("plan") or self.connected)

    def _on_trial(self, trial: Trial) -> None:
        self._played = f"Trial {trial.tag.trial}: {pairs(json.loads(trial.labels_json or '{}'))}"

    def _on_joints(self, state: JointState) -> None:
        if (joints := decode.joints(state, self.rig.arm.joint_names)) is not None:
            self._joints = joints
            self._stale.add(self._draw_arm)

    def _on_gripper(self, state: GripperState) -> None:
        self._width = state.width if np.isfinite(state.width) else self.rig.gripper.max_width
        self._stale.add(self._draw_arm)

    def _on_capture(self, capture: Capture) -> None:
        """Believe a capture over the rig file, since a replayed one may come from another rig."""
        self._cameras = self._cameras | {f.camera: decode.pose(f.pose) for f in capture.frames}
        self._scanned = self._scanned and decode.workspace(capture)
        self._stale |= {self._draw_scene, self._draw_frames}

    def _on_frame(self, camera: str, cloud: PointCloud2) -> None:
        self._frames = self._frames | {camera: cloud}
        self._stale.add(self._draw_frames)

    def _command(self, request: Command.Request) -> None:
        def answered(error: str) -> None:
            self._refusal = (error and f"Refused: {error}", time.monotonic() + _REFUSAL_TIME)

        self.send(request, answered)

    def _draw_scene(self) -> None:
        drawn = fixtures(self.rig, self._cameras, self._scanned)
        self.publish(display.SCENE, markers.marker_array(self._frame, drawn))

    def _draw_arm(self) -> None:
        drawn = robot(self.rig.arm, self._joints, self._width)
        self.publish(display.ARM, markers.marker_array(self._frame, drawn))

    def _draw_frames(self) -> None:
        poses, frames, header = self._cameras, self._frames, Header(frame_id=self._frame)
        views = (decode.view(frames[name], poses[name]) for name in frames if name in poses)
        nothing = (np.empty((0, 3)), np.empty((0, 3), np.uint8))
        points, colours = map(np.vstack, zip(nothing, *map(thinned, views), strict=True))
        self.publish(display.CAMERA_CLOUDS, encode.cloud(header, points, colours))

    def _draw_text(self) -> None:
        paragraphs = self._paragraphs()
        if paragraphs == self._shown:
            return
        drawn, top = [], display.TEXT_TOP
        for words, size, colour in paragraphs:
            lines, height = textwrap.wrap(words, int(_LETTERS / size), max_lines=6), size * _LINE
            for line in lines:  # one marker each, since RViz sets a paragraph flush left
                place = display.on_panel(0, top - height / 2)
                drawn.append(markers.text(line, place, height, colour))
                top -= 1.1 * height
            top -= 0.012 * bool(lines)
        self.publish(display.TEXT, markers.in_place_of_all(self._frame, "text", drawn))
        self._shown = paragraphs

    def _paragraphs(self) -> list[tuple[str, float, markers.Colour]]:
        said, (refusal, until) = self.account(), self._refusal
        said |= {"standing": self.standing(), "refusal": refusal * (time.monotonic() < until)}
        if not self.status:
            said["result"] = "".join(panel.caption for panel in self._panels)
            said["headline"] = "Replay" if said["result"] or self._played else "Waiting for a run"
        if not self.status or (said["trial"] and self.status.labels_json == "{}"):
            said["trial"] = self._played  # a replay's labels come with its messages
        return [(said[subject], *style) for subject, style in _STYLES.items()]


NODE = Dashboard
