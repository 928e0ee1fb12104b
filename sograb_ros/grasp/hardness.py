"""A hardness on either Shore scale. Shore A is a number, and Shore 00 a label such as 00-30."""

import math
import re
from typing import TYPE_CHECKING, Annotated

from pydantic import BeforeValidator

if TYPE_CHECKING:  # every node reads settings, and few read tables
    from sograb_ros.tables import Column

Hardness = float | str
RIGID = 100  # Shore A

_SHORE_00 = re.compile(r"(?:00|oo)[\s-]*(\d+(?:\.\d+)?)|(\d+(?:\.\d+)?)(?:[\s-]*oo|\s+00)")
_SHORE_A = re.compile(r"a?[\s-]*(\d+(?:[.,]\d+)?)[\s-]*a?")
# ASTM D2240's type OO durometer: a ball on a spring.
_BALL_RADIUS, _TRAVEL = 0.00119, 0.0025  # m
_PRELOAD, _PER_POINT = 0.203, 0.00908  # N
_TOLERANCE = 5  # points, to which a compound is usually sold
_POISSON = 0.5  # of a gel or a rubber


def parse_hardness(given: object) -> Hardness:
    """Read 40, 40A, Shore A 40, 00-30, OO 30 or 0030."""
    soft, usual = _SHORE_00.fullmatch(_bare(given)), _SHORE_A.fullmatch(_bare(given))
    found = (soft[1] or soft[2]) if soft else usual[1].replace(",", ".") if usual else "0"
    if not 0 < (value := float(found)) <= 100 or (soft and value == 100):
        raise ValueError(f"{given!r:.40} is not a Shore hardness above 0, such as 40A or 00-30")
    if soft:
        return f"00-{value:g}"
    return int(value) if value.is_integer() else value


HardnessSetting = Annotated[Hardness, BeforeValidator(parse_hardness)]


def hardnesses_in(column: "Column", missing: bool) -> list[Hardness | None]:
    """Read a column of a table. An empty cell is an error, unless `missing` makes it None."""
    scale = "00-" if re.search(r"\b(00|oo)\b", column.heading.lower()) else ""
    texts = column.texts(missing=True)
    if not (scale or any(_SHORE_00.fullmatch(_bare(text)) for text in texts)):
        numbers = column.numbers(missing, unit="A").tolist()
        return [None if math.isnan(n) else int(n) if n.is_integer() else n for n in numbers]
    found = []
    for row, text in enumerate(column.texts(missing)):
        try:
            found.append(parse_hardness(scale * text.isdecimal() + text) if text else None)
        except ValueError as error:
            raise column.error(row, str(error)) from None
    return found


def is_shore_00(label: object) -> bool:
    """Say whether a label is one that `parse_hardness` gives to a Shore 00."""
    return bool(re.fullmatch(r"00-\d\d?(\.\d+)?", str(label)))


def hardness_name(hardness: Hardness) -> str:
    """Return it with its scale, as it follows the word Shore."""
    return hardness if isinstance(hardness, str) else f"{hardness:g}A"


def softest_first(hardness: Hardness | None) -> tuple[bool, float]:
    """Return a key to sort by, which puts Shore 00 before Shore A."""
    return (False, _points(hardness)) if isinstance(hardness, str) else (True, hardness or 0)


def young_modulus(hardness: Hardness) -> float:
    """Return pascals: by Gent's relation (1958) for Shore A, and Hertz's law for Shore 00."""
    if not isinstance(hardness, str):
        if hardness >= 100:
            return math.inf
        return 1e6 * 0.0981 * (56 + 7.62336 * hardness) / (0.137505 * (254 - 2.54 * hardness))
    points = _points(hardness)
    force, depth = _PRELOAD + _PER_POINT * points, _TRAVEL * (1 - points / 100)
    return 0.75 * force * (1 - _POISSON**2) / math.sqrt(_BALL_RADIUS * depth**3)


def modulus_error(hardness: Hardness) -> float:
    """Return the share by which that modulus may be off, since the hardness is only nominal."""
    points = max((_points(hardness) if isinstance(hardness, str) else hardness) - _TOLERANCE, 0)
    softer = young_modulus(f"00-{points:g}" if isinstance(hardness, str) else points)
    return 0.0 if hardness == RIGID else young_modulus(hardness) / softer - 1


def _bare(given: object) -> str:
    return str(given).strip().lower().removeprefix("shore").strip()


def _points(hardness: str) -> float:
    return float(hardness.removeprefix("00-"))
