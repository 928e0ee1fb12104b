"""The result of measuring one grasp."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple, Self

from sograb_ros import caveats
from sograb_ros.caveats import Caveat
from sograb_ros.geometry import Array
from sograb_ros.grasp.body.result import BodyFit
from sograb_ros.grasp.compare import Comparison
from sograb_ros.grasp.figures import JUDGED, SCORED
from sograb_ros.grasp.register.cameras import errors_of
from sograb_ros.grasp.scan import Scan
from sograb_ros.grasp.score import Outcome

_SUMMARIES = ("mean", "p95", "max")  # the keys of `deformation_mm`


class Scans(NamedTuple):
    """The points behind a measurement's figures."""

    before: Scan  # the object alone
    after: Scan  # the same in the gripper, in its own frame
    aligned: Array  # (n, 3) m: the points of `after`, laid onto `before`
    signed: Array  # (n,) m by which each has moved; positive outwards, NaN where not in both


@dataclass(frozen=True)
class Measurement:
    """The keys and values of `sograb score --json`, and then the data behind them.

    A figure that could not be had is None. `grasp.figures` says what each one means.
    """

    score: float
    outcome: str
    dcd: float | None = None
    dcd_corrected: float | None = None
    deformation_mm: dict[str, float | None] = field(
        default_factory=lambda: dict.fromkeys(_SUMMARIES)
    )
    below_detection: bool | None = None
    noise_mm: float | None = None
    coverage: float | None = None
    alignment: str | None = None
    overlap: float | None = None
    transform: list[list[float]] | None = None  # 4x4 in metres, AFTER onto BEFORE
    camera_errors: list[dict[str, float]] = field(default_factory=list)  # from the first camera
    body: dict[str, Any] | None = None
    warnings: list[Caveat] = field(default_factory=list)

    scans: Scans | None = field(default=None, repr=False, compare=False)
    fit: BodyFit | None = field(default=None, repr=False, compare=False)

    @classmethod
    def unsuccessful(cls, warnings: Sequence[Caveat]) -> Self:
        """Return the result of a grasp that never held, whose scans say nothing."""
        return cls(0.0, Outcome.UNSUCCESSFUL.value, warnings=list(dict.fromkeys(warnings)))

    @classmethod
    def of(
        cls,
        outcome: Outcome,
        score: float,
        before: Scan,
        after: Scan,
        found: Comparison,
        fit: BodyFit | None,
        warnings: Sequence[Caveat],
    ) -> Self:
        """Gather what the stages found."""
        return cls(
            score=score,
            outcome=outcome.value,
            dcd=found.dcd,
            dcd_corrected=found.dcd_corrected,
            deformation_mm={key: getattr(found, f"deformation_{key}_mm") for key in _SUMMARIES},
            below_detection=found.below_detection,
            noise_mm=found.noise_mm,
            coverage=found.coverage,
            alignment=found.method,
            overlap=found.overlap,
            transform=found.transform.tolist(),
            camera_errors=[{"deg": deg, "mm": mm} for deg, mm in errors_of(before)],
            body=fit.summary() if fit else None,
            warnings=list(
                dict.fromkeys([*warnings, *found.warnings, *(fit.warnings if fit else ())])
            ),
            scans=Scans(before, after, after.moved_points(found.transform), found.signed),
            fit=fit,
        )

    @property
    def warning_codes(self) -> list[str]:
        """The code of each warning."""
        return [warning.kind.code for warning in self.warnings]

    def json(self) -> dict[str, Any]:
        """Return the object that `--json` prints."""
        printed = {each.name: getattr(self, each.name) for each in fields(self) if each.repr}
        return printed | caveats.fields(self.warnings)

    def columns(self) -> dict[str, Any]:
        """Return its figures under their names in `results.csv`."""
        values = vars(self) | {f"deformation_{k}_mm": v for k, v in self.deformation_mm.items()}
        for unit in ("mm", "deg"):
            errors = [each[unit] for each in self.camera_errors]
            values[f"camera_error_{unit}"] = max(errors, default=None)
        own = {figure.name: values[figure.name] for figure in (*SCORED, *JUDGED)}
        return own | (self.fit.columns() if self.fit else {})
