"""What an object is made of, as far as its stress and the grip force need."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from sograb_ros.errors import InputError
from sograb_ros.grasp.hardness import Hardness, is_shore_00, young_modulus
from sograb_ros.limits import MAX_TABLE_BYTES

_RUBBER_POISSON = 0.45  # near rubber's 0.5, at which the cells would lock
_FOAM_POISSON = 0.2  # a foam hardly bulges: its cells buckle


@dataclass(frozen=True)
class Material:
    """An elastic material. Displacement and strain do not depend on its modulus."""

    modulus: float | None = None  # Pa
    poisson: float = _RUBBER_POISSON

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
            return cls(1000 * _fitted_modulus_kpa(foam_fit), _FOAM_POISSON)
        is_shore_a = isinstance(hardness, int | float) and 0 < hardness <= 100
        is_known = is_shore_a or is_shore_00(hardness)
        return cls(young_modulus(hardness) if hardness and is_known else None)


def _fitted_modulus_kpa(path: Path) -> float:
    if not path.is_file() or path.stat().st_size > MAX_TABLE_BYTES:
        raise InputError(f"{path}: no such file of a foam fit")
    try:
        fit = json.loads(path.read_bytes())
        kpa = fit["cycles"][fit["quoted_cycle"] - 1]["linear_modulus_kpa"]
        if fit["weighting"] and 0 < kpa < math.inf:  # a fit that names none may be 13 % high
            return float(kpa)
    except (ValueError, LookupError, TypeError):
        pass
    raise InputError(f"{path}: holds no modulus to trust; give a new `sograb foam fit --json`")
