"""A cloth described in standard terms, and how varied a set of cloths is."""

import re
from collections.abc import Iterable, Sequence

from pydantic import Field, PositiveFloat

from sograb_ros.errors import InputError
from sograb_ros.settings import RelativePath, Settings


class Cloth(Settings):
    """One cloth. Whatever was not measured is None, and the properties are fractions."""

    name: str = Field(min_length=1)  # its label in the results
    short_cm: PositiveFloat | None = None  # the short edge
    long_cm: PositiveFloat | None = None  # the long edge
    weight_g: PositiveFloat | None = None  # of the whole cloth
    shape: str | None = None  # in words, such as rectangular
    colour: str | None = None  # in words
    material: str | None = None  # its fibre, such as cotton
    construction: str | None = None  # such as woven or knitted
    stiffness: float | None = Field(default=None, ge=0, le=1)  # from the drape test
    elasticity: float | None = Field(default=None, ge=0)  # along the line that stretches most
    friction: float | None = Field(default=None, ge=0)  # from the tilting test
    elasticity_by_line: tuple[float | None, ...] = ()  # reference line 1 first
    photo: RelativePath | None = None  # a picture of it


def parse_size(text: str) -> tuple[float, float]:
    """Return the short and the long edge of a size in centimetres, such as `17x23`."""
    number = r"\s*(\d{1,4}(?:[.,]\d+)?)\s*(?:cm\s*)?"
    found = re.fullmatch(f"{number}[x×*]{number}", text, re.IGNORECASE)
    edges = sorted(float(edge.replace(",", ".")) for edge in found.groups()) if found else [0.0]
    if not edges[0]:
        raise InputError(f"{text!r:.60} is not a size in cm, such as 17x23")
    return edges[0], edges[1]


def size_in_metres(text: str) -> tuple[float, float]:
    """Return such a size in metres."""
    short, long = parse_size(text)
    return short / 100, long / 100


def diversity(cloths: Sequence[Cloth]) -> dict[str, float | None]:
    """Return the set's value on each of `references.AXES`, or None where nothing was measured."""
    fibres = (fibre for cloth in cloths for fibre in _fibres(cloth.material or ""))
    return {
        "stiffness": _range((cloth.stiffness for cloth in cloths), 100),
        "elasticity": _range((cloth.elasticity for cloth in cloths), 100),
        "friction": _range((cloth.friction for cloth in cloths), 100),
        "size": _range(edge for cloth in cloths for edge in (cloth.short_cm, cloth.long_cm)),
        "weight": _range(cloth.weight_g for cloth in cloths),
        "shape": _kinds(cloth.shape for cloth in cloths),
        "colour": _kinds(cloth.colour for cloth in cloths),
        "material": _kinds(fibres),
        "construction": _kinds(cloth.construction for cloth in cloths),
    }


def _range(values: Iterable[float | None], factor: float = 1) -> float | None:
    known = [value for value in values if value is not None]
    return factor * (max(known) - min(known)) if known else None


def _kinds(names: Iterable[str | None]) -> int | None:
    kinds = {"".join(filter(str.isalnum, name.casefold())) for name in names if name}
    return len(kinds - {""}) or None


def _fibres(material: str) -> list[str]:
    """Split a blend, such as `95 % cotton, 5 % elastane`."""
    return re.split(r"[,;/+&%\d]|\band\b", material.casefold())
