import struct
import zlib

import numpy as np
import pytest
from cloth.photos import flower, paint, save
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

from sograb_ros.cloth.photo import load_photo
from sograb_ros.errors import InputError

UPRIGHT = paint((flower(60, centre=(120, 100)), (30, 50, 130)))


def difference(photo):
    return np.abs(photo.rgb.astype(int) - UPRIGHT).mean()


@pytest.mark.parametrize(
    ("suffix", "orientation", "turns"),
    [("jpg", 1, 0), ("jpg", 6, 1), ("jpg", 3, 2), ("jpg", 8, 3)]
    + [(suffix, 6, 1) for suffix in ("heic", "png", "webp", "tif")],
)
def test_a_phone_held_any_way_gives_an_upright_photo(tmp_path, suffix, orientation, turns):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    options = {"enc_params": {"preset": "ultrafast"}} if suffix == "heic" else {}
    stored = np.rot90(UPRIGHT, turns)
    photo = load_photo(save(tmp_path / f"a.{suffix}", stored, exif=exif.tobytes(), **options))
    assert photo.size == (480, 360)
    assert difference(photo) < 3


def test_areas_are_in_pixels_of_the_original(tmp_path):
    Image.fromarray(UPRIGHT).resize((4000, 3000), Image.NEAREST).save(tmp_path / "a.jpg")
    photo = load_photo(tmp_path / "a.jpg")
    assert photo.rgb.shape == (1200, 1600, 3)
    assert photo.area_of(np.ones((1200, 1600), bool)) == 12e6


def test_sixteen_bits_keep_their_contrast(tmp_path):
    path = save(tmp_path / "a.png", np.where(flower(), 60000, 30000).astype(np.uint16))
    assert np.unique(load_photo(path).rgb).tolist() == pytest.approx([127, 255], abs=1)


def test_transparent_parts_are_black(tmp_path):
    cutout = np.dstack([np.full_like(UPRIGHT, 200), flower() * np.uint8(255)])
    assert np.array_equal(load_photo(save(tmp_path / "a.png", cutout)).rgb[..., 0] > 0, flower())


@pytest.mark.parametrize("side", [12_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(tmp_path, side):
    content = bytearray(save(tmp_path / "a.png", UPRIGHT).read_bytes())
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    (tmp_path / "a.png").write_bytes(content)
    with pytest.raises(InputError, match="limit of 120,000,000 pixels"):
        load_photo(tmp_path / "a.png")


def test_unusable_files_are_named(tmp_path):
    (tmp_path / "notes.jpg").write_text("not a photo")
    (tmp_path / "half.jpg").write_bytes(save(tmp_path / "a.jpg", UPRIGHT).read_bytes()[:3000])
    save(tmp_path / "icon.png", UPRIGHT[:16, :16])
    causes = {"notes.jpg": "not a JPEG", "half.jpg": "truncated", "icon.png": "too few"}
    for name, cause in (causes | {"absent.jpg": "No such file"}).items():
        with pytest.raises(InputError, match=f"{name}.*{cause}"):
            load_photo(tmp_path / name)


@given(
    suffix=st.sampled_from(["jpg", "png"]),
    damage=st.dictionaries(st.integers(0, 700), st.integers(0, 255), min_size=1, max_size=6),
)
def test_a_damaged_file_loads_or_is_refused(tmp_path_factory, suffix, damage):
    path = save(tmp_path_factory.mktemp("damage") / f"a.{suffix}", UPRIGHT[:90, :90])
    content = bytearray(path.read_bytes())
    for place, value in damage.items():
        content[place] = value
    path.write_bytes(content)
    try:
        assert load_photo(path).rgb.shape[2] == 3
    except InputError as error:
        assert str(path) in str(error)
