import json
import math
import re
from pathlib import Path

import cv2
import numpy as np
import pytest
from cloth.photos import flower, flower_area, marker_layers, paint, polygon, save
from hypothesis import given
from hypothesis import strategies as st

from sograb_ros.cloth import sam
from sograb_ros.cloth.drape import count_folds

RED, CARD = (170, 30, 50), (150, 105, 50)
DRAPE = ("--size-cm", "25x30", "--plate-cm", "15")  # the drawn plate, at 10 pixels a centimetre


@pytest.fixture
def cloth(sograb, tmp_path, monkeypatch):
    """Run `sograb cloth ... --json` in an empty folder, without the model."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sam, "installed", lambda: False)

    def run(*arguments):
        status, output, errors = sograb("cloth", *arguments, "--json")
        assert status == 0, errors
        return json.loads(output)

    return run


def stiffness(area_px):
    return (area_px / 100 - math.pi * 7.5**2) / (25 * 30 - math.pi * 7.5**2)


def test_repeated_drapes_give_their_mean_spread_folds_and_overlays(cloth):
    radii, photos = (95, 100, 105), []
    for radius in radii:
        Path(str(radius)).mkdir()
        photos.append(save(f"{radius}/drape.jpg", paint((flower(radius), RED))))
    plate = save("plate.jpg", paint((flower(75, 0), CARD)))
    result = cloth("drape", *photos, *DRAPE, "--scale-photo", plate)
    truth = [stiffness(flower_area(radius)) for radius in radii]
    assert result["px_per_cm2"] == pytest.approx(100, rel=0.01)
    assert result["stiffness"] == pytest.approx(np.mean(truth), abs=0.01)
    assert result["stiffness_sd"] == pytest.approx(np.std(truth, ddof=1), abs=0.003)
    assert (result["folds"], result["warnings"]) == (6, [])
    assert len(list(Path("overlays").iterdir())) == 4


@given(st.integers(3, 12), st.floats(0.08, 0.3), st.floats(0, 7))
def test_folds_are_counted_at_any_turn(folds, depth, turn):
    assert count_folds(flower(depth=depth, folds=folds, turn=turn)) == folds


def test_markers_beside_the_cloth_give_the_scale(cloth):
    photo = save("a.png", paint((flower(), RED), *marker_layers(side=48)))
    result = cloth("drape", photo, *DRAPE, "--marker-cm", "4,8")
    assert result["draped_area_cm2"] == pytest.approx(flower_area() / 100, rel=0.03)
    assert (result["drapes"][0]["scale_source"], result["warnings"]) == ("markers", [])


def test_markers_below_the_plate_bring_a_warning(cloth):
    markers = marker_layers(side=36)
    plate = save("plate.png", paint((flower(75, 0), CARD), *markers))
    result = cloth("scale", plate, "--plate-cm", 15)
    assert result["px_per_cm2"] == pytest.approx(100, rel=0.01)
    assert result["markers_px_per_cm2"] == pytest.approx(7.2**2, rel=0.03)
    assert "not at one height" in result["warnings"][0]
    assert result["warning_codes"] == ["scales_disagree"]
    draped = save("a.png", paint((flower(), RED), *markers))
    assert "plate's height" in cloth("drape", draped, *DRAPE)["warnings"][0]


def test_with_no_scale_the_plate_is_inferred_from_the_outline_with_a_warning(cloth):
    result = cloth("drape", save("a.png", paint((flower(), RED))), *DRAPE)
    assert result["stiffness"] == pytest.approx(stiffness(flower_area()), abs=0.02)
    assert "lower bound" in result["warnings"][0]
    assert result["warning_codes"] == ["scale_guessed"]


def test_a_drape_that_is_larger_than_its_cloth_is_refused_unless_by_an_outlines_error(
    cloth, sograb
):
    command = "drape", save("a.png", paint((flower(), RED))), *DRAPE, "--px-per-cm2"
    status, _, errors = sograb("cloth", *command, 30)
    assert status == 2 and re.search("a.png: .*check the scale", errors)
    assert Path("overlays/a.overlay.jpg").exists()
    assert cloth(*command, flower_area() / 750 / 1.02)["stiffness"] == 1


def test_departures_from_the_standard_test_are_each_warned_of_once(cloth):
    photos = save("a.png", paint((flower(), RED))), save("b.png", paint((flower(), RED)))
    scale = save("plate.png", paint((flower(75, 0), CARD))[:, 40:-40])
    result = cloth("drape", *photos, "--size-cm", "40x60", "--plate-cm", 15, "--scale-photo", scale)
    sizes = ["photo_sizes_differ"] * 2  # one for each photo
    assert result["warning_codes"] == ["plate_not_standard", "cloth_too_long", *sizes]
    assert "is 24 cm" in result["warnings"][0]


FLAT = polygon((120, 100), (360, 100), (360, 260), (120, 260))


def test_the_ratio_takes_a_mask_or_a_point_for_either_photo(cloth):
    before = save("before.png", paint())
    after = save("after.png", paint((flower(70), RED), (flower(40, centre=(410, 90)), RED)))
    masks = ("--mask", save("mask.png", FLAT), "--mask", "-")
    result = cloth("ratio", before, after, *masks, "--point", "2:410,90")
    assert result["final_ratio"] == pytest.approx(flower_area(40) / FLAT.sum(), abs=0.005)


@pytest.mark.parametrize(("crease", "truth"), [(240, 1), (200, 0.5), (270, 1)])
def test_a_fold_gives_the_share_that_its_top_half_covers(cloth, crease, truth):
    far = max(360, 2 * crease - 120)
    folded = polygon((crease, 100), (far, 100), (far, 260), (crease, 260))
    photos = save("a.png", paint((FLAT, RED))), save("b.png", paint((folded, RED)))
    result = cloth("ratio", *photos, "--fold")
    assert (result["final_ratio"], result["warnings"]) == (pytest.approx(truth, abs=0.02), [])


def test_a_resized_photo_keeps_its_ratio(cloth):
    rgb = paint((flower(), RED))
    result = cloth("ratio", save("a.png", rgb), save("b.png", cv2.resize(rgb, (720, 540))))
    assert result["final_ratio"] == pytest.approx(1, abs=0.01)
    assert [each["method"] for each in result["outlines"]] == ["opencv"] * 2


def test_readings(cloth):
    pulled = cloth("elasticity", "--rest-cm", 20, 30, "--stretched-cm", "24,5", 33)
    assert pulled["elasticity_by_line"] == pytest.approx([0.225, 0.1])
    assert cloth("friction", "--height-cm", 30, "--length-cm", 50)["friction"] == pytest.approx(
        0.75
    )
    plate = cloth("plate", "--size-cm", "90 X 50", "--out", "print/plate.pdf")
    assert plate == {"plate_cm": 27, "halvings": 1, "size_cm": [45, 50]}
    assert Path("print/plate.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("drape empty.png --size-cm 17x23 --plate-cm 10", "no cloth in view"),
        ("ratio cut.png cut.png", "cut by the frame.*overlays/cut.overlay.jpg"),
        ("drape cut.png --size-cm 17x23 --plate-cm 20", "must be smaller than the cloth"),
        ("drape cut.png --size-cm 17 --plate-cm 10", "such as 17x23"),
        ("drape cut.png --size-cm 17x23 --plate-cm nan", "number above 0"),
        ("drape cut.png --size-cm 17x23 --plate-cm 10 --px-per-cm2 4,111", "ambiguous"),
        ("ratio cut.png cut.png --mask cut.png", "once for each"),
        ("ratio cut.png cut.png --point 3:10,10", "for photo 3"),
        ("ratio cut.png cut.png --method sam", "install the sam extra"),
        ("scale empty.png --plate-cm 10", "no round plate and no ArUco marker"),
        ("friction --height-cm 70 --length-cm 60", "less than its length"),
        ("elasticity --rest-cm 20 30 --stretched-cm 24", "for each"),
        ("sets --out cloths.csv", "in .html"),
    ],
)
def test_bad_input_gets_one_line(cloth, sograb, command, cause):
    for name, layers in {"empty.png": [], "cut.png": [(flower(centre=(60, 180)), RED)]}.items():
        if name in command:
            save(name, paint(*layers))
    sam.load_model.cache_clear()
    status, output, errors = sograb("cloth", *command.split())
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert re.search(cause, errors)
