"""Force against width, drawn for RViz while the samples come."""

import math
import time

import numpy as np
from numpy.typing import ArrayLike
from visualization_msgs.msg import Marker

from sograb_ros.foam.settings import FitSettings
from sograb_ros.geometry import Array
from sograb_ros.msg import FoamResult, TrialTag
from sograb_ros.nodes.base import SograbNode
from sograb_ros.nodes.core import markers
from sograb_ros.nodes.core.display import BENCHMARK, INSET
from sograb_ros.nodes.core.processor import Inbox
from sograb_ros.nodes.foam.topics import SAMPLES

_PERIOD = 0.25  # s between drawings
_MAX_POINTS = 600
_LETTER = 0.022  # m
_CORNER = np.add(INSET.low, (0.01, 0.12, 0.06))
_AXES = np.diag(np.subtract(INSET.high, INSET.low) - (0, 0.16, 0.11))[1:]  # right, and up


class LiveCurve:
    """Draws the attempt in hand on the dashboard's panel."""

    def __init__(self, node: SograbNode) -> None:
        self._publisher, self._frame = node.advertise(BENCHMARK), node.rig.arm.base_frame
        self._tag = TrialTag()
        self._points: list[tuple[float, float]] = []  # mm, N
        self._batches = 0
        self._due = 0.0

    def follow(self, inbox: Inbox[FitSettings]) -> None:
        """Draw the samples so far, unless that was done a moment ago."""
        if time.monotonic() >= self._due:
            self._draw(inbox, "")

    def finish(self, inbox: Inbox[FitSettings], result: FoamResult) -> None:
        """Draw the whole curve, with its modulus."""
        modulus = result.linear_modulus / 1e3
        self._draw(inbox, ": no figures" if math.isnan(modulus) else f": {modulus:.3g} kPa")

    def _draw(self, inbox: Inbox[FitSettings], finding: str) -> None:
        if inbox.trial.tag != self._tag:
            self._tag, self._points, self._batches = inbox.trial.tag, [], 0
        new = inbox.on(SAMPLES)[self._batches :]
        self._batches += len(new)
        self._points += [(s.width * 1e3, s.force) for batch in new for s in batch.samples]
        if len(self._points) > 1:
            points = np.array(self._points[:: len(self._points) // _MAX_POINTS + 1])
            title = "{sample} in {squeezer}".format_map(inbox.labels)[:50] + finding
            self._publisher.publish(markers.marker_array(self._frame, _chart(points, title)))
            self._due = time.monotonic() + _PERIOD


def _chart(points: Array, title: str) -> dict[str, list[Marker]]:
    wide, narrow = math.ceil(points[:, 0].max()), math.ceil(points[:, 0].min()) - 1
    # A percentile, so that one spike of current does not flatten the curve.
    top = 5 * max(math.ceil(np.percentile(points[:, 1], 99) * 1.05 / 5), 1)
    shares = ((points - (wide, 0)) / (narrow - wide, top)).clip(0, 1)
    labels = {
        title: (0.5, 1.12),
        f"{top} N": (-0.08, 1),
        "0 N": (-0.08, 0.02),
        f"{wide} mm": (0.03, -0.12),
        "width": (0.5, -0.12),
        f"{narrow} mm": (0.97, -0.12),
    }
    return {
        "foam axes": [markers.lines(_placed([(0, 1), (0, 0), (0, 0), (1, 0)]), markers.GREY)],
        "foam curve": [markers.lines(_placed(shares.repeat(2, axis=0)[1:-1]), markers.BLUE)],
        "foam labels": [markers.text(text, _placed(at), _LETTER) for text, at in labels.items()],
    }


def _placed(shares: ArrayLike) -> Array:
    return np.asarray(_CORNER + np.asarray(shares) @ _AXES)
