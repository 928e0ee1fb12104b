"""Hyperelastic models and their cards, against the energies that each program documents."""

import csv
import json
import re
from itertools import product
from xml.etree import ElementTree

import mujoco
import numpy as np
import pytest
from foam import curves
from foam.curves import BLOCK
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar

from sograb_ros.foam.analysis import analyse
from sograb_ros.foam.cards import material_cards
from sograb_ros.foam.hyperelastic import fit_curve
from sograb_ros.foam.log import Log
from sograb_ros.foam.settings import FitSettings
from sograb_ros.foam.summary import summarise
from sograb_ros.grasp.body.material import Material

LAWS = {  # Pa, against the stretch
    "neo_hookean": lambda s: 2 * 9e3 * (s**-2 - s),
    "yeoh": lambda s: 2 * (s**-2 - s) * (9e3 + 3 * 900 * (s**2 + 2 / s - 3) ** 2),
    "ogden": lambda s: 2 * 2e4 / -4 * (s ** (2 - 1) - s ** (-4 - 1)),
    "hyperfoam": lambda s: (2 * 6e4 / 18 * (1 - s**18) + 2 * 500 / -2 * (1 - s**-2)) / s,
}


def fitted(law, **changes):
    log = curves.squeeze(lambda x, v: BLOCK.area * law(1 - x / BLOCK.height), cycles=0.5)
    return analyse(log, BLOCK, FitSettings(**changes))


def squeezed(energy, strain):
    """Return the engineering stress of a sample that bulges to its least energy."""

    def least(stretch):
        def at(side):
            return energy(np.array([stretch, side, side]))

        return minimize_scalar(at, (0.99, stretch**-0.5), tol=1e-12).fun

    return (least(1 - strain - 1e-4) - least(1 - strain + 1e-4)) / 2e-4


def abaqus(card):
    """Return the long-term energy and the relaxation function that Abaqus's manual gives a card."""
    blocks = re.findall(r"^\*(\w.*)\n([^*]*)", card, re.M)
    assert all(line.count(",") < 8 for line in card.splitlines() if line[0] != "*")
    (_, _), (keyword, data), *prony = blocks
    values = np.array(re.split(r"[,\s]+", data.strip()), float)
    terms = np.array(re.split(r"[,\s]+", prony[0][1].strip()) if prony else [], float)
    count = len(values) // (3 if "N=" in keyword else 2)
    mu, alpha, last = values[: 2 * count : 2], values[1 : 2 * count : 2], values[-count:]

    def energy(stretches):
        volume = stretches.prod()
        if "HYPERFOAM" in keyword:
            assert not last.any()  # as β goes to 0, (J^(-αβ) - 1) / β goes to -α ln J
            sums = (stretches[:, None] ** alpha).sum(0)
            return 2 * mu / alpha**2 @ (sums - 3 - alpha * np.log(volume))
        shape, bulk = stretches / volume ** (1 / 3), (volume - 1) ** 2 / last[0]
        if "OGDEN" in keyword:
            return 2 * mu / alpha**2 @ ((shape[:, None] ** alpha).sum(0) - 3) + bulk
        return values[:count] @ (shape @ shape - 3) ** np.arange(1, count + 1) + bulk

    g, _, tau = terms.reshape(-1, 3).T
    return energy, lambda t: (1 - g @ (1 - np.exp(-t / tau))) / (1 - g.sum())


def febio(card):
    """The same, as FEBio's source has them."""
    root = ElementTree.fromstring(card)
    kind = next(root.iter("elastic"), root).get("type")
    c, m, g, tau = (
        np.array([float(e.text) for e in root.iter() if re.fullmatch(f"{tag}[1-6]", e.tag)])
        for tag in "cmgt"
    )

    def energy(stretches):
        volume = stretches.prod()
        if kind == "Ogden unconstrained":
            sums = (stretches[:, None] ** m).sum(0)
            bulk = float(root.findtext(".//cp")) * (volume - 1) ** 2 / 2
            return c / m**2 @ (sums - 3 - m * np.log(volume)) + bulk
        shape = stretches / volume ** (1 / 3)
        bulk = float(root.findtext("k")) * np.log(volume) ** 2 / 2
        if kind == "Ogden":
            return c / m**2 @ ((shape[:, None] ** m).sum(0) - 3) + bulk
        return c @ (shape @ shape - 3) ** np.arange(1, len(c) + 1) + bulk

    return energy, lambda t: float(root.findtext("g0", "1")) + g @ np.exp(-t / tau)


@pytest.mark.parametrize("name", LAWS)
def test_a_known_law_is_named_and_its_cards_give_its_stress(name):
    analysis = fitted(LAWS[name])
    assert analysis.hyperelastic.model == name
    initial = analysis.hyperelastic.figures()["initial_modulus_kpa"]
    assert initial == pytest.approx(LAWS[name](1 - 1e-6) * 1e3, rel=0.02)
    cards = material_cards(analysis, "a --> <b>\n*STEP")
    for energy, _ in abaqus(cards[".inp"]), febio(cards[".feb"]):
        for strain in 0.05, 0.3, 0.55:
            assert squeezed(energy, strain) == pytest.approx(LAWS[name](1 - strain), rel=0.015)


@pytest.mark.parametrize("material", ["solid", "foam"])
def test_a_card_with_a_prony_series_counts_the_ramps_relaxation_once(material):
    terms = [(30e3, 0.5), (20e3, 8)]
    log = curves.relaxation(25e3, terms, ramp=2, hold=60)
    cards = material_cards(analyse(log, BLOCK, FitSettings(material=material)), "a")
    for energy, relaxation in abaqus(cards[".inp"]), febio(cards[".feb"]):
        for strain, time in product((0.03, 0.1), (0, 1, 10, 1e3)):
            found = squeezed(energy, strain) * relaxation(time)
            assert found == pytest.approx(strain * curves.prony(25e3, terms, time), rel=0.03)


@pytest.mark.parametrize("name", ["yeoh", "hyperfoam"])
def test_mujoco_gives_the_stress_when_it_squeezes_the_sample(name):
    spec = mujoco.MjSpec.from_string(material_cards(fitted(LAWS[name]), "a")[".xml"])
    plate = spec.worldbody.add_body(pos=[0, 0, BLOCK.height + 0.01], mocap=True)
    for body, z in (spec.worldbody, -0.01), (plate, 0):
        body.add_geom(type=6, size=[0.05, 0.05, 0.01], pos=[0, 0, z], condim=1, priority=1,
                      solref=[0.004, 1], solimp=[0.9999, 0.9999, 0.001, 0.5, 2])  # fmt: skip
    model = spec.compile()
    model.opt.gravity[:] = 0
    data, force, total = mujoco.MjData(model), np.zeros(6), 0
    for step in range(150):
        data.mocap_pos[0, 2] = BLOCK.height * (1 - 0.1 * min(step / 80, 1)) + 0.01
        mujoco.mj_step(model, data)
    for index in range(data.ncon):
        mujoco.mj_contactForce(model, data, index, force)
        total += force[0] / 2
    assert total / BLOCK.area == pytest.approx(LAWS[name](0.9), rel=0.03)


@settings(max_examples=15)
@given(st.lists(st.floats(0.05, 1), min_size=4, max_size=4), st.sampled_from(["solid", "foam"]))
def test_any_rising_curve_gets_a_model_that_is_stable(rises, material):
    strain = np.linspace(0, 0.6, 61)[1:]
    stress = 1e4 * np.interp(strain, np.linspace(0, 0.6, 5), np.cumsum([0, *rises]))
    model = fit_curve(strain, stress, 0, material)

    def energy(logs):
        logs = np.array([*logs, -sum(logs) if model.poisson else 0])
        if not len(model.alphas):
            return (
                model.moduli @ (np.exp(2 * logs).sum() - 3) ** np.arange(1, 4)[: len(model.moduli)]
            )
        return 2 * model.moduli / model.alphas**2 @ np.exp(np.outer(logs, model.alphas)).sum(0)

    for depth, mode, way in product(np.log(1 - strain[::6]), (-0.5, -0.25), range(6)):
        at, step = depth * np.array([1, mode]), 0.01 * np.array([np.cos(way / 2), np.sin(way / 2)])
        if mode == -0.5 or depth > -0.7:  # no more distorted than the test
            assert energy(at + step) + energy(at - step) >= 2 * energy(at) * (1 - 1e-12)


def test_no_stress_is_extrapolated():
    stresses = fitted(LAWS["yeoh"], strain_window=(0, 0.25)).hyperelastic.figures()["stress_kpa"]
    assert stresses["20"] == pytest.approx(LAWS["yeoh"](0.8) / 1e3, rel=0.01)
    assert stresses["30"] is None


def test_a_preload_is_no_part_of_the_model():
    strain = np.linspace(0, 0.3, 200)
    force = BLOCK.area * (1e3 + LAWS["neo_hookean"](1 - strain))
    found = analyse(Log(strain * BLOCK.height, force), BLOCK).hyperelastic
    assert found.shear_modulus == pytest.approx(18e3, rel=0.01)


def test_real_silicones_are_within_5_percent_and_give_a_grasp_its_modulus(
    sograb, shared_data, tmp_path
):
    folder = shared_data / "silicone_phantoms"
    rows = {row["file"]: row for row in csv.DictReader((folder / "expected.csv").open())}
    for name, row in rows.items():
        size = "--area-mm2", row["area_mm2"], "--height-mm", row["height_mm"]
        (path := tmp_path / "fit.json").write_text(
            sograb("foam", "fit", folder / name, *size, "--json")[1]
        )
        logged = {at: float(row[f"log_stress_{at}_kpa"]) for at in ("10", "20", "30")}
        found = json.loads(path.read_text())["hyperelastic"]["stress_kpa"]
        assert found == pytest.approx(logged, rel=0.05)
        material = Material.of(foam_fit=path)
        assert material.modulus_at(0.1) == pytest.approx(1e4 * logged["10"], rel=0.05)
        assert material.poisson == 0.45


def test_a_foam_gives_a_grasp_its_secant_and_an_earlier_releases_fit_still_serves(tmp_path):
    fit, path = summarise(fitted(LAWS["hyperfoam"])), tmp_path / "fit.json"
    path.write_text(json.dumps(fit))
    material = Material.of(foam_fit=path)
    assert material.poisson == 0 and material.modulus_at(0.9) == material.modulus_at(0.6)
    for strain in 0.03, 0.25:
        assert strain * material.modulus_at(strain) == pytest.approx(
            LAWS["hyperfoam"](1 - strain), rel=0.02
        )
    del fit["hyperelastic"]
    path.write_text(json.dumps(fit))
    assert Material.of(foam_fit=path).modulus_at(0.25) == pytest.approx(
        material.modulus_at(0.25), rel=0.02
    )


def test_a_loading_that_no_stable_model_follows_is_remarked_on():
    def flat(stretch):  # the stress of a stable foam rises at least as 1 / λ
        return 1e4 * np.tanh(25 * (1 - stretch))

    assert "model_misfit" in summarise(fitted(flat))["warning_codes"]
    assert "model_misfit" not in summarise(fitted(flat, strain_window=(0, 0.1)))["warning_codes"]
