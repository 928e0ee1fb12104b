"""Measure alignment and deformation against known answers.

python benchmarks/grasp_accuracy.py shapes
python benchmarks/grasp_accuracy.py bunny FOLDER_WITH_SCANS_AND_TRANSFORMS_JSON
python benchmarks/grasp_accuracy.py rigid [MESH_IN_METRES...]
python benchmarks/grasp_accuracy.py noise
python benchmarks/grasp_accuracy.py different
"""

import sys
from dataclasses import replace
from itertools import permutations, product
from pathlib import Path

import numpy as np
import trimesh

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))  # the tests' scenes, at more sizes

from grasp import rigid_pairs, squeezes

from sograb_ros.geometry import Array, transform_points
from sograb_ros.grasp.body.subject import fit_trial
from sograb_ros.grasp.compare import Comparison, compare
from sograb_ros.grasp.find.finder import find_objects
from sograb_ros.grasp.register.alignment import AlignmentError
from sograb_ros.grasp.register.registration import register
from sograb_ros.grasp.scan import Scan
from sograb_ros.grasp.settings import FilterSettings, GraspSettings
from sograb_ros.grasp.views.captures import Captures
from sograb_ros.grasp.views.files import Reading
from sograb_ros.poses import read_pose


def _fitted(before: Scan, after: Scan, initial: Array | None = None) -> Comparison:
    """Compare two scans of the object alone as `measure` does, with the whole-body fit."""
    pair = register(before, after, initial, settings := GraspSettings())
    fit = fit_trial(settings.body, {}, pair)
    found = Comparison.of(pair, settings, fit.warp)
    return replace(found, warnings=(*found.warnings, *fit.warnings))


def _verdict(found: Comparison, truth: Array) -> str:
    read, true = found.deformation_mean_mm or 0, truth[np.isfinite(found.signed)].mean()
    missed = abs(read - true) > max(0.1, 0.15 * true)
    return f"{read:.2f} of {true:.2f} mm, {len(found.warnings)} warnings" + " MISSED" * int(missed)


def shapes() -> None:
    """Squeeze six shapes in three ways, between fingers and before two cameras."""
    lift = squeezes.pose((0, 0, 2), (0, 0, 0.02))
    error = squeezes.pose((1, -1, 1), (0.0006, -0.0005, 0.0004))
    lower = np.linalg.inv(lift)
    for name in squeezes.SHAPES:
        mesh = squeezes.shape(name)
        before = squeezes.scan(mesh)
        for kind, depth in product(["even", "plates", "tips"], [0.3, 1, 3, 10]):
            if (name, kind) == ("ring", "plates"):  # plates would pass through its wall
                continue
            deformed = squeezes.squeezed(mesh, depth / 1000, kind)
            after = squeezes.scan(deformed, lift, fingers=True, seed=1)
            truth = squeezes.true_mm(mesh, deformed, transform_points(lower, after.points))
            found = _fitted(before, after, error @ lower)
            print(f"{name}, {kind} {depth} mm: {_verdict(found, truth)}", flush=True)


def bunny(folder: str, starts: int = 10) -> None:
    """Align each pair of real scans from 5 degrees and 3 mm off, then squeeze one by 2 %."""
    random = np.random.default_rng(0)
    for first, second in permutations(sorted(Path(folder).glob("bun[0-9]*.ply")), 2):
        before, after = find_objects(Captures.read((first, second), Reading()), FilterSettings())
        true = read_pose(Path(folder, "transforms.json"), (first, second))
        placed, errors = transform_points(true, after.points), []
        centre = placed.mean(axis=0)
        try:
            for turn, shift in trimesh.unitize(random.normal(size=(2 * starts, 3))).reshape(
                -1, 2, 3
            ):
                start = squeezes.pose(5 * turn, 0.003 * shift, centre) @ true
                pose = register(before, after, start, GraspSettings()).alignment.transform
                errors.append(
                    np.sqrt(np.mean((transform_points(pose, after.points) - placed) ** 2) * 3)
                )
        except AlignmentError as error:
            print(f"{second.stem} onto {first.stem}: {error}")
            continue
        rigid = compare(before, after, start)
        ratios = [
            compare(
                before, Scan((placed - centre) * scale + centre), start @ np.linalg.inv(true)
            ).deformation_mean_mm
            / rigid.deformation_mean_mm
            for scale in 1 - 0.02 * np.eye(3)
        ]
        print(
            f"{second.stem} onto {first.stem}: overlap {rigid.overlap:.0%},",
            f"worst pose {1000 * max(errors):.2f} mm RMS, DCD {rigid.dcd:.2f},",
            f"rigid {rigid.deformation_mean_mm:.3f} mm, 2 % along x, y, z {np.round(ratios, 2)}",
        )


def rigid(*meshes: str, seeds: int = 10) -> None:
    """Compare single views of rigid shapes, starting from the true pose."""
    named = {name: rigid_pairs.shape(name) for name in rigid_pairs.HELD_OUT + rigid_pairs.DESIGN}
    for name, mesh in (named | {Path(path).stem: trimesh.load(path) for path in meshes}).items():
        found = []
        for seed in range(seeds):
            try:
                found.append(_fitted(*rigid_pairs.pair(mesh, seed)))
            except AlignmentError:
                print(f"{name}, seed {seed}: refused")
        means = [each.deformation_mean_mm for each in found]
        maxima = np.array([each.deformation_max_mm for each in found])
        print(
            f"{name}: {len(found)} pairs, worst mean {max(means):.2f} mm (#{np.argmax(means)}),",
            f"worst maximum {maxima.max():.2f} mm (#{maxima.argmax()}),",
            f"{np.sum(maxima >= 2)} of 2 mm or more",
            flush=True,
        )


def noise() -> None:
    """Pinch a ring by 15 % and by 5 %, and see it with ever noisier cameras."""
    ring = squeezes.shape("ring")
    for pinch, noise_mm in product((0.15, 0.05), (0, 0.3, 0.6, 1, 1.5, 2.5)):
        rig = squeezes.cameras(depth_noise=noise_mm / 1000)
        bent = ring.copy().apply_scale([1 - pinch, 1 + pinch, 1])
        scans = squeezes.scan(ring, rig=rig), squeezes.scan(bent, None, True, 1, rig)
        for how, pair in {"cameras": scans, "files": [Scan(each.points) for each in scans]}.items():
            found = compare(*pair, np.eye(4))
            print(
                f"{pinch:.0%}, {noise_mm} mm, {how}: {found.deformation_mean_mm:.2f} mm,",
                f"noise {found.noise_mm:.2f} mm, {len(found.warnings)} warnings",
            )


def different() -> None:
    """Compare each of six shapes of one width with each other one, as plain files."""
    scans = {name: Scan(squeezes.scan(squeezes.shape(name)).points) for name in squeezes.SHAPES}
    for first, second in permutations(scans, 2):
        try:
            verdict = (
                " ".join(each.kind.code for each in _fitted(scans[first], scans[second]).warnings)
                or "MISSED"
            )
        except AlignmentError:
            verdict = "refused"
        print(f"{first}, {second}: {verdict}")


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (shapes, bunny, rigid, noise, different)}
    if len(sys.argv) < 2 or sys.argv[1] not in jobs:
        sys.exit(__doc__)
    jobs[sys.argv[1]](*sys.argv[2:])
