"""A level drawing, seen by a pinhole camera that is tilted by a known angle."""

import cv2
import numpy as np
import pytest
from cloth.photos import as_photo, flower, flower_area, marker_layers, paint, polygon
from hypothesis import given, settings
from hypothesis import strategies as st

from sograb_ros.cloth.photo_ratio import final_ratio
from sograb_ros.cloth.scale import measure_scale
from sograb_ros.cloth.segmentation import Segmentation

MARKERS = [*marker_layers(left=4, top=80), *marker_layers(left=400, top=80)]
FLAT = polygon((130, 40), (350, 40), (350, 320), (130, 320))
FAR_HALF = polygon((130, 40), (350, 40), (350, 180), (130, 180))


def seen(picture, tilt_deg, heading=0.0):
    """Return the view from 700 drawn pixels away, in a photo of 960 x 720."""
    axis = np.array([np.cos(heading), np.sin(heading), 0])
    turn, _ = cv2.Rodrigues(-np.radians(tilt_deg) * axis)
    lens = np.array([[1000, 0, 480], [0, 1000, 360], [0, 0, 1]])
    view = lens @ np.c_[turn[:, :2], (0, 0, 700)] @ [[1, 0, -240], [0, 1, -180], [0, 0, 1]]
    return cv2.warpPerspective(picture, view, (960, 720), borderMode=cv2.BORDER_REPLICATE)


def outlined(mask, markers, *camera):
    photo = as_photo(seen(paint(*markers, shadow_blur=0), *camera))
    return Segmentation(photo, seen(mask * np.uint8(255), *camera) > 127, "mask")


@settings(max_examples=6)
@given(tilt=st.integers(15, 40), heading=st.floats(0, 6.28))
def test_markers_give_the_tilt_and_the_true_ratio(tilt, heading):
    ratio = final_ratio(*(outlined(mask, MARKERS, tilt, heading) for mask in (FLAT, FAR_HALF)))
    assert ratio.final_ratio == pytest.approx(FAR_HALF.sum() / FLAT.sum(), rel=0.015)
    assert (ratio.tilt_deg, ratio.warnings) == (pytest.approx(tilt, abs=3), [])


def test_without_markers_a_tilt_is_named_and_a_third_photo_corrects_it():
    before, after = outlined(FLAT, [], 35), outlined(FAR_HALF, [], 35)
    uncorrected = final_ratio(before, after)
    assert uncorrected.final_ratio < 0.45
    assert "camera is tilted" in uncorrected.warnings[0]
    corrected = final_ratio(before, after, outlined(FLAT, MARKERS, 35).photo)
    assert corrected.final_ratio == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("markers", [[], MARKERS, marker_layers(count=1)])
def test_a_level_camera_is_left_alone(markers):
    before, after = outlined(FLAT, markers, 0), outlined(FAR_HALF, markers, 0)
    ratio = final_ratio(before, after)
    assert (ratio.final_ratio, ratio.warnings) == (after.area_px / before.area_px, [])


def test_a_fold_is_mirrored_on_the_table_and_not_in_the_photo():
    folded = polygon((130, 120), (350, 120), (350, 320), (130, 320))
    ratio = final_ratio(*(outlined(mask, MARKERS, 35, 0.6) for mask in (FLAT, folded)), fold=True)
    assert (ratio.final_ratio, ratio.warnings) == (pytest.approx(80 / 200, abs=0.02), [])


def test_the_scale_follows_the_cloth_across_a_tilted_view():
    cloth = outlined(flower(50, centre=(240, 75)), MARKERS, 30)
    scale = measure_scale(cloth.photo, None, 5)  # markers of 48 drawn pixels, and 5 cm
    area_cm2 = cloth.area_px / scale.at(cloth).px_per_cm2
    assert area_cm2 == pytest.approx(flower_area(50) / 9.6**2, rel=0.03)
    assert "from straight above" in scale.warnings[0]


def test_an_oval_plate_gives_the_tilt_and_the_scale():
    plate = as_photo(seen(paint((flower(75, 0), (150, 105, 50))), 38, 1))
    scale, cloth = measure_scale(plate, 0.15, 5), outlined(flower(), [], 38, 1)
    assert scale.tilt_deg == pytest.approx(38, abs=2)
    assert cloth.area_px / scale.px_per_cm2 == pytest.approx(flower_area() / 100, rel=0.025)
    assert "looks oval" in scale.warnings[0]
