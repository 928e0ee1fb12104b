"""Findings in words, for the terminal and the report alike."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from statistics import fmean, stdev
from typing import Any

from sograb_ros.foam.figures import quoted
from sograb_ros.foam.reference import Material, place
from sograb_ros.pages.page import Table

ERROR_COLUMNS = ("Squeezer", "Quantity", "Samples", "Mean error", "Worst", "Rank correlation")

_MAX_CYCLES = 10  # in a table; of more, the first, the quoted and the last stand for the rest
_MAX_HOLDS = 20
_FAR = 2.0  # a ratio on either axis beyond which two foams are unlike
_TRADE = {
    "stress_25_kpa": "At 25 %",
    "stress_40_kpa": "At 40 %",
    "stress_50_kpa": "At 50 %",
    "stress_65_kpa": "At 65 %",
    "support_factor": "Support factor",
    "absorbed_energy_kj_m3": "Absorbed, kJ/m³",
    "energy_return": "Energy return",
    "densification_strain": "Densifies at strain",
}
_HOLD = {
    "duration_s": "Held, s",
    "ramp_modulus_kpa": "Ramp slope",
    "peak_modulus_kpa": "At its start",
    "relaxed_modulus_kpa": "At its end",
    "instantaneous_modulus_kpa": "Fit: instant",
    "equilibrium_modulus_kpa": "Fit: limit",
}
_NAMES = {"kelvin_voigt": "Kelvin-Voigt fit", "hunt_crossley": "Hunt-Crossley fit"}


def significant(value: float) -> str:
    """Write a figure to three significant digits, with an exponent only if it is extreme."""
    return f"{float(f'{value:.3g}'):g}"


def found_lines(fit: Mapping[str, Any]) -> list[str]:
    """Say what kind of test a summary is of."""
    counts = Counter(phase["kind"] for phase in fit["phases"])
    found = ", ".join(f"{count} {kind}{'s' * (count > 1)}" for kind, count in counts.items())
    deepest = _percent(max(cycle["peak_strain"] for cycle in fit["cycles"]))
    end = ", where the sample breaks" * bool(fit["fracture"])
    lines = [
        f"Found {found}, from contact at {fit['contact_mm']:z.4g} mm to {deepest} strain{end}."
    ]
    if len(quoted(fit)["holds"]) > 1:
        slope = significant(quoted(fit)["equilibrium_modulus_kpa"])
        lines.append(f"The equilibrium modulus is {slope} kPa, through the ends of the holds.")
    return lines


def fit_tables(fit: Mapping[str, Any]) -> list[Table]:
    """Return the tables of a summary."""
    cycles, starred = fit["cycles"], fit["quoted_cycle"]
    numbers = range(1, len(cycles) + 1)
    shown = numbers if len(cycles) <= _MAX_CYCLES else sorted({1, 2, starred, len(cycles)})
    moduli: list[list[object]] = []
    trade: list[list[object]] = []
    models: list[list[object]] = []
    for number in shown:
        name, cycle = f"{number}{'*' * (number == starred)}", cycles[number - 1]
        linear = _figure(cycle["linear_modulus_kpa"], cycle["linear_modulus_interval_kpa"])
        local = (
            _figure(value, value and cycle["local_fits"][strain]["interval_kpa"])
            for strain, value in cycle["local_moduli_kpa"].items()
        )
        strain = _percent(cycle["peak_strain"])
        moduli.append([name, strain, _figure(cycle["speed_mm_s"]), linear, *local])
        trade.append([name, *(_figure(cycle[key]) for key in _TRADE)])
        models.append([name, *_models(cycle)])
    models += [["All", *_models(fit["all_cycles"])]] * (len(cycles) > 1)
    strains = list(cycles[0]["local_moduli_kpa"])
    if len(shown) < len(cycles):
        name, keys = f"Mean of {len(cycles)} ± SD", ("speed_mm_s", "linear_modulus_kpa")
        local = (_spread([cycle["local_moduli_kpa"][at] for cycle in cycles]) for at in strains)
        moduli.append([name, None, *(_spread([c[key] for c in cycles]) for key in keys), *local])
        trade.append([name, *(_spread([c[key] for c in cycles]) for key in _TRADE)])
    of_moduli = "Moduli in kPa, with 95 % intervals; * is the cycle to quote."
    laws = (
        "Kelvin-Voigt (KV) is F = K·x + B·v and Hunt-Crossley (HC) is F = K·xⁿ + B·xⁿ·v, "
        "in newtons, metres and seconds."
    )
    at_strains = (f"At {at} %" for at in strains)
    tables = [
        _filled(of_moduli, ["Cycle", "Strain", "mm/s", "Linear", *at_strains], moduli),
        _filled("Stress in kPa, and energy.", ["Cycle", *_TRADE.values()], trade),
        _holds_table(cycles),
        _filled(laws, ["Cycle", "KV K", "KV B", "KV R²", "HC K", "HC B", "HC n", "HC R²"], models),
    ]
    return [table for table in tables if any(any(row[1:]) for row in table.rows)]


def _holds_table(cycles: Sequence[Mapping[str, Any]]) -> Table:
    rows: list[list[object]] = []
    for number, cycle in enumerate(cycles, start=1):
        for hold in cycle["holds"]:
            terms = ", ".join(
                f"{significant(term['modulus_kpa'])} at {significant(term['time_s'])} s"
                for term in hold["prony"] or ()
            )
            figures = (_figure(hold[key]) for key in _HOLD)
            rows.append([str(number), _percent(hold["strain"]), *figures, terms or None])
    some = f" These are the first {_MAX_HOLDS} of {len(rows)}." * (len(rows) > _MAX_HOLDS)
    caption = f"Moduli of each hold in kPa, as measured and from its Prony series.{some}"
    return _filled(caption, ["Cycle", "Strain", *_HOLD.values(), "Fit: terms"], rows[:_MAX_HOLDS])


def _filled(caption: str, columns: list[str], rows: list[list[object]]) -> Table:
    """Leave out each column with no figure; `missing_lines` says why."""
    kept = [i for i in range(len(columns)) if any(row[i] is not None for row in rows)]
    return Table([columns[i] for i in kept], [[row[i] for i in kept] for row in rows], caption)


def sample_tables(samples: Sequence[Mapping[str, Any]]) -> list[Table]:
    """Return the tables of samples that each have several logs."""
    keys = "linear_modulus_kpa", "equilibrium_modulus_kpa", "viscosity_kpa_s"
    means, trade = [], []
    for sample in samples:
        figures = {k: _plus_minus(v["mean"], v["sd"]) for k, v in sample["figures"].items() if v}
        scatter = map(_percent, sample["scatter"].values())
        means.append([sample["sample"], sample["logs"], *map(figures.get, keys), *scatter])
        trade.append([sample["sample"], *map(figures.get, _TRADE)])
    moduli = "Linear, kPa", "Equilibrium, kPa", "Viscosity, kPa·s"
    across = "Across repeats", "Across speeds", "Across cycles"
    caption = "Each sample's mean ± SD over its logs, and its linear modulus's relative scatter."
    return [
        _filled(caption, ["Sample", "Logs", *moduli, *across], means),
        _filled("Stress in kPa, and energy, as mean ± SD.", ["Sample", *_TRADE.values()], trade),
    ]


def study_tables(study: Mapping[str, Any]) -> list[Table]:
    """Return the tables of several logs: by sample, and last, log by log."""
    rows = []
    for log in study["logs"]:
        cycle = quoted(log)
        values = map(_figure, (log["speed_mm_s"], cycle["linear_modulus_kpa"]))
        which = f"{log['quoted_cycle']} of {len(log['cycles'])}"
        rows.append([log["log"], log["sample"], which, _percent(cycle["peak_strain"]), *values])
    columns = ["Log", "Sample", "Cycle", "Strain", "mm/s", "Linear, kPa"]
    return [*sample_tables(study["samples"]), _filled("Each log's quoted cycle.", columns, rows)]


def _percent(share: float | None) -> str | None:
    return None if share is None else f"{significant(100 * share)} %"


def _spread(values: Sequence[float | None]) -> str | None:
    known = [value for value in values if value is not None]
    return _plus_minus(fmean(known), stdev(known)) if len(known) > 1 else None


def _plus_minus(mean: float, sd: float | None) -> str:
    return significant(mean) + ("" if sd is None else f" ± {float(f'{sd:.2g}'):g}")


def _figure(value: float | None, interval: Sequence[float] | None = None) -> str | None:
    limits = " ({} to {})".format(*map(significant, interval)) if interval else ""
    return None if value is None else significant(value) + limits


def _models(fits: Mapping[str, Any]) -> Iterator[object]:
    for model, names in (fits["kelvin_voigt"], "KB"), (fits["hunt_crossley"], "KBn"):
        yield from (model and _figure(model[name], model["intervals"][name]) for name in names)
        yield model and model["r_squared"]


def missing_lines(fit: Mapping[str, Any]) -> list[str]:
    """Say why the missing figures of a summary are missing, once for each reason."""
    cycles: dict[tuple[str, str], dict[int, None]] = {}
    for number, cycle in enumerate(fit["cycles"], start=1):
        for part in cycle, *cycle["holds"]:
            for item in part["missing"].items():
                cycles.setdefault(item, {})[number] = None
    groups: dict[tuple[str, str], list[str]] = {}
    for (name, reason), numbers in cycles.items():
        some = "" if len(numbers) == len(fit["cycles"]) else _which(list(numbers))
        what = name.replace("_modulus_", " modulus at ").replace("stress_", "stress at ")
        what = what.replace("_", " ").replace("prony", "Prony series") + " %" * name[-1].isdigit()
        groups.setdefault((some, reason), []).append(_NAMES.get(name, what))
    return [f"No {_either(names)}{some}: {reason}." for (some, reason), names in groups.items()]


def _which(numbers: list[int]) -> str:
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda x: x[1] - x[0])]
    if len(runs) > _MAX_CYCLES // 2:
        return f" in {len(numbers)} cycles"
    spans = (f"{run[0]} to {run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f" in cycle{'s' * (len(numbers) > 1)} {', '.join(spans)}"


def _either(names: list[str]) -> str:
    return " or ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def placement_line(sample: Material, known: Sequence[Material]) -> str:
    """Say where a sample falls on the grid."""
    placement = place(sample, known)
    name, ratio = placement["nearest"][0]
    likeness = "most like" if ratio <= _FAR else "unlike any known sample; nearest is"
    side = f"{sample.name} lies on the {placement['region']} side"
    return f"{side}, {likeness} {name} ({ratio:.2f} times apart)"


def error_rows(compared: Mapping[str, Mapping[str, Any]]) -> Iterator[tuple[object, ...]]:
    """Yield what `reference.compare` found for each squeezer, under `ERROR_COLUMNS`."""
    for squeezer, quantities in compared.items():
        for quantity, found in quantities.items():
            if found:
                name, error = max(found["errors"].items(), key=lambda item: abs(item[1]))
                errors = f"{found['mean_error']:.1%}", f"{error:+.1%} on {name}"
                yield squeezer, quantity, len(found["errors"]), *errors, found["rank_correlation"]
