"""Write type stubs of the ROS messages for mypy, since Jazzy generates them with no annotations.

Usage: python scripts/message_stubs.py FOLDER
"""

import importlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rosidl_parser import definition as idl

MODULES = [
    *(f"sograb_ros.{kind}" for kind in ("msg", "srv", "action")),
    *(f"{name}_msgs.msg" for name in ("action", "diagnostic", "geometry", "nav", "sensor")),
    *(f"{name}_msgs.msg" for name in ("shape", "std", "trajectory", "visualization")),
    "builtin_interfaces.msg",
    "std_srvs.srv",
    "unique_identifier_msgs.msg",
]
PARTS = ("Request", "Response", "Goal", "Result", "Feedback")
BASIC = {"boolean": "bool", "octet": "bytes", "float": "float", "double": "float"}


def annotations(slot: Any) -> tuple[str, str]:
    """Return the type that a field is read as, and the one that the constructor takes."""
    if isinstance(slot, idl.AbstractNestedType):
        item = annotations(slot.value_type)[0]
        if item not in ("int", "float"):
            return f"list[{item}]", f"Sequence[{item}]"
        kept = "NDArray[Any]" if isinstance(slot, idl.Array) else f"array[{item}]"
        return kept, f"Sequence[{item}] | NDArray[Any]"
    if isinstance(slot, idl.NamespacedType):
        name = ".".join(slot.namespaced_name())
    else:
        name = BASIC.get(slot.typename, "int") if isinstance(slot, idl.BasicType) else "str"
    return name, name


def message(name: str, kind: Any) -> Iterator[str]:
    """Yield the lines of one message's class."""
    fields = dict(zip(kind.get_fields_and_field_types(), kind.SLOT_TYPES, strict=True))
    yield f"class {name}:"
    for constant in filter(str.isupper, dir(kind)):
        if not constant.startswith(("_", "SLOT_")):
            yield f"    {constant}: ClassVar[{type(getattr(kind, constant)).__name__}]"
    yield from (f"    {field}: {annotations(slot)[0]}" for field, slot in fields.items())
    keywords = "".join(f", {field}: {annotations(slot)[1]} = ..." for field, slot in fields.items())
    yield f"    def __init__(self{', *' * bool(fields)}{keywords}) -> None: ..."


def stub(module: str) -> Iterator[str]:
    """Yield the lines of one module's stub."""
    yield "# mypy: ignore-errors"
    yield "from sograb_ros.nodes.clients import Interface"
    yield "from array import array"
    yield "from collections.abc import Sequence"
    yield "from typing import Any, ClassVar"
    yield "from numpy.typing import NDArray"
    yield from (f"import {other}" for other in MODULES if other.endswith(".msg"))
    for name, kind in vars(importlib.import_module(module)).items():
        if not isinstance(kind, type) or "_" in name:
            continue
        if parts := [part for part in PARTS if hasattr(kind, part)]:
            yield f"class {name}(Interface[{name}.{parts[0]}, {name}.{parts[1]}]):"
            yield from (f"    {line}" for p in parts for line in message(p, getattr(kind, p)))
        else:
            yield from message(name, kind)


if __name__ == "__main__":
    for module in MODULES:
        file = Path(sys.argv[1], *module.split(".")).with_suffix(".pyi")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("\n".join(stub(module)) + "\n")
        file.with_name("__init__.pyi").touch()
