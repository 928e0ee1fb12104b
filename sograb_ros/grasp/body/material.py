"""What an object is made of, as far as its stress and the grip force need."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from sograb_ros.errors import InputError
from sograb_ros.grasp.hardness import Hardness, is_shore_00, modulus_error, young_modulus
from sograb_ros.limits import MAX_TABLE_BYTES

_RUBBER_POISSON = 0.45  # near rubber's 0.5, at which the cells would lock

Secants = tuple[tuple[float, float], ...]  # strains of a squeeze, with stress over each (Pa)


@dataclass(frozen=True)
class Material:
    """An elastic material. Displacement and strain do not depend on its modulus."""

    modulus: float | None = None  # Pa, at small strains
    poisson: float = _RUBBER_POISSON
    secants: Secants = ()
    error: float = 0.0  # of the modulus, where that is only inferred from a hardness

    def modulus_at(self, strain: float) -> float | None:
        """Return the modulus (Pa) that gives the right stress in a squeeze to `strain`.

        Past the end of the material's test, it stays as it was there.
        """
        if not self.secants:
            return self.modulus
        return float(np.interp(strain, *np.transpose(self.secants)))

    @classmethod
    def of(
        cls,
        hardness: Hardness | None = None,
        modulus_kpa: float | None = None,
        foam_fit: Path | None = None,
    ) -> Self:
        """Take a modulus, or else that of `sograb foam fit --json`, or else a Shore hardness."""
        if modulus_kpa is not None:
            if not 0 < modulus_kpa < math.inf:
                raise InputError(f"a modulus must be above 0, not {modulus_kpa:g} kPa")
            return cls(1000 * modulus_kpa)
        if foam_fit is not None:
            secants, poisson = _read_fit(foam_fit)
            return cls(secants[0][1], min(poisson, _RUBBER_POISSON), secants)
        is_shore_a = isinstance(hardness, int | float) and 0 < hardness <= 100
        if not (hardness and (is_shore_a or is_shore_00(hardness))):
            return cls()
        return cls(young_modulus(hardness), error=modulus_error(hardness))


def _read_fit(path: Path) -> tuple[Secants, float]:
    if not path.is_file() or path.stat().st_size > MAX_TABLE_BYTES:
        raise InputError(f"{path}: no such file of a foam fit")
    try:
        fit = json.loads(path.read_bytes())
        if model := fit.get("hyperelastic"):
            strains, stresses = (model["curve"][key][1:] for key in ("strain", "stress_kpa"))
            pairs = zip(strains, stresses, strict=True)
            secants = [(0, model["initial_modulus_kpa"]), *((at, kpa / at) for at, kpa in pairs)]
        else:  # an earlier release's has only these
            cycle = fit["cycles"][fit["quoted_cycle"] - 1]
            points = ((at / 100, cycle[f"stress_{at}_kpa"]) for at in (25, 40, 50, 65))
            secants = [(0.1, cycle["local_moduli_kpa"]["5"] or cycle["linear_modulus_kpa"])]
            secants += [(at, kpa / at) for at, kpa in points if kpa]
        if fit["weighting"] and all(0 < kpa < math.inf for _, kpa in secants):
            poisson = float(model["poisson"]) if model else 0.2
            return tuple((at, 1000 * kpa) for at, kpa in secants), poisson
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        pass
    raise InputError(f"{path}: holds no modulus to trust; give a new `sograb foam fit --json`")
