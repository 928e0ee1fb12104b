"""The foam benchmark's own columns of `results.csv`, and their way through a `FoamResult`."""

import json
import math
import re
from collections.abc import Mapping
from typing import Any

from sograb_ros.figures import Figure

LABELS = (
    Figure("squeezer", "", "The device's name in the rig."),
    Figure("sample", "", "The sample's name in the plan."),
    Figure("speed_mm_s", "mm/s", "The speed asked for, or `own` if the device sets its own."),
)
FIGURES = (  # of the quoted cycle
    Figure("linear_modulus_kpa", "kPa", "The slope of stress against strain over the loading."),
    Figure("stress_40_kpa", "kPa", "The stress on loading at 40 % strain."),
    Figure("energy_return", "", "The unloading's work over the loading's; a hold's loss counts."),
    Figure("viscosity_kpa_s", "kPa·s", "Hunt-Crossley's damping `B`, for stress and strain."),
    Figure("stress_25_kpa", "kPa", "The stress on loading at 25 % strain."),
    Figure("stress_50_kpa", "kPa", "The stress on loading at 50 % strain."),
    Figure("stress_65_kpa", "kPa", "The stress on loading at 65 % strain."),
    Figure("support_factor", "", "The stress at 65 % strain over that at 25 %."),
    Figure("absorbed_energy_kj_m3", "kJ/m³", "The loading's work for each unit of volume."),
    Figure("densification_strain", "", "The plateau's end, where work over stress is greatest."),
    Figure("equilibrium_modulus_kpa", "kPa", "The modulus that is left once a hold has relaxed."),
    Figure("peak_strain", "", "The depth of the squeeze over the sample's height."),
    Figure("measured_speed_mm_s", "mm/s", "The loading's mean speed."),
    Figure("cycle", "", "The cycle that the figures are from, counted from 1."),
    Figure("force_source", "", "Whether the force is `measured`, `calibrated` or `commanded`."),
)


def spelled(name: str) -> str:
    """Return the words for a figure's key, without its unit: `stress at 40 %`."""
    return re.sub(r"_(\d+)$", r" at \1 %", re.sub("_(kpa|kj).*", "", name)).replace("_", " ")


# Of the figures that a study averages.
HEADINGS = {
    figure.name: spelled(figure.name).capitalize() + f", {figure.unit}" * bool(figure.unit)
    for figure in FIGURES[:-3]
}
# The fields of a `FoamResult`, each with its column and the size of that column's unit.
_FIELDS = {
    "linear_modulus": ("linear_modulus_kpa", 1e3),
    "stress_40": ("stress_40_kpa", 1e3),
    "energy_return": ("energy_return", 1),
    "viscosity": ("viscosity_kpa_s", 1e3),
    "peak_strain": ("peak_strain", 1),
    "speed": ("measured_speed_mm_s", 1e-3),
}


def quoted(fit: Mapping[str, Any]) -> dict[str, Any]:
    """Return the cycle that a summary quotes."""
    return dict(fit["cycles"][fit["quoted_cycle"] - 1])


def result_fields(fit: Mapping[str, Any] | None) -> dict[str, Any]:
    """Return the fields of a `FoamResult` that come from a summary, or from the lack of one."""
    cycle = quoted(fit) if fit else {}
    cycle["measured_speed_mm_s"] = cycle.get("speed_mm_s")
    fields = {
        field: math.nan if cycle.get(name) is None else cycle[name] * unit
        for field, (name, unit) in _FIELDS.items()
    }
    number, text = (fit["quoted_cycle"], json.dumps(fit)) if fit else (0, "")
    return fields | {"cycle": number, "fit_json": text}


def result_row(result: Any) -> dict[str, Any]:
    """Return the columns of a `FoamResult`."""
    values = json.loads(result.fit_json)["cycles"][result.cycle - 1] if result.fit_json else {}
    for field, (name, unit) in _FIELDS.items():  # another program's estimator may fill only these
        values[name] = None if math.isnan(value := getattr(result, field)) else value / unit
    values |= {"cycle": result.cycle or None, "force_source": result.force_source or None}
    return {figure.name: values.get(figure.name) for figure in FIGURES}
