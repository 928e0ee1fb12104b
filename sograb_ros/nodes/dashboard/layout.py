"""Where the panel stands: beside the table, facing +x. Metres, in the base frame."""

from sograb_ros.geometry import Box, Vector

_PLANE = 0.5  # x
_MIDDLE = 1.07  # y

WIDTH = 0.9
TEXT_TOP = 0.88  # z
BUTTONS_TOP = -0.11
INSET = Box(low=(0.49, 0.62, 0.0), high=(0.51, 1.52, 0.36))  # for the object, or a chart


def on_panel(right: float, z: float) -> Vector:
    """Return the point so far to the right of the panel's middle, at a height."""
    return _PLANE, _MIDDLE + right, z
