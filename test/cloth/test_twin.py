"""The written models, in the lab's own three tests."""

import json

import mujoco
import numpy as np
import pytest
from cloth.mesh_truth import covered_area

from sograb_ros.sim.cloth.twin import Twin


@pytest.fixture
def twin(sograb, tmp_path):
    sheet = tmp_path / "set.csv"
    sheet.write_text("name,size,weight,stiffness,elasticity,friction\na/b,20x26,12,0.6,0.4,0.5\n")
    status, output, errors = sograb("cloth", "twin", sheet, "--out", tmp_path / "twins", "--json")
    assert (status, json.loads(output)["warnings"]) == (0, []), errors
    return json.loads(output)["twins"][0]


def run(path, seconds, gravity=(0, 0, -9.81), pulls=None, air=0.95):
    model = mujoco.MjModel.from_xml_path(path)
    model.opt.gravity = gravity
    data = mujoco.MjData(model)
    while data.time < seconds:
        data.qfrc_applied = 0 if pulls is None else pulls.ravel() * min(1, 3 * data.time / seconds)
        mujoco.mj_step(model, data)
        data.qvel *= air
    return model, data


def test_a_twin_drapes_stretches_slides_and_weighs_as_its_cloth(twin):
    model, data = run(twin["drape_model"], 1.5)
    area = covered_area(data.flexvert_xpos[model.flex_elem.reshape(-1, 3)], np.array([0, 0, 100]))
    plate = np.pi * 0.06**2
    assert (area - plate) / (0.2 * 0.26 - plate) == pytest.approx(0.6, abs=0.05)
    assert model.body_mass.sum() == pytest.approx(0.012)

    pulls = np.zeros((twin["along"], model.nflexvert // twin["along"], 3))
    shares = np.r_[0.5, np.ones(pulls.shape[1] - 2), 0.5]
    pulls[[0, -1], :, 0] = np.outer([-4.9, 4.9], shares / shares.sum())
    _, data = run(twin["model"], 0.6, gravity=(0, 0, 0), pulls=pulls)
    assert np.ptp(data.flexvert_xpos[:, 0]) / 0.26 - 1 == pytest.approx(0.4, abs=0.02)

    def slide(slope):
        gravity = 9.81 * np.array([slope, 0, -1]) / np.hypot(slope, 1)
        return run(twin["model"], 0.4, gravity, air=1)[1].flexvert_xpos[:, 0].mean()

    assert slide(0.43) < 0.01 < 0.03 < slide(0.57)


def test_the_twin_of_a_folded_cloth_carries_a_warning(sograb, tmp_path, monkeypatch):
    monkeypatch.setattr(Twin, "drape", lambda _: 0.6)
    (tmp_path / "a.csv").write_text("name,size,folded size,stiffness\nsheet,40x52,20x26,0.6\n")
    output = sograb("cloth", "twin", tmp_path / "a.csv", "--out", tmp_path / "twins", "--json")[1]
    assert json.loads(output)["warning_codes"] == ["twin_folded", "twin_typical"]
