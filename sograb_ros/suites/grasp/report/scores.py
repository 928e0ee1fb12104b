"""Scored grasps, from a run's results or from a table."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from sograb_ros import caveats
from sograb_ros.caveats import RigWarning
from sograb_ros.caveats.kind import Kind
from sograb_ros.errors import InputError
from sograb_ros.grasp.body.result import FIGURES
from sograb_ros.grasp.hardness import Hardness, hardness_name, hardnesses_in, is_shore_00
from sograb_ros.grasp.score import Outcome, parse_outcome
from sograb_ros.limits import MAX_TRIALS
from sograb_ros.runs.migrations import caveats_in
from sograb_ros.tables import Column, Table, read_table
from sograb_ros.tables.spelling import one_spelling

_NAMES = {
    "object": ("object", "object name", "object id"),
    "gripper": ("gripper", "gripper name", "gripper id"),
    "score": ("score", "mean score", "sograb score", "grasp score"),
    "hardness": ("hardness", "shore a", "shore", "shore hardness", "hardness shore a", "shore 00"),
    "outcome": ("outcome",),
    "trial": ("trial",),
}
_MEASURES = ("dcd", "dcd_corrected", "deformation_mean_mm", "deformation_p95_mm", "coverage")
_BODY = tuple(f"body_{name}" for name in (*FIGURES, "seen"))
_HIGHEST = dict.fromkeys(["score", "dcd", "dcd_corrected", "coverage"], 1.0) | dict.fromkeys(
    ["deformation_mean_mm", "deformation_p95_mm", "hardness"], math.inf
)
# By equation 1.
_SCORE_RANGES = {Outcome.SUCCESS: (0.5, 1), Outcome.PARTIAL: (0, 0.5), Outcome.UNSUCCESSFUL: (0, 0)}
_NOTES = ("trial", "original_outcome", "warnings", "warning_codes")
_TEXTS = ("object", "gripper", "trial")  # which may look like numbers


class Condition(NamedTuple):
    """An object at one hardness and, in a sweep, one force. Grippers are compared within these."""

    object: str
    hardness: Hardness | None
    force: float | None = None  # N

    @property
    def level(self) -> str:
        """All but the object, such as `40A, 2 N`."""
        shore = None if self.hardness is None else hardness_name(self.hardness)
        parts = (shore, "{}"), (self.force, "{:g} N")
        return ", ".join(form.format(value) for value, form in parts if value is not None)

    def __str__(self) -> str:
        return ", ".join(filter(None, [self.object, self.level]))


@dataclass(frozen=True)
class Score:
    """One grasp, or the mean of several where a table gives no more. None is unknown."""

    score: float = math.nan  # NaN if the trial could not be scored
    object: str = "unnamed"  # a bag recorded elsewhere has no labels
    gripper: str = "unnamed"
    hardness: Hardness | None = None
    trial: str = ""
    outcome: str | None = None
    original_outcome: str | None = None  # set when the operator corrected it
    dcd: float | None = None
    dcd_corrected: float | None = None
    deformation_mean_mm: float | None = None
    deformation_p95_mm: float | None = None
    coverage: float | None = None
    below_detection: bool | None = None
    body_mean_mm: float | None = None
    body_max_mm: float | None = None
    body_strain_rms: float | None = None
    body_energy_mj: float | None = None
    body_stress_p99_kpa: float | None = None
    body_force_n: float | None = None
    body_seen: float | None = None
    warnings: str | None = None  # their words, together
    kinds: frozenset[Kind] = frozenset()  # of those warnings
    picture: Path | None = None
    force: float | None = None  # N, as it was set

    @classmethod
    def from_result(cls, result: Mapping[str, Any]) -> "Score":
        """Take what a report needs from a row of results."""
        known = {field.name: result.get(field.name) for field in fields(cls)}
        values: dict[str, Any] = {
            key: value for key, value in known.items() if not _is_blank(value)
        }
        values.update({key: str(values[key]) for key in _TEXTS if key in values})
        return cls(**values, kinds=_kinds(result))

    @property
    def doubtful(self) -> bool:
        """Whether a warning puts the score in doubt."""
        return any(kind.doubtful for kind in self.kinds)

    @property
    def condition(self) -> Condition:
        """The object and its hardness, and the force."""
        return Condition(self.object, self.hardness, self.force)


def _kinds(row: Mapping[str, Any]) -> frozenset[Kind]:
    """Read a row's codes. A typed table, or an earlier release's, has only words."""
    if codes := str(row.get("warning_codes") or "").replace(";", " ").split():
        return frozenset(caveats.KINDS.get(code, RigWarning.OTHER) for code in codes)
    return frozenset(each.kind for each in caveats_in(str(row.get("warnings") or "")))


def impossible(row: Mapping[str, Any]) -> str:
    """Say why no grasp can have a row's figures, or return nothing if one can."""
    for name, highest in _HIGHEST.items():
        value = row.get(name)
        if name == "hardness" and is_shore_00(value):
            continue
        if not _is_blank(value) and not (isinstance(value, int | float) and 0 <= value <= highest):
            span = f"between 0 and {highest:g}" if highest < math.inf else "a number from 0 up"
            return f"{name}: {repr(value).removesuffix('.0'):.40} is not {span}"
    outcome, score = row.get("outcome"), row.get("score")
    if _is_blank(outcome) or score is None or _is_blank(score):
        return ""
    if outcome not in list(Outcome):
        return f"the outcome {outcome!r:.40} is not one of {', '.join(Outcome)}"
    low, high = _SCORE_RANGES[Outcome(outcome)]
    if not low <= score <= high:
        span = f"from {low:g} to {high:g}" if high else "0"
        return f"the outcome {outcome} scores {span}, not {score:g}"
    return ""


def by_cell(
    scores: Iterable[Score], measure: str = "score"
) -> dict[tuple[Condition, str], list[float]]:
    """Group the known values of a measure by condition and gripper."""
    cells = defaultdict(list)
    for score in scores:
        if (value := getattr(score, measure)) is not None:
            cells[score.condition, score.gripper].append(value)
    return dict(cells)


def read_scores(path: Path, encoding: str = "utf-8") -> list[Score]:
    """Read a table with an object, a gripper and a score on each row."""
    table = read_table(path, chain(*_NAMES.values()), MAX_TRIALS, encoding)
    score = table.require(*_NAMES["score"])
    columns: dict[str, Iterable[Any]] = {
        "object": _labels(table.require(*_NAMES["object"])),
        "gripper": _labels(table.require(*_NAMES["gripper"])),
        "score": score.numbers(missing=True).tolist(),
    } | _optional_columns(table)
    rows = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    for index, row in enumerate(rows):
        if math.isnan(row["score"]):
            if row.get("outcome") == Outcome.UNSUCCESSFUL:
                row["score"] = 0.0
            elif not row.get("warnings"):  # in which a rescored trial says why it has none
                raise score.error(index, "there is no score; give one, or remove the row")
        if cause := impossible(row):
            raise table.error(index, cause)
    return [Score.from_result(row) for row in rows]


def _optional_columns(table: Table) -> dict[str, Iterable[Any]]:
    columns: dict[str, Iterable[Any]] = {}
    # In a typed table, a plain "force" may be the measured one, which differs on every row.
    if force := table.find("set force") or (table.find("force_source") and table.find("force")):
        columns["force"] = force.numbers(missing=True, unit="N").tolist()
    hardness = table.find(*_NAMES["hardness"])
    if hardness and set(hardnesses_in(hardness, missing=True)) != {None}:
        # A gap among others would make a condition of its own.
        columns["hardness"] = hardnesses_in(hardness, missing=False)
    if outcome := table.find(*_NAMES["outcome"]):
        columns["outcome"] = _outcomes(outcome)
    if below := table.find("below_detection"):
        truth = {"true": True, "false": False}
        columns["below_detection"] = [truth.get(text.lower()) for text in below.texts(missing=True)]
    for name in _MEASURES + _BODY:
        if column := table.find(name):
            columns[name] = column.numbers(missing=True).tolist()
    for name in _NOTES:
        if column := table.find(name):
            columns[name] = column.texts(missing=True)
    return columns


def _labels(column: Column) -> list[str]:
    texts = column.texts(missing=True)
    return one_spelling(column.texts()) if any(texts) else texts


def _outcomes(column: Column) -> list[str | None]:
    outcomes: list[str | None] = []
    for row, text in enumerate(column.texts(missing=True)):
        try:
            outcomes.append(parse_outcome(text).value if text else None)
        except InputError as error:
            raise column.error(row, str(error)) from None
    return outcomes


def _is_blank(value: object) -> bool:
    return value in (None, "") or (isinstance(value, float) and math.isnan(value))
