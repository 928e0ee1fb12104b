"""The three mechanical properties, and the plate that suits a cloth. Lengths are in metres."""

import math
from typing import NamedTuple

from sograb_ros.caveats import Caveat, ClothWarning
from sograb_ros.errors import InputError

Size = tuple[float, float]  # the short and the long edge

PLATE_SHARE = 0.6  # of the short edge, as in Cusick's drape test
LONGEST_UNFOLDED = 0.5  # m; the paper folds anything longer
PULL_KG = 0.5  # the paper's load for elasticity
PROPERTIES = ("stiffness", "elasticity", "friction")

_PLATE_SHARE_SLACK = 0.07  # plates come in whole centimetres
_AREA_SLACK = 0.9, 1.05  # limp cloth may measure a little under its plate, stiff cloth over flat


class PlateChoice(NamedTuple):
    """How to prepare a cloth for the drape test."""

    diameter: float
    size: Size  # once folded
    halvings: int  # each across the edge that is then the longer


def choose_plate(size: Size) -> PlateChoice:
    """Halve a rectangle until no edge is over 50 cm, and return 0.6 of its short edge."""
    _require_positive(size=min(size), length=sum(size))
    short, long = sorted(size)
    halvings = 0
    while long > LONGEST_UNFOLDED:
        short, long = sorted((short, long / 2))
        halvings += 1
    return PlateChoice(PLATE_SHARE * short, (short, long), halvings)


class DrapeTest(NamedTuple):
    """How a cloth lay on its plate."""

    size: Size  # once folded
    plate: float
    warnings: tuple[Caveat, ...] = ()  # of each departure from the standard test

    @classmethod
    def of(cls, size: Size, plate: float, folded: Size | None = None) -> "DrapeTest":
        """Set up the test. A long cloth on the plate that `choose_plate` gives was folded so."""
        warnings, advised = [], choose_plate(size).size

        def off_standard(edges: Size) -> float:
            return abs(plate / min(edges) - PLATE_SHARE)

        suits = off_standard(advised) <= min(off_standard(size), _PLATE_SHARE_SLACK)
        if not folded and max(size) > LONGEST_UNFOLDED and suits:
            short, long = folded = advised
            warnings.append(ClothWarning.FOLD_ASSUMED(short=100 * short, long=100 * long))
        if not folded and plate < PLATE_SHARE / 2 * min(size):
            raise InputError(
                f"a plate of {100 * plate:g} cm is far too small for this cloth; give the size "
                "to which it was folded (--folded-cm, or a column 'folded size')"
            )
        short, long = sorted(folded or size)
        if short * long > size[0] * size[1] * 1.001:
            raise InputError("the folded size is larger than the cloth's size")
        plate_area(plate, (short, long))
        if off_standard((short, long)) > _PLATE_SHARE_SLACK:
            warnings.append(ClothWarning.PLATE_NOT_STANDARD(diameter=100 * PLATE_SHARE * short))
        if long > LONGEST_UNFOLDED:
            warnings.append(ClothWarning.CLOTH_TOO_LONG(length=100 * LONGEST_UNFOLDED))
        return cls((short, long), plate, tuple(warnings))


def plate_area(plate: float, size: Size | None = None) -> float:
    """Return a plate's area in m², and refuse one that a cloth of `size` cannot hang from."""
    _require_positive(plate=plate)
    if size and plate >= min(size):
        raise InputError(
            f"the plate ({100 * plate:g} cm) must be smaller than the cloth's short edge "
            f"({100 * min(size):g} cm); use one of {100 * PLATE_SHARE * min(size):.3g} cm"
        )
    return math.pi * plate**2 / 4


def drape_stiffness(draped_area: float, size: Size, plate: float) -> float:
    """Return (A3 − A2) / (A1 − A2), held between 0 and 1, for a draped area A3 in m²."""
    _require_positive(area=draped_area, size=min(size), length=sum(size))
    covered, flat = plate_area(plate, size), size[0] * size[1]
    if not _AREA_SLACK[0] * covered <= draped_area <= _AREA_SLACK[1] * flat:
        raise InputError(
            f"the draped area ({1e4 * draped_area:.1f} cm²) must lie between the plate's "
            f"({1e4 * covered:.1f}) and the flat cloth's ({1e4 * flat:.1f}); check the scale, "
            "the sizes and the outline"
        )
    return min(1.0, max(0.0, (draped_area - covered) / (flat - covered)))


def elasticity(rest: float, stretched: float) -> float:
    """Return (lf − li) / li, for the length between the clamps at rest and under 0.5 kg."""
    _require_positive(length=rest, stretch=stretched)
    if stretched < rest:
        raise InputError(
            f"the stretched length ({100 * stretched:g} cm) is less than the length at rest "
            f"({100 * rest:g} cm); give the whole length, not the increase"
        )
    return (stretched - rest) / rest


def friction(height: float, length: float) -> float:
    """Return tan(asin(h / l)), for the height of the incline's end when the cloth slides."""
    _require_positive(height=height, length=length)
    if height >= length:
        raise InputError(
            f"the incline's height ({100 * height:g} cm) must be less than its length "
            f"({100 * length:g} cm), which is measured along the slope"
        )
    return math.tan(math.asin(height / length))


def _require_positive(**values: float) -> None:
    for name, value in values.items():
        if not 0 < value < math.inf:
            raise InputError(f"the {name} must be a number above 0")
