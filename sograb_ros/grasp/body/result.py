"""What the whole-body fit found, as JSON, as columns of results and as a file for ParaView."""

import math
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from sograb_ros import caveats
from sograb_ros.caveats import BodyWarning, Caveat
from sograb_ros.errors import InputError
from sograb_ros.geometry import Array
from sograb_ros.grasp.deformation.map import Warp
from sograb_ros.grasp.figures import BODY, BODY_COLUMNS
from sograb_ros.grasp.settings import ReferenceSqueeze

if TYPE_CHECKING:
    from sograb_ros.grasp.body.reference import Reference

FIGURES = tuple(figure.name for figure in BODY)
SURFACE_FILE = "body.vtu"  # in a trial's folder


@dataclass(frozen=True)
class BodySurface:
    """The grasped object's surface, in the frame of the ungrasped scan."""

    vertices: Array  # (n, 3) m
    triangles: Array
    displacement: Array  # (n, 3) m, from the ungrasped object, with the rigid motion removed
    strain: Array  # (n,)
    stress_kpa: Array  # (n,) von Mises; NaN with no modulus
    seen: Array  # (n,) true where the grasped scan shows the surface; the rest is inferred

    def vtu(self, metres_per_unit: float = 1.0) -> bytes:
        """Return a VTK file, which ParaView opens."""
        import meshio

        values = {"displacement": self.displacement / metres_per_unit, "strain": self.strain}
        if np.isfinite(self.stress_kpa).all():
            values["stress_kpa"] = self.stress_kpa
        values = {name: array.astype(np.float32) for name, array in values.items()}
        points = self.vertices / metres_per_unit
        cells = [("triangle", self.triangles.astype(np.int32))]
        mesh = meshio.Mesh(points, cells, values | {"seen": self.seen.astype(np.uint8)})
        with tempfile.NamedTemporaryFile() as file:
            meshio.vtu.write(file.name, mesh)
            return Path(file.name).read_bytes()

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read a trial's `body.vtu`."""
        import meshio

        try:
            mesh = meshio.vtu.read(path)
            moved, strain, seen = (mesh.point_data[n] for n in ("displacement", "strain", "seen"))
            stress = mesh.point_data.get("stress_kpa", np.full(len(strain), np.nan))
            return cls(mesh.points, mesh.cells_dict["triangle"], moved, strain, stress, seen > 0)
        except Exception as error:  # meshio raises whatever its parsing runs into
            raise InputError(f"{path}: not a readable body: {error}") from None


@dataclass(frozen=True)
class BodyFit:
    """Each of `FIGURES` has a value and a margin, or else a reason why it is missing."""

    values: dict[str, float] = field(default_factory=dict)
    margins: dict[str, float] = field(default_factory=dict)  # half-widths of 95 % intervals
    missing: dict[str, str] = field(default_factory=dict)
    warnings: tuple[Caveat, ...] = ()
    shape: str | None = None  # "mesh", or "scan" if it was guessed
    seen: float | None = None  # the share of the surface that both scans show
    residual_mm: float | None = None  # the grasped scan's scatter about the fitted surface
    scale: float | None = None  # of the object over its mesh
    surface: BodySurface | None = None
    reference: "Reference | None" = None  # for the fit of another capture of the same grasp
    warp: Warp | None = None  # for the surface map, if the fit explains the scans

    @classmethod
    def refused(cls, reason: str, shape: str = "mesh") -> Self:
        """Return a fit with no figures. The reason is its warning, or else becomes one."""
        warning = reason if isinstance(reason, Caveat) else BodyWarning.BODY_REFUSED(cause=reason)
        return cls(missing=dict.fromkeys(FIGURES, str(reason)), warnings=(warning,), shape=shape)

    def outweighs(self, other: Self) -> bool:
        """Whether this fit explains its scans, and the other fails or lies outside both margins."""
        if not (self.warp and other.warp):
            return bool(self.warp)
        apart = abs(self.values["mean_mm"] - other.values["mean_mm"])
        return apart > math.hypot(self.margins["mean_mm"], other.margins["mean_mm"])

    def checked_by(self, control: ReferenceSqueeze) -> Self:
        """Widen the margins to the errors that the rig made on a known squeeze, and on none."""
        share = abs(control.bias_mm) / control.known_mm
        margins = {name: max(own, share * self.values[name]) for name, own in self.margins.items()}
        if (mean := self.values.get("mean_mm", math.inf)) < control.detection_mm:
            margins["mean_mm"] = max(margins["mean_mm"], mean)
        return replace(self, margins=margins)

    def summary(self) -> dict[str, Any]:
        """Return the JSON of `sograb score`."""
        return {
            **{name: self.values.get(name) for name in FIGURES},
            "uncertainty": {name: self.margins.get(name) for name in FIGURES},
            "missing": self.missing,
            "shape": self.shape,
            "seen": self.seen,
            "residual_mm": self.residual_mm,
            "scale": self.scale,
            **caveats.fields(self.warnings),
        }

    def reasons(self) -> list[str]:
        """Return why figures are missing, with each reason once."""
        names: dict[str, list[str]] = {}
        for name, reason in self.missing.items():
            names.setdefault(reason, []).append(name)
        return [f"{', '.join(some)}: {reason}" for reason, some in names.items()]

    def columns(self) -> dict[str, Any]:
        """Return the fit's part of a row of `results.csv`, but for its warnings."""
        values = [*map(self.values.get, FIGURES), *map(self.margins.get, FIGURES)]
        others = self.shape, self.seen, self.residual_mm, "; ".join(self.reasons())
        return dict(zip((column.name for column in BODY_COLUMNS), (*values, *others), strict=True))

    def files(self) -> dict[str, bytes]:
        """Return what is kept in a trial's folder, by name."""
        return {SURFACE_FILE: self.surface.vtu()} if self.surface else {}
