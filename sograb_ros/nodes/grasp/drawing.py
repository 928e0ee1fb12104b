"""Draw the grasped object enlarged, since beside the arm it is a speck."""

import numpy as np
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Header
from visualization_msgs.msg import Marker

from sograb_ros.geometry import Array
from sograb_ros.grasp.body.picture import STRAIN, spread
from sograb_ros.grasp.deformation.picture import DEFORMATION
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
            self._node.publish(display.LEGEND, markers.in_place_of_all(frame, "legend", labels))

    def _on_scan(self, scan: ObjectCloud) -> None:
        self._scans, self._stale = self._scans | {scan.phase: scan}, True

    def _on_score(self, score: GraspScore) -> None:
        self.caption = f"{score.tag.trial}: score {score.score:.3f}"
        self._score, self._stale = score, True


def draw(
    scans: dict[str, ObjectCloud], score: GraspScore | None
) -> tuple[Array, Array, list[Marker]]:
    """Return points, colours and labels for the latest `ObjectCloud` of each phase, and a score."""
    before, during = scans.get(UNGRASPED), scans.get(GRASPED)
    if before and during and during.tag != before.tag:
        during = None  # it belongs to the trial before
    body = decode_body(score.body) if score else None
    surface = body.surface if body else None
    scanned = {"Before": before, "Grasped": during}
    shown = {title: _read(scan.cloud) if scan else None for title, scan in scanned.items()}
    last = "Deformation" if surface else "Last deformation"
    shown[last] = _read(score.deformation) if score else None
    if surface:
        skin, strain, _ = spread(surface, _MOST_POINTS // 2)
        shown["Strain"] = _centred(skin), STRAIN.colours(strain, STRAIN.scale(surface.strain))
    share = 3 / len(shown)  # of the room that each has in a row of three
    places = _PITCH * share * (np.arange(len(shown)) - (len(shown) - 1) / 2)
    reaches = [np.percentile(np.abs(c[0]), 99.5) for c in shown.values() if c and len(c[0])]
    zoom = int(np.clip(share * _SIZE / (2.3 * max([1e-6, *reaches])), 1, 10))
    points, colours, labels = [np.empty((0, 3))], [np.empty((0, 3), np.uint8)], []
    for (title, cloud), place in zip(shown.items(), places, strict=True):
        if cloud:
            points.append(zoom * cloud[0] @ _TILT.T + display.on_panel(place, _HEIGHT))
            colours.append(cloud[1])
            caption = f"{title}, x{zoom}" if len(cloud[0]) else f"{title}: none"
            labels.append(markers.text(caption, display.on_panel(place, 0.35), 0.026, markers.GREY))
    if score and np.isfinite(score.colour_range_mm):
        labels += _legend(score.colour_range_mm, places[2], share * _BAR)
    if body and surface:
        mean = f"mean {body.values['mean_mm']:.2f} mm" + ", in doubt" * bool(body.warnings)
        for words, z in (f"darkest: {100 * STRAIN.scale(surface.strain):g} %", 0.04), (mean, 0.013):
            labels.append(markers.text(words, display.on_panel(places[-1], z), 0.022))
    return np.vstack(points), np.vstack(colours), labels


def _read(cloud: PointCloud2) -> tuple[Array, Array]:
    """Return the points and colours of a cloud, which may be empty."""
    if not cloud.width:
        return np.empty((0, 3)), np.empty((0, 3), np.uint8)
    fields = decode.cloud_fields(cloud).reshape(-1)
    fields = fields[:: len(fields) // _MOST_POINTS + 1]
    points, colours = decode.cloud_points(fields), decode.cloud_colours(fields)
    return _centred(points), np.full(points.shape, 220, np.uint8) if colours is None else colours


def _centred(points: Array) -> Array:
    return points - np.percentile(points, [0.5, 99.5], axis=0).mean(axis=0)


def _legend(range_mm: float, place: float, length: float) -> list[Marker]:
    along = np.linspace(place - length / 2, place + length / 2, 25)
    bar = markers.solid(Marker.POINTS, np.eye(4), (length / 22, 0.016, 0), markers.WHITE)
    bar.points = [encode.point(display.on_panel(right, 0.04)) for right in along]
    bar.colors = [markers.rgba(colour / 255) for colour in DEFORMATION.bar(len(along))]
    ticks = {along[0]: f"{-range_mm:g} mm", place: "0", along[-1]: f"+{range_mm:g} mm"}
    labels = [markers.text(words, display.on_panel(x, 0.013), 0.024) for x, words in ticks.items()]
    key = "blue: dent, red: bulge, grey: unseen"
    return [bar, *labels, markers.text(key, display.on_panel(place, -0.025), 0.022, markers.GREY)]
