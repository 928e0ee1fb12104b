"""Fit the loads that bend the ungrasped scan into the grasped one.

A load is expected where no camera sees and something else is near, and it is expected to push. How
large the loads may be is learnt from the scans, so a camera's errors are not taken for them.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sograb_ros.errors import InputError
from sograb_ros.geometry import Array, transform_points
from sograb_ros.grasp.body.evidence import Errors, Evidence
from sograb_ros.grasp.body.fingers import Fingers
from sograb_ros.grasp.body.loads import Loads, pinch_of
from sograb_ros.grasp.body.matching import Pair
from sograb_ros.grasp.body.model import BodyModel, turned
from sograb_ros.grasp.points import some
from sograb_ros.neighbours import Tree

_REACHES = 0.2 * 0.7 ** np.arange(8)  # of the size: how far a match may reach, at each rough step
_FINE_STEPS, _LESSONS = 5, 4  # and how often the loads' variance is learnt in each
# Variances of a load, over that of one which pushes on hidden surface between the fingers.
_IN_VIEW = 0.01  # not 0: a patch is wider than a thin finger, and scans made all round hide nothing
_AWAY = 0.01  # from the fingers, where only the object's weight acts
_UNTOUCHED = 0.03  # far from all else that was seen, when the fingers' place is not known
_TOUCHING = 0.12  # of the size; a finger that shows so far away may press here
_SCENERY = 20, 200  # points: fewer together are strays, and fewer in all are no scenery


@dataclass(frozen=True)
class Squeeze:
    """The grasped object, in the model's frame and for a modulus of 1 Pa."""

    pose: Array  # 4x4, moves the grasped scan onto the model
    weights: Array  # (1 + draws, modes): the best fit, then others that the scans allow
    loads: Array  # (1 + draws, n, 3) N: the same, on the surface's points
    field: Array  # (splines, 3) m, the best fit's displacement
    points: Array  # (n, 3) m, its surface
    seen: Array  # (n,) which of those points both scans show
    scanned: Array  # indices of those that the first scan shows
    pad: float  # m² that each finger presses, or 0 if their place is not known
    touched: Array  # (patches,) how likely each is to be touched, from 0 to 1
    gaps: list[Array]  # m, the sizes of those that the fit has left between each camera's scans
    overhangs: Array  # m by which each patch still stands where the object is not
    covered: float  # the share of the first scan that lies close behind something else
    room: float  # m by which the fingers may have closed further than the fit says
    swell: float  # m, the height of the worst camera's smooth error
    signal: float  # how far it stands above the cameras' errors, in standard deviations


def fit_squeeze(
    model: BodyModel,
    cameras: Sequence[tuple[Pair, Errors]],
    pose: Array,
    fingers: Fingers | None,
    shape_error: float,
) -> Squeeze:
    """Match and solve in turn, from a `pose` that lays the grasped scan roughly on the model.

    The model's width is that of the object to within `shape_error` (m).
    """
    loads, weights = Loads(model), np.zeros(len(model.response))
    points, normals = model.surface.points, model.normals
    pairs = [pair for pair, _ in cameras]
    furthest = max(_REACHES[-3] * model.size, *(_apart(pair, pose) for pair in pairs))
    rough = [reach for reach in _REACHES * model.size if reach < furthest]
    for step, reach in enumerate([*rough, *[0.0] * _FINE_STEPS]):
        evidence = Evidence(model, cameras, pose, weights, reach)
        if step in (0, len(rough) // 2, len(rough), len(rough) + 2):
            seen = _seen(model, pairs, evidence)
            if fingers:
                touched = model.patches @ fingers.moved(pose).can_touch(points, normals)
                loads.press(pinch_of(model, fingers.moved(pose), points, normals))
            else:
                scenery = transform_points(pose, pairs[0].new.scan.occluders)
                touched = model.patches @ _near(scenery, points, model.size)
            loads.expected = _IN_VIEW ** (model.patches @ seen) * np.maximum(touched, _AWAY)
        # The pinch is 1 N on each side, so its work is the distance between its two sides.
        rest, gap = (-float(np.sum(loads.pinch * each)) for each in (model.surface.points, points))
        room = np.inf
        if fingers and 0 < fingers.opening < rest + 2 * shape_error:  # else it is not the pads' own
            room = max(gap - fingers.opening, 0) + shape_error
            if bound := fingers.bound(rest, gap, shape_error):
                closing = model.weights_under(loads.pinch)
                evidence.add(closing, float(closing @ weights) + gap - bound[0], bound[1])
        weights = loads.solve(evidence, 1 if reach else _LESSONS)
        pose = evidence.step(weights, learn=not reach) @ pose
        field = model.field(weights)
        moves, stretches = model.surface.values @ field, model.stretches(field)
        points, normals = model.surface.points + moves, turned(model.normals, stretches)
        for pair in pairs:
            pair.move(moves, stretches)
    left = [pair.match(pose, 0) for pair in pairs]
    return Squeeze(
        pose,
        *loads.draws(),
        field=field,
        points=points,
        seen=seen,
        scanned=np.unique(np.concatenate([pair.holds.indices for pair in pairs])),
        pad=float(model.areas @ loads.pinch.any(axis=1)) / 2,
        touched=touched,
        gaps=[np.abs(depth.gap[depth.weight > 0.1]) for depth, _, _ in left],
        overhangs=np.concatenate([outline.gap for _, _, outline in left]),
        covered=float(np.concatenate([pair.covered(pose) for pair in pairs]).mean()),
        room=room,
        swell=max(errors.height for _, errors in cameras),
        signal=float(np.linalg.norm(evidence.root @ weights)),
    )


def _apart(pair: Pair, pose: Array) -> float:
    """Return about the furthest (m) that the surface can have moved."""
    depth, _, outline = pair.match(pose, 0)
    return 2 * max(
        np.percentile(np.abs(each.gap) * (each.weight > 0.1), 97) for each in (depth, outline)
    )


def _near(scenery: Array, points: Array, size: float) -> Array:
    """Return how likely each point is to be touched, by what else the cameras saw."""
    if len(scenery) < _SCENERY[1]:
        return np.ones(len(points))
    distances = Tree(scenery[some(np.arange(len(scenery)), 20_000)]).nearest(points, _SCENERY[0])[0]
    near = _UNTOUCHED + np.exp(-np.square(distances[:, -1] / (_TOUCHING * size)))
    return np.asarray(near / near.max())


def _seen(model: BodyModel, pairs: Sequence[Pair], evidence: Evidence) -> Array:
    """Return which points of the model's surface both scans show."""
    near = max(model.spacing, *(pair.pitch for pair in pairs))
    sites = np.hstack([model.surface.points, 2 * near * model.normals])
    shown = [
        pair.holds[depth.patch[depth.weight > 0.3]] @ sites
        for pair, (depth, *_) in zip(pairs, evidence.found, strict=True)
    ]
    if not any(map(len, shown)):
        raise InputError("the scans have no surface in common")
    return np.asarray(Tree(np.vstack(shown)).nearest(sites)[0] < 1.3 * near)
