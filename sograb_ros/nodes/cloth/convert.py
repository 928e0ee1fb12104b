"""A trial's evidence as a `ClothViews` message, and back."""

import numpy as np
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from sograb_ros import msg
from sograb_ros.cloth.overhead.occlusion import Hold
from sograb_ros.cloth.overhead.ratio import Evidence
from sograb_ros.cloth.overhead.top_view import TopView
from sograb_ros.cloth.station import MAX_CELLS
from sograb_ros.errors import InputError
from sograb_ros.geometry import Array
from sograb_ros.nodes.encode import byte_array, point

_LAYOUTS = {"rgba8": ("u1", 4), "32FC1": ("<f4", 1)}


def views_message(evidence: Evidence, header: Header) -> msg.ClothViews:
    """Write the evidence, with no tag."""
    holds = [] if evidence.hold is None else [evidence.hold]
    return msg.ClothViews(
        empty=_view_message(evidence.empty, header),
        before=_view_message(evidence.before, header),
        weighted=[] if evidence.weighted is None else [_view_message(evidence.weighted, header)],
        after=_view_message(evidence.after, header),
        hold=[msg.ClothHold(tip=h.tip, ceiling=h.ceiling, radius=h.radius) for h in holds],
        path=list(map(point, evidence.path)),
        folds=evidence.folds,
    )


def read_views(views: msg.ClothViews) -> Evidence:
    """Read the evidence."""
    holds = [Hold(tuple(hold.tip), hold.ceiling, hold.radius) for hold in views.hold]
    return Evidence(
        empty=_read_view(views.empty),
        before=_read_view(views.before),
        after=_read_view(views.after),
        path=np.array([[point.x, point.y, point.z] for point in views.path]),
        folds=views.folds,
        weighted=next(map(_read_view, views.weighted), None),
        hold=next(iter(holds), None),
    )


def image(header: Header, pixels: Array, encoding: str) -> Image:
    """Write an array of rows and columns."""
    data, (height, width) = byte_array(pixels.tobytes()), pixels.shape[:2]
    step = len(data) // height
    return Image(header=header, height=height, width=width, encoding=encoding, step=step, data=data)


def _view_message(view: TopView, header: Header) -> msg.TopView:
    return msg.TopView(
        origin=view.origin,
        cell=view.cell,
        eye=view.eye,
        colours=image(header, np.dstack([view.colours, view.in_frame * np.uint8(255)]), "rgba8"),
        heights=image(header, view.heights.astype("<f4"), "32FC1"),
    )


def _read_view(view: msg.TopView) -> TopView:
    colours, heights = _pixels(view.colours, "rgba8"), _pixels(view.heights, "32FC1")
    if colours.shape[:2] != heights.shape[:2] or not view.cell > 0:
        raise InputError("a top view's colours, heights and cell do not agree")
    eye, origin = np.array(view.eye), np.array(view.origin)
    return TopView(colours[..., :3], heights[..., 0], colours[..., 3] > 0, eye, origin, view.cell)


def _pixels(picture: Image, encoding: str) -> Array:
    kind, channels = _LAYOUTS[encoding]
    cells = picture.height * picture.width
    if picture.encoding != encoding or not 0 < cells <= MAX_CELLS or len(picture.data) != 4 * cells:
        raise InputError(f"a top view needs an unpadded {encoding} image of a table's size")
    return np.frombuffer(picture.data, kind).reshape(picture.height, picture.width, channels)
