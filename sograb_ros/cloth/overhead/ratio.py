"""The final ratio of one primitive: Af/Ai, or At/Af for a fold."""

from dataclasses import dataclass

import numpy as np

from sograb_ros.caveats import Caveat, ClothWarning
from sograb_ros.cloth.masks import overlap, solid
from sograb_ros.cloth.overhead.change import find_change
from sograb_ros.cloth.overhead.corners import corner_warnings, find_outline
from sograb_ros.cloth.overhead.fold import FoldModel, find_top_half
from sograb_ros.cloth.overhead.masks import find_flat_cloth, find_moved_cloth
from sograb_ros.cloth.overhead.occlusion import Hold, cloth_behind, find_arm, find_weight
from sograb_ros.cloth.overhead.top_view import TopView
from sograb_ros.cloth.overlay import draw_overlay
from sograb_ros.geometry import Array

_MUCH_HIDDEN = 0.45  # of the final area; a lift seen from the side hides about a third
_UNMOVED = 0.97  # overlap over union of the cloth before and after; the rest is edge noise
_UNFOLDED = 0.95  # of the flat area, which a fold would have about halved


@dataclass(frozen=True)
class Evidence:
    """All that a trial's ratio is computed from."""

    empty: TopView
    before: TopView
    after: TopView
    path: Array  # (n, 3), as planned
    folds: bool = False  # the ratio is At/Af, for a fold from the path's start to its end
    weighted: TopView | None = None  # the flat cloth under the weight
    hold: Hold | None = None  # if the arm still holds the cloth in `after`


@dataclass(frozen=True)
class Measurement:
    """A final ratio, with the masks behind it. Areas are in m²."""

    final_ratio: float
    ideal_ratio: float  # 1, except for a fold whose halves cannot match
    initial_area: float
    final_area: float
    hidden_area: float  # the part of `final_area` that is inferred behind the arm
    before: Array
    after: Array
    masked: Array  # the arm and the weight
    top: Array  # a fold's top half
    warnings: tuple[Caveat, ...]


def measure(evidence: Evidence) -> Measurement:
    """Segment the cloth before and after, and return its final ratio."""
    view = evidence.after
    flat = find_flat_cloth(evidence.empty, evidence.before)
    warnings = [*flat.warnings, *corner_warnings(find_outline(flat.mask, view), flat.mask, view)]

    change = find_change(evidence.empty, view)
    arm = weight = behind = top = np.zeros_like(flat.mask)
    if evidence.weighted is not None:
        weight = find_weight(evidence.before, evidence.weighted, flat)
    if evidence.hold is not None:
        arm = find_arm(view, change, flat, evidence.hold) & ~weight
    visible, mask_warnings = find_moved_cloth(flat, view, change, arm | weight)
    if evidence.hold is not None:
        behind = cloth_behind(arm, visible, view, evidence.hold)
    after = solid(visible | behind | (weight & flat.mask))  # the weight keeps it still

    initial_area, final_area = view.area(flat.mask), view.area(after)
    warnings += mask_warnings
    if view.area(behind) > _MUCH_HIDDEN * final_area:
        warnings.append(ClothWarning.CLOTH_HIDDEN())
    let_go = evidence.hold is not None and not behind.any()
    # Under a weight, cloth that does not stretch is meant to slip from the tool.
    if evidence.weighted is None and (let_go or overlap(after, flat.mask) > _UNMOVED):
        warnings.append(ClothWarning.CLOTH_SLIPPED())

    ratio, ideal = final_area / initial_area, 1.0
    if evidence.folds:
        model = FoldModel(flat.mask, *view.pixels(evidence.path[[0, -1]] * [1, 1, 0]))
        if ratio > _UNFOLDED:
            fold_warnings = [ClothWarning.FOLD_OPENED()]
        else:
            top, fold_warnings = find_top_half(model, flat, after, change)
        ratio, ideal = view.area(top) / final_area, model.ideal_ratio()
        warnings += fold_warnings
    return Measurement(
        final_ratio=ratio,
        ideal_ratio=ideal,
        initial_area=initial_area,
        final_area=final_area,
        hidden_area=view.area(behind),
        before=flat.mask,
        after=after,
        masked=arm | weight,
        top=top,
        warnings=tuple(dict.fromkeys(warnings)),
    )


def draw_masks(evidence: Evidence, measurement: Measurement) -> Array:
    """Draw before and after: cloth in magenta, a top half in cyan, and arm and weight in yellow."""
    before = f"before: {measurement.initial_area * 1e4:.0f} cm2"
    after = f"after: {measurement.final_area * 1e4:.0f} cm2, ratio {measurement.final_ratio:.2f}"
    left = draw_overlay(evidence.before.colours, [measurement.before], before)
    masks = [measurement.after, measurement.top, measurement.masked]
    return np.hstack([left, draw_overlay(evidence.after.colours, masks, after)])
