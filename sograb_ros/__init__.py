"""Benchmarks of how a robot handles soft things: grasps, cloth and foam."""

import pkgutil
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sograb_ros.grasp.measure import measure as measure
    from sograb_ros.grasp.measurement import Measurement as Measurement

__version__ = "0.2.0"

# A checkout holds no generated messages, so it borrows those of the installed package.
__path__ = pkgutil.extend_path(__path__, __name__)


def __getattr__(name: str) -> Any:
    """Load `measure` and `Measurement` when asked for, since most nodes need neither."""
    if name not in ("measure", "Measurement"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.grasp.{name.lower()}"), name)
