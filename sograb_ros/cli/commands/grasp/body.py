"""The options of the whole-body fit, and its lines of output."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sograb_ros.grasp.body.result import BodyFit

# Each figure's label, unit, factor and format.
_LINES = {
    "mean_mm": ("body mean", "mm", 1, ".2f"),
    "max_mm": ("body max", "mm", 1, ".2f"),
    "strain_rms": ("strain", "% RMS", 100, ".2f"),
    "energy_mj": ("energy", "mJ", 1, ".3g"),
    "stress_p99_kpa": ("stress", "kPa (von Mises, 99th percentile)", 1, ".3g"),
    "force_n": ("force", "N", 1, ".3g"),
}


def add_body(parser: argparse.ArgumentParser) -> None:
    """Add the options that give the object's shape and material."""
    group = parser.add_argument_group("the whole body's displacement, strain and stress")
    mesh = "the object's shape, in --units and in any pose"
    group.add_argument("--mesh", type=Path, metavar="FILE", help=mesh)
    add = group.add_mutually_exclusive_group().add_argument
    add("--hardness", metavar="SHORE", help="such as 40A or 00-30")
    add("--modulus-kpa", metavar="E", help="Young's modulus")
    add("--foam-fit", type=Path, metavar="JSON", help="the output of `sograb foam fit --json`")


def show(fit: "BodyFit | None") -> None:
    """Print the figures with their 95 % margins, or why each is missing."""
    if fit is None:
        return
    if not fit.values:
        print("body         not measured")
        return
    for name, (label, unit, factor, form) in _LINES.items():
        if name in fit.missing:
            print(f"{label:13}missing: {fit.missing[name]}")
        else:
            value, margin = factor * fit.values[name], factor * fit.margins[name]
            print(f"{label:13}{_plain(value, form)} ± {_plain(margin, form)} {unit}")
    print(f"body fit     {fit.seen:.0%} seen, the rest inferred; {fit.residual_mm:.2f} mm residual")


def _plain(value: float, form: str) -> str:
    return f"{value:.0f}" if value >= 100 else format(value, form)
