"""Findings as sentences and tables, for the terminal and the page alike."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from sograb_ros.foam.figures import HEADINGS, quoted, spelled
from sograb_ros.foam.moduli import TRADE_PERCENTS
from sograb_ros.foam.reference import Material, place
from sograb_ros.pages.methods import join
from sograb_ros.pages.page import Number, Table, Text
from sograb_ros.suites.foam.samples import Fit, spread

Cell = Number | float | str | None

_MAX_ROWS = 10  # of cycles or holds; of more, a few stand for the rest
_FAR = 2.0  # a ratio on either axis beyond which two foams are unlike
_TRADE = [f"stress_{at}_kpa" for at in TRADE_PERCENTS]
_TRADE += ["support_factor", "absorbed_energy_kj_m3", "energy_return", "densification_strain"]
_HOLD = {
    "duration_s": "Held, s",
    "ramp_modulus_kpa": "Ramp slope",
    "peak_modulus_kpa": "At its start",
    "relaxed_modulus_kpa": "At its end",
    "instantaneous_modulus_kpa": "Fit: instant",
    "equilibrium_modulus_kpa": "Fit: limit",
}
_NAMES = {"kelvin_voigt": "Kelvin-Voigt fit", "hunt_crossley": "Hunt-Crossley fit"}
_NAMES["prony"] = "Prony series"


def significant(value: float) -> str:
    """Write a figure to three significant digits, with an exponent only if it is extreme."""
    return f"{float(f'{value:.3g}'):g}"


def found_lines(fit: Fit) -> list[str]:
    """Say what kind of test a summary is of, and what was corrected."""
    counts = Counter(phase["kind"] for phase in fit["phases"])
    found = ", ".join(f"{count} {kind}{'s' * (count > 1)}" for kind, count in counts.items())
    deepest = _percent(max(cycle["peak_strain"] for cycle in fit["cycles"]))
    end = ", where the sample breaks" * bool(fit["fracture"])
    lines = [
        f"Found {found}, from contact at {fit['contact_mm']:z.4g} mm to {deepest} strain{end}."
    ]
    if toe := fit.get("toe_mm"):
        lines.append(f"That is {toe:.2g} mm past the first touch, to allow for a toe.")
    if abs(tare := fit.get("tare_n", 0)) > fit["noise_n"]:
        lines.append(f"The sensor read {tare:.3g} N with no load, which is taken off.")
    if len(quoted(fit)["holds"]) > 1:
        slope = significant(quoted(fit)["equilibrium_modulus_kpa"])
        lines.append(f"The equilibrium modulus is {slope} kPa, through the ends of the holds.")
    return lines


def fit_findings(fit: Fit) -> list[Text | Table]:
    """Return all that is said of one log."""
    cycles, starred = fit["cycles"], fit["quoted_cycle"]
    is_long = len(cycles) > _MAX_ROWS
    shown = sorted({1, 2, starred, len(cycles)}) if is_long else range(1, len(cycles) + 1)
    named = {f"{number}{'*' * (number == starred)}": cycles[number - 1] for number in shown}
    moduli = [{"Cycle": name, **_moduli(cycle)} for name, cycle in named.items()]
    trade = [{"Cycle": n} | {HEADINGS[k]: _figure(c[k]) for k in _TRADE} for n, c in named.items()]
    if is_long:
        means = {key: _plus_minus(cycle[key] for cycle in cycles) for key in HEADINGS}
        label: dict[str, Cell] = {"Cycle": f"Mean of {len(cycles)} ± SD"}
        moduli.append(dict.fromkeys(moduli[0]) | label | {"Linear": means["linear_modulus_kpa"]})
        trade.append(label | {HEADINGS[key]: means[key] for key in _TRADE})
    named |= {"All": fit["all_cycles"]} if len(cycles) > 1 else {}
    holds = [{"Cycle": n, **_hold(h)} for n, c in enumerate(cycles, start=1) for h in c["holds"]]
    some = f" These are the first {_MAX_ROWS} of {len(holds)}." * (len(holds) > _MAX_ROWS)
    tables = _tables(
        (moduli, "Moduli in kPa, with 95 % intervals; * is the cycle to quote."),
        (trade, "Stress and energy."),
        (holds[:_MAX_ROWS], f"Moduli of each hold in kPa, as measured and as fitted.{some}"),
        (
            [{"Cycle": name, **dict(_models(cycle))} for name, cycle in named.items()],
            "Kelvin-Voigt (KV) is F = K·x + B·v and Hunt-Crossley (HC) is F = K·xⁿ + B·xⁿ·v, "
            "in newtons, metres and seconds.",
        ),
    )
    return [*map(Text, found_lines(fit)), *tables, *_hyperelastic([fit]), *map(Text, _missing(fit))]


def study_findings(study: Fit) -> list[Text | Table]:
    """Return what is said of several logs: by sample, between samples, and log by log."""
    pairs = [
        {
            "Samples": " less ".join(pair["samples"]),
            "Figure": HEADINGS[pair["figure"]],
            "Difference": _figure(pair["difference"], pair["interval"]),
            "p": Number(pair["p"], 3, 0.001),
            "Differ": pair["differ"],
        }
        for pair in study["comparisons"]
    ]
    logs = [
        {"Log": log["log"], "Sample": log["sample"]}
        | {"Cycle": f"{log['quoted_cycle']} of {len(log['cycles'])}", **_moduli(quoted(log))}
        for log in study["logs"]
    ]
    tables = _tables(
        (pairs, "Differences, with 95 % intervals. Each p allows for the number of pairs."),
        (logs, "Moduli of each log's quoted cycle in kPa, with 95 % intervals."),
    )
    rule = "Two samples are compared where each has repeats, of one cycle, speed and strain."
    said = [Text(rule)] * (len(study["samples"]) > 1)
    return [*sample_tables(study["samples"]), *said, *tables, *_hyperelastic(study["logs"])]


def sample_tables(samples: Sequence[Fit]) -> list[Table]:
    """Return the tables of samples that each have several logs."""
    means = [
        {"Sample": sample["sample"], "Figure": HEADINGS[key], "Logs": figure["count"]}
        | {"Mean": _figure(figure["mean"], sample["intervals"][key]), "SD": _figure(figure["sd"])}
        for sample in samples
        for key, figure in sample["figures"].items()
        if figure
    ]
    scatters = [
        {"Sample": each["sample"]}
        | {f"Across {k}": _percent(x) for k, x in each["scatter"].items()}
        for each in samples
    ]
    return _tables(
        (means, "Each sample's mean over its logs, with its 95 % interval."),
        (scatters, "The linear modulus's scatter, as a share of its mean."),
    )


def _tables(*contents: tuple[Sequence[Mapping[str, object]], str]) -> list[Table]:
    """Leave out each column with no figure, and each table with nothing but names."""
    tables = (Table.of(rows, caption) for rows, caption in contents if rows)
    return [table for table in tables if len(table.columns) > 1]


def _moduli(cycle: Fit) -> dict[str, Cell]:
    row = {"Strain": _percent(cycle["peak_strain"]), "mm/s": _figure(cycle["speed_mm_s"])}
    row["Linear"] = _figure(cycle["linear_modulus_kpa"], cycle["linear_modulus_interval_kpa"])
    for at, value in cycle["local_moduli_kpa"].items():
        row[f"At {at} %"] = value and _figure(value, cycle["local_fits"][at]["interval_kpa"])
    return row


def _hold(hold: Fit) -> dict[str, Cell]:
    terms = ("{} at {} s".format(*map(significant, term.values())) for term in hold["prony"] or ())
    row = {heading: _figure(hold[key]) for key, heading in _HOLD.items()}
    return {"Strain": _percent(hold["strain"]), **row, "Fit: terms": ", ".join(terms) or None}


def _models(fits: Fit) -> Iterator[tuple[str, Cell]]:
    for label, key, names in ("KV", "kelvin_voigt", "KB"), ("HC", "hunt_crossley", "KBn"):
        model = fits[key]
        for name in names:
            yield f"{label} {name}", model and _figure(model[name], model["intervals"][name])
        yield f"{label} R²", model and model["r_squared"]


def _hyperelastic(fits: Sequence[Fit]) -> list[Text | Table]:
    rows = [
        {
            "Log": fit["log"] if len(fits) > 1 else None,
            "Model": model["model"],
            "Constants": ", ".join(f"{name} {x:.4g}" for name, x in model["parameters"].items()),
            "Initial modulus": _figure(model["initial_modulus_kpa"]),
            **{f"At {at} %": _figure(stress) for at, stress in model["stress_kpa"].items()},
            "RMS error": _percent(model["error"]),
        }
        for fit in fits
        if (model := fit.get("hyperelastic"))
    ]
    limit = (
        "One squeeze shows neither tension, shear nor the change of volume. Poisson's ratio is "
        "taken as 0 for a hyperfoam and 0.5 for the others (--set material=foam or solid)."
    )
    caption = "The hyperelastic model of the quoted loading, and its stresses, in kPa."
    return [Table.of(rows, caption), Text(limit)] if rows else []


def _percent(share: float | None) -> str | None:
    return None if share is None else f"{significant(100 * share)} %"


def _plus_minus(values: Iterable[float | None]) -> Cell:
    found = spread(values)
    return f"{significant(found.mean)} ± {found.sd:.2g}" if found and found.n > 1 else None


def _figure(value: float | None, interval: Sequence[float] | None = None) -> Cell:
    """Show three digits. A plain number is exported in full."""
    if value is None or not interval:
        return value and Number(value, max(2 - math.floor(math.log10(abs(value))), 0))
    return "{} ({} to {})".format(*map(significant, [value, *interval]))


def _missing(fit: Fit) -> list[str]:
    """Say why the quoted cycle lacks figures, once for each reason."""
    names: dict[str, dict[str, None]] = {}
    for part in quoted(fit), *quoted(fit)["holds"]:
        for name, reason in part["missing"].items():
            names.setdefault(reason, {})[_NAMES.get(name, spelled(name))] = None
    where = f" in cycle {fit['quoted_cycle']}" * (len(fit["cycles"]) > 1)
    return [f"No {join(each, 'or')}{where}: {reason}." for reason, each in names.items()]


def placement_line(sample: Material, known: Sequence[Material]) -> str:
    """Say where a sample falls on the grid."""
    placement = place(sample, known)
    name, ratio = placement["nearest"][0]
    likeness = "most like" if ratio <= _FAR else "unlike any known sample; nearest is"
    side = f"{sample.name} lies on the {placement['region']} side"
    return f"{side}, {likeness} {name} ({ratio:.2f} times apart)."


def error_tables(compared: Mapping[str, Mapping[str, Any]], caption: str) -> list[Table]:
    """Return the table, if any, of what `reference.compare` found for each squeezer."""
    rows = [
        {"Squeezer": squeezer, "Quantity": quantity, "Samples": len(found["errors"])}
        | {"Mean error": f"{found['mean_error']:.1%}", "Worst": f"{error:+.1%} on {name}"}
        | {"Rank correlation": found["rank_correlation"]}
        for squeezer, quantities in compared.items()
        for quantity, found in quantities.items()
        if found
        for name, error in [max(found["errors"].items(), key=lambda item: abs(item[1]))]
    ]
    return _tables((rows, caption))
