"""Predict, before a run, which cells can show a difference between grippers."""

import math
from collections.abc import Iterator, Mapping
from functools import cache

import numpy as np

from sograb_ros.arm.safety import check_moves
from sograb_ros.devices import Label
from sograb_ros.errors import InputError
from sograb_ros.grasp.body.build import ROUGH, build_model
from sograb_ros.grasp.body.fingers import Fingers
from sograb_ros.grasp.body.loads import pinch_of
from sograb_ros.grasp.body.subject import material_of
from sograb_ros.grasp.hardness import RIGID, young_modulus
from sograb_ros.grasp.objects import ObjectSpec
from sograb_ros.grasp.shapes import object_mesh
from sograb_ros.pages.statistics import ALPHA, Summary, mean_difference
from sograb_ros.rig.settings import Rig
from sograb_ros.suites.grasp.plan import GraspPlan
from sograb_ros.suites.grasp.report.scores import Condition

WANTED = 0.25  # of the displacement: the difference between grippers that a cell should show
_OWN_ERROR = 0.07  # of the displacement: the fit's margin on a rig with no noise
_SPREAD = 0.015  # of it, between repeats: the SD of forces that lie anywhere within 5 %
_UNKNOWN_LIMIT = 0.2  # mm, that of a consumer stereo camera
_NOISE_LIMIT = 0.4  # the limit over a simulated camera's error, as on both shipped rigs
_MOST_MM, _MOST_REPEATS = 10, 30  # beyond these, an object is crushed and a day is gone
_PAUSES = 25.0  # s in each trial, guessed: placing the object, closing, capturing and scoring


def forecast(plan: GraspPlan, rig: Rig) -> Iterator[str]:
    """Yield a line for the rig, one for each condition, and one for the duration."""
    if plan.served:
        return
    limit, source = _detection_limit(plan, rig)
    yield f"It detects a mean whole-body displacement of {limit:.2f} mm ({source}). Predicted:"
    cells = [each for each in plan.conditions() if each["gripper"] == plan.grippers[0]]
    soft = sum(each.get("hardness") != RIGID for each in cells)
    tests = max(math.comb(len(plan.grippers), 2), 1) * (2 * soft if soft > 1 else 1)
    for labels in cells:
        force = plan.motion_of(labels).force
        name = Condition(str(labels["object"]), labels.get("hardness"), force)
        try:
            yield f"  {name}: {_outlook(plan, rig, labels, limit, ALPHA / tests / len(plan.looks))}"
        except InputError as error:
            yield f"  {name}: not predicted, since {error}"
    moves = [] if rig.arm.by_hand else plan.path(rig).moves()
    each = sum(path.duration for path in check_moves(moves, rig.arm)) or plan.motion.hold_time
    hours, minutes = divmod(math.ceil(len(plan.trials()) * (each + _PAUSES) / 60), 60)
    yield (
        f"On hardware it takes about {f'{hours} h ' * bool(hours)}{minutes} min: {each:.0f} s of "
        f"motion a trial, and a guessed {_PAUSES:g} s to place, close, capture and score."
    )


def _outlook(
    plan: GraspPlan, rig: Rig, labels: Mapping[str, Label], limit: float, alpha: float
) -> str:
    def least(mm: float, repeats: int = plan.repeats) -> float:
        """Return the smallest difference, over `mm`, that the report's own test would show."""
        if repeats < 2:
            return math.inf
        cell, margin = Summary(repeats, mm, _SPREAD * mm), math.hypot(limit, _OWN_ERROR * mm)
        return mean_difference([(cell, cell)], math.sqrt(2) * margin).margin(alpha) / mm

    spec, body = plan.object_named(str(labels["object"])), plan.processing(rig).body
    material, force = material_of(body, labels), plan.motion_of(labels).force
    if material.modulus == math.inf:
        return "a rigid control"
    if not (material.modulus and spec.has_shape) or plan.motion.squeeze:
        raise InputError("that needs a shape, a hardness or a modulus, and a force")
    hand = tuple(map(tuple, plan.hand_on(rig, spec)))
    give = force * _give(spec, hand, material.poisson, body.finger_width, body.finger_reach)
    mm = give / material.modulus
    if (share := least(mm)) <= WANTED:
        return f"{mm:.2f} mm, which shows a difference of {share:.0%}"
    softer = {f"Shore {h}A": give / young_modulus(h) for h in range(95, 5, -5)}
    firmer = {f"{f:.2g} N": mm * f / force for f in np.geomspace(force, 100, 200)}

    def first(changes: Mapping[str, float], repeats: int = plan.repeats) -> str:
        usable = (name for name, new in changes.items() if mm <= new < _MOST_MM)
        return next((name for name in usable if least(changes[name], repeats) <= WANTED), "")

    counts = range(plan.repeats + 1, _MOST_REPEATS)
    more = next((f"{n} repeats" for n in counts if least(mm, n) <= WANTED), "")
    both = (f"{found} with {n} repeats" for n in counts[::3] if (found := first(firmer, n)))
    remedy = " or ".join(filter(None, [first(firmer), first(softer), more]))
    remedy = remedy or next(both, "only a better rig")
    return f"{mm:.2f} mm, which CANNOT show a difference of {WANTED:.0%}; {remedy} would"


@cache
def _give(
    spec: ObjectSpec, hand: tuple[tuple[float, ...], ...], poisson: float, *finger: float
) -> float:
    """Return the mean displacement (mm) between flat pads, for 1 N and a modulus of 1 Pa."""
    mesh, pose = object_mesh(spec), np.array(hand)
    pose[:3, 3] -= mesh.bounds.mean(axis=0)
    model = build_model(mesh, poisson, ROUGH)
    loads = pinch_of(model, Fingers(pose, *finger), model.surface.points, model.normals)
    if not loads.any():
        raise InputError("the fingers would not close on it at motion.grasp_height")
    moves = np.linalg.norm(model.surface_modes @ model.weights_under(loads), axis=1)
    return 1000 * float(np.average(moves, weights=model.areas))


def _detection_limit(plan: GraspPlan, rig: Rig) -> tuple[float, str]:
    """Return it in millimetres, and where it comes from."""
    if (floor := plan.processing(rig).floor) and floor.reference:
        return floor.reference.detection_mm, "from its reference squeeze"
    if floor:
        return floor.detection_mean_mm, "from its noise floor"
    if plan.simulated(rig):
        error = math.hypot(rig.sim.sensor.depth_noise, rig.sim.sensor.distortion)
        return 1000 * _NOISE_LIMIT * error, "from its simulated cameras"
    return _UNKNOWN_LIMIT, "assumed; sograb calibrate measures it"
