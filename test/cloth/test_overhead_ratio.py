"""Final ratios, against closed forms."""

import numpy as np
import pytest
from cloth.tabletop import CHEAP, EYE, FINE, GREY, RED, WHITE, Camera, rectangle

from sograb_ros.caveats import ClothWarning
from sograb_ros.cloth.overhead.occlusion import Hold
from sograb_ros.cloth.overhead.ratio import Evidence, measure
from sograb_ros.errors import InputError

THICKNESS, SHORT, LONG = 0.0006, 0.17, 0.23
FLAT = rectangle()
BOTH = pytest.mark.parametrize("camera", [CHEAP, FINE], ids=["cheap", "fine"])


def measured(camera, *after, shadow=None, colour=RED, target=FLAT[2], **known):
    before = camera.see((FLAT, colour, THICKNESS), seed=1)
    after = camera.see(*after, shadow=shadow, exposure=0.9, seed=2)
    path = np.array([[*FLAT[0], 0.03], [*target, 0.03]])
    return measure(Evidence(camera.empty, before, after, path, **known))


def held_at(point, height):
    """A hold whose tip the camera sees in front of `point` on the table."""
    tip = np.append(point, 0) + (EYE - np.append(point, 0)) * height / EYE[2]
    return Hold(tuple(tip), height - 0.012, 0.001)


@BOTH
def test_the_ratio_is_the_area_after_over_the_area_before(camera):
    result = measured(camera, (rectangle(0.17, 0.161, (0.5, -0.1), 0.5), RED, 0.002))
    assert result.final_ratio == pytest.approx(0.7, abs=0.015)
    assert (result.ideal_ratio, result.hidden_area, result.warnings) == (1, 0, [])


KITE = np.array([[0.35, -0.05], [0.47, 0.0], [0.55, -0.05], [0.47, -0.1]])  # 100 cm²
HAND = rectangle(0.2, 0.15, (0.335, -0.05))
CABLE = rectangle(0.012, 0.1, (0.45, 0.04))


@BOTH
def test_the_arm_and_its_shadow_are_masked_and_the_cloth_behind_it_is_counted(camera):
    arm = [(HAND, WHITE, 0.45), (CABLE, (15, 15, 15), np.nan)]
    shadow = rectangle(0.15, 0.2, (0.5, -0.12))
    result = measured(camera, (KITE, RED, 0.2), *arm, shadow=shadow, hold=held_at(KITE[0], 0.38))
    assert result.final_ratio == pytest.approx(0.01 / (SHORT * LONG), abs=0.02)
    assert result.hidden_area == pytest.approx(0.0015, abs=0.0006)
    assert result.warnings == []


def test_cloth_that_looks_like_a_shadow_carries_a_warning():
    layers = [(KITE, GREY, 0.2), (HAND, WHITE, 0.45)]
    shadow, hold = rectangle(0.15, 0.2, (0.5, -0.12)), held_at(KITE[0], 0.38)
    camera = Camera(table=(215, 215, 215))
    result = measured(camera, *layers, shadow=shadow, colour=GREY, hold=hold)
    assert any("looks like a shadow" in warning for warning in result.warnings)


@pytest.mark.parametrize("lies", [FLAT, rectangle(0.1, 0.15, (0.46, -0.05))])
def test_a_cloth_that_slipped_from_the_fingers_carries_a_warning(lies):
    result = measured(CHEAP, (lies, RED, 0.002), (HAND, WHITE, 0.45), hold=held_at(KITE[0], 0.38))
    assert result.warnings == [ClothWarning.CLOTH_SLIPPED()]
    assert result.hidden_area == 0


@pytest.mark.parametrize("height", [0.03, np.nan], ids=["matt", "shiny"])
def test_cloth_under_the_weight_still_counts(height):
    weight = (rectangle(0.22, 0.05, (0.655, 0)), GREY, height)
    necked = [FLAT[0] + [0, 0.04], FLAT[1] - [0, 0.04], [0.63, 0.085], [0.63, -0.085]]
    weighted = CHEAP.see((FLAT, RED, THICKNESS), weight, seed=3)
    result = measured(CHEAP, (necked, RED, THICKNESS), weight, weighted=weighted)
    assert result.final_ratio == pytest.approx(1 - 0.04 * 0.195 / (SHORT * LONG), abs=0.015)


def test_a_missing_weight_is_refused():
    cloth = (FLAT, RED, THICKNESS)
    with pytest.raises(InputError, match="no weight"):
        measured(CHEAP, cloth, weighted=CHEAP.see(cloth, seed=3))


@BOTH
def test_a_perfect_diagonal_fold_reaches_the_ideal_ratio_of_its_rectangle(camera):
    # The crease crosses each long edge this far from the middle.
    offset = SHORT**2 / (2 * LONG)
    left, right = np.array([0.55 + offset, -SHORT / 2]), np.array([0.55 - offset, SHORT / 2])
    diagonal = (FLAT[2] - FLAT[0]) / np.hypot(SHORT, LONG)
    mirrored = FLAT[1] - 2 * ((FLAT[1] - right) @ diagonal) * diagonal
    bottom, top = [left, right, FLAT[2], FLAT[3]], [left, right, mirrored, FLAT[2]]
    layers = [(bottom, RED, THICKNESS), (top, RED, THICKNESS)]
    result = measured(camera, *layers, ([left, right, FLAT[2]], RED, 2 * THICKNESS), folds=True)
    ideal = 2 * LONG**2 / (3 * LONG**2 - SHORT**2)
    assert result.ideal_ratio == pytest.approx(ideal, abs=0.01)
    assert result.final_ratio == pytest.approx(ideal, abs=0.02)
    assert result.warnings == []


@BOTH
@pytest.mark.parametrize("folded", [0.115, 0.09, 0.06])
def test_a_short_fold_leaves_the_bottom_half_uncovered(camera, folded):
    crease = FLAT[0, 0] + folded
    bottom = rectangle(SHORT, LONG - folded, (crease + (LONG - folded) / 2, 0))
    top = rectangle(SHORT, folded, (crease + folded / 2, 0))
    layers = [(bottom, RED, THICKNESS), (top, WHITE, 2 * THICKNESS)]  # the back is white
    result = measured(camera, *layers, target=FLAT[3], folds=True)
    assert result.final_ratio == pytest.approx(folded / (LONG - folded), abs=0.03)
    assert result.ideal_ratio == pytest.approx(1, abs=0.02)


def test_a_cloth_that_springs_open_has_no_top_half():
    result = measured(CHEAP, (rectangle(turn=0.3), RED, THICKNESS), folds=True)
    assert (result.final_ratio, result.warnings) == (0, [ClothWarning.FOLD_OPENED()])


def test_a_sagging_top_half_is_doubted_unless_depth_shows_the_layers():
    bottom = rectangle(SHORT, 0.14, (0.595, 0))
    top = [*bottom[:2], [0.57, 0.11], [0.615, 0.085], [0.6, 0], [0.615, -0.085], [0.57, -0.11]]
    layers = [(bottom, RED, THICKNESS), (top, RED, 2 * THICKNESS)]
    cheap, fine = (measured(each, *layers, target=FLAT[3], folds=True) for each in (CHEAP, FINE))
    assert [warning.kind for warning in cheap.warnings] == [ClothWarning.FOLD_INFERRED]
    assert fine.warnings == []
