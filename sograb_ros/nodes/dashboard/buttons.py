"""The operator's buttons in RViz."""

import math
import time
from collections.abc import Callable, Mapping

import numpy as np
from rclpy.node import Node
from rclpy.qos import QoSProfile
from std_msgs.msg import Header
from visualization_msgs.msg import InteractiveMarker, Marker, MenuEntry
from visualization_msgs.msg import InteractiveMarkerControl as Control
from visualization_msgs.msg import InteractiveMarkerFeedback as Feedback

from sograb_ros.msg import RunStatus
from sograb_ros.nodes import encode
from sograb_ros.nodes.core import display, markers
from sograb_ros.runs.folder import Row
from sograb_ros.srv import Command
from sograb_ros.suites.registry import benchmark_named

try:
    from interactive_markers import InteractiveMarkerServer
except ImportError:  # it comes with a ROS 2 install, as RViz does
    InteractiveMarkerServer = None

# Each command keeps its place, so that a late click cannot land on another.
# Abort is nearest the middle of the view, and furthest from where the menu opens.
_GRID = (("start", "confirm", "pause", "resume"), ("abort", "skip", "redo", "correct"))
_COLOURS = {"start": (0.1, 0.6, 0.35), "confirm": (0.1, 0.6, 0.35), "abort": (0.8, 0.2, 0.15)}
_PLAIN = (0.15, 0.45, 0.75)
_SIZE = (0.01, 0.2, 0.065)  # m
_DOUBLE_CLICK = 1.0  # s; a second click must not confirm or skip what nobody has read yet


class Buttons:
    """A button for each command, lit when it applies.

    A control's name says which prompt it was drawn for, and comes back with the click. A choice
    from the menu may come with no name, and long after a redraw, so no entry's id is used twice.
    """

    def __init__(self, node: Node, frame: str, send: Callable[[Command.Request], None]) -> None:
        self.markers: dict[str, InteractiveMarker] = {}
        self._frame, self._send = frame, send
        self._rows: Mapping[str, Row] = {}
        self._benchmark = ""
        self._drawn_for: dict[str, tuple[object, ...]] = {}
        self._entries: list[Command.Request] = []  # by id, from 1
        self._last_click = ("", -math.inf)
        # RViz sends a click between other mouse events, which the default depth of 1 would lose.
        self.server = InteractiveMarkerServer and InteractiveMarkerServer(
            node, display.CONTROLS, feedback_sub_qos=QoSProfile(depth=20)
        )

    def show(self, status: RunStatus | None, rows: Mapping[str, Row]) -> None:
        """Redraw the buttons that have changed."""
        self._rows, self._benchmark = rows, status.benchmark if status else ""
        for command in (*_GRID[0], *_GRID[1]):
            subject, lit = "", bool(status and command in status.commands)
            if status and command == "confirm":
                subject = str(status.prompt_id)
            elif status and command == "correct":
                subject, lit = status.last_trial, lit and status.last_trial in rows
            if self._drawn_for.get(command) != (subject, lit):
                self._drawn_for[command] = (subject, lit)
                marker = self.markers[command] = self._button(command, subject, lit)
                if self.server:
                    self.server.insert(marker, feedback_callback=self.on_feedback)
        if self.server:
            self.server.applyChanges()

    def on_feedback(self, feedback: Feedback) -> None:
        """Turn a click, or a choice from the menu, into a command."""
        command, subject = feedback.marker_name, feedback.control_name
        if feedback.event_type == Feedback.MENU_SELECT:
            if 0 < feedback.menu_entry_id <= len(self._entries):
                self._send(self._entries[feedback.menu_entry_id - 1])
        elif feedback.event_type == Feedback.BUTTON_CLICK:
            previous, clicked = self._last_click
            self._last_click = (command, time.monotonic())
            if previous != command or time.monotonic() - clicked > _DOUBLE_CLICK:
                prompt_id = int(subject) if subject.isdecimal() else 0
                self._send(Command.Request(command=command, prompt_id=prompt_id))

    def close(self) -> None:
        """Take the buttons out of RViz."""
        if self.server:
            self.server.clear()
            self.server.applyChanges()

    def _button(self, command: str, subject: str, lit: bool) -> InteractiveMarker:
        row, column = np.argwhere(np.array(_GRID) == command)[0]
        right, z = (column - 1.5) * display.WIDTH / 4, display.BUTTONS_TOP - row * 0.085
        colour = _COLOURS.get(command, _PLAIN) if lit else markers.DARK
        face = markers.solid(Marker.CUBE, np.eye(4), _SIZE, colour)
        words = "Last trial..." if command == "correct" else command.title()
        ink = markers.WHITE if lit else markers.GREY
        label = markers.text(words, (0.025, -0.006, 0.01), 0.034, ink)
        mode = Control.MENU if command == "correct" else Control.BUTTON
        control = Control(
            name=subject or command,
            interaction_mode=mode if lit else Control.NONE,
            always_visible=True,
            markers=[face, label],
        )
        menu = self._menu(subject) if command == "correct" and lit else []
        return InteractiveMarker(
            header=Header(frame_id=self._frame),
            name=command,
            pose=encode.pose(markers.at(display.on_panel(right, z))),
            scale=_SIZE[1],
            controls=[control],
            menu_entries=menu,
        )

    def _menu(self, trial: str) -> list[MenuEntry]:
        """Return what can be done about a recorded trial."""
        choices = {f"Redo {trial}": Command.Request(command="redo", trial=trial)}
        for title, to, at in benchmark_named(self._benchmark).corrections(self._rows[trial]):
            choices[title] = Command.Request(
                command="correct", trial=trial, outcome=to, t_dropped=at
            )
        first = len(self._entries) + 1
        self._entries += choices.values()
        return [MenuEntry(id=number, title=title) for number, title in enumerate(choices, first)]
