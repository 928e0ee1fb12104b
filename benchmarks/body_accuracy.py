"""Measure the whole-body fit against answers that owe nothing to its model.

python benchmarks/body_accuracy.py squeezes | rigs    # simulated
python benchmarks/body_accuracy.py real FOLDER        # which holds pairs.csv
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

from body import rubber, scanning, truths
from grasp import real_pairs

import sograb_ros
from sograb_ros.grasp.body.fit import fit_body
from sograb_ros.grasp.body.material import Material
from sograb_ros.grasp.body.result import FIGURES, BodyFit
from sograb_ros.grasp.compare import compare
from sograb_ros.grasp.objects import ObjectSpec

_SQUEEZES = (0.0005, 0.002, 0.005, 0.009)  # m
_TUBE, _SOLID = ObjectSpec(name="tube", seed=9, wall=0.005), ObjectSpec(name="solid", seed=7)
_STRAINED = 0.005  # RMS, from which a force is expected

Case = tuple[str, truths.Truth]
Result = tuple[BodyFit, dict[str, float]]


def _cases() -> Iterator[Case]:
    families = {
        "ring": [truths.ring(each, 0.024, 0.0035, 0.014) for each in _SQUEEZES],
        # Hertz's theory holds no further.
        "ball": [truths.ball(each, radius=0.021) for each in _SQUEEZES[:2]],
        "fork": rubber.squeezed(rubber.fork(0.0045, 0.016), _SQUEEZES),
        "block": rubber.squeezed(rubber.block(0.02, 0.016), _SQUEEZES),
    }
    for name, family in families.items():
        yield from ((name, truth) for truth in family)
        rest = family[0].before
        nothing = dict.fromkeys(("force", "energy", "strain", "stress"))
        yield name, replace(family[0], after=rest, gap=np.ptp(rest[:, 0]), **nothing)
    for spec, hardness, force in (_TUBE, 40, 2), (_TUBE, 85, 2), (_SOLID, 20, 25):
        # MuJoCo's cells are too coarse for a thin wall's stiffness, so its force is no answer.
        truth = truths.simulated(spec, hardness, force)
        yield f"MuJoCo {spec.name}", replace(truth, force=None) if spec.wall else truth


def _show(name: str, fit: BodyFit, true: dict[str, float]) -> None:
    pairs = (
        f"{key} {fit.values[key]:.3g}±{fit.margins[key]:.2g} ({true[key]:.3g})"
        for key in ("mean_mm", "squeeze_mm", "force_n")
        if key in fit.values and key in true
    )
    print(f"{name}:", *pairs, *(warning.kind.code for warning in fit.warnings), flush=True)


def _fits(seed: int, case: Case) -> dict[str, Result]:
    """Capture a case squeezed where it stood, on both shipped rigs, as a run does."""
    (name, truth), results = case, {}
    true, material = truth.figures(), Material(truth.modulus)
    for rig in scanning.SHIPPED:
        before, after, estimate, fingers = scanning.scans(truth, rig, 500 + seed, lift=0)
        found = compare(before, after, estimate)
        placed = truths.anywhere(truth.mesh)
        for mesh, give in (placed, np.inf), (None, np.inf), (placed, 0):
            fit = fit_body(mesh, before, after, found, material, replace(fingers, give=give))
            results[route := f"{rig}, {fit.shape}" + ", rigid fingers" * (not give)] = fit, true
            _show(f"{name}, {route}", fit, true)
    return results


def _error(fit: BodyFit, true: dict[str, float], key: str) -> float:
    return abs(fit.values.get(key, np.inf) - true[key])


def squeezes() -> None:
    """Fit each case with its mesh, with none, and with its mesh and fingers known to be rigid."""
    routes, cases = defaultdict[str, list[Result]](list), list(_cases())
    with ProcessPoolExecutor() as pool:
        for results in pool.map(_fits, range(len(cases)), cases):
            for route, result in results.items():
                routes[route].append(result)
    for route, each in routes.items():
        share = 0.1 if "mesh" in route else 0.15  # and as many mm
        near = sum(_error(f, t, "mean_mm") <= share * max(t["mean_mm"], 1) for f, t in each)
        warned = sum(bool(fit.warnings) for fit, _ in each)
        print(f"{route}: {near} of {len(each)} means within {share:.0%}; {warned} warned")
        for key in FIGURES:
            if given := [(f, t) for f, t in each if key in f.values and key in t]:
                held = sum(_error(f, t, key) <= f.margins[key] + 1e-9 for f, t in given)
                shares = [
                    (_error(f, t, key), f.margins[key], t[key]) for f, t in given if t[key] > 1e-6
                ]
                error, width = np.median([np.divide(row[:2], row[2]) for row in shares], axis=0)
                print(
                    f"  {key}: {held} of {len(given)} held; error {error:.0%}, margin {width:.0%}"
                )
        due = [(f, t) for f, t in each if "force_n" in t and t.get("strain_rms", 1) > _STRAINED]
        right = sum(_error(f, t, "force_n") <= 0.2 * t["force_n"] for f, t in due)
        print(f"  force within 20 %: {right} of {len(due)} with that much strain")


def rigs() -> None:
    """Scan one grasp with every rig."""
    grasps = {"tube": truths.simulated(_TUBE, 40, 2), "solid": truths.simulated(_SOLID, 20, 25)}
    means, true = defaultdict[str, list[float]](list), {n: t.figures() for n, t in grasps.items()}
    for (name, truth), (rig, (*_, eyes)) in product(grasps.items(), scanning.RIGS.items()):
        _show(f"{name}, {rig}", fit := scanning.fitted(truth, rig, lift=0)[0], true[name])
        means[name] += [fit.values.get("mean_mm", np.nan)] * (len(eyes) == 2)
    for name, each in means.items():
        print(f"{name}: two cameras read {min(each):.2f} to {max(each):.2f} mm")


def real(folder: str) -> None:
    """Measure each real pair from its pixel, with no mesh and with any that it has."""
    for row in real_pairs.pairs(root := Path(folder)):
        for mesh in [None, root / row["mesh"]] if row["mesh"] else [None]:
            files = root / row["before"], root / row["after"]
            found = sograb_ros.measure(*files, at=row["pixel"], mesh=mesh)
            name = f"{row['object']}, {row['after']}, {found.fit.shape}, {row['true_squeeze_mm']}"
            _show(name, replace(found.fit, warnings=found.warnings), dict.fromkeys(FIGURES, np.nan))
            print("  surface map", found.deformation_mm)


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (squeezes, rigs, real)}
    if len(sys.argv) < 2 or sys.argv[1] not in jobs:
        sys.exit(__doc__)
    jobs[sys.argv[1]](*sys.argv[2:])
