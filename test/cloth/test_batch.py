import json
import math
import re
from pathlib import Path

import pytest
from cloth.photos import flower, flower_area, paint, save

from sograb_ros.cloth import sam
from sograb_ros.cloth.photo_sheet import load_photo_sheet
from sograb_ros.cloth.sheet import load_cloths

RED = (170, 30, 50)


@pytest.fixture
def batch(sograb, tmp_path, monkeypatch):
    """Run `sograb cloth batch` on a sheet in the folder `lab`, without the model."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sam, "installed", lambda: False)
    Path("lab").mkdir()

    def run(text, *arguments):
        Path("lab/photos.csv").write_text(text, "utf-8")
        return sograb("cloth", "batch", "lab/photos.csv", *arguments)

    return run


def stiffness(area_px):
    return (area_px / 100 - math.pi * 7.5**2) / (25 * 30 - math.pi * 7.5**2)


def test_a_sheet_of_photos_becomes_a_cloth_set_and_a_refused_photo_loses_nothing_else(batch):
    save("lab/plate.png", paint((flower(75, 0), (150, 105, 50))))
    save(
        "lab/a.png",
        paint((flower(90, centre=(130, 180)), RED), (flower(80, 0.2, 5, (370, 180)), RED)),
    )
    save("lab/mask.png", flower(100))
    status, output, errors = batch(
        "Name;Photo;Size;Weight (kg);Point;Mask;px per cm2;Rest 2;Stretched 2;Bought at\n"
        "=twill;a.png;25x30;0,035;130 180;;;20;25;market\n"
        "=Twill;a.png;;;;mask.png;;;;\n"
        "satin;absent.png;25x30;;;;;;;\n"
        "felt;;10x10;0,5;;;;;;\n",
        *("--plate-cm", 15, "--scale-photo", "lab/plate.png", "--out", "sets/mine.csv", "--json"),
    )
    assert (status, "1 of 3 cloths" in errors) == (2, True)
    twill, satin, felt = load_cloths(Path("sets/mine.csv"))
    first, second = stiffness(flower_area(90)), stiffness(flower_area(100))
    assert twill.stiffness == pytest.approx((first + second) / 2, abs=0.01)
    assert (twill.name, twill.weight_g) == ("=twill", 35)
    assert twill.elasticity_by_line == pytest.approx((None, 0.25))
    assert twill.photo.samefile("lab/a.png")
    assert (satin.stiffness, felt.weight_g) == (None, 500)
    assert re.search("market(?s:.)*absent.png: No such", Path("sets/mine.csv").read_text("utf-8"))
    assert json.loads(output)["warning_codes"] == ["photo_refused"]
    spread = json.loads(output)["cloths"][0]["stiffness_sd"]
    assert spread == pytest.approx((second - first) / math.sqrt(2), abs=0.005)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,size\na,20x20", "no column 'photo'"),
        ("name,photo\na,a.png", "a: give its size and plate"),
        ("name,photo,size\na,a.png,20x20\na,b.png,20x30", "line 3: .*long_cm is 30.* but 20"),
        ("name,photo,size,plate\na,a.png,20x20,25", "must be smaller"),
        ("name,photo,size,plate,stiffness\na,a.png,20x20,12,0.3", "has a stiffness"),
        ("name,photo,point\na,a.png,640.48", "line 2: point.*such as 640 480"),
        ("name,photo,crop\na,a.png,1 2", "left, top, right and bottom"),
        ("name,photo,scale fhoto\na,a.png,b.png", "did you mean 'scale photo'"),
    ],
)
def test_a_faulty_sheet_is_refused_before_any_photo_is_read(batch, text, cause):
    status, output, errors = batch(text)
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert re.search(cause, errors)


def test_repeats_share_their_cloths_scale_only_if_it_has_just_one(tmp_path):
    path = tmp_path / "photos.csv"
    path.write_text("name,photo,px per cm2\na,1,\na,2,370\nb,3,400\nb,4,\nb,5,410\nc,6,\n")
    scales = [[photo.scale for photo in cloth.photos] for cloth in load_photo_sheet(path)]
    assert scales == [[370, 370], [400, None, 410], [None]]


def test_the_sheet_is_never_overwritten(batch):
    text = "name,photo\na,\n"
    assert batch(text, "--out", "lab/../lab/photos.csv")[0] == 2
    assert Path("lab/photos.csv").read_text() == text


def test_a_point_on_the_command_line_stands_in_and_a_folded_size_is_kept(batch):
    layers = (flower(90, centre=(130, 180)), RED), (flower(80, 0.2, 5, (370, 180)), RED)
    save("lab/a.png", paint(*layers))
    sheet = "name,photo,size,folded size,plate,px per cm2\na,a.png,50x60,25x30,15,100\n"
    _, output, _ = batch(sheet, "--point", "370,180", "--json")
    assert json.loads(output)["cloths"][0]["drapes"][0]["points"] == [[370, 180]]
    (cloth,) = load_cloths(Path("lab/photos_measured.csv"))
    expected = pytest.approx(stiffness(flower_area(80, 0.2)), abs=0.01)
    assert (cloth.long_cm, cloth.stiffness) == (60, expected)
