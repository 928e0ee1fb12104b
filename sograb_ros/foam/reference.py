"""Compare a sample with known ones: on the grid of modulus and viscosity, and by its error."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import spearmanr

from sograb_ros.foam import columns
from sograb_ros.limits import MAX_TRIALS
from sograb_ros.tables import name_key, read_table
from sograb_ros.tables.spelling import one_spelling

_NAME = ("sample", "name", "foam", "object")
_MODULUS = ("linear_modulus_kpa", "modulus_kpa", "linear modulus", "modulus", "E", "E_kPa", "E_Pa")
_SUMMARY_ROWS = {"total", "sum", "mean", "average", "median"}
_VISCOSITY = ("viscosity_kpa_s", "viscosity")
Row = Mapping[str, Any]


class Material(NamedTuple):
    """A point on the grid. A device without an unloading curve gives no viscosity."""

    name: str
    modulus: float  # Pa, the linear modulus
    viscosity: float | None = None  # Pa·s, Hunt-Crossley's; above zero


def dividers(known: Sequence[Material]) -> tuple[float, float | None]:
    """Return the modulus and the viscosity at which the grid's regions meet."""
    viscosities = [each.viscosity for each in known if each.viscosity]
    modulus = geometric_mean(each.modulus for each in known)
    return modulus, geometric_mean(viscosities) if viscosities else None


def place(sample: Material, known: Sequence[Material]) -> dict[str, Any]:
    """Return a sample's side of the known ones' middle, and its ratio to each, `nearest` first.

    The axes are logarithmic, and only the modulus counts unless every sample has a viscosity.
    """
    both = all(each.viscosity for each in (sample, *known))
    points = np.log(np.array([each[1 : 2 + both] for each in (sample, *known)]))
    distances = np.exp(np.linalg.norm(points[1:] - points[0], axis=1))
    modulus, viscosity = dividers(known)
    region = "firm" if sample.modulus > modulus else "soft"
    if viscosity and sample.viscosity:
        region += ", lossy" if sample.viscosity > viscosity else ", springy"
    nearest = [(known[i].name, float(distances[i])) for i in distances.argsort()]
    return {"region": region, "nearest": nearest}


def compare(measured: Sequence[Material], reference: Sequence[Material]) -> dict[str, Any]:
    """Return the errors of each quantity, as shares of the reference. None if no sample has it."""
    truths = {key: each for each in reference if (key := name_key(each.name))}
    truths |= {each.name: each for each in reference}
    common = [(each, truths.get(each.name) or truths.get(name_key(each.name))) for each in measured]

    def errors(index: int) -> dict[str, Any] | None:
        found = {a.name: (a[index], b[index]) for a, b in common if b and a[index] and b[index]}
        if not found:
            return None
        pairs = np.array(list(found.values()))
        shares = pairs[:, 0] / pairs[:, 1] - 1
        ranked = len(found) > 2 and np.ptp(pairs, axis=0).all()  # needs three samples that differ
        return {
            "errors": dict(zip(found, shares.tolist(), strict=True)),
            "mean_error": float(np.abs(shares).mean()),
            "rank_correlation": float(spearmanr(pairs).statistic) if ranked else None,
        }

    return {"modulus": errors(1), "viscosity": errors(2)}


def read_materials(path: Path, encoding: str = "utf-8") -> list[Material]:
    """Read a sheet of samples with moduli (kPa) and viscosities (kPa·s). Repeats give medians."""
    table = read_table(path, [*_NAME, *_MODULUS, *_VISCOSITY], MAX_TRIALS, encoding)
    names, column = one_spelling(table.require(*_NAME).texts()), table.require(*_MODULUS)
    moduli = column.numbers(missing=True) * (columns.factor(column, columns.STRESS) or 1e3)
    if (moduli <= 0).any():
        raise column.error(int(np.argmax(moduli <= 0)), "a modulus must be above zero")
    viscosities = np.full(len(table), np.nan)
    if second := table.find(*_VISCOSITY):
        in_pascals = columns.plain_unit(second.unit).startswith("pa")
        viscosities = second.numbers(missing=True) * (1 if in_pascals else 1e3)
    rows = zip(names, moduli.tolist(), viscosities.tolist(), strict=True)
    if not (found := _medians(row for row in rows if name_key(row[0]) not in _SUMMARY_ROWS)):
        raise column.error(0, "no sample has a modulus")
    return found


def of_results(rows: Iterable[Row]) -> list[Material]:
    """Return the samples of a run's results, as medians over their trials."""
    keys = "linear_modulus_kpa", "viscosity_kpa_s"
    return _medians((row["sample"], *(1e3 * (row[key] or 0) for key in keys)) for row in rows)


def by_squeezer(rows: Sequence[Row]) -> dict[str, list[Material]]:
    """Return those samples for each squeezer that gave any."""
    names = dict.fromkeys(row["squeezer"] for row in rows if row["linear_modulus_kpa"])
    return {name: of_results(row for row in rows if row["squeezer"] == name) for name in names}


def _medians(rows: Iterable[tuple[Any, ...]]) -> list[Material]:
    """Join the rows of one name. A figure that is not above zero is missing."""
    groups: dict[str, tuple[list[float], list[float]]] = {}
    for name, modulus, viscosity in (row for row in rows if row[1] > 0):
        moduli, viscosities = groups.setdefault(name, ([], []))
        moduli.append(modulus)
        viscosities += [viscosity] * (viscosity > 0)
    return [Material(name, median(m), median(v) if v else None) for name, (m, v) in groups.items()]
