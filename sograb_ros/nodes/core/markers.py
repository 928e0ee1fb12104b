"""Markers in the robot's base frame."""

import unicodedata
from collections.abc import Iterable
from itertools import chain, combinations, pairwise, product

import numpy as np
from geometry_msgs.msg import Vector3
from numpy.typing import ArrayLike
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from sograb_ros.geometry import Array, Box
from sograb_ros.nodes import encode

Colour = tuple[float, float, float]

WHITE: Colour = (0.95, 0.95, 0.95)
GREY: Colour = (0.6, 0.63, 0.67)
DARK: Colour = (0.25, 0.27, 0.3)
BLUE: Colour = (0.35, 0.7, 0.95)
GREEN: Colour = (0.2, 0.75, 0.5)
AMBER: Colour = (1.0, 0.78, 0.2)
RED: Colour = (1.0, 0.38, 0.33)


def marker_array(frame: str, groups: dict[str, list[Marker]]) -> MarkerArray:
    """Name and number markers. A zero stamp tells RViz that they hold at any time."""
    header, markers = Header(frame_id=frame), []
    for name, group in groups.items():
        for number, marker in enumerate(group):
            marker.header, marker.ns, marker.id = header, name, number
            markers.append(marker)
    return MarkerArray(markers=markers)


def in_place_of_all(frame: str, name: str, group: list[Marker]) -> MarkerArray:
    """Return markers that replace all that their topic has shown."""
    return marker_array(frame, {"": [Marker(action=Marker.DELETEALL)], name: group})


def solid(kind: int, pose: Array, size: ArrayLike, colour: Colour) -> Marker:
    """Return a cube, sphere or cylinder at a 4x4 pose."""
    x, y, z = np.broadcast_to(np.asarray(size, float), 3).tolist()
    scale = Vector3(x=x, y=y, z=z)
    return Marker(type=kind, pose=encode.pose(pose), scale=scale, color=rgba(colour))


def lines(ends: Iterable[ArrayLike], colour: Colour, width: float = 0.003) -> Marker:
    """Return a line between each two points."""
    marker = solid(Marker.LINE_LIST, np.eye(4), (width, 0, 0), colour)
    marker.points = list(map(encode.point, ends))
    return marker


def strip(points: Iterable[ArrayLike], colour: Colour) -> Marker:
    """Return a line through the points."""
    return lines(chain.from_iterable(pairwise(points)), colour)


def outline(box: Box, colour: Colour, width: float = 0.003) -> Marker:
    """Return the twelve edges of a box."""
    corners = product(*zip(box.low, box.high, strict=True))
    edges = [pair for pair in combinations(corners, 2) if np.not_equal(*pair).sum() == 1]
    return lines([corner for edge in edges for corner in edge], colour, width)


def text(words: str, position: ArrayLike, height: float, colour: Colour = WHITE) -> Marker:
    """Return centred text that faces the viewer."""
    # RViz 2 takes scale.x as the width of a space, which is otherwise a metre.
    marker = solid(Marker.TEXT_VIEW_FACING, at(position), (0.6 * height, 0, height), colour)
    letters = (c for c in unicodedata.normalize("NFKD", words) if not unicodedata.combining(c))
    marker.text = "".join(c if " " <= c <= "~" or c == "\n" else "?" for c in letters)  # its font
    return marker


def at(position: ArrayLike) -> Array:
    """Return the pose at a position, unturned."""
    pose = np.eye(4)
    pose[:3, 3] = position
    return pose


def rgba(colour: Iterable[float]) -> ColorRGBA:
    """Write an opaque colour."""
    red, green, blue = map(float, colour)
    return ColorRGBA(r=red, g=green, b=blue, a=1.0)
