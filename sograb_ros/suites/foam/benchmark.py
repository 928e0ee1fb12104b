"""The foam benchmark, as shared code sees it."""

from sograb_ros.suites.benchmark import Benchmark
from sograb_ros.suites.foam.methods import methods
from sograb_ros.suites.foam.plan import FoamPlan

FOAM = Benchmark("foam", FoamPlan, "foam_runner", {"estimator": "estimator"}, methods)
