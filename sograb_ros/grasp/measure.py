"""Measure one grasp. Every command, node and program comes through here."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from sograb_ros.caveats import BodyWarning, Caveat
from sograb_ros.grasp.body.result import BodyFit
from sograb_ros.grasp.body.subject import check_subject, fingers_of, fit_trial
from sograb_ros.grasp.compare import Comparison
from sograb_ros.grasp.find.finder import find_objects, require_objects
from sograb_ros.grasp.measurement import Measurement
from sograb_ros.grasp.options import Options
from sograb_ros.grasp.register.alignment import AlignmentError
from sograb_ros.grasp.register.registration import register
from sograb_ros.grasp.scan import MIN_POINTS, Scan
from sograb_ros.grasp.score import Outcome, grasp_score
from sograb_ros.grasp.settings import BodySettings, GraspSettings
from sograb_ros.grasp.views.captures import Captures, require_files
from sograb_ros.threads import one_blas_thread

if TYPE_CHECKING:
    from sograb_ros.grasp.body.reference import Reference

_SAME_GRIP = 0.1  # of the squeeze, which is as well as the fit knows it
_ENCODER = 0.0002  # m by which a gripper's reading of one width may vary


@one_blas_thread()
def measure(
    before: Any,
    after: Any,
    *,
    squeezed: Any = None,
    turned: Any = None,
    settings: GraspSettings | None = None,
    labels: Mapping[str, Any] | None = None,
    warnings: Sequence[Caveat] = (),
    reference: "Reference | None" = None,
    **options: Any,
) -> Measurement:
    """Measure a grasp from captures of the object before it and in the gripper.

    A capture is a file's path, an array, a `Scan`, a `View` or a list of views. `options` are
    those of `sograb score`, and change the `settings`. A trial's `labels` choose its mesh,
    material and fingers from those settings, and its `warnings` join the result's. The whole
    body is fitted to `squeezed`, a capture before the lift, if that agrees with `after`.
    With no mesh, a capture of the object `turned` over shows more of its shape.
    A live run makes the `reference` from the first scan, while the arm moves.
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
    if turned is not None:
        (underside,) = find_objects(Captures.read([turned], reading), filters)
        registration = replace(registration, turned=underside)
    body, notes = fit_trial(settings.body, labels, registration, reference), list(warnings)
    if body and unlifted and not _has_regripped(settings.body, body):
        body = _fit_in_place(old, unlifted[0], body, settings, labels, notes)
    if body and settings.floor and settings.floor.reference:
        body = body.checked_by(settings.floor.reference)
    found = Comparison.of(registration, settings, body.warp if body else None)
    score = grasp_score(outcome, found.dcd, given.t_dropped, given.t_cycle)
    return Measurement.of(outcome, score, old, new, found, body, notes)


def _has_regripped(settings: BodySettings, lifted: BodyFit) -> bool:
    """Whether the gripper says that it squeezed otherwise after the lift than before it."""
    first, last = settings.squeezed_opening, settings.opening
    if first is None or last is None or not lifted.warp:
        return False
    return abs(first - last) > max(_SAME_GRIP * lifted.values["squeeze_mm"] / 1000, _ENCODER)


def _fit_in_place(
    before: Scan,
    squeezed: Scan,
    lifted: BodyFit,
    settings: GraspSettings,
    labels: Mapping[str, Any],
    notes: list[Caveat],
) -> BodyFit:
    """Fit the capture in which the object has not moved, or note why the `lifted` fit stands."""
    cause = "cannot be aligned" if len(squeezed) >= MIN_POINTS else "shows no object"
    with suppress(AlignmentError):
        pair = register(before, squeezed, np.eye(4), settings)
        if not pair.alignment.warnings:
            fit = fit_trial(settings.body.unlifted(), labels, pair, lifted.reference)
            if fit and not lifted.outweighs(fit):
                return fit
            cause = "is at odds with it, as when the table props the object"
    notes.append(BodyWarning.BODY_NOT_SQUEEZED(cause=cause))
    return lifted
