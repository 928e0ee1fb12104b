"""Every warning that a result can carry, and how warnings are sent and stored."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, repeat
from typing import Any, TypedDict

from sograb_ros.caveats.cloth import ClothWarning
from sograb_ros.caveats.foam import FoamWarning
from sograb_ros.caveats.grasp import BodyWarning, GraspWarning
from sograb_ros.caveats.kind import Caveat, Kind
from sograb_ros.caveats.rig import RigWarning

__all__ = ["BodyWarning", "Caveat", "ClothWarning", "FoamWarning", "GraspWarning", "RigWarning"]

FAMILIES: tuple[type[Kind], ...] = GraspWarning, BodyWarning, ClothWarning, FoamWarning, RigWarning
KINDS = {kind.code: kind for family in FAMILIES for kind in family}
STORED = "caveats"  # the key of a row's warnings, one by one; `results.csv` leaves it out


class Fields(TypedDict):
    """Warnings as messages and JSON hold them."""

    warnings: list[str]
    warning_codes: list[str]


def fields(caveats: Iterable[Caveat]) -> Fields:
    """Return the fields of a message or of a command's JSON, with each warning once."""
    once = list(dict.fromkeys(caveats))
    return {"warnings": list(map(str, once)), "warning_codes": [c.kind.code for c in once]}


def of_fields(warnings: Sequence[str], codes: Sequence[str]) -> list[Caveat]:
    """Read those fields. Another program's node may send no code, or one of its own."""
    pairs = zip(warnings, chain(codes, repeat("")), strict=False)
    return [KINDS.get(code, RigWarning.OTHER).worded(text) for text, code in pairs]


def of_message(message: Any) -> list[Caveat]:
    """Read the warnings of a message."""
    return of_fields(message.warnings, message.warning_codes)


def columns(caveats: Iterable[Caveat]) -> dict[str, Any]:
    """Return the warnings' part of a row of results."""
    listed: dict[str, Any] = dict(fields(caveats))
    return {name: "; ".join(texts) for name, texts in listed.items()} | {STORED: listed}


def of_row(row: Mapping[str, Any], key: str = STORED) -> list[Caveat]:
    """Read the warnings that a row of results stores under `key`."""
    stored = row.get(key)
    return of_fields(stored["warnings"], stored["warning_codes"]) if stored else []
