import pytest
from your_rig.lab import Lab, behind_interfaces

PLAN = {
    "objects": [{"name": "O1", "seed": 8}],
    "hardnesses": [85],
    "grippers": ["FR"],
    "motion": {"force": 5},
    "settings": {"body": {"fit": False}},
}


@pytest.fixture
def open_lab(host, tmp_path, monkeypatch):
    """Return what builds a quick lab with a rigid object. With ROS's packages, it uses them."""

    def build(eyes=None, parallel=False, table=0.0, size=(212, 160), fov=0.45, **plan):
        eyes = eyes or {"left": (0.5, 0.35, 0.3)}
        quick = {"rigid_objects": True, "timestep": 0.04}
        lab = host.add(Lab).build(tmp_path, PLAN | plan, eyes, size, fov, table, **quick)
        lab.force = 5.0
        behind_interfaces(lab, monkeypatch, parallel)
        return lab

    return build
