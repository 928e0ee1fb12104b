"""Compare two registered scans: the DCD, and how far the surface moved."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from sograb_ros.caveats import Caveat, GraspWarning
from sograb_ros.geometry import Array
from sograb_ros.grasp.dcd import density_aware_chamfer
from sograb_ros.grasp.deformation.map import (
    Deformation,
    Warp,
    map_warnings,
    measure_by_fit,
    measure_deformation,
)
from sograb_ros.grasp.ordering import as_given
from sograb_ros.grasp.register.registration import Registration, register
from sograb_ros.grasp.scan import Scan
from sograb_ros.grasp.settings import GraspSettings
from sograb_ros.grasp.views.arrays import checked_scan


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
    warnings: tuple[Caveat, ...]
    noise_mm: float  # the noisier scan's scatter about its own surface
    registration: Registration = field(repr=False)

    @classmethod
    def of(cls, pair: Registration, settings: GraspSettings, warp: Warp | None = None) -> Self:
        """Score the scans as they came, and map their smoothed surfaces, by the fit's `warp`."""
        alignment = pair.alignment
        moved = pair.after.moved_points(alignment.transform)
        dcd = density_aware_chamfer(pair.before.points, moved, settings.dcd)

        found = Deformation(np.full(len(moved), np.nan, np.float32), 0.0)
        if pair.surfaces and warp and alignment.method == "icp":  # else the motion is the user's
            found = measure_by_fit(pair.surfaces, alignment.transform, settings.deformation, warp)
        elif pair.surfaces:
            scans = pair.old.scan, pair.new.scan
            found = measure_deformation(*scans, alignment.transform, settings.deformation)
        mean, p95, largest = _summary_mm(found.signed)

        warnings = [*pair.before.warnings, *pair.after.warnings, *alignment.warnings]
        warnings += map_warnings(found, pair.old, pair.new, settings.deformation)
        corrected = below_detection = None
        if floor := settings.floor:
            if (floor.metric, floor.alpha) == (settings.dcd.metric, settings.dcd.alpha):
                corrected = max(0.0, (dcd - floor.dcd) / (1 - floor.dcd))
            else:
                warnings.append(GraspWarning.OTHER_FLOOR(metric=floor.metric, alpha=floor.alpha))
            if mean is not None and p95 is not None:
                below_detection = mean <= floor.detection_mean_mm and p95 <= floor.detection_p95_mm

        return cls(
            transform=alignment.transform,
            method=alignment.method,
            overlap=alignment.overlap,
            dcd=dcd,
            dcd_corrected=corrected,
            deformation_mean_mm=mean,
            deformation_p95_mm=p95,
            deformation_max_mm=largest,
            coverage=found.coverage,
            signed=as_given(found.signed, pair.order),
            below_detection=below_detection,
            warnings=tuple(dict.fromkeys(warnings)),
            noise_mm=1000 * pair.noise,
            registration=pair,
        )


def compare(
    before: Scan, after: Scan, initial: Array | None = None, settings: GraspSettings | None = None
) -> Comparison:
    """Compare two scans of the object alone. `initial` estimates the pose of AFTER onto BEFORE."""
    settings = settings or GraspSettings()
    before, after = checked_scan(before), checked_scan(after)
    return Comparison.of(register(before, after, initial, settings), settings)


def _summary_mm(signed: Array) -> tuple[float, float, float] | tuple[None, None, None]:
    sizes = 1000 * np.abs(signed[np.isfinite(signed)], dtype=float)
    if not len(sizes):
        return None, None, None
    return float(sizes.mean()), float(np.percentile(sizes, 95)), float(sizes.max())
