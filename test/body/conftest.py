"""One ring, so that one model serves every test."""

import pytest
from body import truths

from sograb_ros.meshes import read_mesh


@pytest.fixture(scope="session")
def ring_file(tmp_path_factory):
    """The ring's mesh in millimetres, in some other pose."""
    path = tmp_path_factory.mktemp("ring") / "ring.stl"
    truths.anywhere(truths.ring(0).mesh).apply_scale(1000).export(path)
    return path


@pytest.fixture(scope="session")
def ring_mesh(ring_file):
    return read_mesh(ring_file).apply_scale(0.001)
