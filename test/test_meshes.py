"""Mesh files as CAD programs and editors save them."""

import codecs
import io
import re
import zipfile
from contextlib import suppress

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st

from sograb_ros.errors import InputError
from sograb_ros.grasp.body.subject import mesh_of
from sograb_ros.grasp.objects import ObjectSpec
from sograb_ros.grasp.settings import BodySettings
from sograb_ros.grasp.shapes import object_mesh
from sograb_ros.meshes import read_mesh, read_triangles

BRICK = trimesh.creation.box((4.5, 2.5, 1.5))
FILES = {
    "a.obj": re.sub(r"#.*\n", "", BRICK.export(file_type="obj")).encode(),
    "a.off": BRICK.export(file_type="off").encode(),
    "text.ply": BRICK.export(file_type="ply", encoding="ascii"),
    "binary.ply": BRICK.export(file_type="ply"),
    "text.stl": BRICK.export(file_type="stl_ascii").encode(),
    "binary.stl": BRICK.export(file_type="stl"),
    "a.dae": BRICK.export(file_type="dae"),
    "a.glb": BRICK.export(file_type="glb"),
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


def prism(outline):
    """Return the vertices and polygons of an anticlockwise outline, 2 high."""
    count = len(outline)
    vertices = [(x, y, z) for z in (0, 2) for x, y in outline]
    walls = [[i, (i + 1) % count, (i + 1) % count + count, i + count] for i in range(count)]
    return vertices, [list(range(count))[::-1], list(range(count, 2 * count)), *walls]


def lines(rows, start=""):
    return "".join(f"{start}{' '.join(map(str, row))}\n" for row in rows)


def obj(vertices, faces, first=1):
    return lines(vertices, "v ") + lines(([i + first for i in face] for face in faces), "f ")


def off(vertices, faces):
    counts = f"OFF\n{len(vertices)} {len(faces)} 0\n"
    return counts + lines(vertices) + lines([len(face), *face] for face in faces)


def ply(vertices, faces):
    header = f"ply\nformat ascii 1.0\nelement vertex {len(vertices)}\n"
    header += lines("xyz", "property float ") + f"element face {len(faces)}\n"
    header += "property list uchar int vertex_index\nend_header\n"
    return header + off(vertices, faces).split("\n", 2)[2]


def dae(vertices, faces, unit=""):
    return f"""<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset>{unit}</asset><library_geometries><geometry id="g"><mesh><source id="s">
<float_array id="a" count="{3 * len(vertices)}">{lines(vertices)}</float_array>
<technique_common><accessor source="#a" count="{len(vertices)}" stride="3">
<param name="X" type="float"/><param name="Y" type="float"/><param name="Z" type="float"/>
</accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#s"/></vertices>
<polylist count="{len(faces)}"><input semantic="VERTEX" source="#v" offset="0"/>
<vcount>{lines([map(len, faces)])}</vcount><p>{lines(faces)}</p></polylist>
</mesh></geometry></library_geometries><library_visual_scenes><visual_scene id="all">
<node><instance_geometry url="#g"/></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#all"/></scene></COLLADA>"""


def three_mf(unit):
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(BRICK.export(file_type="3mf"))) as given:
        model = given.read("3D/3dmodel.model").replace(b'unit="millimeter"', unit)
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("3D/3dmodel.model", model)
    return packed.getvalue()


@pytest.mark.parametrize("write", [obj, off, ply, dae])
@pytest.mark.parametrize(
    ("outline", "area", "perimeter"),
    [
        ([(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)], 7, 16),  # a U
        ([(0, 0), (1, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2), (0, 1)], 3, 8),  # with straights
        ([(0, 0), (4, 3), (8, 0), (4, 7.5)], 18, 27),  # a dart
    ],
)
def test_concave_polygons_keep_their_outline(tmp_path, write, outline, area, perimeter):
    for first in range(len(outline)):
        text = write(*prism(outline[first:] + outline[:first]))
        (path := tmp_path / f"a.{write.__name__}").write_text(text)
        mesh = read_triangles(path)
        assert mesh.is_volume
        assert (mesh.volume, mesh.area) == pytest.approx((2 * area, 2 * area + 2 * perimeter))


def test_negative_indices_count_back_from_each_groups_last_vertex(tmp_path):
    small, large = (prism([(x, 0), (2 * x, 0), (2 * x, x), (x, x)]) for x in (1, 3))
    text = obj(*small, first=-8) + obj(*large, first=-8).replace(" -1", " \\\n-1//-1")
    assert read(tmp_path, "a.obj", text.encode()).volume == pytest.approx(2 + 18)
    for first in 0, -9:
        with pytest.raises(InputError, match="before the first"):
            read(tmp_path, "a.obj", obj(*small, first=first).encode())


@pytest.mark.parametrize(
    ("name", "content", "given", "metres"),
    [
        ("a.stl", FILES["binary.stl"], "in", 0.0254),
        ("a.obj", FILES["a.obj"], "cm", 0.01),
        ("a.dae", dae(BRICK.vertices, BRICK.faces, '<unit meter="0.01"/>').encode(), "mm", 0.01),
        ("a.dae", dae(BRICK.vertices, BRICK.faces, '<unit meter="1"/>').encode(), "mm", 1),
        ("a.dae", dae(BRICK.vertices, BRICK.faces).encode(), "mm", 0.001),
        ("a.glb", FILES["a.glb"], "mm", 1),
        ("a.3mf", three_mf(b""), "m", 0.001),
        ("a.3mf", three_mf(b'unit="micron"'), "m", 1e-6),
        ("a.3mf", three_mf(b'unit="centimeter"'), "m", 0.01),
        ("a.3mf", three_mf(b'unit="inch"'), "mm", 0.0254),
        ("a.3mf", three_mf(b'unit="foot"'), "mm", 0.3048),
        ("a.3mf", three_mf(b'unit="meter"'), "mm", 1),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_a_declared_unit_wins_over_a_given_one(tmp_path, name, content, given, metres):
    (path := tmp_path / name).write_bytes(content)
    mesh = mesh_of(BodySettings(mesh_units=given), {"mesh": path})
    assert mesh.extents / metres == pytest.approx([4.5, 2.5, 1.5])
    assert object_mesh(ObjectSpec(name="a", mesh=path, width=0.045)).volume == pytest.approx(
        0.045 * 0.025 * 0.015
    )


def cube(side, x=0):
    return trimesh.creation.box([side] * 3).apply_translation([x, 0, 0])


@pytest.mark.parametrize(
    ("parts", "volume"),
    [
        ([cube(2), cube(1, 5)], 9),
        ([cube(2), cube(2, 2)], 16),  # halves that share a face
        ([cube(2), cube(1, 0.6)], 9),  # one juts out of the other, and counts whole
        ([cube(2), cube(4)], 56),  # a cavity
        ([cube(2), cube(4), cube(1)], 57),  # and a loose core in it
        ([trimesh.creation.annulus(2, 4, 2, 4), trimesh.creation.box([6, 0.5, 1])], 51),  # a spoke
    ],
)
def test_parts_enclose_one_solid_whichever_way_they_face(tmp_path, parts, volume):
    for flips in np.ndindex(*[2] * len(parts)):
        shells = [
            trimesh.Trimesh(part.vertices, part.faces[:, :: 1 - 2 * flip])
            for part, flip in zip(parts, flips, strict=True)
        ]
        mesh = read(tmp_path, "a.stl", trimesh.util.concatenate(shells).export(file_type="stl"))
        assert mesh.is_volume and mesh.volume == pytest.approx(volume)


def test_single_triangles_that_face_inward_are_turned(tmp_path):
    hollow = cube(4) + cube(2)
    hollow.faces[::3] = hollow.faces[::3, ::-1]
    assert read(tmp_path, "a.stl", hollow.export(file_type="stl")).volume == pytest.approx(56)


def test_a_bore_that_a_crack_parts_from_the_rest_still_faces_inward(tmp_path):
    tube = trimesh.creation.annulus(0.1, 4, 20, 4)
    corners = tube.triangles.copy()
    corners[(np.abs(corners[..., :2]) < 1).all(axis=(1, 2))] *= 1.00001
    cracked = trimesh.Trimesh(**trimesh.triangles.to_kwargs(corners)).export(file_type="stl")
    assert read(tmp_path, "a.stl", cracked).volume == pytest.approx(20 * (32 - 0.02))


def test_a_binary_ply_of_mixed_polygons_is_named(tmp_path):
    vertices, faces = prism([(0, 0), (1, 0), (0, 1)])
    header = ply(vertices, faces).replace("ascii", "binary_little_endian").split("end_header")[0]
    body = np.array(vertices, "<f4").tobytes()
    body += b"".join(bytes([len(face)]) + np.array(face, "<i4").tobytes() for face in faces)
    with pytest.raises(InputError, match="mixes triangles with other polygons"):
        read(tmp_path, "a.ply", f"{header}end_header\n".encode() + body)
