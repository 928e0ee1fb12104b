"""Each sample's figures over its logs, with intervals, and the differences between samples."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from statistics import fmean, stdev
from typing import Any

import numpy as np

from sograb_ros import __version__, caveats
from sograb_ros.caveats import Caveat, FoamWarning
from sograb_ros.foam.analysis import Analysis
from sograb_ros.foam.figures import HEADINGS, quoted
from sograb_ros.foam.study import SAME_DEPTH, SAME_SPEED, Test
from sograb_ros.foam.summary import summarise
from sograb_ros.pages.statistics import ALPHA, Summary, holm, mean_difference

Fit = Mapping[str, Any]

_LIKE_DEPTH = 0.025  # of the strain; between cycles that differ by more, depth rules the scatter
_ALIKE = np.log([SAME_DEPTH, SAME_SPEED, 1.01])  # two tests' strains, speeds and cycles
# The figures that are compared. All but a stress need two samples squeezed to one strain.
_COMPARED = ["linear_modulus_kpa", "equilibrium_modulus_kpa", "energy_return"]
_COMPARED += ["stress_25_kpa", "stress_40_kpa"]


def summarise_study(fitted: Sequence[tuple[Test, Analysis]], refused: list[str]) -> dict[str, Any]:
    """Return the JSON of `sograb foam fit` for several logs."""
    groups: dict[str, list[Fit]] = {}
    warned: dict[Caveat, list[str]] = {}
    logs = []
    for test, analysis in fitted:
        fit, files = summarise(analysis), [str(entry.path) for entry in test.entries]
        layout = test.entries[0].layout.model_dump(exclude_none=True)
        fit["inputs"] |= {"files": files, "layout": layout, "version": __version__}
        speed = quoted(fit)["speed_mm_s"]
        logs.append({"log": test.name, "sample": test.sample, "speed_mm_s": speed, **fit})
        groups.setdefault(test.sample, []).append(fit)
        for warning in caveats.of_fields(fit["warnings"], fit["warning_codes"]):
            warned.setdefault(warning, []).append(test.name)
    warnings = [FoamWarning.LOG_LEFT_OUT(cause=cause) for cause in refused]
    for warning, own in warned.items():
        warnings.append(warning.about("every log" if len(own) == len(logs) > 1 else ", ".join(own)))
    return {
        **caveats.fields(warnings),
        "samples": [summarise_sample(*group) for group in groups.items()],
        "comparisons": [pair for key in _COMPARED for pair in _compare(groups, key)],
        "logs": logs,
        "refused": refused,
    }


def reference_rows(study: Fit) -> Iterator[dict[str, object]]:
    """Yield each sample's row of a sheet that `reference.read_materials` reads."""
    for sample in study["samples"]:
        row = {"sample": sample["sample"], "logs": sample["logs"]}
        for key, figure in sample["figures"].items():
            row |= {key: figure and figure["mean"], f"sd_{key}": figure and figure["sd"]}
        yield row


def summarise_sample(name: str, logs: Sequence[Fit]) -> dict[str, Any]:
    """Return the mean, spread and 95 % interval of each figure over the logs of one sample."""
    cycles = [quoted(log) for log in logs]
    speeds, in_logs = _by_speed(cycles), [_by_speed(_like_cycles(log)) for log in logs]
    # Where every log has one speed, the cycles within a log may still have several.
    series = [speeds] if len(speeds) > 1 else in_logs
    found = {key: spread(cycle[key] for cycle in cycles) for key in HEADINGS}
    return {
        "sample": name,
        "logs": len(logs),
        "figures": {
            key: s and {"mean": s.mean, "sd": s.sd if s.n > 1 else None, "count": s.n}
            for key, s in found.items()
        },
        "intervals": {
            key: [s.mean - s.margin, s.mean + s.margin] if s and s.n > 1 else None
            for key, s in found.items()
        },
        "scatter": {
            "repeats": _scatter(speeds),
            "speeds": _scatter([fmean(group) for group in groups] for groups in series),
            "cycles": _scatter(group for groups in in_logs for group in groups),
        },
    }


def spread(values: Iterable[float | None]) -> Summary | None:
    """Summarise the values that are not missing, if there are any."""
    return Summary.of(known) if (known := [x for x in values if x is not None]) else None


def _compare(groups: Mapping[str, Sequence[Fit]], key: str) -> list[dict[str, Any]]:
    """Give Banerjee's interval for each pair of samples with repeats, and Holm's p over them."""
    cycles = {name: [quoted(log) for log in logs] for name, logs in groups.items()}
    found = {name: spread(cycle[key] for cycle in own) for name, own in cycles.items()}
    repeated = {name: each for name, each in found.items() if each and each.n > 1}

    def test(cycle: Fit) -> tuple[float, float]:
        strain = cycle["linear_strains"][1] if key.startswith("linear") else cycle["peak_strain"]
        return 1 if key.startswith("stress") else strain, cycle["speed_mm_s"] or 1

    # A difference in strain, speed or cycle would pass for one between the samples.
    tests = {
        n: [*np.mean([*map(test, cycles[n])], 0), groups[n][0]["quoted_cycle"]] for n in repeated
    }
    gaps = {
        (a, b): mean_difference([(repeated[a], repeated[b])])
        for a, b in combinations(repeated, 2)
        if (np.abs(np.log(np.divide(tests[a], tests[b]))) < _ALIKE).all()
    }
    chances = holm([gap.p for gap in gaps.values()]).tolist()
    return [
        {"figure": key, "samples": list(pair), "difference": gap.value, "p": p, "differ": p < ALPHA}
        | {"interval": [gap.value - gap.margin(), gap.value + gap.margin()]}
        for (pair, gap), p in zip(gaps.items(), chances, strict=True)
    ]


def _like_cycles(log: Fit) -> list[Fit]:
    """Return the cycles that go as deep as the quoted one."""
    top = quoted(log)["linear_strains"][1]
    return [c for c in log["cycles"] if abs(c["linear_strains"][1] / top - 1) < _LIKE_DEPTH]


def _by_speed(cycles: Sequence[Fit]) -> list[list[float]]:
    """Return the linear moduli, in a group for each speed."""
    groups: list[list[float]] = []
    slowest = -1.0
    for cycle in sorted(cycles, key=lambda cycle: cycle["speed_mm_s"] or 0):
        if (speed := cycle["speed_mm_s"] or 0) > SAME_SPEED * slowest:
            slowest = speed
            groups.append([])
        groups[-1].append(cycle["linear_modulus_kpa"])
    return groups


def _scatter(groups: Iterable[Sequence[float]]) -> float | None:
    """Return the pooled coefficient of variation within the groups."""
    pairs = [((stdev(g) / fmean(g)) ** 2, len(g) - 1) for g in groups if len(g) > 1]
    return math.sqrt(fmean(*zip(*pairs, strict=True))) if pairs else None
