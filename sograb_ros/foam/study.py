"""Fit many logs, and give each sample's mean, spread and scatter."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean, stdev
from typing import Any

from sograb_ros import caveats
from sograb_ros.caveats import Caveat, FoamWarning
from sograb_ros.errors import InputError, naming
from sograb_ros.foam.analysis import Analysis, analyse
from sograb_ros.foam.exports import read_log
from sograb_ros.foam.figures import quoted
from sograb_ros.foam.log_sheet import Entry
from sograb_ros.foam.reference import Material
from sograb_ros.foam.settings import Specimen
from sograb_ros.foam.summary import summarise
from sograb_ros.tables.spelling import spelling_key

Fit = Mapping[str, Any]

FIGURES = (
    *("linear_modulus_kpa", "viscosity_kpa_s", "equilibrium_modulus_kpa", "peak_strain"),
    *("stress_25_kpa", "stress_40_kpa", "stress_50_kpa", "stress_65_kpa", "support_factor"),
    *("absorbed_energy_kj_m3", "energy_return", "densification_strain"),
)
_SAME_SPEED = 1.2  # a ratio; machines keep to a speed far better than this
_LIKE_DEPTH = 0.025  # of the strain; between cycles that differ by more, depth rules the scatter
_SAME_DEPTH = 1.1  # a ratio of strains, beyond which two linear moduli do not compare


def fit_study(entries: Sequence[Entry]) -> tuple[dict[str, Any], list[Analysis]]:
    """Return the JSON of `sograb foam fit` for several logs, and the analysis of each in it."""
    fitted, refused = {}, []
    for entry in entries:
        try:
            fitted[entry] = _fit_entry(entry)
        except InputError as error:
            refused.append(str(error))
    if not fitted:
        raise InputError(refused[0] + "; no other log fits either" * (len(refused) > 1))
    return _summarise_study(fitted, refused), list(fitted.values())


def _fit_entry(entry: Entry) -> Analysis:
    """Read and fit one log. Its warnings include those of the reading."""
    if entry.area is None or entry.height is None:
        raise InputError(
            f"{entry.path}: give --area-mm2 and --height-mm, or a sheet whose column `log` lists "
            "the files"
        )
    specimen = Specimen(area=entry.area, height=entry.height)
    log, warnings = read_log(entry.path, specimen, entry.layout)
    with naming(entry.path):
        analysis = analyse(log, specimen, entry.settings)
    given, logged = entry.settings.speed, analysis.cycles[analysis.quoted].cycle.loading.speed
    if given and logged and not 1 / _SAME_SPEED < given / logged < _SAME_SPEED:
        warnings.append(FoamWarning.SPEED_DIFFERS(given=given * 1e3, logged=logged * 1e3))
    return replace(analysis, warnings=warnings + analysis.warnings)


def _summarise_study(fitted: Mapping[Entry, Analysis], refused: list[str]) -> dict[str, Any]:
    paths = {entry.path for entry in fitted}
    is_clear = len({path.name for path in paths}) == len(paths)
    spellings: dict[str, str] = {}
    groups: dict[str, list[Fit]] = {}
    warned: dict[Caveat, list[str]] = {}
    logs = []
    for entry, analysis in fitted.items():
        # A log is named by its file, with its folder and its block where that is needed.
        name = entry.path.name if is_clear else str(entry.path)
        name += f", block {entry.layout.block}" if entry.layout.block else ""
        typed = entry.sample or name.replace(entry.path.name, entry.path.stem)
        sample, fit = spellings.setdefault(spelling_key(typed), typed), summarise(analysis)
        logs.append({"log": name, "sample": sample, "speed_mm_s": quoted(fit)["speed_mm_s"], **fit})
        groups.setdefault(sample, []).append(fit)
        for warning in analysis.warnings:
            warned.setdefault(warning, []).append(name)
    warnings = [FoamWarning.LOG_LEFT_OUT(cause=cause) for cause in refused]
    warnings += [doubt for sample, own in groups.items() for doubt in _unlike(sample, own)]
    for warning, own in warned.items():
        warnings.append(warning.about("every log" if len(own) == len(logs) > 1 else ", ".join(own)))
    samples = [summarise_sample(sample, own) for sample, own in groups.items()]
    return {**caveats.fields(warnings), "samples": samples, "logs": logs, "refused": refused}


def materials(study: Fit) -> list[Material]:
    """Return each sample's means, as a point on the grid."""
    found = []
    for sample in study["samples"]:
        modulus, viscosity = (sample["figures"][key] for key in FIGURES[:2])
        means = modulus["mean"] * 1e3, viscosity and viscosity["mean"] * 1e3
        found.append(Material(sample["sample"], *means))
    return found


def reference_rows(study: Fit) -> Iterator[dict[str, object]]:
    """Yield each sample's row of a sheet that `reference.read_materials` reads."""
    for sample in study["samples"]:
        row = {"sample": sample["sample"], "logs": sample["logs"]}
        for key, figure in sample["figures"].items():
            row |= {key: figure and figure["mean"], f"sd_{key}": figure and figure["sd"]}
        yield row


def _unlike(sample: str, logs: Sequence[Fit]) -> Iterator[Caveat]:
    tops = [quoted(log)["linear_strains"][1] for log in logs]
    if max(tops) > _SAME_DEPTH * min(tops):
        least = int(1000 * min(tops)) / 1000
        yield FoamWarning.UNLIKE_STRAINS(sample=sample, least=least, most=max(tops))
    if len(numbers := {log["quoted_cycle"] for log in logs}) > 1:
        yield FoamWarning.UNLIKE_CYCLES(sample=sample, cycle=min(numbers))


def summarise_sample(name: str, logs: Sequence[Fit]) -> dict[str, Any]:
    """Return the mean and spread of each figure over the logs of one sample."""
    cycles = [quoted(log) for log in logs]
    speeds = _by_speed(cycles)
    in_logs = [_by_speed(_like_cycles(log)) for log in logs]
    # Where every log has one speed, the cycles within a log may still have several.
    series = [speeds] if len(speeds) > 1 else in_logs
    return {
        "sample": name,
        "logs": len(logs),
        "figures": {key: _spread([cycle[key] for cycle in cycles]) for key in FIGURES},
        "scatter": {
            "repeats": _scatter(speeds),
            "speeds": _scatter([fmean(group) for group in groups] for groups in series),
            "cycles": _scatter(group for groups in in_logs for group in groups),
        },
    }


def _like_cycles(log: Fit) -> list[Fit]:
    """Return the cycles that go as deep as the quoted one."""
    top = quoted(log)["linear_strains"][1]
    return [c for c in log["cycles"] if abs(c["linear_strains"][1] / top - 1) < _LIKE_DEPTH]


def _by_speed(cycles: Sequence[Fit]) -> list[list[float]]:
    """Return the linear moduli, in a group for each speed."""
    groups: list[list[float]] = []
    slowest = -1.0
    for cycle in sorted(cycles, key=lambda cycle: cycle["speed_mm_s"] or 0):
        if (speed := cycle["speed_mm_s"] or 0) > _SAME_SPEED * slowest:
            slowest = speed
            groups.append([])
        groups[-1].append(cycle["linear_modulus_kpa"])
    return groups


def _spread(values: Sequence[float | None]) -> dict[str, Any] | None:
    if not (known := [value for value in values if value is not None]):
        return None
    return {"mean": fmean(known), "sd": stdev(known) if known[1:] else None, "count": len(known)}


def _scatter(groups: Iterable[Sequence[float]]) -> float | None:
    """Return the pooled coefficient of variation within the groups."""
    pairs = [((stdev(g) / fmean(g)) ** 2, len(g) - 1) for g in groups if len(g) > 1]
    return math.sqrt(fmean(*zip(*pairs, strict=True))) if pairs else None
