"""Put a run's state into words, for the dashboard and the console alike."""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any

from sograb_ros.msg import RunStatus, Trial
from sograb_ros.runs.folder import Row
from sograb_ros.suites.registry import benchmark_named

OVER = ("finished", "aborted", "failed")

_STATES = {"waiting": "waiting for start", "prompt": "waiting for you"}
_UNITS = {"_mm": "mm", "_mm_s": "mm/s", "_cm2": "cm2", "_kpa": "kPa", "_kpa_s": "kPa s"}


def headline(status: RunStatus) -> str:
    """Say what runs, and in which state."""
    state = _STATES.get(status.state, status.state)
    if status.state == "running" and "resume" in status.commands:
        state = "pausing"
    elif status.state in ("running", "paused") and status.step:
        state = status.step if status.state == "running" else f"paused before {status.step}"
    elif status.state == "starting" and status.step:
        state = f"starting, {status.step}"
    return f"{status.benchmark.title()}{' (simulated)' * status.simulated}: {state}"


def trial(status: RunStatus) -> str:
    """Say which trial is in hand, or "" if none is."""
    if not status.trial or status.state in OVER:
        return ""
    return f"Trial {status.number} of {status.total}: {_pairs(json.loads(status.labels_json))}"


def played_trial(trial: Trial) -> str:
    """Say which trial a bag is playing."""
    return f"Trial {trial.tag.trial}: {_pairs(json.loads(trial.labels_json or '{}'))}"


def progress(status: RunStatus) -> str:
    """Say how much is done, and how long the rest should take."""
    done = f"{status.done} of {status.total} done"
    if math.isnan(status.time_left) or status.state in OVER:
        return done
    hours, minutes = divmod(math.ceil(status.time_left / 60), 60)
    return f"{done}, about {f'{hours} h ' * bool(hours)}{minutes} min left"


def last_result(status: RunStatus, rows: Mapping[str, Row]) -> str:
    """Give the main figures of the trial recorded last, or "" before the first."""
    if not (row := rows.get(status.last_trial)):
        return ""
    figures = {name: row.get(name) for name in benchmark_named(status.benchmark).plan.columns}
    original = row.get("original_outcome")
    return f"Last: {_pairs(figures)}" + (f" (corrected from {original})" if original else "")


def standing(status: RunStatus, rows: Sequence[Row]) -> str:
    """Give the benchmark's finding so far, or "" if there is none."""
    return benchmark_named(status.benchmark).standing(rows) if rows else ""


def _pairs(values: Mapping[str, Any]) -> str:
    return ", ".join(_pair(name, value) for name, value in values.items() if value is not None)


def _pair(name: str, value: Any) -> str:
    """Turn `speed_mm_s` and 50 into `speed 50 mm/s`."""
    suffix = next(filter(name.endswith, _UNITS), "")
    shown = f"{float(f'{value:.3g}'):g}" if isinstance(value, float) else value
    return f"{name.removesuffix(suffix).replace('_', ' ')} {shown} {_UNITS.get(suffix, '')}".strip()
