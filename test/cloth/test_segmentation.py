import cv2
import numpy as np
import pytest
from cloth.photos import (
    OPENCV,
    SHAPE,
    TABLE,
    as_photo,
    flower,
    flower_area,
    marker_layers,
    paint,
    polygon,
    save,
)
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from sograb_ros.cloth import sam
from sograb_ros.cloth.masks import Hints, overlap
from sograb_ros.cloth.segmentation import Guidance, segment
from sograb_ros.cloth.settings import PhotoSettings
from sograb_ros.errors import InputError

RED, BLUE = (170, 30, 50), (30, 50, 130)
ROWS, COLUMNS = np.indices(SHAPE)
CHECKS = (ROWS // 14 + COLUMNS // 14) % 2 == 0
HOLES = (ROWS % 16 < 8) & (COLUMNS % 16 < 8) & flower(92)

needs_model = pytest.mark.skipif(not sam.installed(), reason="the sam extra is not installed")


def find(rgb, **guidance):
    return segment(as_photo(rgb), OPENCV, Guidance(**guidance))


def wood():
    grain = np.random.default_rng(1).standard_normal(SHAPE)
    grain = cv2.GaussianBlur(grain, (0, 0), 1.2, sigmaY=30)
    return (1 + 0.1 * grain / grain.std())[..., None] * (170, 120, 70)


def tiles():
    return np.where(((ROWS % 80 < 2) | (COLUMNS % 80 < 2))[..., None], 90, TABLE)


SCENES = {
    "dark on light": lambda: paint((flower(), BLUE)),
    "light on dark": lambda: paint((flower(), (230, 230, 240)), table=(50, 40, 30)),
    "pale on pale": lambda: paint((flower(), (212, 208, 204))),
    "checks": lambda: paint((flower(), RED), (flower() & CHECKS, (250, 250, 250))),
    "lace": lambda: paint((flower() & ~HOLES, BLUE)),
    "plate under sheer cloth": lambda: paint((flower(), (225, 225, 225)), (flower(74, 0), BLUE)),
    "beside markers": lambda: paint((flower(), RED), *marker_layers()),
    "on wood": lambda: paint((flower(), BLUE), table=wood()),
    "on tiles": lambda: paint((flower(), RED), table=tiles()),
    "by the table's edge": lambda: paint((flower(), RED), (ROWS < 30, (40, 40, 40))),
}


@pytest.mark.parametrize("scene", SCENES)
def test_one_setting_finds_the_true_area(scene):
    found = find(SCENES[scene]())
    assert found.area_px == pytest.approx(flower_area(), rel=0.02)
    assert overlap(found.mask, flower()) > 0.96


@settings(max_examples=8, phases=[Phase.generate])  # shrinking would take minutes
@given(
    radius=st.integers(50, 110),
    folds=st.integers(3, 8),
    centre=st.tuples(st.integers(160, 320), st.integers(160, 200)),
    colour=st.tuples(*[st.integers(0, 90)] * 3),
)
def test_a_plain_cloth_anywhere_is_found_without_warnings(radius, folds, centre, colour):
    found = find(paint((flower(radius, 0.2, folds, centre), colour)))
    assert found.area_px == pytest.approx(flower_area(radius, 0.2), rel=0.02)
    assert found.warnings == ()


@pytest.mark.parametrize("rgb", [paint(), paint(table=wood()), np.zeros((*SHAPE, 3), np.uint8)])
def test_an_empty_table_is_refused(rgb):
    with pytest.raises(InputError, match="no cloth in view"):
        find(rgb)


@pytest.mark.parametrize(
    "layers",
    [
        [(flower(centre=(60, 180)), RED)],
        [(flower(centre=(240, 270)), RED), (flower(centre=(240, 270)) & CHECKS, BLUE)],
        [(polygon((-9, 80), (500, 90), (500, 280), (-9, 270)), RED)],
        [(flower(130, centre=(110, 180)), RED), (flower(25, 0, centre=(150, 180)), TABLE)],
    ],
    ids=["plain", "checks", "both sides", "with a print"],
)
def test_a_cloth_cut_by_the_frame_is_refused(layers):
    with pytest.raises(InputError, match="cut by the frame"):
        find(paint(*layers))


def test_a_sheet_that_touches_the_cloth_along_the_frame_is_left_out():
    cloth = flower(centre=(338, 180), turn=0)
    strip = polygon((455, 40), (474, 40), (474, 320), (455, 320))
    found = find(paint((strip, (250, 250, 250)), (cloth, RED), shadow_blur=0))
    assert found.area_px == pytest.approx(flower_area(), rel=0.03)


def test_a_sharp_shadow_is_left_out_and_a_point_on_it_makes_it_cloth():
    rgb = paint((flower(), RED), shadow_blur=1)
    found = find(rgb)
    assert found.area_px == pytest.approx(flower_area(), rel=0.02)
    assert "shadow" in " ".join(found.warnings)
    assert find(rgb, cloth=[(115, 170)]).area_px > 1.1 * flower_area()


def test_a_pale_half_is_cloth_and_no_point_on_the_cloth_changes_a_right_outline():
    whole = polygon((100, 90), (380, 90), (380, 270), (100, 270))
    rgb = paint((whole, (212, 204, 176)), (whole & (COLUMNS < 240), BLUE), shadow_blur=0)
    found = find(rgb)
    assert (overlap(found.mask, whole) > 0.98, found.warnings) == (True, ())
    for points in ([(150, 180)], [(300, 100)], [(150, 180), (370, 260)]):
        assert np.array_equal(find(rgb, cloth=points).mask, found.mask)


def test_a_fold_lost_through_a_gap_in_its_edge_brings_a_warning():
    body, hem = flower(80, 0, centre=(180, 180)), np.zeros(SHAPE, np.uint8)
    cv2.rectangle(hem, (240, 140), (350, 220), 1, 2)
    hem[175:185, 340:] = 0
    found = find(paint((hem > 0, BLUE), (body, BLUE), shadow_blur=0))
    assert "missed fold" in " ".join(found.warnings)
    assert found.rival[180, 300]


def test_a_point_chooses_between_two_cloths():
    small = flower(55, centre=(400, 180))
    rgb = paint((flower(65, centre=(200, 180)), RED), (small, BLUE))
    assert "another large object" in " ".join(find(rgb).warnings)
    chosen = find(rgb, cloth=[(400, 180)])
    assert overlap(chosen.mask, small) > 0.95
    assert chosen.warnings == ()


def test_a_table_point_floods_a_mat():
    mat = polygon((60, 25), (420, 25), (420, 335), (60, 335))
    rgb = paint((mat, (20, 110, 60)), (flower(), RED))
    assert find(rgb, table=[(80, 50)]).area_px == pytest.approx(flower_area(), rel=0.02)


def test_a_point_outside_the_photo_is_refused():
    with pytest.raises(InputError, match="outside its 480 x 360"):
        find(paint(), cloth=[(480, 10)])


@pytest.mark.parametrize("white", [1, 255])
def test_a_users_mask_of_any_size_is_taken_with_its_holes_filled(tmp_path, white):
    mask = np.kron(flower() & ~HOLES, np.full((2, 2), white, np.uint8))
    found = find(paint(), mask=save(tmp_path / "mask.png", mask))
    assert (found.method, found.area_px) == ("mask", pytest.approx(flower().sum()))


def test_a_mask_of_other_proportions_is_refused(tmp_path):
    with pytest.raises(InputError, match="proportions"):
        find(paint(), mask=save(tmp_path / "mask.png", flower().T))


@pytest.fixture
def unreachable_model(monkeypatch):
    def load_model(name):
        raise InputError(f"cannot load the model {name}")

    monkeypatch.setattr(sam, "installed", lambda: True)
    monkeypatch.setattr(sam, "load_model", load_model)


def test_without_its_default_model_auto_warns_and_goes_on(unreachable_model):
    found = segment(as_photo(SCENES["dark on light"]()))
    assert found.method == "opencv"
    assert "used OpenCV alone" in found.warnings[0]


@pytest.mark.parametrize("choice", [{"method": "sam"}, {"model": "my/folder"}])
def test_a_model_that_was_asked_for_is_never_skipped(unreachable_model, choice):
    with pytest.raises(InputError, match="cannot load"):
        segment(as_photo(paint()), PhotoSettings(**choice))


@pytest.mark.parametrize(("echoes", "warning"), [(True, "shadow"), (False, "overlap by only 8")])
def test_a_sharp_shadow_brings_a_warning_whatever_the_model_says(monkeypatch, echoes, warning):
    shadowed = flower() | np.roll(flower(), (22, -18), (0, 1))
    monkeypatch.setattr(sam, "load_model", lambda name: None)
    monkeypatch.setattr(sam, "outline", lambda _, rgb, rough, hints: rough if echoes else shadowed)
    found = segment(as_photo(paint((flower(), RED), shadow_blur=1)), PhotoSettings(method="sam"))
    assert (found.method, warning in found.warnings[0]) == ("sam", True)


@needs_model
def test_the_model_finds_the_true_area():
    found = segment(as_photo(SCENES["plate under sheer cloth"]()))
    assert found.method == "sam"
    assert found.area_px == pytest.approx(flower_area(), rel=0.03)


@needs_model
@pytest.mark.parametrize(
    ("layers", "cause"), [([], "no cloth"), ([(flower(centre=(60, 180)), RED)], "cut by the frame")]
)
def test_the_model_refuses_what_opencv_does(layers, cause):
    with pytest.raises(InputError, match=cause):
        segment(as_photo(paint(*layers)))


@needs_model
def test_the_model_needs_no_outline_from_opencv():
    rgb, nothing = paint((flower(), RED), (ROWS < 70, (40, 40, 40))), np.zeros(SHAPE, bool)
    model = sam.load_model(PhotoSettings().model)
    assert overlap(sam.outline(model, rgb, nothing, Hints()), flower() & (ROWS >= 70)) > 0.95


@needs_model
def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(InputError, match="cannot load the model"):
        sam.load_model(str(tmp_path))


def test_a_garment_that_nearly_fills_the_frame_keeps_its_print_and_has_no_warning():
    shirt = polygon(
        (12, 14), (468, 14), (468, 150), (390, 150), (390, 346), (90, 346), (90, 150), (12, 150)
    )
    rgb = paint((shirt, RED), (flower(70), BLUE), shadow_blur=0)
    found = find(rgb, cloth=[(240, 180)])
    assert (overlap(found.mask, shirt) > 0.98, found.warnings) == (True, ())
