"""The final ratio of one primitive: Af/Ai, or At/Af for a fold."""

from dataclasses import dataclass

import numpy as np

from sograb_ros.caveats import Caveat, ClothWarning
from sograb_ros.cloth.fold import FoldModel
from sograb_ros.cloth.masks import overlap, solid
from sograb_ros.cloth.overhead.change import find_change
from sograb_ros.cloth.overhead.masks import find_flat_cloth, find_moved_cloth
from sograb_ros.cloth.overhead.occlusion import Hold, cloth_behind, find_arm, find_weight
from sograb_ros.cloth.overhead.top_view import TopView
from sograb_ros.cloth.overlay import draw_overlay
from sograb_ros.geometry import Array

_MUCH_HIDDEN = 0.45  # of the final area; a lift seen from the side hides about a third
_UNMOVED = 0.97  # overlap over union of the cloth before and after; the rest is edge noise
_LAYERS = 1.5  # thicknesses; above this, a second layer lies on the first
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
    warnings: list[Caveat]
    masks: list[Array]  # the cloth before and after, a fold's top half, and the arm and the weight


def measure(evidence: Evidence) -> Measurement:
    """Segment the cloth before and after, and return its final ratio."""
    view, flat = evidence.after, find_flat_cloth(evidence.empty, evidence.before)
    change = find_change(evidence.empty, view)
    arm = weight = behind = top = np.zeros_like(flat.mask)
    if evidence.weighted is not None:
        weight = find_weight(evidence.before, evidence.weighted, flat)
    if evidence.hold is not None:
        arm = find_arm(view, change, flat, evidence.hold) & ~weight
    visible, warnings = find_moved_cloth(flat, view, change, arm | weight)
    if evidence.hold is not None:
        behind = cloth_behind(arm, visible, view, evidence.hold)
    after = solid(visible | behind | (weight & flat.mask))  # the weight keeps it still

    initial_area, final_area = view.area(flat.mask), view.area(after)
    if view.area(behind) > _MUCH_HIDDEN * final_area:
        warnings.append(ClothWarning.CLOTH_HIDDEN())
    let_go = evidence.hold is not None and not behind.any()
    # Under a weight, cloth that does not stretch is meant to slip from the tool.
    if evidence.weighted is None and (let_go or overlap(after, flat.mask) > _UNMOVED):
        warnings.append(ClothWarning.CLOTH_SLIPPED())

    ratio, ideal = final_area / initial_area, 1.0
    if evidence.folds:
        model = FoldModel(flat.mask, *view.pixels(evidence.path[[0, -1]] * [1, 1, 0]))
        doubts = [ClothWarning.FOLD_OPENED()]
        if ratio <= _UNFOLDED:
            layered = change.rise > (_LAYERS * (flat.thickness or 0) or 2 * change.rise_limit)
            seen = np.isfinite(change.rise) & bool(flat.thickness)
            top, doubts = model.top_half(after, layered, seen)
        ratio, ideal, warnings = view.area(top) / final_area, model.ideal_ratio(), warnings + doubts
    warnings = list(dict.fromkeys(flat.warnings + warnings))
    masks = [flat.mask, after, top, arm | weight]
    return Measurement(ratio, ideal, initial_area, final_area, view.area(behind), warnings, masks)


def draw_masks(evidence: Evidence, measurement: Measurement) -> Array:
    """Draw before and after: cloth in magenta, a top half in cyan, and arm and weight in yellow."""
    before = f"before: {measurement.initial_area * 1e4:.0f} cm2"
    after = f"after: {measurement.final_area * 1e4:.0f} cm2, ratio {measurement.final_ratio:.2f}"
    left = draw_overlay(evidence.before.colours, measurement.masks[:1], before)
    return np.hstack([left, draw_overlay(evidence.after.colours, measurement.masks[1:], after)])
