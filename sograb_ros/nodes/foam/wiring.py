"""The foam benchmark's recorded topics, and its row of results."""

import json

from sograb_ros import msg
from sograb_ros.foam.figures import FIGURES
from sograb_ros.nodes.core.wiring import Wiring
from sograb_ros.nodes.foam.topics import RESULT, SAMPLES, SQUEEZE
from sograb_ros.runs.decode import number
from sograb_ros.runs.folder import Row


def _values(result: msg.FoamResult) -> Row:
    cycle = json.loads(result.fit_json)["cycles"][result.cycle - 1] if result.fit_json else {}
    values = cycle | {  # another program's estimator may fill only the message's own fields
        "linear_modulus_kpa": number(result.linear_modulus / 1e3),
        "stress_40_kpa": number(result.stress_40 / 1e3),
        "energy_return": number(result.energy_return),
        "viscosity_kpa_s": number(result.viscosity / 1e3),
        "peak_strain": number(result.peak_strain),
        "measured_speed_mm_s": number(result.speed * 1e3),
        "cycle": result.cycle or None,
        "force_source": result.force_source or None,
    }
    return {figure.name: values.get(figure.name) for figure in FIGURES}


def _files(result: msg.FoamResult) -> dict[str, bytes]:
    texts = {"samples.csv": result.log_csv, "fit.json": result.fit_json}
    return {name: text.encode() for name, text in texts.items() if text}


WIRING = Wiring(
    topics=(SAMPLES, SQUEEZE, RESULT),
    streams=(),
    result=RESULT,
    values=_values,
    files=_files,
)
