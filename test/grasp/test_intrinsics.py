"""Nothing in a file of intrinsics that changes a depth or a ray is ignored."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sograb_ros
from sograb_ros.errors import InputError
from sograb_ros.grasp.views.files import Reading, read_scene
from sograb_ros.grasp.views.intrinsics import read_intrinsics

PINHOLE = {"fx": 200, "fy": 210, "cx": 81, "cy": 59}
K = [200, 0, 81, 0, 210, 59, 0, 0, 1]
TERMS = {"k1": -0.2, "k2": 0.1, "p1": 0.001, "p2": -0.002, "k3": -0.01}
WALL = np.full((120, 160), 4000, np.uint16)


def points(content, **reading):
    return read_scene(WALL, Reading(intrinsics=read_intrinsics(content), **reading))[0].points


@pytest.mark.parametrize(
    "content",
    [
        PINHOLE | dict(sorted(TERMS.items())),
        {"camera_matrix": np.reshape(K, (3, 3)).tolist(), "dist_coeff": [list(TERMS.values())]},
        {"CameraIntrinsics": {"CameraMatrix": PINHOLE, "Distortion": TERMS}},
        PINHOLE | {"model": "distortion.inverse_brown_conrady", "coeffs": list(TERMS.values())},
    ],
)
def test_a_lens_is_undone_however_its_terms_are_named(content):
    x, y, z = points(content)[5, 10].astype(float)
    x, y, (k1, k2, p1, p2, k3) = x / z, y / z, TERMS.values()
    r2 = x**2 + y**2
    radial = 1 + k1 * r2 + k2 * r2**2 + k3 * r2**3
    u = 81 + 200 * (x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x**2))
    v = 59 + 210 * (y * radial + 2 * p2 * x * y + p1 * (r2 + 2 * y**2))
    assert (u, v) == pytest.approx((10, 5), abs=0.01)


@pytest.mark.parametrize("scale", [0.0001, 0.1, 10_000])  # RealSense's, BOP's and Open3D's way
def test_a_files_depth_scale_is_used(scale):
    assert points(PINHOLE | {"depth_scale": scale})[..., 2] == pytest.approx(0.4)
    with pytest.raises(InputError, match=r"intrinsics say 0\.0001"):
        points(PINHOLE | {"depth_scale": scale}, depth_scale=0.001)


@given(st.integers(1, 4), st.integers(0, 50), st.integers(0, 50), st.booleans())
def test_a_camera_info_is_cut_binned_and_read_by_its_projection(binning, left, top, has_p):
    fx, fy, cx, cy = binning * np.array(list(PINHOLE.values())) + [0, 0, left, top]
    true = np.array([[fx, 0, cx, 0], [0, fy, cy, 0], [0, 0, 1, 0]])
    info = {
        "k": (true[:, :3] * [[1.1 if has_p else 1], [1], [1]]).ravel().tolist(),
        "p": (true * has_p).ravel().tolist(),
        "d": [0.0] * 5,
        "binning_x": binning,
        "binning_y": binning,
        "roi": {"x_offset": left, "y_offset": top, "width": 160 * binning, "height": 120 * binning},
    }
    assert np.allclose(points(info | {"width": 2000, "height": 2000}), points(PINHOLE))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (PINHOLE | {"radial_distortion": [0.1, 0.2]}, "radial_distortion"),
        (PINHOLE | {"depth_units": 100}, "depth_units"),
        ({"color": PINHOLE, "depth": PINHOLE | {"fx": 300}}, "several cameras"),
        ({key: 1.25 * value for key, value in PINHOLE.items()}, "another size"),
    ],
)
def test_what_may_matter_and_is_not_understood_is_refused(content, cause):
    with pytest.raises(InputError, match=cause):
        points(content)


@pytest.mark.parametrize(
    ("file", "mean_mm", "others", "scale"),
    [
        (
            "d405/camera.json",
            0.69,
            ["info_rectified.yaml", "info_binned.yaml", "info_roi.yaml"],
            1e-4,
        ),
        ("l515/camera.json", 0.72, [], None),
        ("d455/camera.json", 0.68, [], None),
        ("lens/k1_to_k6.json", 0.67, ["dist_coeff.yaml", "opencv.yml", "zivid.yml"], None),
    ],
)
def test_the_shared_cameras_give_their_right_values(shared_data, file, mean_mm, others, scale):
    """The `others` describe the same camera, and so must give the very same points."""
    file = shared_data.parent / "cases" / "depth" / "cameras" / file
    pair = file.with_name("before.yaml"), file.with_name("after.yaml")
    found = sograb_ros.measure(*pair, intrinsics=file)
    assert found.deformation_mm["mean"] == pytest.approx(mean_mm, rel=0.05)
    (right,) = read_scene(pair[0], Reading(intrinsics=read_intrinsics(file)))
    for optics in map(read_intrinsics, map(file.with_name, others)):
        (view,) = read_scene(pair[0], Reading(intrinsics=optics, depth_scale=scale))
        assert np.allclose(view.points, right.points, rtol=0, atol=1e-6, equal_nan=True)
