"""Register two scans of one object: measure each one's noise, and align them, once."""

from dataclasses import dataclass

import numpy as np

from sograb_ros.geometry import Array
from sograb_ros.grasp.ordering import in_order
from sograb_ros.grasp.register.alignment import Alignment, AlignmentError, align
from sograb_ros.grasp.register.noise import Smoothed, smoothed
from sograb_ros.grasp.register.surface import Surface, surfaces_of
from sograb_ros.grasp.scan import Scan
from sograb_ros.grasp.settings import GraspSettings
from sograb_ros.threads import one_blas_thread, side_by_side

_MIN_POINTS = 20  # fewer describe no surface
_PATCHES = 5000  # about 1 mm apart on a 55 mm object; more do not change the pose


@dataclass(frozen=True)
class Registration:
    """Two scans, sorted by place, and how one lies on the other."""

    before: Scan
    after: Scan
    order: Array | None  # the index that each point of AFTER had, if any has moved
    old: Smoothed
    new: Smoothed
    surfaces: tuple[Surface, Surface] | None  # as they were aligned; None for a few points
    alignment: Alignment
    turned: Scan | None = None  # a second look at the ungrasped object, which is turned over

    @property
    def noise(self) -> float:
        """The noisier scan's scatter (m) about its own surface."""
        return max(self.old.noise, self.new.noise)


@one_blas_thread()
def register(
    before: Scan, after: Scan, estimate: Array | None, settings: GraspSettings
) -> Registration:
    """Align from the `estimate` of AFTER onto BEFORE, or None if there is none."""
    aligns, measurable = settings.alignment.method != "none", all(map(_is_surface, (before, after)))
    if not measurable and (aligns or not (len(before) and len(after))):
        raise AlignmentError(
            f"the scans have {len(before)} and {len(after)} points, and alignment needs "
            f"{_MIN_POINTS} different ones in each (repeats do not count)"
        )
    before, (after, order) = in_order(before)[0], in_order(after)
    old, new = side_by_side(smoothed, (before, after))
    start = np.eye(4) if estimate is None else np.asarray(estimate, float)
    surfaces, alignment = None, Alignment(start, "none", None)
    if measurable:
        surfaces = surfaces_of(old.scan, new.scan, _PATCHES, start)
        if aligns:
            alignment = align(*surfaces, None if estimate is None else start, settings.alignment)
    return Registration(before, after, order, old, new, surfaces, alignment)


def surface_of(scan: Scan) -> Surface | None:
    """Describe one scan as `register` will, if that does not depend on the other."""
    if not (len(scan.cameras) and _is_surface(scan)):
        return None
    return Surface.of(smoothed(in_order(scan)[0]).scan, _PATCHES)


def _is_surface(scan: Scan) -> bool:
    sample = scan.points[:: len(scan) // 1000 + 1]
    return len(np.unique(sample.round(6), axis=0)) >= _MIN_POINTS
