"""`sograb cloth plate`, `elasticity` and `friction`, which need only a ruler's readings."""

import argparse
from collections.abc import Sequence
from statistics import fmean, stdev

from sograb_ros.cli.output import finish
from sograb_ros.cloth import properties
from sograb_ros.errors import InputError


def plate(arguments: argparse.Namespace) -> None:
    """Print the plate that suits a cloth."""
    choice = properties.choose_plate(arguments.size_cm)
    plate_cm = round(100 * choice.diameter, 1)
    short, long = (round(100 * edge, 2) for edge in choice.size)
    lines = [f"Plate: {plate_cm:g} cm across"]
    if choice.halvings:
        times = {1: "once", 2: "twice"}.get(choice.halvings, f"{choice.halvings} times")
        lines.append(f"First halve the longer side {times}, to {short:g}x{long:g} cm")
    if arguments.out:
        from sograb_ros.cloth.plate_pdf import write_plate_pdf
        from sograb_ros.cloth.settings import PhotoSettings

        write_plate_pdf(arguments.out, plate_cm, PhotoSettings().marker_cm)
        lines.append(f"Print {arguments.out} at 100 %")
    result = {"plate_cm": plate_cm, "halvings": choice.halvings, "size_cm": [short, long]}
    finish(arguments, result, *lines)


def elasticity(arguments: argparse.Namespace) -> None:
    """Print each reference line's elasticity, and the largest."""
    if len(arguments.rest_cm) != len(arguments.stretched_cm):
        raise InputError("give one --stretched-cm for each --rest-cm")
    pairs = zip(arguments.rest_cm, arguments.stretched_cm, strict=True)
    by_line = [properties.elasticity(rest / 100, stretched / 100) for rest, stretched in pairs]
    finish(
        arguments,
        {"elasticity": max(by_line), "elasticity_by_line": by_line},
        *(f"Line {number}: {value:.3f}" for number, value in enumerate(by_line, start=1)),
        f"Elasticity: {max(by_line):.3f} (the largest)",
    )


def friction(arguments: argparse.Namespace) -> None:
    """Print the mean friction of the repeats."""
    length = arguments.length_cm / 100
    mean, spread = mean_and_spread(
        [properties.friction(height / 100, length) for height in arguments.height_cm]
    )
    result = {"friction": mean, "friction_sd": spread}
    finish(arguments, result, f"Friction: {with_spread(mean, spread)}")


def mean_and_spread(values: Sequence[float]) -> tuple[float, float | None]:
    """Return the mean, and the sample standard deviation if there are repeats."""
    return fmean(values), stdev(values) if len(values) > 1 else None


def with_spread(mean: float, spread: float | None) -> str:
    """Word what `mean_and_spread` returns."""
    return f"{mean:.3f}" if spread is None else f"{mean:.3f} ± {spread:.3f} (standard deviation)"
