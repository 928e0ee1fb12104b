"""Fits each squeeze, live or from a bag, and draws its curve as it comes."""

import json
import math
from typing import Any

import numpy as np

from sograb_ros import caveats
from sograb_ros.caveats import FoamWarning
from sograb_ros.errors import InputError
from sograb_ros.foam.analysis import Analysis, analyse, viscosity
from sograb_ros.foam.log import Log
from sograb_ros.foam.settings import FitSettings, Specimen
from sograb_ros.foam.summary import curves, summarise
from sograb_ros.msg import FoamResult, FoamSqueeze, SqueezeSample
from sograb_ros.nodes import encode
from sograb_ros.nodes.core.processor import Inbox, Processor
from sograb_ros.nodes.foam.drawing import LiveCurve
from sograb_ros.nodes.foam.topics import RESULT, SAMPLES, SQUEEZE
from sograb_ros.runs import decode

_FIGURES = ("linear_modulus", "stress_40", "energy_return", "viscosity", "peak_strain", "speed")


class Estimator(Processor[FitSettings]):
    """Turns `foam/samples` and `foam/squeeze` into `foam/result`."""

    default_name = "estimator"
    settings_class = FitSettings
    inputs = (SAMPLES, SQUEEZE)
    outputs = (RESULT,)

    def setup(self) -> None:
        """Subscribe, and offer the live curve."""
        super().setup()
        self._curve = LiveCurve(self)

    def advance(self, inbox: Inbox[FitSettings]) -> None:
        """Publish the result, once every sample that the squeeze counted is in."""
        batches, squeezes = inbox.on(SAMPLES), inbox.on(SQUEEZE)
        if not squeezes or sum(len(batch.samples) for batch in batches) < squeezes[0].count:
            self._curve.follow(inbox)
            return
        samples = [s for batch in sorted(batches, key=lambda b: b.first) for s in batch.samples]
        result = _result(samples, squeezes[0], inbox.settings)
        self._curve.finish(inbox, result)
        inbox.messages.clear()
        self.publish(RESULT, result)


def _result(
    samples: list[SqueezeSample], squeeze: FoamSqueeze, settings: FitSettings
) -> FoamResult:
    source = samples[0].force_source if samples else ""
    start = decode.nanoseconds(samples[0].stamp) if samples else 0
    rows = [
        ((decode.nanoseconds(s.stamp) - start) / 1e9, s.width, s.signal, s.force) for s in samples
    ]
    lines = "".join(f"{t!r},{w!r},{s!r},{f!r},{source}\n" for t, w, s, f in rows)
    time, width, _, force = np.reshape(rows, (-1, 4)).T
    log = Log(width, force, time, is_gap=True, stepped=source == "commanded")
    if squeeze.in_steps:
        settings = settings.model_copy(update={"in_steps": True})
    figures: dict[str, Any] = dict.fromkeys(_FIGURES, math.nan)
    try:
        analysis = analyse(log, Specimen(area=squeeze.area, height=squeeze.height), settings)
        figures, warnings = _figures(analysis), analysis.warnings
    except InputError as refusal:  # the rig did its part, so squeezing again would not help
        warnings = [FoamWarning.NOT_FITTED(cause=refusal)]
    return FoamResult(
        tag=squeeze.tag,
        force_source=source,
        log_csv="time (s),width (m),signal,force (N),force_source\n" + lines,
        **figures,
        **caveats.fields(warnings + caveats.of_message(squeeze)),
    )


def _figures(analysis: Analysis) -> dict[str, Any]:
    fit, specimen = analysis.cycles[analysis.quoted], analysis.specimen
    return {
        "cycle": analysis.quoted + 1,
        "linear_modulus": fit.linear.modulus.value,
        "stress_40": encode.number(fit.stresses[0.4]),
        "energy_return": encode.number(fit.energy_return),
        "viscosity": encode.number(viscosity(fit.models.hunt_crossley, specimen)),
        "peak_strain": fit.cycle.peak_depth / specimen.height,
        "speed": encode.number(fit.cycle.loading.speed),
        "fit_json": json.dumps(summarise(analysis) | {"curves": curves(analysis)}),
    }


NODE = Estimator
