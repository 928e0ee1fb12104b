"""The cloth paper's own photos and figures."""

import csv
from statistics import fmean, median

import numpy as np
import pytest
from cloth.clutter import KINDS
from cloth.photos import OPENCV, as_photo

from sograb_ros.cloth.masks import grow, overlap
from sograb_ros.cloth.photo import fit, load_mask, load_photo, resize_mask
from sograb_ros.cloth.photo_ratio import final_ratio
from sograb_ros.cloth.properties import drape_stiffness
from sograb_ros.cloth.references import AXES, PUBLISHED_SETS
from sograb_ros.cloth.scale import measure_scale
from sograb_ros.cloth.segmentation import segment


@pytest.fixture
def drapes(shared_data):
    return shared_data / "cloth_drape"


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def find(path):
    return segment(load_photo(path), OPENCV)


def test_all_31_areas_match_as_closely_as_the_manual_says(drapes):
    errors, warned = [], 0
    for row in rows(drapes / "expected.csv"):
        found = find(drapes / row["set"] / f"{row['object']}.jpg")
        area = found.area_px / float(row["authors_px2_per_cm2"])
        errors.append(100 * abs(area / float(row["authors_area_cm2"]) - 1))
        warned += bool(found.warnings)
    assert len(errors) == 31
    assert round(max(errors), 1) <= 2.8
    assert round(median(errors), 1) <= 0.9
    assert warned <= 1


def test_three_drapes_of_one_cloth_agree_within_one_percent(drapes):
    areas = [find(drapes / f"repeats/brown10_{repeat}.jpg").area_px for repeat in (1, 2, 3)]
    assert areas == pytest.approx([fmean(areas)] * 3, rel=0.01)


@pytest.mark.parametrize(("name", "area"), [("black_flowers_v", 199), ("white_thin_h", 268)])
def test_full_size_photos_match(drapes, name, area):
    found = find(drapes / "fullsize" / f"{name}.jpg")
    assert found.area_px / (370 / 0.09) == pytest.approx(area, rel=0.015)


def test_their_areas_give_their_stiffness(drapes):
    for row in rows(drapes / "expected.csv"):
        size = float(row["short_cm"]) / 100, float(row["long_cm"]) / 100
        area, plate = float(row["authors_area_cm2"]) / 1e4, float(row["plate_cm"]) / 100
        published = float(row["authors_stiffness_pct"]) / 100
        assert drape_stiffness(area, size, plate) == pytest.approx(published, abs=0.003), row


def test_the_plate_overrules_markers_on_the_table(drapes):
    scale = measure_scale(load_photo(drapes / "EOS/calib_aruco_and_plate11.jpg"), 0.11, 5)
    assert scale.px_per_cm2 == pytest.approx(658, rel=0.015)
    assert scale.markers_px_per_cm2 == pytest.approx(370, rel=0.015)
    assert "markers" in scale.warnings[0]


@pytest.mark.parametrize(
    ("name", "truth"), [("DOS/calib_aruco.jpg", 1047), ("fullsize/aruco.jpg", 370 / 0.09)]
)
def test_markers_alone_give_their_scale(drapes, name, truth):
    assert measure_scale(load_photo(drapes / name), 0.1, 5).px_per_cm2 == pytest.approx(
        truth, rel=0.03
    )


def test_the_placing_ratios_match(shared_data):
    flat = find(shared_data / "cloth_placing/1success.png")
    for name, truth in {"p4": 1.019, "p6": 0.885, "p7": 0.968, "p9": 0.889}.items():
        (path,) = (shared_data / "cloth_placing").glob(f"A_{name}_*.png")
        ratio = final_ratio(flat, find(path))
        assert (ratio.final_ratio, ratio.warnings) == (pytest.approx(truth, abs=0.002), [])


def test_the_shipped_ranges_are_the_published_ones(drapes):
    table = {row[""].lower(): row for row in rows(drapes / "tables/object_sets_data.csv")}
    for axis in AXES:
        _, *published = table[axis.name.replace("colour", "color")].values()
        shipped = [spans[axis.name] for spans in PUBLISHED_SETS.values()]
        assert [*shipped, axis.full_scale] == list(map(float, published))


@pytest.mark.parametrize(
    ("kind", "number"), [("whole_table", 0), ("lines", 11), ("table_edge", 15)]
)
def test_a_drape_among_hard_clutter_is_right_or_warned_of(drapes, kind, number):
    path = sorted(drapes.glob("*/*_mask.png"))[2 * number]
    photo = load_photo(path.with_name(path.name.replace("_mask.png", ".jpg")))
    rgb = fit(photo.rgb, 720)
    truth = resize_mask(load_mask(path, photo), rgb.shape)
    drawn = KINDS[kind](rgb, grow(truth, -1), np.random.default_rng([number, len(kind)]))
    found = segment(as_photo(drawn), OPENCV)
    assert overlap(found.mask, truth) > 0.9 or (
        found.warnings and overlap(found.rival, truth) > 0.9
    )
