"""Photos with more in them than a cloth on a plain table, and pictures that are no photos."""

import cv2
import numpy as np
import pytest
from cloth.clutter import KINDS
from cloth.photos import OPENCV, SHAPE, as_photo, flower, flower_area, paint, polygon, save

from sograb_ros.cloth.masks import filled, grow, largest, overlap
from sograb_ros.cloth.photo import load_photo
from sograb_ros.cloth.photo_ratio import final_ratio
from sograb_ros.cloth.segmentation import Guidance, segment
from sograb_ros.errors import InputError

RED, BLUE = (170, 30, 50), (30, 50, 130)
ROWS, COLUMNS = np.indices(SHAPE)


def find(rgb, **guidance):
    return segment(as_photo(rgb), OPENCV, Guidance(**guidance))


def cluttered(kind, *layers, seed=1):
    hidden = layers[0][0] if layers else flower()
    return KINDS[kind](paint(*layers), hidden, np.random.default_rng(seed))


@pytest.mark.parametrize("kind", ["border", "table_edge", "robot", "lines"])
def test_a_cloth_is_found_among_other_things(kind):
    assert overlap(find(cluttered(kind, (flower(), RED))).mask, flower()) > 0.96


def test_a_point_settles_between_a_mat_and_what_lies_on_it():
    mat = polygon((90, 40), (390, 40), (390, 320), (90, 320))
    rgb = paint((mat, (20, 110, 60)), (flower(), RED))
    assert "one thing lies on another" in find(rgb).warnings[0]
    assert overlap(find(rgb, cloth=[(240, 180)]).mask, flower()) > 0.96


def test_a_point_finds_a_cloth_with_no_plain_table_round_it():
    tiles = np.random.default_rng(0).integers((0, 90, 0), (110, 255, 255), (9, 12, 3))
    rgb = paint((flower(), RED), table=np.kron(tiles, np.ones((40, 40, 1))), shadow_blur=0)
    assert overlap(find(rgb, cloth=[(240, 180)]).mask, flower()) > 0.96


def test_an_outline_that_follows_the_frame_is_never_taken_in_silence():
    found = find(np.pad(paint()[12:-12, 12:-12], ((12, 12), (12, 12), (0, 0))))
    assert "may be the table or a border" in " ".join(found.warnings)


def test_an_outline_in_a_deepening_shadow_brings_a_warning():
    shade = cv2.GaussianBlur(grow(flower(), 5).astype(np.float32), (0, 0), 5)
    table = (1 - 0.85 * shade)[..., None] * (170, 120, 70)
    found = find(paint((flower(), (45, 45, 50)), table=table, shadow_blur=0))
    assert "shadow" in " ".join(found.warnings)


def test_a_crop_leaves_out_the_rest_and_keeps_the_photos_pixels():
    small = flower(55, centre=(390, 180))
    rgb = paint((flower(centre=(150, 180)), RED), (small, BLUE))
    found = find(rgb, crop=(300, 60, 480, 300), cloth=[(390, 180)], table=[(5, 5)])
    assert (overlap(found.mask, small) > 0.95, found.warnings) == (True, ())
    with pytest.raises(InputError, match="cut by the crop"):
        find(rgb, crop=(380, 60, 480, 300))


@pytest.mark.parametrize(
    ("guidance", "cause"),
    [
        ({"crop": (0, 0, 481, 360)}, "within its 480 x 360"),
        ({"crop": (0, 0, 30, 300)}, "at least 64"),
        ({"crop": (0, 0, 200, 300), "cloth": [(240, 180)]}, "outside the crop"),
    ],
)
def test_a_faulty_crop_is_refused(guidance, cause):
    with pytest.raises(InputError, match=cause):
        find(paint(), **guidance)


def test_the_empty_table_takes_out_a_pattern_and_a_thing_of_the_cloths_colour(tmp_path):
    table = np.where(((ROWS // 45 + COLUMNS // 45) % 2)[..., None], (200, 190, 170), (90, 120, 110))
    box = (polygon((320, 120), (470, 120), (470, 240), (320, 240)), RED)
    empty = paint(box, table=table, shadow_blur=0)
    dimmer = (0.85 * paint(box, (flower(), RED), table=table, shadow_blur=0)).astype(np.uint8)
    found = find(dimmer, empty=save(tmp_path / "empty.jpg", np.roll(empty, 1, 0), quality=92))
    assert found.area_px == pytest.approx((flower() & ~box[0]).sum(), rel=0.03)

    moved = save(tmp_path / "moved.png", np.roll(empty, (9, 9), (0, 1)))
    assert "does not line up" in find(paint((flower(), RED)), empty=moved).warnings[-1]
    with pytest.raises(InputError, match="480 x 360"):
        find(dimmer, empty=save(tmp_path / "other.png", empty[:300]))


DEPTH_MM = np.where(COLUMNS < 450, 900 + ROWS - 8 * flower(), 0)
DEPTH_MAPS = {
    "millimetres.png": DEPTH_MM.astype(np.uint16),
    "metres.tif": np.where(DEPTH_MM, DEPTH_MM / 1000, np.nan).astype(np.float32),
    "bytes.png": (DEPTH_MM / 6).astype(np.uint8),
    "coloured.jpg": cv2.applyColorMap(
        (ROWS // 2 + 9 * flower()).astype(np.uint8), cv2.COLORMAP_JET
    ),
}


@pytest.mark.parametrize("name", DEPTH_MAPS)
def test_a_depth_map_is_refused_unless_it_comes_with_a_mask(tmp_path, name):
    photo = load_photo(save(tmp_path / name, DEPTH_MAPS[name]))
    with pytest.raises(InputError, match=r"is a depth map.*--mask"):
        segment(photo, OPENCV)
    masked = segment(photo, OPENCV, Guidance(save(tmp_path / "mask.png", flower())))
    assert masked.area_px == pytest.approx(flower().sum())


def test_a_grey_photo_of_a_black_cloth_is_no_depth_map_and_deep_grey_is_doubted(tmp_path):
    grey = paint((flower(), (0, 0, 0)))[..., 0]
    assert not load_photo(save(tmp_path / "a.png", grey)).depth_sign
    found = segment(load_photo(save(tmp_path / "b.png", grey * np.uint16(16))), OPENCV)
    assert found.area_px == pytest.approx(flower_area(), rel=0.02)
    assert "if it is a depth map" in found.warnings[-1]


def test_the_real_photos_that_once_went_wrong(shared_data):
    cases = shared_data.parent / "cases" / "cloth"
    if not cases.is_dir():
        pytest.skip("../shared/cases is absent")

    def real(name):
        return segment(load_photo(cases / name), OPENCV)

    ratio = final_ratio(real("border_before.jpg"), real("border_after.jpg"))
    assert (ratio.final_ratio, ratio.warnings) == (pytest.approx(0.775, abs=0.005), [])
    hoodie = real("table_edge.jpg")
    red, green, _ = np.moveaxis(hoodie.photo.rgb.astype(int), 2, 0)
    by_hue = filled(largest(red > 1.5 * green + 10))
    assert hoodie.area_px == pytest.approx(by_hue.sum(), rel=0.05)
    assert overlap(hoodie.mask, by_hue) > 0.9
    assert hoodie.skewed_table
    shorts = real("shadow_on_wood.jpg")  # 352,800 pixels with their shadow, which adds 7.7 %
    assert shorts.area_px == pytest.approx(352_800 / 1.077, rel=0.05)
    with pytest.raises(InputError, match="depth map"):
        real("depth_before.png")


@pytest.mark.parametrize(
    ("name", "points"),
    [
        ("jacket", [(60, 300), (350, 300), (150, 300)]),
        ("jumper", [(260, 180)]),
        ("skirt", [(200, 350)]),
        ("tshirt", [(200, 250)]),
    ],
)
def test_real_garments_keep_their_pale_parts_with_or_without_points(shared_data, name, points):
    folder = shared_data.parent / "cases" / "materials" / "cloth"
    if not folder.is_dir():
        pytest.skip("../shared/cases is absent")
    photo = load_photo(folder / f"{name}.jpg")
    truth = segment(photo, OPENCV, Guidance(folder / f"{name}_mask.png"))  # model-labelled, to 3 %
    found = segment(photo, OPENCV)
    assert overlap(found.mask, truth.mask) > 0.93
    assert np.array_equal(segment(photo, OPENCV, Guidance(cloth=points)).mask, found.mask)


def test_a_cloth_that_divides_its_table_is_not_halved():
    cloth = flower(110, 0.3, 2, turn=np.pi / 2)
    floor = (ROWS < 42) | (ROWS > 318)
    found = find(paint((floor, (60, 70, 60)), (cloth, RED), shadow_blur=0))
    assert overlap(found.mask, cloth) > 0.96
