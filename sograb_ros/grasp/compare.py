"""Compare an object before and during a grasp: align, then DCD, then deformation."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sograb_ros.geometry import Array
from sograb_ros.grasp.dcd import density_aware_chamfer
from sograb_ros.grasp.deformation.checks import noise_warnings, shape_warnings
from sograb_ros.grasp.deformation.map import Deformation, measure_deformation
from sograb_ros.grasp.find.ordering import as_given, in_order
from sograb_ros.grasp.register.alignment import Alignment, AlignmentError, align
from sograb_ros.grasp.register.grey_fingers import odd_shades, standing_clear
from sograb_ros.grasp.register.noise import Smoothed, smoothed
from sograb_ros.grasp.scan import Scan
from sograb_ros.grasp.settings import GraspSettings

MEASURES = (
    "dcd",
    "dcd_corrected",
    "deformation_mean_mm",
    "deformation_p95_mm",
    "deformation_max_mm",
    "coverage",
    "below_detection",
)
_MIN_POINTS = 20  # fewer describe no surface


@dataclass(frozen=True)
class Comparison:
    """What a grasp did to an object. A figure that could not be measured is None."""

    transform: Array  # 4x4, AFTER onto BEFORE
    method: str  # the alignment used: icp, axes or none
    overlap: float | None
    dcd: float
    dcd_corrected: float | None  # 0 at the rig's floor, 1 at a DCD of 1; needs a floor
    deformation_mean_mm: float | None  # these three summarise absolute values
    deformation_p95_mm: float | None
    deformation_max_mm: float | None
    coverage: float
    signed: Array  # float32 m for each point of AFTER; positive outwards, NaN where unseen
    below_detection: bool | None  # needs a floor
    warnings: tuple[str, ...]
    # For each point of AFTER, false if it proved to be no part of the object, as a finger is not.
    kept: Array = field(default_factory=lambda: np.empty(0, bool))
    noise_mm: float | None = None  # the noisier scan's scatter about its own surface

    def columns(self) -> dict[str, Any]:
        """Return the figures as one row of `results.csv`."""
        return {name: getattr(self, name) for name in MEASURES} | {
            "alignment": self.method,
            "overlap": self.overlap,
            "warnings": "; ".join(self.warnings),
        }


def compare(
    before: Scan, after: Scan, initial: Array | None = None, settings: GraspSettings | None = None
) -> Comparison:
    """Compare two filtered scans. `initial` estimates the 4x4 pose of AFTER onto BEFORE."""
    settings = settings or GraspSettings()
    measurable = _is_surface(before) and _is_surface(after)
    if not (measurable or (settings.alignment.method == "none" and len(before) and len(after))):
        raise AlignmentError(
            f"the scans have {len(before)} and {len(after)} points, and alignment needs "
            f"{_MIN_POINTS} different ones in each (repeats do not count)"
        )
    before, (after, order) = in_order(before)[0], in_order(after)
    old, new, kept, alignment = align_object(before, after, initial, settings)
    moved = after.moved_points(alignment.transform).compress(kept, axis=0)
    dcd = density_aware_chamfer(before.points, moved, settings.dcd)

    found = Deformation(np.full(len(moved), np.nan, np.float32), 0.0)
    if measurable:
        found = measure_deformation(old.scan, new.scan, alignment.transform, settings.deformation)
    signed = np.full(len(after), np.nan, np.float32)
    signed[kept] = found.signed
    mean, p95, largest = _summary_mm(signed)

    warnings = [*dict.fromkeys(before.warnings + after.warnings), *alignment.warnings]
    if found.coverage < settings.deformation.min_coverage:
        warnings.append(f"low coverage: only {found.coverage:.0%} of the surface is in both scans")
    if mean is not None and largest is not None:
        warnings += shape_warnings(found, mean / 1000, largest / 1000)
        warnings += noise_warnings(found, old, new, mean / 1000)
    corrected = below_detection = None
    if floor := settings.floor:
        if (floor.metric, floor.alpha) == (settings.dcd.metric, settings.dcd.alpha):
            corrected = max(0.0, (dcd - floor.dcd) / (1 - floor.dcd))
        else:
            warnings.append(
                f"no corrected DCD: the floor holds for the {floor.metric} metric "
                f"at alpha {floor.alpha:g}, so calibrate again with these settings"
            )
        if mean is not None and p95 is not None:
            below_detection = mean <= floor.detection_mean_mm and p95 <= floor.detection_p95_mm

    return Comparison(
        transform=alignment.transform,
        method=alignment.method,
        overlap=alignment.overlap,
        dcd=dcd,
        dcd_corrected=corrected,
        deformation_mean_mm=mean,
        deformation_p95_mm=p95,
        deformation_max_mm=largest,
        coverage=found.coverage,
        signed=as_given(signed, order),
        below_detection=below_detection,
        warnings=tuple(warnings),
        kept=as_given(kept, order),
        noise_mm=1000 * max(old.noise, new.noise),
    )


def align_object(
    before: Scan, after: Scan, initial: Array | None, settings: GraspSettings
) -> tuple[Smoothed, Smoothed, Array, Alignment]:
    """Return both scans smoothed, which points of AFTER are the object's, and their alignment.

    Fingers that only their shade gives away are left out.
    """
    with ThreadPoolExecutor(1) as thread:
        smoothing = thread.submit(smoothed, before)
        odd = odd_shades(before, after) & settings.filter.find_object
        new = smoothed(after.only(~odd) if odd.any() else after)
    old, kept = smoothing.result(), ~odd
    alignment = align(old.scan, new.scan, initial, settings.alignment)
    if odd.any():
        kept[odd] = ~standing_clear(old.scan, after.moved_points(alignment.transform)[odd])
    if kept[odd].any():  # shadows, which are the object's too
        new = smoothed(after.only(kept))
        alignment = align(old.scan, new.scan, initial, settings.alignment)
    return old, new, kept, alignment


def _is_surface(scan: Scan) -> bool:
    sample = scan.points[:: len(scan) // 1000 + 1]
    return len(np.unique(sample.round(6), axis=0)) >= _MIN_POINTS


def _summary_mm(signed: Array) -> tuple[float, float, float] | tuple[None, None, None]:
    sizes = 1000 * np.abs(signed[np.isfinite(signed)], dtype=float)
    if not len(sizes):
        return None, None, None
    return float(sizes.mean()), float(np.percentile(sizes, 95)), float(sizes.max())
