"""Mesh files as CAD programs and editors save them."""

import codecs
import re
from contextlib import suppress

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st

from sograb_ros.errors import InputError
from sograb_ros.meshes import read_mesh

BRICK = trimesh.creation.box((4.5, 2.5, 1.5))
FILES = {
    "a.obj": re.sub(r"#.*\n", "", BRICK.export(file_type="obj")).encode(),
    "a.off": BRICK.export(file_type="off").encode(),
    "text.ply": BRICK.export(file_type="ply", encoding="ascii"),
    "binary.ply": BRICK.export(file_type="ply"),
    "text.stl": BRICK.export(file_type="stl_ascii").encode(),
    "binary.stl": BRICK.export(file_type="stl"),
}


def read(folder, name, content):
    (folder / name).write_bytes(content)
    return read_mesh(folder / name)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("a.obj", lambda text: codecs.BOM_UTF8 + text),
        ("a.obj", lambda text: text.replace(b" ", b"\t")),
        ("a.obj", lambda text: text.replace(b"\n", b" # W\xfcrfel\r\n  ")),
        ("text.ply", lambda text: text.replace(b"comment", b"comment W\xfcrfel")),
        ("binary.ply", lambda data: data.replace(b"comment", b"comment W\xfcrfel")),
        ("a.obj", lambda text: text.replace(b"\nf", b"\n  f", 1)),
        ("text.ply", lambda text: text.replace(b"format", b"comment first\nformat")),
        ("text.stl", lambda text: re.sub(rb"normal .*", b"normal 1.#QNAN 0 0", text)),
        ("text.stl", bytes.upper),
        ("binary.stl", lambda data: b"solid" + data[5:] + b"\0\n"),
    ],
)
def test_the_way_a_mesh_was_saved_changes_nothing(tmp_path, caplog, name, change):
    assert read(tmp_path, name, change(FILES[name])).volume == pytest.approx(4.5 * 2.5 * 1.5)
    assert not caplog.records


@pytest.mark.parametrize("name", ["a.obj", "a.off", "text.stl"])
def test_decimal_commas_are_named(tmp_path, name):
    with pytest.raises(InputError, match="decimal commas"):
        read(tmp_path, name, FILES[name].replace(b".", b","))


@pytest.mark.parametrize("lost", [3, 8, 20])
def test_a_text_ply_that_lacks_its_last_faces_is_refused(tmp_path, lost):
    with pytest.raises(InputError, match="cut short"):
        read(tmp_path, "text.ply", FILES["text.ply"][:-lost])


@given(st.floats(0, 1), st.binary(max_size=4), st.integers(0, 30))
def test_a_mangled_mesh_is_read_or_refused(tmp_path_factory, share, junk, cut):
    for name, content in FILES.items():
        place, folder = int(share * len(content)), tmp_path_factory.getbasetemp()
        with suppress(InputError):
            mesh = read(folder, name, content[:place] + junk + content[place + cut :])
            assert np.isfinite(mesh.vertices).all() and mesh.area > 0
