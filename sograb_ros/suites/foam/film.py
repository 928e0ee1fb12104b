"""A film of squeezes. The simulated foam has one dimension, so it is drawn as a plain block."""

from collections.abc import Sequence

import numpy as np
from trimesh.transformations import translation_matrix

from sograb_ros.runs.folder import Run
from sograb_ros.runs.plan import PlannedTrial
from sograb_ros.sim.film import Film, Shot, Take
from sograb_ros.sim.world import box_surface
from sograb_ros.suites.foam.plan import FoamPlan
from sograb_ros.tables import read_table

_FRAMES = 40
_FOAM = (240, 200, 90)
_JAW = 0.003  # m, half its thickness
_EYE = np.array([0.5, 0.3, 0.12])  # m from the sample
_SPAN = 2.2  # times the sample's longest side


def film(run: Run, trials: Sequence[PlannedTrial]) -> Film:
    """Draw each trial's recorded widths and forces."""
    plan, _ = run.setup(FoamPlan)
    sizes = [np.array(plan.sample_named(t.labels["sample"]).size_mm) / 1000 for t in trials]
    takes = []
    for trial, size in zip(trials, sizes, strict=True):
        log = read_table(run.trial_folder(trial.id) / "samples.csv", ("time", "width", "force"))
        rows = np.transpose([log.require(name).numbers() for name in ("time", "width", "force")])
        take = Take(f"{trial.labels['sample']} in {trial.labels['squeezer']}")
        for time, width, force in rows[np.linspace(0, len(rows) - 1, _FRAMES, dtype=int)]:
            half = np.array([*size[:2], min(width, size[2])]) / 2
            heights = _JAW, 2 * _JAW + half[2], 3 * _JAW + width
            below, middle, above = (translation_matrix([0, 0, z]) for z in heights)
            jaws = [box_surface(pose, [*(half[:2] + _JAW), _JAW]) for pose in (below, above)]
            caption = f"{time - rows[0, 0]:.1f} s, {1000 * width:.1f} mm, {force:z.1f} N"
            take.add("squeeze", Shot([*jaws, box_surface(middle, half, _FOAM)], caption))
        takes.append(take)
    target = np.array([0, 0, 2 * _JAW + max(size[2] for size in sizes) / 2])
    return Film(takes, {"squeeze": _FRAMES}, target + _EYE, target, _SPAN * float(np.max(sizes)))
