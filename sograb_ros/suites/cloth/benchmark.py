"""The cloth benchmark, as shared code sees it."""

from sograb_ros.suites.benchmark import Benchmark
from sograb_ros.suites.cloth.methods import methods
from sograb_ros.suites.cloth.plan import ClothPlan

CLOTH = Benchmark(
    "cloth",
    ClothPlan,
    "cloth_runner",
    {"scoring": "cloth_scoring"},
    methods,
    shows_pictures=True,
)
