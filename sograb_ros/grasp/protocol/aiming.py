"""Where to put the hand, and how wide the object is there, from the first scan."""

import numpy as np

from sograb_ros.geometry import Array, transform_points
from sograb_ros.grasp.scan import Scan

_SPECKS = 0.1  # per cent of a scan's points that may lie outside the object


def scanned_width(scan: Scan, hand: Array, finger_width: float) -> float:
    """Return the opening (m) at which a finger first meets the scan, with the TCP at `hand`."""
    across, along, _ = np.abs(transform_points(np.linalg.inv(hand), scan.points)).T
    between = along[across <= finger_width / 2]
    return 2 * float(np.percentile(between if len(between) else along, 100 - _SPECKS))


def centring(scan: Scan, hand: Array, finger_width: float) -> Array:
    """Return the level shift (m) after which both fingers meet the object's middle at once."""
    across, along, _ = transform_points(np.linalg.inv(hand), scan.points).T
    middle = _middle(across)
    between = along[np.abs(across - middle) <= finger_width / 2]
    return np.asarray(hand[:3, :2] @ (middle, _middle(between if len(between) else along)))


def top_of(scan: Scan) -> float:
    """Return the height (m) of the object's top."""
    return float(np.percentile(scan.points[:, 2], 100 - _SPECKS))


def _middle(values: Array) -> float:
    """Take the middle of the extent. A mean would lean towards the side that a camera sees."""
    return float(np.percentile(values, [_SPECKS, 100 - _SPECKS]).mean())
