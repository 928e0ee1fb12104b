"""The stage that finds the object, for a program that takes the stages one at a time."""

from collections.abc import Sequence

from sograb_ros.geometry import Array, Box, View
from sograb_ros.grasp.find.finder import find_object
from sograb_ros.grasp.scan import Scan
from sograb_ros.grasp.settings import FilterSettings
from sograb_ros.grasp.views.arrays import checked_scan, checked_view


def fuse(
    views: Sequence[View],
    workspace: Box | None,
    settings: FilterSettings,
    like: Scan | None = None,
    empty: Array | None = None,
) -> Scan:
    """Merge views in the base frame, and keep the object that is in the workspace.

    For a later capture, `like` is the ungrasped scan. `empty` holds the points (n, 3) of the scene
    without the object.
    """
    return find_object([checked_view(view) for view in views], workspace, settings, like, empty)


def filter_scan(
    scan: Scan,
    workspace: Box | None,
    settings: FilterSettings,
    like: Scan | None = None,
    empty: Array | None = None,
) -> Scan:
    """Do as `fuse` does for a cloud from no known camera. Shuffled points come back sorted."""
    return find_object(checked_scan(scan), workspace, settings, like, empty)
