"""Imports point one way."""

import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "sograb_ros"
BENCHMARKS = {"grasp", "cloth", "foam"}
GENERATED = {"msg", "srv", "action"}


def imports_of(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{file} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def is_ros(name):
    top, _, rest = name.partition(".")
    if top == "sograb_ros":
        return rest.split(".")[0] in GENERATED
    return top in ("rclpy", "launch", "launch_ros") or top.endswith(
        ("_msgs", "_srvs", "_interfaces")
    )


def forbidden_for(area):
    if area in ("cli", "__main__.py"):
        return set()
    if area == "nodes":
        return {"cli"}
    if area in BENCHMARKS:
        return {"cli", "nodes", "sim", "runs", "report"} | BENCHMARKS - {area}
    return {"cli", "nodes"}


@pytest.mark.parametrize(
    "area", sorted({f.relative_to(PACKAGE).parts[0] for f in PACKAGE.rglob("*.py")})
)
def test_area_keeps_to_its_layer(area):
    files = [PACKAGE / area] if area.endswith(".py") else (PACKAGE / area).rglob("*.py")
    offences = [
        f"{file.relative_to(PACKAGE)} imports {name}"
        for file in files
        for name in imports_of(file)
        if (is_ros(name) and area != "nodes")
        or (name.startswith("sograb_ros.") and name.split(".")[1] in forbidden_for(area))
    ]
    assert offences == []
