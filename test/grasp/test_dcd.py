import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from sograb_ros.errors import InputError
from sograb_ros.geometry import transform_points
from sograb_ros.grasp.clouds.files import read_cloud
from sograb_ros.grasp.dcd import density_aware_chamfer, nearest_neighbours
from sograb_ros.grasp.settings import DcdSettings

sizes, seeds = st.integers(1, 60), st.integers(0, 1000)


def cloud(count, seed):
    return np.random.default_rng(seed).uniform(0.5, 0.555, (count, 3))


def test_both_forms_by_hand():
    one, two = np.zeros((1, 3)), np.array([[0.002, 0, 0], [0, 0.003, 0]])
    near, far = math.exp(-0.2), math.exp(-0.3)
    paper = (1 - near + 1 - (near + far) / 4) / 2
    assert density_aware_chamfer(one, two, DcdSettings(alpha=0.1)) == pytest.approx(paper)
    near, far = math.exp(-0.4), math.exp(-0.9)
    released = (1 - near / 2 + 1 - (near + far) / 2) / 2
    found = density_aware_chamfer(one, two, DcdSettings(metric="released", alpha=0.1))
    assert found == pytest.approx(released, abs=1e-5)


@given(sizes, sizes, seeds, st.floats(0, 10))
def test_the_papers_form_is_symmetric_bounded_and_zero_on_itself(count, other, seed, alpha):
    first, second, settings = cloud(count, seed), cloud(other, seed + 1), DcdSettings(alpha=alpha)
    dcd = density_aware_chamfer(first, second, settings)
    assert 0 <= dcd <= 1
    assert density_aware_chamfer(second, first[::-1], settings) == pytest.approx(dcd)
    assert density_aware_chamfer(first, first, settings) == 0


def test_all_reference_values(shared_data):
    reference = json.loads((shared_data / "dcd_reference.json").read_text())
    poses = json.loads((shared_data / "stanford_bunny/transforms.json").read_text())["transforms"]

    def load(file, keep_z_above_m=-np.inf, stride=1, apply_transform=False):
        points = read_cloud(shared_data / file).points
        points = points[points[:, 2] > keep_z_above_m][::stride]
        pose = poses[file.split("/")[1]] if apply_transform else np.eye(4)
        return transform_points(np.array(pose), points).astype(np.float32)

    pairs = {name: (load(**p["a"]), load(**p["b"])) for name, p in reference["pairs"].items()}
    assert len(reference["cases"]) == 54
    for case in reference["cases"]:
        settings = DcdSettings(metric=case["metric"], alpha=case["alpha"])
        found = density_aware_chamfer(*pairs[case["pair"]], settings)
        assert found == pytest.approx(case["dcd"], abs=1e-3), case


def test_torch_finds_the_same_neighbours_far_from_the_origin():
    pytest.importorskip("torch")
    # As dense as a real scan.
    queries, targets = (
        cloud(n, n).astype(np.float32) * np.float32([1, 1, 0.01]) for n in (700, 9000)
    )
    on_torch = DcdSettings(backend="torch", device="cpu")
    distances, indices = nearest_neighbours(queries, targets, on_torch)
    exact = cdist(queries, targets)
    assert np.array_equal(indices, exact.argmin(axis=1))
    assert distances == pytest.approx(exact.min(axis=1), abs=1e-9)
    default = density_aware_chamfer(queries, targets, DcdSettings())
    assert density_aware_chamfer(queries, targets, on_torch) == pytest.approx(default, abs=1e-6)


@given(st.integers(1, 600), st.integers(1, 600), seeds, st.sampled_from([0, 0.03, 1]))
def test_torch_agrees_with_the_tree_at_any_size_and_distance(count, other, seed, apart):
    pytest.importorskip("torch")
    clouds = cloud(count, seed) + apart, cloud(other, seed + 1)
    found = nearest_neighbours(*clouds, DcdSettings(backend="torch", device="cpu"))
    assert found[0] == pytest.approx(nearest_neighbours(*clouds, DcdSettings())[0], rel=1e-6)


@pytest.mark.parametrize("device", ["abacus", "cuda:99"])
def test_a_missing_device_is_named(device):
    pytest.importorskip("torch")
    with pytest.raises(InputError, match=device):
        nearest_neighbours(cloud(3, 0), cloud(3, 1), DcdSettings(backend="torch", device=device))
