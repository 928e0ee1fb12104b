"""Imports point one way, and importing changes nothing."""

import ast
import json
import subprocess
import sys
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "sograb_ros"
BENCHMARKS = {"grasp", "cloth", "foam"}
GENERATED = {"msg", "srv", "action"}
# A rig file has a key for each benchmark's station, and the registry lists the benchmarks.
# Old results of any of them are migrated in one place.
MAY_NAME_A_BENCHMARK = {
    "caveats.__init__",
    "rig.settings",
    "rig.squeezers",
    "runs.migrations",
    "suites.registry",
}


def imports_of(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{file} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def name_of(file):
    return ".".join(file.relative_to(PACKAGE).with_suffix("").parts)


FILES = sorted(PACKAGE.rglob("*.py"))
IMPORTS = [
    (name_of(file), name.removeprefix("sograb_ros."), name.startswith("sograb_ros."))
    for file in FILES
    for name in imports_of(file)
]
# The package's own `__init__` loads `measure` only when it is asked for.
OWN = [
    (a, b) for a, b, own in IMPORTS if own and b.split(".")[0] not in GENERATED and a != "__init__"
]


def is_ros(name, own):
    top = name.split(".")[0]
    if own:
        return top in GENERATED
    return top in ("rclpy", "launch", "launch_ros") or top.endswith(
        ("_msgs", "_srvs", "_interfaces")
    )


def unit_of(name, depth):
    """Return the package, or else the module, that holds a name at most `depth` levels down."""
    parts = name.split(".")[:depth]
    while len(parts) > 1 and not PACKAGE.joinpath(*parts[:-1]).is_dir():
        parts.pop()
    return ".".join(parts)


def benchmarks_in(name):
    return BENCHMARKS & set(f"{name}.".replace("_rig.", ".rig.").split(".")[:-2])


def test_only_nodes_import_ros():
    assert [(a, b) for a, b, own in IMPORTS if is_ros(b, own) and not a.startswith("nodes.")] == []


@pytest.mark.parametrize("depth", [1, 2])
def test_packages_form_no_cycle(depth):
    needs = defaultdict(set)
    for importer, imported in OWN:
        if unit_of(importer, depth) != unit_of(imported, depth):
            needs[unit_of(importer, depth)].add(unit_of(imported, depth))
    order = list(TopologicalSorter(needs).static_order())  # raises on a cycle, and names it
    assert order.index("errors") < order.index("__main__")


def test_the_layers_keep_their_order():
    layers = [BENCHMARKS, {"rig"}, {"drivers", "runs"}, {"sim", "pages"}, {"suites"}, {"report"}]
    height = {
        name: number for number, layer in enumerate([*layers, {"nodes"}, {"cli"}]) for name in layer
    }
    tops = {(a.split(".")[0], b.split(".")[0]) for a, b in OWN if a != "__main__"}
    assert [(a, b) for a, b in tops if height.get(b, -1) > height.get(a, -1)] == []


def test_a_benchmark_is_imported_only_from_its_own_folders():
    foreign = [(a, b) for a, b in OWN if benchmarks_in(b) - benchmarks_in(a)]
    assert [(a, b) for a, b in foreign if a not in MAY_NAME_A_BENCHMARK] == []


@pytest.mark.parametrize("benchmark", sorted(BENCHMARKS))
def test_each_benchmark_has_the_same_places(benchmark):
    places = [
        "{}/settings.py",
        "sim/{}_rig.py",
        *(f"suites/{{}}/{name}.py" for name in ("benchmark", "plan", "report/contents")),
        *(
            f"nodes/{{0}}/{name}.py"
            for name in ("topics", "wiring", "{0}_runner_node", "sim_{0}_node")
        ),
        "cli/commands/{}/__init__.py",
    ]
    assert [place for place in places if not (PACKAGE / place.format(benchmark)).is_file()] == []


def test_one_module_loads_the_k_d_tree():
    """Loaded from anywhere else first, its idle threads would spin."""
    assert {a for a, b, _ in IMPORTS if b.startswith("pykdtree")} == {"neighbours"}


def test_no_module_only_passes_names_on():
    assert [a for a, b, _ in IMPORTS if b.endswith(".*")] == []


STATE = """
import importlib, json, logging, os, signal, sys, warnings
import matplotlib, numpy, PIL.Image

def state():
    return {
        "environment": dict(os.environ),
        "loggers": {n: level for n, each in logging.root.manager.loggerDict.items()
                    if (level := getattr(each, "level", 0))},
        "picture formats": sorted(PIL.Image.registered_extensions()),
        "pixel limit": PIL.Image.MAX_IMAGE_PIXELS,
        "matplotlib": repr(dict.items(matplotlib.rcParams)),
        "numpy": numpy.geterr(),
        "warnings": repr(warnings.filters),
        "signals": repr([signal.getsignal(n) for n in (signal.SIGINT, signal.SIGTERM)]),
    }

def load(names):
    for name in names:
        try:
            importlib.import_module(name)
        except ImportError:  # a vendor's package, or a name that is no module
            pass

libraries, modules = json.load(sys.stdin)
load(libraries)
before = state()
load(modules)
print(json.dumps([before, state()]))
"""


def test_importing_changes_no_more_than_the_libraries_themselves_do():
    optional = ("torch", "transformers")
    used = {b for _, b, own in IMPORTS if not own and not b.startswith(optional)}
    libraries = sorted({*used, *(name.rpartition(".")[0] for name in used)} - {""})
    left_out = ("__main__", "__init__", "torch_neighbours")
    modules = [f"sograb_ros.{name_of(f)}" for f in FILES if f.stem not in left_out]
    given = json.dumps([libraries, modules])
    command = [sys.executable, "-c", STATE]
    done = subprocess.run(command, input=given, capture_output=True, text=True, timeout=500)
    assert done.returncode == 0, done.stderr
    before, after = json.loads(done.stdout.splitlines()[-1])
    assert after == before
