"""Read the rig of a run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sograb_ros.paths import find_config
from sograb_ros.rig.settings import Rig
from sograb_ros.settings import load_settings


def load_rig(name: str | Path, overrides: Mapping[str, Any] | None = None) -> Rig:
    """Read a rig from its file, or a shipped one by name."""
    return load_settings(Rig, find_config("rigs", name), overrides)
