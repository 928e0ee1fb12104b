"""Segmentation on the rig, against polygons of known area."""

from dataclasses import replace

import numpy as np
import pytest
from cloth.tabletop import CHEAP, FINE, GREY, RED, SIDE, WHITE, WOOD, Camera, rectangle
from hypothesis import given, settings
from hypothesis import strategies as st

from sograb_ros.cloth.overhead.masks import find_flat_cloth, find_outline
from sograb_ros.cloth.overhead.top_view import top_view
from sograb_ros.cloth.protocol import check_table, check_weight
from sograb_ros.cloth.station import ClothStation
from sograb_ros.errors import InputError
from sograb_ros.geometry import View, look_at

THIN, AREA = 0.0003, 0.17 * 0.23
PRINT = np.where(np.indices((SIDE, SIDE, 1)).sum(axis=0) % 14 < 10, RED, (20, 20, 90))


@pytest.mark.parametrize(
    ("camera", "colour", "height", "exposure"),
    [
        pytest.param(CHEAP, RED, THIN, 1.0, id="thin cloth, noisy depth"),
        pytest.param(CHEAP, RED, THIN, 0.75, id="the exposure has changed"),
        pytest.param(CHEAP, PRINT, THIN, 1.1, id="a print"),
        pytest.param(CHEAP, (12, 12, 12), np.nan, 1.0, id="black cloth returns no depth"),
        pytest.param(Camera(WHITE), GREY, THIN, 1.0, id="grey on white"),
        pytest.param(FINE, WOOD, 0.001, 1.0, id="the table's own colour"),
        pytest.param(replace(FINE, coloured=False), RED, 0.001, 1.0, id="no colour"),
    ],
)
def test_a_flat_cloth_is_found_with_no_threshold(camera, colour, height, exposure):
    view = camera.see((rectangle(turn=0.2), colour, height), exposure=exposure, seed=1)
    flat = find_flat_cloth(camera.empty, view)
    assert view.area(flat.mask) == pytest.approx(AREA, rel=0.015)
    assert flat.warnings == []


def test_the_grey_half_of_a_cloth_is_not_taken_for_a_shadow():
    camera, half = Camera(WHITE), rectangle(0.17, 0.115, (0.6075, 0))
    view = camera.see((rectangle(), GREY, THIN), (half, RED, THIN), seed=1)
    assert view.area(find_flat_cloth(camera.empty, view).mask) == pytest.approx(AREA, rel=0.02)


def test_holes_in_lace_count_as_cloth():
    holes = [(rectangle(0.02, 0.02, (x, 0.0)), WOOD, 0.0) for x in (0.5, 0.55, 0.6)]
    view = CHEAP.see((rectangle(), RED, THIN), *holes, seed=1)
    assert view.area(find_flat_cloth(CHEAP.empty, view).mask) == pytest.approx(AREA, rel=0.02)


def test_depth_gives_the_thickness_and_overrules_a_shadow():
    shadow = rectangle(centre=(0.58, 0.05))
    view = FINE.see((rectangle(turn=0.2), RED, 0.001), shadow=shadow, seed=1)
    flat = find_flat_cloth(FINE.empty, view)
    assert view.area(flat.mask) == pytest.approx(AREA, rel=0.015)
    assert flat.thickness == pytest.approx(0.001, abs=0.0001)


def test_a_shadow_is_not_taken_for_thin_cloth_of_another_hue():
    shadow = rectangle(centre=(0.58, 0.05))
    view = CHEAP.see((rectangle(turn=0.2), RED, THIN), shadow=shadow, seed=1)
    assert view.area(find_flat_cloth(CHEAP.empty, view).mask) == pytest.approx(AREA, rel=0.02)


@settings(max_examples=12)
@given(
    short=st.floats(0.08, 0.25),
    extra=st.floats(0.02, 0.08),
    turn=st.floats(-0.7, 0.7),
    shift=st.floats(-0.05, 0.05),
)
def test_corners_are_found_within_3_mm(short, extra, turn, shift):
    corners = rectangle(short, short + extra, (0.55 + shift, -shift), turn)
    view = CHEAP.see((corners, RED, THIN), seed=1)
    outline = find_flat_cloth(CHEAP.empty, view).outline
    corners = np.roll(corners, -corners.sum(axis=1).argmin(), axis=0)
    assert np.linalg.norm(outline.corners - corners, axis=1).max() < 1.5 * view.cell
    assert outline.size == pytest.approx((short, short + extra), abs=view.cell)


def test_a_curled_corner_does_not_move_the_contact_point():
    corners = rectangle()
    curled = [corners[0] + [0.015, 0], corners[0] + [0, 0.015], *corners[1:]]
    view = CHEAP.see((curled, RED, THIN), seed=1)
    outline = find_flat_cloth(CHEAP.empty, view).outline
    assert outline.corners[0] == pytest.approx(corners[0], abs=view.cell)


@pytest.mark.parametrize(
    ("layers", "doubt"),
    [
        ([(rectangle(), RED, THIN), (rectangle(0.1, 0.1, (0.4, 0.2)), GREY, 0.02)], "other than"),
        ([(rectangle(), RED, THIN), (rectangle(0.05, 0.1), RED, 0.04)], "lie flat"),
        ([(rectangle()[:3], RED, THIN)], "not a rectangle"),
    ],
)
def test_a_doubtful_outline_carries_a_warning(layers, doubt):
    view = CHEAP.see(*layers, seed=1)
    flat = find_flat_cloth(CHEAP.empty, view)
    assert [doubt in each for each in flat.warnings] == [True]


def test_a_faint_cloth_carries_a_warning():
    camera = Camera(table=(40, 40, 40))
    flat = find_flat_cloth(camera.empty, camera.see((rectangle(), (60, 40, 40), THIN), seed=1))
    assert "barely differs" in flat.warnings[0]


@pytest.mark.parametrize(
    ("layers", "cause"),
    [([], "no cloth in view"), ([(rectangle(centre=(0.55, 0.25)), RED, THIN)], "cut by the frame")],
)
def test_a_missing_or_cut_cloth_is_refused(layers, cause):
    with pytest.raises(InputError, match=cause):
        find_flat_cloth(CHEAP.empty, CHEAP.see(*layers, exposure=1.15, seed=1))


def test_a_wrong_calibration_or_a_cluttered_table_is_refused():
    empty = FINE.empty
    assert check_table(empty) is empty
    with pytest.raises(InputError, match="z = 30 mm"):
        check_table(replace(empty, heights=empty.heights + 0.03))
    with pytest.raises(InputError, match="something stands"):
        check_table(FINE.see((rectangle(0.1, 0.1), WHITE, 0.4)))


@pytest.mark.parametrize(
    ("x", "height", "cause"), [(0.45, 0.03, "where the tool must press"), (0.65, 0.3, "12 cm tall")]
)
def test_a_weight_in_the_arms_way_is_refused(x, height, cause):
    cloth = (rectangle(), RED, THIN)
    before = CHEAP.see(cloth, seed=1)
    weighted = CHEAP.see(cloth, (rectangle(0.2, 0.04, (x, 0)), GREY, height), seed=2)
    with pytest.raises(InputError, match=cause):
        check_weight(before, weighted, find_flat_cloth(CHEAP.empty, before), np.array([0.445, 0]))


def distorted_frame(eye, target):
    """A frame through a barrel-distorted lens, of a black rectangle that returns no depth."""
    pose = look_at(eye, target)
    x, y = np.meshgrid(np.linspace(-0.45, 0.45, 640), np.linspace(-0.34, 0.34, 480))
    stretch = 1 + 0.15 * (x * x + y * y)
    rays = np.dstack([x * stretch, y * stretch, np.ones_like(x)])
    points = rays * (-pose[2, 3] / (rays @ pose[2, :3]))[..., None]
    table = points @ pose[:2, :3].T + pose[:2, 3]
    cloth = (np.abs(table - [0.55, 0]) < [0.115, 0.085]).all(axis=-1)
    points[cloth] = np.nan
    colours = np.where(cloth[..., None], 10, WOOD).astype(np.uint8)
    return View(points.astype(np.float32), colours, pose)


@pytest.mark.parametrize("eye", [(0.55, 0, 1.2), (1.0, 0.4, 1.0)])
def test_a_top_view_undoes_perspective_and_distortion(eye):
    view = top_view(distorted_frame(eye, (0.55, 0, 0)), ClothStation())
    dark = view.in_frame & (view.colours[..., 0] < 95)
    assert find_outline(dark, view).corners == pytest.approx(rectangle(), abs=0.002)
    assert np.nanmax(np.abs(view.heights)) < 1e-5


def test_an_unusable_frame_is_refused():
    frame, station = distorted_frame((0.55, 0, 1.2), (0.55, 0, 0)), ClothStation()
    for change, cause in [
        ({"points": frame.points.reshape(1, -1, 3)}, "organised"),
        ({"points": frame.points * np.nan}, "no depth"),
        ({"pose": look_at((3, 3, 1), (4, 4, 0))}, "does not see"),
    ]:
        with pytest.raises(InputError, match=cause):
            top_view(replace(frame, **change), station)
