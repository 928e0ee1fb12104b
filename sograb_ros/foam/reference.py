"""Compare a sample with known ones: on the grid of modulus and viscosity, and by its error."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

import numpy as np
from scipy.stats import spearmanr

from sograb_ros.foam import columns
from sograb_ros.limits import MAX_TRIALS
from sograb_ros.tables import name_key, read_table

_NAME = ("sample", "name", "foam", "object")
_MODULUS = ("linear_modulus_kpa", "modulus_kpa", "linear modulus", "modulus", "E", "E_kPa", "E_Pa")
_SUMMARY_ROWS = {"total", "sum", "mean", "average", "median"}
_VISCOSITY = ("viscosity_kpa_s", "viscosity")
_Row = tuple[str, float, float]  # a name, a modulus and a viscosity


@dataclass(frozen=True)
class Material:
    """A point on the grid. A device without an unloading curve gives no viscosity."""

    name: str
    modulus: float  # Pa, the linear modulus
    viscosity: float | None = None  # Pa·s, Hunt-Crossley's


def dividers(known: Sequence[Material]) -> tuple[float, float | None]:
    """Return the modulus and the viscosity at which the grid's regions meet."""
    viscosities = [each.viscosity for each in known if each.viscosity and each.viscosity > 0]
    modulus = geometric_mean(each.modulus for each in known)
    return modulus, geometric_mean(viscosities) if viscosities else None


def place(sample: Material, known: Sequence[Material]) -> dict[str, Any]:
    """Return a sample's side of the known ones' middle, and its ratio to each, `nearest` first.

    The axes are logarithmic, and only the modulus counts unless every sample has a viscosity.
    """
    both = all(each.viscosity and each.viscosity > 0 for each in (sample, *known))
    axes = [(each.modulus, each.viscosity if both else 1) for each in (sample, *known)]
    points = np.log(np.array(axes))
    distances = np.exp(np.linalg.norm(points[1:] - points[0], axis=1))
    modulus, viscosity = dividers(known)
    region = "firm" if sample.modulus > modulus else "soft"
    if viscosity and sample.viscosity is not None:
        region += ", lossy" if sample.viscosity > viscosity else ", springy"
    nearest = [(known[i].name, float(distances[i])) for i in distances.argsort()]
    return {"region": region, "nearest": nearest}


def compare(measured: Sequence[Material], reference: Sequence[Material]) -> dict[str, Any]:
    """Return the errors of each quantity, as shares of the reference. None if no sample has it."""
    truths = {_key(each.name): each for each in reference}
    common = [(each, truths[key]) for each in measured if (key := _key(each.name)) in truths]
    return {
        "modulus": _errors({a.name: (a.modulus, b.modulus) for a, b in common}),
        "viscosity": _errors({a.name: (a.viscosity, b.viscosity) for a, b in common}),
    }


def _errors(found: Mapping[str, tuple[float | None, float | None]]) -> dict[str, Any] | None:
    found = {name: pair for name, pair in found.items() if pair[0] is not None and pair[1]}
    if not found:
        return None
    pairs = np.array(list(found.values()))
    errors = pairs[:, 0] / pairs[:, 1] - 1
    ranked = len(found) > 2 and np.ptp(pairs, axis=0).all()  # needs three samples that differ
    return {
        "errors": dict(zip(found, errors.tolist(), strict=True)),
        "mean_error": float(np.abs(errors).mean()),
        "rank_correlation": float(spearmanr(pairs).statistic) if ranked else None,
    }


def read_materials(path: Path, encoding: str = "utf-8") -> list[Material]:
    """Read a sheet of samples with moduli (kPa) and viscosities (kPa·s). Repeats give medians."""
    table = read_table(path, [*_NAME, *_MODULUS, *_VISCOSITY], MAX_TRIALS, encoding)
    names, column = table.require(*_NAME).texts(), table.require(*_MODULUS)
    moduli = column.numbers(missing=True) * (columns.factor(column, columns.STRESS) or 1e3)
    if (moduli <= 0).any():
        raise column.error(int(np.argmax(moduli <= 0)), "a modulus must be above zero")
    viscosities = np.full(len(table), np.nan)
    if second := table.find(*_VISCOSITY):
        in_pascals = columns.plain_unit(second.unit).startswith("pa")
        viscosities = second.numbers(missing=True) * (1 if in_pascals else 1e3)
    rows = zip(names, moduli.tolist(), viscosities.tolist(), strict=True)
    kept = [row for row in rows if row[1] > 0 and name_key(row[0]) not in _SUMMARY_ROWS]
    if not kept:
        raise column.error(0, "no sample has a modulus")
    return _medians(kept, _key)


def of_results(rows: Iterable[Mapping[str, Any]]) -> list[Material]:
    """Return the samples of a run's results, as medians over their trials."""
    return _medians(
        (row["sample"], row["linear_modulus_kpa"] * 1e3, (row["viscosity_kpa_s"] or np.nan) * 1e3)
        for row in rows
        if row["linear_modulus_kpa"]
    )


def by_squeezer(rows: Sequence[Mapping[str, Any]]) -> dict[str, list[Material]]:
    """Return those samples for each squeezer that gave any."""
    names = dict.fromkeys(row["squeezer"] for row in rows if row["linear_modulus_kpa"])
    return {name: of_results(row for row in rows if row["squeezer"] == name) for name in names}


def _medians(rows: Iterable[_Row], key: Callable[[str], str] = str) -> list[Material]:
    """Join the rows whose names have one `key`. A missing viscosity is NaN."""
    groups: dict[str, list[_Row]] = {}
    for row in rows:
        groups.setdefault(key(row[0]), []).append(row)
    found = []
    for names, moduli, viscosities in (zip(*own, strict=True) for own in groups.values()):
        known = [each for each in viscosities if np.isfinite(each)]
        found.append(Material(names[0], median(moduli), median(known) if known else None))
    return found


def _key(name: str) -> str:
    return name_key(name) or name
