"""Fits each squeeze, live or from a bag, and draws its curve as it comes."""

import numpy as np

from sograb_ros import caveats
from sograb_ros.caveats import FoamWarning
from sograb_ros.errors import InputError
from sograb_ros.foam.figures import result_fields
from sograb_ros.foam.settings import FitSettings
from sograb_ros.foam.summary import fit_squeeze
from sograb_ros.msg import FoamResult, FoamSqueeze, SqueezeSample
from sograb_ros.nodes.core.processor import Inbox, Processor
from sograb_ros.nodes.foam.drawing import LiveCurve
from sograb_ros.nodes.foam.topics import RESULT, SAMPLES, SQUEEZE
from sograb_ros.runs import decode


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
    fit = None
    try:
        fit = fit_squeeze(np.reshape(rows, (-1, 4)), source, squeeze, settings)
        warnings = caveats.of_fields(fit["warnings"], fit["warning_codes"])
    except InputError as refusal:  # the rig did its part, so squeezing again would not help
        warnings = [FoamWarning.NOT_FITTED(cause=refusal)]
    return FoamResult(
        tag=squeeze.tag,
        force_source=source,
        log_csv="time (s),width (m),signal,force (N),force_source\n" + lines,
        **result_fields(fit),
        **caveats.fields(warnings + caveats.of_message(squeeze)),
    )


NODE = Estimator
