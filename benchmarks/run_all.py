"""Run every `bench_*.py`, each in a process of its own, and merge their figures into one file."""

import json
import os
import platform
import runpy
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any


def _figures(script: Path) -> dict[str, Any]:
    return dict(runpy.run_path(str(script))["run"]())


def main(out: Path) -> None:
    """Write the figures to `out`, and print them."""
    figures: dict[str, Any] = {"cores": os.cpu_count(), "python": platform.python_version()}
    for script in sorted(Path(__file__).parent.glob("bench_*.py")):
        print(f"{script.name} ...", file=sys.stderr)
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            figures |= process.submit(_figures, script).result()
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(json.dumps(figures, indent=2) + "\n", "utf-8")
    print(out.read_text("utf-8"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
