"""Draw the grasped object enlarged, since beside the arm it is a speck."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Header
from visualization_msgs.msg import Marker

from sograb_ros.geometry import Array
from sograb_ros.grasp.body.picture import strain_cloud, strain_scale
from sograb_ros.grasp.body.result import BodyFit
from sograb_ros.grasp.deformation.picture import deformation_colours
from sograb_ros.grasp.protocol.cycle import GRASPED, UNGRASPED
from sograb_ros.msg import GraspScore, ObjectCloud
from sograb_ros.nodes import encode
from sograb_ros.nodes.base import SograbNode
from sograb_ros.nodes.core import display, markers
from sograb_ros.nodes.grasp.convert import decode_body
from sograb_ros.nodes.grasp.topics import OBJECT_CLOUD, SCORE
from sograb_ros.runs import decode

_SIZE = 0.25  # m that an enlarged object fills at most
_HEIGHT = 0.2  # m, of its centre
_PITCH = 0.3  # m between the middles of three in a row
_TILT = Rotation.from_euler("zy", [60, 25], degrees=True).as_matrix()  # shows a side and the top
_MOST_POINTS = 60_000
_BAR = 0.24  # m, the legend's length


@dataclass(frozen=True)
class Specimen:
    """A trial's cloud, around its own centre."""

    points: Array
    colours: Array

    @classmethod
    def read(cls, cloud: PointCloud2) -> "Specimen":
        """Read a `PointCloud2`, which may be empty."""
        if not cloud.width:
            return cls(np.empty((0, 3)), np.empty((0, 3), np.uint8))
        fields = decode.cloud_fields(cloud).reshape(-1)
        fields = fields[:: len(fields) // _MOST_POINTS + 1]
        points, colours = decode.cloud_points(fields), decode.cloud_colours(fields)
        if colours is None:
            colours = np.full(points.shape, 220, np.uint8)
        return cls(points - np.percentile(points, [0.5, 99.5], axis=0).mean(axis=0), colours)

    @property
    def extent(self) -> float:
        """The width (m) that nearly all points lie within."""
        return 2 * float(np.percentile(np.abs(self.points), 99.5)) if len(self.points) else 0.0


class GraspPanel:
    """Shows the latest scans and deformation map."""

    def __init__(self, node: SograbNode) -> None:
        self.caption, self._node, self._stale = "", node, True
        self._scans: dict[str, ObjectCloud] = {}
        self._score: GraspScore | None = None
        node.subscribe(OBJECT_CLOUD, self._on_scan)
        node.subscribe(SCORE, self._on_score)

    def draw(self) -> None:
        """Publish the clouds and their legend, if they have changed."""
        if self._stale:
            self._stale, frame = False, self._node.rig.arm.base_frame
            points, colours, labels = draw(self._scans, self._score)
            cloud = encode.cloud(Header(frame_id=frame), points, colours)
            self._node.publish(display.OBJECT_CLOUDS, cloud)
            self._node.publish(display.LEGEND, markers.marker_array(frame, labels))

    def _on_scan(self, scan: ObjectCloud) -> None:
        self._scans, self._stale = self._scans | {scan.phase: scan}, True

    def _on_score(self, score: GraspScore) -> None:
        self.caption = f"{score.tag.trial}: score {score.score:.3f}"
        self._score, self._stale = score, True


def draw(
    scans: dict[str, ObjectCloud], score: GraspScore | None
) -> tuple[Array, Array, dict[str, list[Marker]]]:
    """Return points, colours and labels for the latest `ObjectCloud` of each phase, and a score."""
    before, during = scans.get(UNGRASPED), scans.get(GRASPED)
    if before and during and during.tag != before.tag:
        during = None  # it belongs to the trial before
    clouds = [scan.cloud if scan else None for scan in (before, during)]
    clouds.append(score.deformation if score else None)
    shown = [Specimen.read(cloud) if cloud else None for cloud in clouds]
    titles = ["Before", "Grasped", "Last deformation"]
    body = decode_body(score.body) if score else None
    if surface := body.surface if body else None:
        skin, strains = strain_cloud(surface, _MOST_POINTS // 2)
        shown.append(Specimen(skin - (skin.min(axis=0) + skin.max(axis=0)) / 2, strains))
        titles[2:] = "Deformation", "Strain"
    share = 3 / len(shown)  # of the room that each has in a row of three
    places = _PITCH * share * (np.arange(len(shown)) - (len(shown) - 1) / 2)
    extent = max((specimen.extent for specimen in shown if specimen), default=0.0)
    zoom = int(np.clip(share * _SIZE / max(1.15 * extent, 1e-6), 1, 10))
    points, colours, labels = [np.empty((0, 3))], [np.empty((0, 3), np.uint8)], []
    for specimen, title, place in zip(shown, titles, places, strict=True):
        caption = ""
        if specimen:
            points.append(zoom * specimen.points @ _TILT.T + display.on_panel(place, _HEIGHT))
            colours.append(specimen.colours)
            caption = f"{title}, x{zoom}" if len(specimen.points) else f"{title}: none"
        labels.append(markers.text(caption, display.on_panel(place, 0.35), 0.026, markers.GREY))
    legend = _legend(score.colour_range_mm if score else np.nan, places[2], share * _BAR)
    groups = {"labels": labels, "legend": legend, "body": _body_legend(body, places[-1])}
    return np.vstack(points), np.vstack(colours), groups


def _body_legend(body: BodyFit | None, place: float) -> list[Marker]:
    if not (body and body.surface):
        return [Marker(action=Marker.DELETE) for _ in range(2)]
    mean = f"mean {body.values['mean_mm']:.2f} mm" + ", in doubt" * bool(body.warnings)
    key = f"darkest: {100 * strain_scale(body.surface.strain):g} %"
    return [
        markers.text(words, display.on_panel(place, height), 0.022)
        for words, height in [(key, 0.04), (mean, 0.013)]
    ]


def _legend(range_mm: float, place: float, length: float) -> list[Marker]:
    if not np.isfinite(range_mm):
        return [Marker(action=Marker.DELETE) for _ in range(5)]
    shares = np.linspace(-1, 1, 25)
    bar = markers.solid(Marker.POINTS, np.eye(4), (length / 22, 0.016, 0), markers.WHITE)
    bar.points = [markers.point(display.on_panel(place + s * length / 2, 0.04)) for s in shares]
    bar.colors = [markers.rgba(colour / 255) for colour in deformation_colours(shares, 1.0)]
    ticks = {-1: f"{-range_mm:g} mm", 0: "0", 1: f"+{range_mm:g} mm"}
    labels = [
        markers.text(words, display.on_panel(place + side * length / 2, 0.013), 0.024)
        for side, words in ticks.items()
    ]
    key = "blue: dent, red: bulge, grey: unseen"
    return [
        bar,
        *labels,
        markers.text(key, display.on_panel(place, -0.025), 0.022, markers.GREY),
    ]
