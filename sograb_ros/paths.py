"""Where the shipped configuration lives, and names that are safe in a path."""

import re
from pathlib import Path

from sograb_ros.errors import InputError

_PACKAGE = Path(__file__).resolve().parent
# CMake installs these folders inside the package; a checkout keeps them at the top level.
_ROOT = _PACKAGE if (_PACKAGE / "config").is_dir() else _PACKAGE.parent
CONFIG = _ROOT / "config"
MESSAGE_DEFINITIONS = _ROOT / "msg"


def find_config(kind: str, name: str | Path) -> Path:
    """Return the file `name`, or else the shipped one of that name in `rigs` or `plans`."""
    given = Path(name).expanduser()
    if given.is_file():
        return given.resolve()
    shipped = {path.stem: path for path in sorted((CONFIG / kind).glob("*.yaml"))}
    stem = str(name).removeprefix(f"config/{kind}/").removesuffix(".yaml")
    if stem not in shipped:
        raise InputError(f"{name}: no such file; the shipped {kind} are {', '.join(shipped)}")
    return shipped[stem]


def safe_name(text: str) -> str:
    """Reduce a user's text to one short path component. Different texts may collide."""
    return re.sub(r"[^A-Za-z0-9]+", "-", text).strip("-")[:32] or "x"
