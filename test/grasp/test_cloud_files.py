from contextlib import suppress

import lzf
import numpy as np
import open3d as o3d
import pytest
from grasp.cloud_files import pcd, ply
from hypothesis import given, settings
from hypothesis import strategies as st

from sograb_ros.errors import InputError
from sograb_ros.grasp.clouds.files import read_cloud

POINTS = np.random.default_rng(0).uniform(-0.03, 0.03, (12, 3)).astype(np.float32)
COLOURS = np.random.default_rng(1).integers(0, 256, (12, 3))
FILES = {
    "text ply": ply(POINTS, COLOURS, "ascii"),
    "ply": ply(POINTS, COLOURS),
    "big-endian ply": ply(POINTS, COLOURS, "binary_big_endian", "double"),
    "text pcd": pcd(POINTS, COLOURS, "ascii"),
    "text pcd, float colour": pcd(POINTS, COLOURS, "ascii", "F"),
    "pcd": pcd(POINTS, COLOURS, "binary", "F"),
    "compressed pcd": pcd(POINTS, COLOURS, "binary_compressed"),
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("clouds") / "scan.ply"

    def read(content, units="m"):
        path.write_bytes(content)
        return read_cloud(path, units)

    return read


@pytest.mark.parametrize("name", FILES)
def test_each_encoding_reads_back(read, name):
    scan = read(FILES[name])
    assert np.array_equal(scan.points, POINTS)
    assert np.array_equal(scan.colours, COLOURS)


@pytest.mark.parametrize("name", ["text ply", "text pcd"])
def test_text_as_windows_saves_it(read, name):
    content = b"\xef\xbb\xbf" + FILES[name].replace(b"\n", b" \r\n\r\n")
    assert np.array_equal(read(content).points, POINTS)


@pytest.mark.parametrize("encoding", ["binary", "binary_compressed"])
def test_padding_and_descriptors_are_passed_over(read, encoding):
    head = "FIELDS bins x y z _\nSIZE 4 4 4 4 1\nTYPE F F F F U\nCOUNT 5 1 1 1 4\nPOINTS 12\nDATA "
    bins = np.ones((12, 5), np.float32)
    body = np.hstack([bins, POINTS, bins[:, :1]]).tobytes()
    if encoding == "binary_compressed":  # field by field, and without the padding
        block = lzf.compress(raw := bins.tobytes() + POINTS.T.tobytes(), 1000)
        body = np.uint32([len(block), len(raw)]).tobytes() + block
    assert np.array_equal(read(f"{head}{encoding}\n".encode() + body).points, POINTS)


def test_real_scans_read_as_in_open3d(shared_data):
    files = [*shared_data.glob("pcl_formats/*.p??"), shared_data / "robocook_dough/K_000.ply"]
    assert len(files) == 12
    for file in files:
        scan, peer = read_cloud(file), o3d.io.read_point_cloud(file, remove_nan_points=True)
        assert np.allclose(scan.points, peer.points, atol=1e-7), file
        assert (scan.colours is not None) == peer.has_colors(), file
        assert scan.colours is None or np.allclose(scan.colours / 255, peer.colors), file


@pytest.mark.parametrize("name", FILES)
def test_a_file_cut_anywhere_before_its_last_number_is_refused(read, name):
    content = FILES[name]
    end = content.rindex(b" ") + 1 if "text" in name else len(content)
    for size in [*range(0, end, 7), end - 1]:
        with pytest.raises(InputError, match=r"scan\.ply: "):
            read(content[:size])


def test_a_mesh_cut_in_its_faces_is_refused(read):
    faces = b"element face 2\nproperty list uchar int vertex_indices\nend_header"
    mesh = FILES["text ply"].replace(b"end_header", faces) + b"3 0 1 2\n"
    assert len(read(mesh + b"3 1 2 3\n")) == 12
    with pytest.raises(InputError, match="truncated"):
        read(mesh)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    ("count", "cause"),
    [(b"2000000000", "limit"), (b"20000000", "truncated|damaged"), (b"0", "no points")],
)
def test_a_false_count_is_refused(read, name, count, cause):
    with pytest.raises(InputError, match=cause):
        read(FILES[name].replace(b" 12\n", b" " + count + b"\n", 1 if "ply" in name else 2))


def test_missing_points_are_dropped_with_their_colours(read):
    points = POINTS.copy()
    points[:3, 1] = [np.nan, np.inf, 3e38]
    assert np.array_equal(read(pcd(points, COLOURS, "ascii")).colours, COLOURS[3:])
    with pytest.raises(InputError, match="no finite points"):
        read(ply(points[:3]))


def test_the_wrong_unit_is_refused_either_way(read):
    assert read(ply(1000 * POINTS), "mm").points == pytest.approx(POINTS, abs=1e-8)
    with pytest.raises(InputError, match="--units mm"):
        read(ply(1000 * POINTS))
    with pytest.raises(InputError, match=r"--units m$"):
        read(ply(POINTS), "mm")


WORDS = [
    b"-1",
    b"0",
    b"3",
    b"99999999999999999999",
    b"nan",
    b"x",
    b"_",
    b"list",
    b"rgb",
    b"\n",
    b"",
]


@settings(max_examples=400)
@given(
    st.sampled_from(list(FILES.values())),
    st.lists(
        st.tuples(st.integers(0, 45), st.sampled_from(WORDS) | st.binary(max_size=6)), max_size=3
    ),
)
def test_fuzzed_files_load_or_are_refused(read, content, edits):
    words = content.replace(b"\n", b" \n ", 10).split(b" ")
    for place, word in edits:
        words[place % len(words)] = word
    with suppress(InputError):
        scan = read(b" ".join(words).replace(b" \n ", b"\n"))
        assert np.isfinite(scan.points).all()
        assert scan.colours is None or scan.colours.shape == scan.points.shape
