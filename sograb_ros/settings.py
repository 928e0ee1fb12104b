"""Typed settings, filled from YAML, ROS parameters or flags."""

import difflib
import re
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from sograb_ros.errors import InputError
from sograb_ros.limits import MAX_SETTINGS_BYTES, MAX_SETTINGS_VALUES, read_limited

_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_WRAP_COLUMN = 80  # programs that write YAML carry a text on to the next line only past this
_LINE_HINT = "write a setting as `key: value`, and put # before a title or note"


class Settings(BaseModel):
    """A frozen group of settings. Keys and choices ignore letter case; unknown keys are errors."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        str_strip_whitespace=True,
        coerce_numbers_to_str=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, data: Any) -> Any:
        if data is None:  # a heading with nothing under it
            return {}
        if not isinstance(data, Mapping):
            return data
        values = {}
        for typed_key, value in data.items():
            key = _key(typed_key)
            if key not in cls.model_fields:
                close = difflib.get_close_matches(key, cls.model_fields, n=1)
                choices = ", ".join(cls.model_fields)
                hint = f"did you mean {close[0]}?" if close else f"choose from {choices}"
                raise ValueError(f"unknown setting {typed_key!r}; {hint}")
            annotation = cls.model_fields[key].annotation
            values[key] = _tidy(_as_list(value, annotation), annotation)
        return values


SettingsT = TypeVar("SettingsT", bound=Settings)


def _beside_source(path: Path, info: ValidationInfo) -> Path:
    folder = (info.context or {}).get("folder", Path.cwd())
    return Path(folder, path.expanduser()).resolve()


RelativePath = Annotated[Path, AfterValidator(_beside_source)]
"""A path that starts from the folder of the file that names it."""


def parse_settings(
    kind: type[SettingsT], data: Any, source: str | Path, overrides: Mapping[str, Any] | None = None
) -> SettingsT:
    """Fill `kind` from nested `data`, then from dotted `overrides` such as `filter.voxel`."""
    for key, value in (overrides or {}).items():
        data = _replace(data, key.split("."), value, kind.model_construct())
    context = {"folder": source.parent} if isinstance(source, Path) else None
    try:
        return kind.model_validate(data, context=context)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(part) for part in first["loc"])
        cause = first["msg"].removeprefix("Value error, ")
        if first["type"] != "value_error" and isinstance(first["input"], str | int | float):
            cause += f", not {first['input']!r:.60}"
        raise InputError(": ".join(filter(None, [str(source), place, cause]))) from None


def load_settings(
    kind: type[SettingsT], path: Path, overrides: Mapping[str, Any] | None = None
) -> SettingsT:
    """Fill `kind` from a YAML file."""
    return parse_settings(kind, read_yaml(path), path, overrides)


def with_overrides(settings: SettingsT, overrides: Mapping[str, Any]) -> SettingsT:
    """Return a copy of `settings` with dotted `overrides` applied and checked."""
    return parse_settings(type(settings), settings.model_dump(), "settings", overrides)


def parse_assignments(assignments: list[str]) -> dict[str, Any]:
    """Turn flags such as `filter.voxel=0.001` into overrides. Values are YAML."""
    overrides = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, not {assignment!r}")
        overrides[key.strip()] = _parse_yaml(value, f"--set {key}")
    return overrides


def read_yaml(path: Path) -> Any:
    """Read a YAML file of bounded size."""
    # OpenCV starts its files with `%YAML:1.0`, which is not YAML.
    content = read_limited(path, MAX_SETTINGS_BYTES).replace(b"%YAML:", b"#", 1)
    return _parse_yaml(content, str(path))


class _Loader(yaml.SafeLoader):
    """Guards against the slips that PyYAML would misread in silence."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        """Refuse a repeated key, whose last value would win."""
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if _key(key.value) in seen:
                raise _slip(f"{key.value!r} is set twice", key.start_mark)
            seen.add(_key(key.value))
        return node

    def scan_plain(self) -> Any:
        """Refuse a line that has lost its colon, which would be joined onto its neighbour."""
        token = super().scan_plain()
        start, end = token.start_mark, token.end_mark
        if ":\xa0" in token.value:
            raise _slip("a colon has a no-break space after it, so type that space again", start)
        if end.line > start.line and start.column + len(token.value) <= _WRAP_COLUMN:
            mark = end if start.column else start
            if ":" not in (line := mark.buffer.splitlines()[mark.line].strip("\ufeff\0 ")):
                raise _slip(f"{line!r:.60} has no colon; {_LINE_HINT}", mark)
        return token

    def construct_integer(self, node: Any) -> int | str:
        """Leave 040 and 1:30 as typed, for their settings to read. They would be 32 and 90."""
        is_text = re.fullmatch(r"[-+]?0\d+|.*:.*", node.value)
        return str(node.value) if is_text else self.construct_yaml_int(node)

    def construct_matrix(self, node: Any) -> Any:
        """Read OpenCV's tagged matrix as the mapping that it is."""
        return self.construct_mapping(node)


_slip = partial(yaml.MarkedYAMLError, None, None)  # takes a problem and its place
_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.construct_integer)
_Loader.add_constructor("tag:yaml.org,2002:opencv-matrix", _Loader.construct_matrix)


def _parse_yaml(content: str | bytes, source: str) -> Any:
    try:
        # `ros2 topic echo` ends a message with `---`, which starts an empty document.
        documents = [data for data in yaml.load_all(content, _Loader) if data is not None]
        too_many = any(islice(_walk(documents), MAX_SETTINGS_VALUES, None))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = f"; {_LINE_HINT}" if "mapping values" in str(error) else ""
        hint = "; use spaces, not tabs" if "character '\\t'" in str(error) else hint
        raise InputError(f"{source}: line {line}: {error.problem}{hint}") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InputError(f"{source}: not UTF-8 YAML: {str(error).splitlines()[0]}") from None
    if too_many:
        raise InputError(f"{source}: more than the limit of {MAX_SETTINGS_VALUES:,} values")
    if len(documents) > 1:
        raise InputError(f"{source}: `---` divides it into {len(documents)} documents; keep one")
    return documents[0] if documents else None


def _walk(data: Any) -> Iterator[bool]:
    yield True
    if isinstance(data, dict | list):
        for child in data.values() if isinstance(data, dict) else data:
            yield from _walk(child)


def _key(typed: object) -> str:
    return re.sub(r"[\s-]+", "_", str(typed).strip().lower())


def _replace(data: Any, keys: list[str], value: Any, default: Any) -> Any:
    """Set one value. A group that `data` leaves out starts as its `default`, and keeps the rest."""
    if not keys:
        return value
    defaults = dict(default) if isinstance(default, BaseModel | dict) else {}
    if data is None:
        data = (
            default.model_dump(exclude_unset=True) if isinstance(default, BaseModel) else defaults
        )
    group = dict(data) if isinstance(data, Mapping) else {}
    key = next((known for known in [*group, *defaults] if _key(known) == _key(keys[0])), keys[0])
    inner = None if isinstance(group.get(key), BaseModel) else group.get(key)
    return group | {key: _replace(inner, keys[1:], value, defaults.get(key))}


def _leaves(annotation: Any) -> list[Any]:
    """Return the plain types and the literal choices inside an annotation."""
    arguments = get_args(annotation)
    if get_origin(annotation) is Literal:
        return list(arguments)
    if get_origin(annotation) is Annotated:
        return _leaves(arguments[0])
    return [leaf for argument in arguments for leaf in _leaves(argument)] or [annotation]


def _as_list(value: Any, annotation: Any) -> Any:
    """Where a list is due, take one without brackets, and numbers between semicolons."""
    if get_origin(annotation) not in (tuple, list):
        return value
    if isinstance(value, str) and _DECIMAL_COMMA.fullmatch(value.strip()):
        raise ValueError(f"{value} is ambiguous: write a list as [1, 2], or a decimal as 1.2")
    if isinstance(value, str):
        value = re.split(";" if ";" in value else ",", value)
    elif isinstance(value, int | float):
        value = [value]
    leaves = _leaves(annotation)
    if isinstance(value, list) and (float in leaves or str not in leaves):
        texts = [item for item in value if isinstance(item, str) and ";" in item]
        if texts and len(value) > 1:  # YAML has split it at the commas, and dropped leading zeros
            raise ValueError("inside [ ], write decimals with a point, and commas between them")
        return texts[0].split(";") if texts else value
    return value


def _tidy(value: Any, annotation: Any) -> Any:
    """Mend the letter case of a choice and the decimal comma of a number."""
    if isinstance(value, list):
        return [_tidy(item, annotation) for item in value]
    if not isinstance(value, str):
        return value
    text, leaves = value.strip(), _leaves(annotation)
    if float in leaves and str not in leaves and _DECIMAL_COMMA.fullmatch(text):
        if _THOUSANDS.fullmatch(text):
            raise ValueError(f"{text} is ambiguous: write it with a point, or without the comma")
        return text.replace(",", ".")
    choices = {leaf.lower(): leaf for leaf in leaves if isinstance(leaf, str)}
    return choices.get(text.lower(), value)


def overrides_of(group: str, overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Return the overrides under `group`, such as `rig`, without that prefix."""
    prefix = f"{group}."
    return {k.removeprefix(prefix): v for k, v in overrides.items() if k.startswith(prefix)}
