"""Scored grasps, from a run's results or from a table."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from sograb_ros import caveats
from sograb_ros.caveats import BodyWarning, Caveat, RigWarning
from sograb_ros.grasp.figures import BODY as BODY_FIGURES
from sograb_ros.grasp.hardness import RIGID, Hardness, hardness_name, hardnesses_in, is_shore_00
from sograb_ros.grasp.score import Outcome, parse_outcome
from sograb_ros.limits import MAX_TRIALS
from sograb_ros.pages.provenance import ORIGIN, setup_of
from sograb_ros.runs.migrations import caveats_in
from sograb_ros.tables import Table, read_table
from sograb_ros.tables.spelling import one_spelling

_NAMES = {
    "object": ("object", "object name", "object id"),
    "gripper": ("gripper", "gripper name", "gripper id"),
    "score": ("score", "mean score", "sograb score", "grasp score"),
    "hardness": ("hardness", "shore a", "shore", "shore hardness", "hardness shore a", "shore 00"),
}
BODY, SURFACE, SCORE = "body_mean_mm", "deformation_mean_mm", "score"  # what may be ranked
LOWEST_SUCCESS = 0.5  # equation 1 puts every dropped or failed grasp below this
# Noise alone puts two surfaces apart, by up to its own size.
_MARGINS = {BODY: f"{BODY}_uncertainty", SURFACE: "noise_mm"}
_SHARES = ("dcd", "dcd_corrected", "coverage")  # from 0 to 1, as the score is
_LENGTHS = (SURFACE, "deformation_p95_mm", BODY, *_MARGINS.values())
_FIGURES = {*_SHARES, *_LENGTHS, "body_seen", "squeezed_force", "grasped_force", "stop_looks"}
_FIGURES |= {f"body_{figure.name}" for figure in BODY_FIGURES}
# By equation 1.
_SCORE_RANGES = {Outcome.SUCCESS: (0.5, 1), Outcome.PARTIAL: (0, 0.5), Outcome.UNSUCCESSFUL: (0, 0)}
_NOTES = ("trial", "trial_uid", "original_outcome")
_VALUES = ("score", "hardness", "below_detection", "picture", "force")
# The fit's other warnings are against the figure that is ranked. The margins allow for these.
_ALLOWED_FOR = {"body_not_squeezed", "body_not_joined", "body_wide_margin"}
_FIT_DOUBTS = {kind for kind in BodyWarning if kind.code not in _ALLOWED_FOR}


class Condition(NamedTuple):
    """An object at one hardness and, in a sweep, one force. Grippers are compared within these."""

    object: str
    hardness: Hardness | None
    force: float | None = None  # N
    setup: str = ""  # names the rig and the settings, where a report has several

    @property
    def level(self) -> str:
        """All but the object, such as `40A, 2 N`."""
        shore = [] if self.hardness is None else [hardness_name(self.hardness)]
        force = [] if self.force is None else [f"{self.force:g} N"]
        return ", ".join(filter(None, [*shore, *force, self.setup]))

    def __str__(self) -> str:
        return ", ".join(filter(None, [self.object, self.level]))


Cell = tuple[Condition, str]  # and a gripper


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
    below_detection: bool | None = None
    figures: Mapping[str, float] = field(default_factory=dict)  # those known, but for the score
    warnings: tuple[Caveat, ...] = ()  # from a table, each has the words of all
    picture: Path | None = None
    force: float | None = None  # N, as it was set
    trial_uid: str = ""
    setup: str = ""

    @classmethod
    def from_result(cls, result: Mapping[str, Any]) -> "Score":
        """Take what a report needs from a row of results."""
        if cause := impossible(result):
            warning = RigWarning.OTHER.worded(f"its result is impossible: {cause}")
            return cls(trial=result["trial"], warnings=(warning,))
        known = {name: value for name, value in result.items() if not _is_blank(value)}
        figures = {name: known[name] for name in _FIGURES if name in known}
        texts = "object", "gripper", "outcome", *_NOTES  # a name may look like a number
        values: dict[str, Any] = {name: str(known[name]) for name in texts if name in known}
        values |= {name: known[name] for name in _VALUES if name in known}
        return cls(**values, figures=figures, warnings=_warnings(known), setup=setup_of(known))

    @property
    def doubtful(self) -> bool:
        """Whether a warning puts the score or the whole body's figure in doubt."""
        against_fit = _FIT_DOUBTS if BODY in self.figures else ()
        return any(each.kind.doubtful or each.kind in against_fit for each in self.warnings)

    @property
    def held(self) -> bool:
        """Whether the object was held until it was placed."""
        return self.outcome == Outcome.SUCCESS if self.outcome else self.score >= LOWEST_SUCCESS

    @property
    def rigid(self) -> bool:
        """Whether the object cannot deform."""
        return self.hardness == RIGID

    @property
    def condition(self) -> Condition:
        """All that the grasp had in common with its rivals."""
        return Condition(self.object, self.hardness, self.force, self.setup)

    def value(self, measure: str) -> float | None:
        """Return the score or another figure, if it is known."""
        return self.score if measure == SCORE else self.figures.get(measure)

    def margin(self, measure: str) -> float:
        """Return half that figure's 95 % interval, or 0 if it has none."""
        return self.figures.get(_MARGINS.get(measure, ""), 0.0)


def _warnings(row: Mapping[str, Any]) -> tuple[Caveat, ...]:
    """A table joins a row's words, and a typed one or an earlier release's has no codes."""
    words, codes = (
        str(row.get("warnings", "")),
        re.findall(r"\w+", str(row.get("warning_codes", ""))),
    )
    coded = caveats.of_fields([words] * len(codes), codes)
    return tuple(caveats.of_row(row) or coded or caveats_in(words))


def impossible(row: Mapping[str, Any]) -> str:
    """Say why no grasp can have a row's figures, or return nothing if one can."""
    for name in ("score", *_SHARES, *_LENGTHS, "hardness"):
        value, highest = row.get(name), 1 if name in ("score", *_SHARES) else math.inf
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


def read_scores(path: Path, encoding: str = "utf-8") -> list[Score]:
    """Read a table with an object, a gripper and a score on each row."""
    table = read_table(path, chain(*_NAMES.values(), ["outcome", "trial"]), MAX_TRIALS, encoding)
    score = table.require(*_NAMES["score"])
    columns = _optional_columns(table) | {"score": score.numbers(missing=True).tolist()}
    for name in "object", "gripper":
        texts = (column := table.require(*_NAMES[name])).texts(missing=True)
        columns[name] = one_spelling(column.texts()) if any(texts) else texts
    rows = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    hard = {row["object"] for row in rows if row.get("hardness") is not None}
    for index, row in enumerate(rows):
        if row["object"] in hard and row["hardness"] is None:  # it would be a condition of its own
            raise table.error(index, "hardness: the cell is empty")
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
    if hardness := table.find(*_NAMES["hardness"]):
        columns["hardness"] = hardnesses_in(hardness, missing=True)
    if outcome := table.find("outcome"):
        columns["outcome"] = outcome.parsed(lambda text: parse_outcome(text).value, missing=True)
    if below := table.find("below_detection"):
        truth = {"true": True, "false": False}
        columns["below_detection"] = [truth.get(text.lower()) for text in below.texts(missing=True)]
    for name in (*_FIGURES, *_NOTES, "warnings", "warning_codes", *ORIGIN):
        if column := table.find(name):
            is_figure = name in _FIGURES
            columns[name] = column.numbers(True).tolist() if is_figure else column.texts(True)
    return columns


def _is_blank(value: object) -> bool:
    return value in (None, "") or (isinstance(value, float) and math.isnan(value))
