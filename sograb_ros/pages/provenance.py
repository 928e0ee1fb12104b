"""How runs were made, and where two of them differ."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from sograb_ros.errors import InputError
from sograb_ros.pages.page import Block, Details, Section, Table
from sograb_ros.runs import migrations
from sograb_ros.runs.folder import HARMLESS, REPEATED, Run
from sograb_ros.runs.job import flatten
from sograb_ros.runs.plan import Plan
from sograb_ros.tables import read_table

_GROUPS = {
    "settings": "Processing",
    "plan": "Plan",
    "rig": "Rig",
    "files": "Files (SHA-256)",
    "software": "Software",
}
# What was tested, how often, and how long the rig waits: none of it makes runs unlike.
_HARMLESS = {
    "settings": REPEATED,
    "plan": {"repeats", "order", "seed", "settings", "by_gripper"}
    | {"hardnesses", "grippers", "forces", "primitives", "speeds_mm_s"},
    "rig": HARMLESS,
}
# Runs may test different things, but one name must mean one thing.
_CATALOGUES = ("plan.objects.", "plan.samples.", "plan.cloths.", "plan.squeezers.", "files.")
ORIGIN = ("simulated", "benchmark", "metric", "alpha", "rig", "rig_id", "settings_id", "version")
_MUST_AGREE = {"metric": "metric", "alpha": "α", "rig_id": "rig", "settings_id": "settings"}
_ABSENT = "–"
_MOST_NAMED = 4

Origin = dict[str, list[str]]  # the values that a source has in each column of `Run.origin`


def run_names(runs: Sequence[Run]) -> list[str]:
    """Return each run's folder name, numbered where two are the same."""
    names = [run.path.resolve().name for run in runs]
    return [n if names.count(n) == 1 else f"{n} #{i}" for i, n in enumerate(names, start=1)]


def differences(runs: Sequence[Run], plan: type[Plan]) -> dict[str, list[str]]:
    """Return each run's value of every setting that differs and could change a result."""
    values = _side_by_side([dict(_comparable(migrations.manifest(r.manifest, plan))) for r in runs])
    return {
        key: found
        for key, found in values.items()
        if len(set(found) - ({_ABSENT} if key.startswith(_CATALOGUES) else set())) > 1
    }


def unlike_warning(runs: Sequence[Run], plan: type[Plan]) -> Iterator[str]:
    """Warn, if the runs were not made alike."""
    if keys := list(differences(runs, plan)):
        more = f" and {len(keys) - _MOST_NAMED} more" if len(keys) > _MOST_NAMED else ""
        yield (
            f"These runs differ in {', '.join(keys[:_MOST_NAMED])}{more}, so their results may not "
            "be comparable. The Settings section lists the values."
        )


def table_origin(path: Path, encoding: str) -> Origin:
    """Return what a table says of where its rows came from. A typed one may say nothing."""
    origin = {}
    with suppress(InputError):  # whoever reads its results says what is wrong with it
        table = read_table(path, ("object", "gripper", "score", *ORIGIN), encoding=encoding)
        for name in ORIGIN:
            if (column := table.find(name)) and any(texts := column.texts(missing=True)):
                origin[name] = list(dict.fromkeys(filter(None, texts)))
    return origin


def says_simulated(origin: Origin) -> bool:
    """Whether any row is marked as simulated, however a spreadsheet has respelt the mark."""
    return any(text.lower() not in ("false", "no", "0") for text in origin.get("simulated", ()))


def table_warnings(runs: Sequence[Run], origins: Sequence[Origin]) -> Iterator[str]:
    """Warn, if tables were not made alike or as the runs were, or do not say."""
    own = [{k: [str(v)] for k, v in run.origin().items() if v is not None} for run in runs]
    sources = [*own, *origins] if origins else []
    for key, name in _MUST_AGREE.items():
        values = sorted({_canonical(text) for source in sources for text in source.get(key, ())})
        if len(values) > 1:
            listed = ", ".join(values[:_MOST_NAMED])
            yield f"These results differ in {name} ({listed}), so they may not compare."
    if len(sources) > 1 and not all("settings_id" in origin for origin in origins):
        yield "A table records no rig or settings: check that these sources compare."


def setup_of(row: Mapping[str, Any]) -> str:
    """Return a text that is the same for results which were made alike, as far as they say."""
    simulated = says_simulated({"simulated": [str(row.get("simulated") or "no")]})
    return "simulated" * simulated + "".join(_canonical(str(row.get(k) or "")) for k in _MUST_AGREE)


def _canonical(text: str) -> str:
    try:
        return f"{float(text.replace(',', '.')):g}"
    except ValueError:
        return text.lower()


def settings_section(
    runs: Sequence[Run], plan: type[Plan], origins: Mapping[Path, Origin]
) -> Section:
    """List the runs and all their settings, and what the tables say of theirs."""
    stated = [
        (path.name, *(", ".join(origin.get(name, ())) or None for name in ORIGIN))
        for path, origin in origins.items()
        if origin
    ]
    names, rows = run_names(runs), []
    for name, run in zip(names, runs, strict=True):
        of_all = f" of {planned:,}" if (planned := run.planned(plan)) else ""
        rows.append(
            (name, run.manifest.get("created"), run.simulated, f"{len(run.trials()):,}{of_all}")
        )
    columns = "Run", "Begun", "Simulated", "Trials finished"
    blocks: list[Block] = [Table(columns, rows)] if runs else []
    groups = {
        t: _side_by_side([as_texts(run.group(g)) for run in runs]) for g, t in _GROUPS.items()
    }
    for title, values in ({"Where the runs differ": differences(runs, plan)} | groups).items():
        if values:
            table = Table(("Setting", *names), [(key, *each) for key, each in values.items()])
            blocks.append(Details(title, [table], open=title not in groups))
    return Section("Settings", [*blocks, Table(("Table", *ORIGIN), stated)] if stated else blocks)


def _side_by_side(settings: Sequence[Mapping[str, str]]) -> dict[str, list[str]]:
    return {key: [each.get(key, _ABSENT) for each in settings] for key in chain(*settings)}


def _comparable(manifest: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    yield "simulated", json.dumps(manifest.get("simulated"))
    for group in ("settings", "rig", "plan", "files"):
        for key, value in as_texts(manifest.get(group)).items():
            if not any(f"{key}.".startswith(f"{each}.") for each in _HARMLESS.get(group, ())):
                yield f"{group}.{key}", value


def as_texts(settings: Mapping[str, Any] | None) -> dict[str, str]:
    """Return nested settings by dotted key, with values in full as text."""
    values = flatten(settings or {})
    return {k: v if isinstance(v, str) else json.dumps(v, ensure_ascii=False) for k, v in values}
