"""Measure one grasp. Every command, node and program comes through here."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from sograb_ros.caveats import BodyWarning, Caveat
from sograb_ros.grasp.body.subject import check_subject, fingers_of, fit_trial
from sograb_ros.grasp.compare import Comparison
from sograb_ros.grasp.find.finder import find_objects, require_objects
from sograb_ros.grasp.measurement import Measurement
from sograb_ros.grasp.options import Options
from sograb_ros.grasp.register.alignment import AlignmentError
from sograb_ros.grasp.register.registration import Registration, register
from sograb_ros.grasp.scan import MIN_POINTS, Scan
from sograb_ros.grasp.score import Outcome, grasp_score
from sograb_ros.grasp.settings import GraspSettings
from sograb_ros.grasp.views.captures import Captures, require_files


def measure(
    before: Any,
    after: Any,
    *,
    squeezed: Any = None,
    settings: GraspSettings | None = None,
    labels: Mapping[str, Any] | None = None,
    warnings: Sequence[Caveat] = (),
    **options: Any,
) -> Measurement:
    """Measure a grasp from captures of the object before it and in the gripper.

    A capture is a file's path, an array, a `Scan`, a `View` or a list of views. `options` are
    those of `sograb score`, and change the `settings`. A trial's `labels` choose its mesh,
    material and fingers from those settings, and its `warnings` join the result's. The whole
    body is fitted to `squeezed`, a capture in the gripper before the lift, in place of `after`.
    """
    given, labels = Options.of(options), labels or {}
    outcome, reading = given.checked_outcome(), given.reading()
    settings = given.settings(settings or GraspSettings())
    if not labels:
        check_subject(settings.body)
    if outcome == Outcome.UNSUCCESSFUL:
        require_files(before, after)
        return Measurement.unsuccessful(warnings)

    scenes = (before, after) if squeezed is None else (before, after, squeezed)
    captures = Captures.read(scenes, reading, given.colour, given.mask, given.init)
    filters = settings.filter.for_gripper(labels.get("gripper"))
    old, new, *unlifted = find_objects(
        captures, filters, partial(fingers_of, settings.body, labels)
    )
    require_objects(captures, old, new)
    registration = register(old, new, captures.estimate(old, new), settings)
    hand, held, notes = settings.body, registration, list(warnings)
    if unlifted and hand.fit and (still := _register_in_place(old, unlifted[0], settings, notes)):
        hand, held = hand.unlifted(), still
    body = fit_trial(hand, labels, held)
    found = Comparison.of(registration, settings, body.warp if body else None)
    score = grasp_score(outcome, found.dcd, given.t_dropped, given.t_cycle)
    return Measurement.of(outcome, score, old, new, found, body, notes)


def _register_in_place(
    before: Scan, squeezed: Scan, settings: GraspSettings, notes: list[Caveat]
) -> Registration | None:
    """Register scans between which the object has not moved, or note why that cannot be done."""
    if seen := len(squeezed) >= MIN_POINTS:
        with suppress(AlignmentError):
            pair = register(before, squeezed, np.eye(4), settings)
            if not pair.alignment.warnings:
                return pair
    cause = "cannot be aligned" if seen else "shows no object"
    notes.append(BodyWarning.BODY_NOT_SQUEEZED(cause=cause))
    return None
