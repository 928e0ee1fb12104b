"""A fitted material as Abaqus, FEBio and MuJoCo read one, in metres, pascals and seconds."""

from collections.abc import Iterable
from textwrap import indent, wrap

import numpy as np

from sograb_ros.foam.analysis import Analysis
from sograb_ros.foam.hyperelastic import Hyperelastic, fit_curve
from sograb_ros.foam.relaxation import Series
from sograb_ros.foam.settings import Specimen
from sograb_ros.paths import safe_name

_BULK = 2000  # times a solid's shear modulus: its volume then changes a stress by under 1 %
_ELASTIC = Series(1.0, np.zeros(0), np.zeros(0))


def material_cards(analysis: Analysis, sample: str) -> dict[str, str]:
    """Return each program's card by its file's suffix, or none if no model fits.

    With a Prony series, the model is that of the hold's own ramp, fully relaxed. Otherwise the
    loading's relaxation would count twice.
    """
    if not (loading := analysis.hyperelastic):
        return {}
    model, series, state = loading, _ELASTIC, "at the speed of the test"
    for fit in *analysis.cycles, analysis.cycles[analysis.quoted]:
        for hold in fit.holds[:1]:
            kind = "solid" if loading.poisson else "foam"
            if hold.series and hold.relaxed and (relaxed := fit_curve(*hold.relaxed, 0, kind)):
                model, series, state = relaxed, hold.series, "fully relaxed"
    name = f"sample-{safe_name(sample)}"  # Abaqus's names start with a letter
    note = (
        f"Units: m, Pa, s. Fitted to a squeeze to {model.strains[-1]:.0%} strain, {state}, with an "
        f"RMS error of {model.error:.1%}. Poisson's ratio is assumed, and tension is untested."
    )
    return {
        ".inp": indent("\n".join(wrap(note)), "** ") + _abaqus(model, series, name),
        ".feb": f"<!-- {note} -->\n{_febio(model, series, name)}",
        ".xml": _mujoco(loading, analysis.curve.specimen, name),
    }


def _abaqus(model: Hyperelastic, series: Series, name: str) -> str:
    """Its moduli are long-term by default, and a Prony term is a share of the instant modulus."""
    count = len(model.moduli)
    keyword = {
        "neo_hookean": "HYPERELASTIC, NEO HOOKE",
        "yeoh": "HYPERELASTIC, YEOH",
        "ogden": f"HYPERELASTIC, OGDEN, N={count}",
        "hyperfoam": f"HYPERFOAM, N={count}",
    }[model.model]
    constants = np.ravel([model.moduli, model.alphas], "F") if len(model.alphas) else model.moduli
    # Each term's D for a solid, and its Poisson's ratio for a foam.
    volume = [2 / (_BULK * model.shear_modulus) * bool(model.poisson), *[0] * (count - 1)]
    values = [*constants, *volume]
    lines = [f"*MATERIAL, NAME={name}", f"*{keyword}", _row(values[:8]), _row(values[8:])]
    lines += ["*VISCOELASTIC, TIME=PRONY"] * bool(len(series.times))
    shares = series.amplitudes / (series.limit + series.amplitudes.sum())
    lines += map(_row, np.transpose([shares, shares * (not model.poisson), series.times]))
    return "".join(f"\n{line}" for line in lines if line) + "\n"


def _febio(model: Hyperelastic, series: Series, name: str) -> str:
    """Its Ogden's c is twice Abaqus's μ, and a Prony term is a share of the long-term modulus."""
    kinds = {"neo_hookean": "Mooney-Rivlin", "yeoh": "Yeoh", "ogden": "Ogden"}
    kind = kinds.get(model.model, "Ogden unconstrained")
    law = _numbered("c", model.moduli * (2 if len(model.alphas) else 1))
    law += _numbered("m", model.alphas) + "<cp>0</cp>\n" * (not model.poisson)
    if len(series.times):
        terms = _numbered("g", series.amplitudes / series.limit) + _numbered("t", series.times)
        law = f'<g0>1</g0>\n{terms}<elastic type="{kind}">\n{indent(law, "  ")}</elastic>\n'
        kind = "uncoupled viscoelastic" if model.poisson else "viscoelastic"
    law = f"<k>{_BULK * model.shear_modulus:.6g}</k>\n" * bool(model.poisson) + law
    return f'<material id="1" name="{name}" type="{kind}">\n{indent(law, "  ")}</material>\n'


def _mujoco(model: Hyperelastic, specimen: Specimen, name: str) -> str:
    """An interpolated flex is linear in a squeeze, where a full one would soften as it went."""
    strains = np.unique(np.minimum([0.1, 0.2, 0.3], model.strains[-1]))
    secants = model.stress(strains) / strains
    listed = ", ".join(f"{e:.6g} at {at:.0%}" for e, at in zip(secants, strains, strict=True))
    sides = np.array([specimen.area**0.5, specimen.area**0.5, specimen.height])
    mass = sides.prod() * (1000 if model.poisson else 50)
    return f"""<!-- The sample as a block. MuJoCo's law is linear and has no Prony series, so
     choose young (Pa) for your strain: {listed}.
     The mass and Poisson's ratio are assumed. -->
<mujoco model="{name}">
  <option integrator="discrete"/>
  <worldbody>
    <flexcomp name="{name}" type="grid" dim="3" dof="quadratic" count="5 5 5" radius="1e-5"
        spacing="{_row(sides / 4, " ")}" pos="0 0 {sides[2] / 2:.6g}" mass="{mass:.6g}">
      <elasticity young="{secants[0]:.6g}" poisson="{min(model.poisson, 0.45)}" damping="0.002"/>
      <contact selfcollide="none" solref="0.004 1" solimp="0.9999 0.9999 0.001"/>
    </flexcomp>
  </worldbody>
</mujoco>
"""


def _row(values: Iterable[float], separator: str = ", ") -> str:
    return separator.join(f"{value:.6g}" for value in values)


def _numbered(tag: str, values: Iterable[float]) -> str:
    return "".join(f"<{tag}{i}>{x:.6g}</{tag}{i}>\n" for i, x in enumerate(values, start=1))
