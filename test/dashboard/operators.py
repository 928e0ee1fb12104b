"""Two ways to give an operator's commands: typed into a terminal, and clicked in RViz."""

import os

from nodes.quick import until
from visualization_msgs.msg import InteractiveMarkerControl as Control
from visualization_msgs.msg import InteractiveMarkerFeedback as Feedback
from visualization_msgs.srv import GetInteractiveMarkers

from sograb_ros.nodes.base import SograbNode
from sograb_ros.nodes.core.display import CONTROLS


class Viewer(SograbNode):
    """Keeps the last message of each topic that it is asked to watch."""

    default_name = "viewer"

    def watch(self, kind, name, qos):
        latest = []

        def keep(message):
            latest[:] = [message]

        self.create_subscription(kind, name, keep, qos)
        return latest


class Keyboard:
    """Types into the pseudo-terminal that a console reads."""

    def __init__(self, terminal):
        self.terminal, self.printed, self.seen = terminal, [], 0

    def show(self, text, **_):
        self.printed.append(text)

    def type(self, line):
        os.write(self.terminal, f"{line}\n".encode())

    def sees(self, words):
        """Wait for words that follow those seen last."""
        until(lambda: words in "".join(self.printed)[self.seen :])
        self.seen = "".join(self.printed).index(words, self.seen) + len(words)

    def give(self, command):
        self.type(command)

    def read(self, prompt, prompt_id):
        self.sees(f">> {prompt}")

    def confirm(self):
        self.type("OK")

    def correct(self, trial):
        self.type("correct dropped 0,5")

    def redo(self, trial):
        self.type(f"redo {trial}")


class Mouse:
    """Clicks lit buttons. With a viewer, it goes through the marker server as RViz does."""

    def __init__(self, dashboard, viewer=None):
        self.dashboard, self.viewer = dashboard, viewer
        if viewer:
            self.markers = viewer.create_client(
                GetInteractiveMarkers, f"{CONTROLS}/get_interactive_markers"
            )
            self.feedback = viewer.create_publisher(Feedback, f"{CONTROLS}/feedback", 100)
            until(
                lambda: self.markers.service_is_ready() and self.feedback.get_subscription_count()
            )

    def button(self, command, subject=None):
        def lit():
            if self.viewer:
                answer = self.markers.call_async(GetInteractiveMarkers.Request())
                until(answer.done)
                markers = answer.result().markers
            else:
                markers = list(self.dashboard.buttons.markers.values())
            for marker in markers:
                control = marker.controls[0]
                if marker.name == command and control.interaction_mode != Control.NONE:
                    return subject in (None, control.name) and marker
            return None

        return until(lit)

    def send(self, marker, event, entry=0):
        name = "" if event == Feedback.MENU_SELECT else marker.controls[0].name  # as in RViz 2
        for kind in (Feedback.MOUSE_DOWN, event, Feedback.MOUSE_UP):
            feedback = Feedback(
                marker_name=marker.name,
                control_name=name,
                event_type=kind,
                menu_entry_id=entry,
            )
            if self.viewer:
                self.feedback.publish(feedback)
            else:
                self.dashboard.buttons.on_feedback(feedback)

    def give(self, command):
        self.send(self.button(command), Feedback.BUTTON_CLICK)

    def read(self, prompt, prompt_id):
        self.button("confirm", str(prompt_id))

    def confirm(self):
        self.give("confirm")

    def correct(self, trial):
        self.choose(trial, "Correct to dropped")

    def redo(self, trial):
        self.choose(trial, "Redo")

    def choose(self, trial, title):
        marker = self.button("correct", trial)
        entry = next(entry for entry in marker.menu_entries if entry.title.startswith(title))
        self.send(marker, Feedback.MENU_SELECT, entry.id)
