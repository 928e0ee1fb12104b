"""What a paper would say of how a foam run was made."""

from collections.abc import Mapping
from typing import Any

from sograb_ros.pages.methods import SOFTWARE, Citation, Methods, labels
from sograb_ros.pages.provenance import as_texts
from sograb_ros.runs.folder import Run

_DATA_SET = Citation(
    "ctu_deformable_objects",
    "Humanoids and Cognitive Robotics Lab of the Czech Technical University in Prague",
    "Force and displacement time series of deformable objects under robot grippers",
    "Data set, https://osf.io/gec6s",
)
_FITS = (
    "Moduli and viscosity were fitted to engineering stress against strain, weighed evenly in "
    "strain and without pauses. A hyperelastic model was fitted by its relative error."
)


def study_methods(study: Mapping[str, Any]) -> Methods:
    """Describe how each log was fitted, with its warnings."""
    lines = [f"The logs were analysed after [{_DATA_SET.key}] by [{SOFTWARE.key}]. {_FITS}"]
    for log in study["logs"]:
        inputs = (f"{key} = {x}" for key, x in as_texts(log["inputs"]).items() if x != "null")
        lines.append(f"Cycle {log['quoted_cycle']} of {log['log']} is quoted: {'; '.join(inputs)}.")
    return Methods("\n\n".join([*lines, *study["warnings"]]), [_DATA_SET, SOFTWARE])


def methods(run: Run) -> Methods:
    """Describe the squeezes and the fits."""
    plan = run.manifest.get("plan") or {}
    limits = ""
    if {"cycles", "max_strain", "max_force"} <= plan.keys():
        limits = (
            f" A trial had up to {plan['cycles']} cycle(s), each to a strain of "
            f"{plan['max_strain']:g} or the force limit (by default {plan['max_force']:g} N)."
        )
    holds = {plan.get("hold"), *(use.get("hold") for use in plan.get("squeezers", {}).values())}
    if times := " or ".join(f"{hold:g}" for hold in sorted(filter(None, holds))):
        limits += f" A press held each squeeze for {times} s, to which a Prony series was fitted."
    text = (
        f"The samples {labels(run, 'sample')} were squeezed by {labels(run, 'squeezer')} at set "
        f"speeds (mm/s) of {labels(run, 'speed_mm_s')}, after the protocol of [{_DATA_SET.key}]."
        f"{limits} {_FITS}"
    )
    return Methods(text, [_DATA_SET])
