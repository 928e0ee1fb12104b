"""Each cloth's properties with their intervals, and the differences between cloths."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

from sograb_ros.cloth.properties import PROPERTIES
from sograb_ros.cloth.sheet import Sample
from sograb_ros.pages.statistics import ALPHA, Summary, holm, mean_difference


def summaries(sample: Sample) -> dict[str, Summary]:
    """Return the properties that were measured more than once."""
    values, entry = {name: sample.repeats(name) for name in PROPERTIES}, sample.entry
    found = {name: Summary.of(each) for name, each in values.items() if len(each) > 1}
    if len(values["stiffness"]) == 1 and entry.repeats and entry.stiffness_sd is not None:
        found["stiffness"] = Summary(entry.repeats, values["stiffness"][0], entry.stiffness_sd)
    return {name: summary for name, summary in found.items() if summary.n > 1}


def described(sample: Sample) -> dict[str, Any]:
    """Return a cloth's JSON, with its intervals and the readings behind it."""
    intervals = {
        k: {"n": s.n, "sd": s.sd, "margin": s.margin} for k, s in summaries(sample).items()
    }
    test = sample.entry.drape_test() if sample.entry.draped_area_cm2 else None
    return sample.cloth.model_dump(mode="json") | {
        "intervals": intervals,
        "draped_size_cm": test and [round(100 * edge, 2) for edge in test.size],
        "readings": [row.model_dump(mode="json", exclude_none=True) for row in sample.rows],
    }


def differences(sets: Mapping[str, Sequence[Sample]]) -> list[dict[str, Any]]:
    """Compare each pair of cloths that have repeats, with Holm's correction in each property."""
    cloths = {
        sample.entry.name + f" ({name})" * (len(sets) > 1): summaries(sample)
        for name, own in sets.items()
        for sample in own
    }
    rows = []
    for name in PROPERTIES:
        pairs = list(combinations([label for label in cloths if name in cloths[label]], 2))
        gaps = [mean_difference([(cloths[a][name], cloths[b][name])]) for a, b in pairs]
        rows += [
            {"property": name, "first": a, "second": b, "difference": gap.value}
            | {"margin": gap.margin(), "p": p, "differ": p < ALPHA}
            for (a, b), gap, p in zip(pairs, gaps, holm([g.p for g in gaps]).tolist(), strict=True)
        ]
    return rows
