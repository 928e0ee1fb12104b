"""Write docs/settings.md from the settings classes. Run it after changing any of them.

A setting's meaning is the comment at the end of its lines or directly above them. A group of
settings that has no comment takes its class's docstring.
"""

import ast
import inspect
import io
import re
import tokenize
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic.fields import FieldInfo

from sograb_ros.cloth.settings import PhotoSettings
from sograb_ros.foam.exports import Layout
from sograb_ros.foam.settings import FitSettings
from sograb_ros.grasp.settings import GraspSettings
from sograb_ros.rig.settings import Rig
from sograb_ros.settings import Settings
from sograb_ros.suites.cloth.plan import ClothPlan
from sograb_ros.suites.foam.plan import FoamPlan
from sograb_ros.suites.grasp.foreign import ForeignSettings
from sograb_ros.suites.grasp.plan import GraspPlan

PAGE = Path(__file__).parents[1] / "docs" / "settings.md"
INTRODUCTION = """\
# Settings

Use this page to look up a key of a rig file, a plan or `--set`. A dot in a key is one level of
YAML, so `--set rig.arm.speed=0.1` says the same as `arm: {speed: 0.1}` in a rig file. Each group of
keys has a heading, in which `NAME` stands for a name that you choose, and `[]` for each entry of a
list.

Lengths are in metres, times in seconds, forces in newtons and angles in radians, unless the key or
its meaning names another unit. A path starts from the folder of the file that names it. Keys and
choices ignore letter case, and an unknown key is an error. A title or a note needs a `#` before it.

`python scripts/settings_reference.py` writes this page from the source, so do not edit it by hand.
"""
CHAPTERS: dict[type[Settings], tuple[str, str]] = {
    Rig: ("Rig", "These go in a rig file, or after `--set rig.`."),
    GraspPlan: ("Grasp plan", "These go in a plan file, or after `--set plan.`."),
    ClothPlan: ("Cloth plan", "These go in a plan file, or after `--set plan.`."),
    FoamPlan: ("Foam plan", "These go in a plan file, or after `--set plan.`."),
    GraspSettings: (
        "Grasp scoring",
        "These go under `settings` in a grasp plan, after `--set` in `sograb score` and `rescore`, "
        "or after `--set settings.` in `sograb replay`.",
    ),
    ForeignSettings: (
        "Bags recorded elsewhere",
        "These tell `sograb replay` what such a [bag](bags.md) holds. They go after `--set bag.`.",
    ),
    PhotoSettings: ("Cloth photos", "The `sograb cloth` commands take each of these as a flag."),
    FitSettings: (
        "Foam fit",
        "These go under `settings` in a foam plan, or after `--set` in `sograb foam fit`.",
    ),
    Layout: ("Foam log columns", "`sograb foam fit` has a flag for each of these."),
}
_PLAIN = {
    Any: "any value",
    bool: "true or false",
    int: "integer",
    float: "number",
    str: "text",
    Path: "path",
}
_BOUNDS = {"gt": ">", "ge": "≥", "lt": "<", "le": "≤"}
_FEWEST_SHARED = 3  # rows; fewer are quicker to read again than to look up


def page() -> str:
    """Return the whole reference."""
    lines = [INTRODUCTION, " · ".join(_link(title) for title, _ in CHAPTERS.values())]
    places = {kind: _link(title) for kind, (title, _) in CHAPTERS.items()}
    shown: dict[str, str] = {}
    for kind, (title, where) in CHAPTERS.items():
        lines += ["", f"## {title}", "", where, *_tables(kind, "", places, shown)]
    return "\n".join(lines) + "\n"


def meaning(kind: type[Settings], name: str) -> str:
    """Return what a setting means, or "" if the source does not say."""
    for parent in kind.__mro__:
        if issubclass(parent, Settings) and (comment := _comments(parent).get(name)):
            return comment
    group, _ = _group(kind.model_fields[name].annotation)
    return _summary(group) if group else ""


def _tables(
    kind: type[Settings], key: str, places: dict[type[Settings], str], shown: dict[str, str]
) -> Iterator[str]:
    """Yield a group's table, then those of the groups inside it that have no place yet.

    `shown` gives the place of each row so far, so that keys which groups share are listed once.
    """
    inner, rows = {}, {}
    for name, field in kind.model_fields.items():
        group, suffix = _group(field.annotation)
        values, default = _values(field.annotation, field.metadata), _default(field)
        if group in places:
            values += f", as {places[group]}"
        elif group:
            inner[group] = f"{key}.{name}{suffix}".lstrip(".")
            places[group] = f"`{inner[group]}`"
            if default in ("", "none") and meaning(kind, name) == _summary(group):
                continue  # its own heading says as much
        cells = (f"`{name}`", values, default, meaning(kind, name))
        rows["| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"] = f"`{name}`"
    if key:
        yield from ("", f"### `{key}`", "", _summary(kind) + ".")
    for place, count in Counter(shown[row] for row in rows if row in shown).items():
        if count >= _FEWEST_SHARED:
            names = [rows.pop(row) for row in list(rows) if shown.get(row) == place]
            yield f"The keys {', '.join(names[:-1])} and {names[-1]} are as in {place}."
    if rows:
        yield from ("", "| Key | Values | Default | Meaning |", "|---|---|---|---|", *rows)
    shown |= {row: places[kind] for row in rows if row not in shown}
    for group, place in inner.items():
        yield from _tables(group, place, places, shown)


@cache
def _comments(kind: type[Settings]) -> dict[str, str]:
    source = inspect.getsource(kind)
    tokens = tokenize.generate_tokens(io.StringIO(source).readline)
    comments = [token for token in tokens if token.type == tokenize.COMMENT]
    found, previous_end = {}, 0
    for statement in ast.parse(source).body[0].body:
        if isinstance(statement, ast.AnnAssign):
            own = [c for c in comments if previous_end < c.start[0] <= statement.end_lineno]
            words = " ".join(c.string.lstrip("# ") for c in own)
            found[statement.target.id] = re.sub(r"\s*(# )?(type: ignore|noqa).*", "", words)
        previous_end = statement.end_lineno
    return found


def _group(annotation: object) -> tuple[type[Settings] | None, str]:
    """Return the settings class inside an annotation, and what stands for its entries in a key."""
    origin = get_origin(annotation)
    if not origin and isinstance(annotation, type) and issubclass(annotation, Settings):
        return annotation, ""
    for group, suffix in map(_group, get_args(annotation)):
        if group:
            return group, {dict: ".NAME", tuple: "[]", list: "[]"}.get(origin, "") + suffix
    return None, ""


def _values(annotation: object, limits: list[object]) -> str:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        inner = [limit for extra in arguments[1:] for limit in getattr(extra, "metadata", [extra])]
        return _values(arguments[0], limits + inner)
    if origin in (Union, UnionType):
        return " or ".join(_values(each, limits) for each in arguments if each is not NoneType)
    if origin is Literal:
        return ", ".join(f"`{choice}`" for choice in arguments)
    if origin is dict:
        return f"{_values(arguments[1], [])} for each name"
    if origin in (tuple, list):
        count = "list" if origin is list or ... in arguments else f"list of {len(arguments)}"
        return f"{count} ({_values(arguments[0], [])})".removesuffix(" (number)")
    bounds = {
        sign: f"{getattr(limit, name):.10g}"
        for name, sign in _BOUNDS.items()
        for limit in limits
        if hasattr(limit, name)
    }
    span = ", ".join(f"{sign} {bound}" for sign, bound in bounds.items())
    if bounds.keys() == {"≥", "≤"}:
        span = " to ".join(bounds.values())
    if annotation is float and span:
        return span
    return f"{'group' if _group(annotation)[0] else _PLAIN[annotation]} {span}".strip()


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    if isinstance(value, Settings) and not value.model_fields_set:
        return ""  # its own table gives the defaults
    return "none" if value in (None, "", (), {}) else f"`{_yaml(value)}`"


def _yaml(value: object) -> str:
    if isinstance(value, Settings):
        value = value.model_dump(exclude_unset=True)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_yaml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, tuple | list):
        return "[" + ", ".join(map(_yaml, value)) + "]"
    if isinstance(value, float):
        return f"{value:.6f}".rstrip("0").rstrip(".") if abs(value) > 1e-6 else f"{value:g}"
    return str(value).lower() if isinstance(value, bool) else str(value)


def _summary(kind: type[Settings]) -> str:
    return " ".join((kind.__doc__ or "").split("\n\n")[0].split()).rstrip(".")


def _link(title: str) -> str:
    return f"[{title}](#{title.lower().replace(' ', '-')})"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
