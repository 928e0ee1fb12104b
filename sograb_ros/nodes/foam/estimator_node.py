"""Fits each squeeze, live or from a bag, and draws its curve as it comes."""

import math
import time

import numpy as np
from numpy.typing import ArrayLike
from visualization_msgs.msg import Marker

from sograb_ros import caveats
from sograb_ros.caveats import FoamWarning
from sograb_ros.errors import InputError
from sograb_ros.foam.figures import result_fields
from sograb_ros.foam.settings import FitSettings
from sograb_ros.foam.summary import fit_squeeze
from sograb_ros.geometry import Array
from sograb_ros.msg import FoamResult, FoamSqueeze, SqueezeSample
from sograb_ros.nodes.core import markers
from sograb_ros.nodes.core.display import BENCHMARK, INSET
from sograb_ros.nodes.core.processor import Inbox, Processor
from sograb_ros.nodes.foam.topics import RESULT, SAMPLES, SQUEEZE
from sograb_ros.runs import decode

_PERIOD = 0.25  # s between drawings
_MAX_POINTS = 600
_LETTER = 0.022  # m
_CORNER = np.add(INSET.low, (0.01, 0.12, 0.06))
_AXES = np.diag(np.subtract(INSET.high, INSET.low) - (0, 0.16, 0.11))[1:]  # right, and up


class Estimator(Processor[FitSettings]):
    """Turns `foam/samples` and `foam/squeeze` into `foam/result`."""

    default_name = "estimator"
    settings_class = FitSettings
    inputs = (SAMPLES, SQUEEZE)
    outputs = (RESULT,)

    def setup(self) -> None:
        """Subscribe, and offer the live curve."""
        super().setup()
        self.advertise(BENCHMARK)
        self._frame = self.rig.arm.base_frame
        self._due = 0.0  # when the next drawing may be made

    def advance(self, inbox: Inbox[FitSettings]) -> None:
        """Publish the result, once every sample that the squeeze counted is in."""
        batches, squeezes = inbox.on(SAMPLES), inbox.on(SQUEEZE)
        if not squeezes or sum(len(batch.samples) for batch in batches) < squeezes[0].count:
            if time.monotonic() >= self._due:
                self._draw(inbox, "")
            return
        samples = [s for batch in sorted(batches, key=lambda b: b.first) for s in batch.samples]
        result = _result(samples, squeezes[0], inbox.settings)
        modulus = result.linear_modulus / 1e3
        self._draw(inbox, ": no figures" if math.isnan(modulus) else f": {modulus:.3g} kPa")
        inbox.messages.clear()
        self.publish(RESULT, result)

    def _draw(self, inbox: Inbox[FitSettings], finding: str) -> None:
        if len(samples := [s for batch in inbox.on(SAMPLES) for s in batch.samples]) > 1:
            title = "{sample} in {squeezer}".format_map(inbox.labels)[:50] + finding
            drawn = _chart(samples[:: len(samples) // _MAX_POINTS + 1], title)
            self.publish(BENCHMARK, markers.marker_array(self._frame, drawn))
            self._due = time.monotonic() + _PERIOD


def _result(
    samples: list[SqueezeSample], squeeze: FoamSqueeze, settings: FitSettings
) -> FoamResult:
    source = samples[0].force_source if samples else ""
    start = decode.nanoseconds(samples[0].stamp) if samples else 0
    times = [(decode.nanoseconds(s.stamp) - start) / 1e9 for s in samples]
    rows = [(t, s.width, s.signal, s.force) for t, s in zip(times, samples, strict=True)]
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


def _chart(samples: list[SqueezeSample], title: str) -> dict[str, list[Marker]]:
    points = np.array([(sample.width * 1e3, sample.force) for sample in samples])  # mm, N
    wide, narrow = math.ceil(points[:, 0].max()), math.ceil(points[:, 0].min()) - 1
    # A percentile, so that one spike of current does not flatten the curve.
    top = 5 * max(math.ceil(np.percentile(points[:, 1], 99) * 1.05 / 5), 1)
    shares = ((points - (wide, 0)) / (narrow - wide, top)).clip(0, 1)
    labels = {
        title: (0.5, 1.12),
        f"{top} N": (-0.08, 1),
        "0 N": (-0.08, 0.02),
        f"{wide} mm": (0.03, -0.12),
        "width": (0.5, -0.12),
        f"{narrow} mm": (0.97, -0.12),
    }
    return {
        "foam axes": [markers.strip(_placed([(0, 1), (0, 0), (1, 0)]), markers.GREY)],
        "foam curve": [markers.strip(_placed(shares), markers.BLUE)],
        "foam labels": [markers.text(text, _placed(at), _LETTER) for text, at in labels.items()],
    }


def _placed(shares: ArrayLike) -> Array:
    return np.asarray(_CORNER + np.asarray(shares) @ _AXES)


NODE = Estimator
