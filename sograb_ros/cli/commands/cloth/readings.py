"""`sograb cloth plate`, `elasticity` and `friction`, which need only a ruler's readings."""

import argparse
from collections.abc import Sequence

from sograb_ros.cli.output import finish
from sograb_ros.cloth import properties
from sograb_ros.errors import InputError
from sograb_ros.pages.statistics import Summary


def plate(arguments: argparse.Namespace) -> None:
    """Print the plate that suits a cloth."""
    choice = properties.choose_plate(arguments.size_cm)
    plate_cm = round(100 * choice.diameter, 1)
    short, long = (round(100 * edge, 2) for edge in choice.size)
    lines = [f"Plate: {plate_cm:g} cm across"]
    if choice.halvings:
        times = {1: "once", 2: "twice"}.get(choice.halvings, f"{choice.halvings} times")
        lines.append(f"First halve the longer side {times}, to {short:g}x{long:g} cm")
        lines.append("In a sheet, put that under 'folded size', and the whole cloth's under 'size'")
    if arguments.out:
        from sograb_ros.cloth.plate_pdf import write_plate_pdf

        write_plate_pdf(arguments.out, plate_cm)
        lines.append(f"Print {arguments.out} at 100 %")
    result = {"plate_cm": plate_cm, "halvings": choice.halvings, "size_cm": [short, long]}
    finish(arguments, result, *lines)


def elasticity(arguments: argparse.Namespace) -> None:
    """Print each reference line's elasticity, and the largest."""
    if len(arguments.rest_cm) != len(arguments.stretched_cm):
        raise InputError("give one --stretched-cm for each --rest-cm")
    pairs = zip(arguments.rest_cm, arguments.stretched_cm, strict=True)
    by_line = [properties.elasticity(rest / 100, stretched / 100) for rest, stretched in pairs]
    result = {"elasticity": max(by_line), "elasticity_by_line": by_line}
    result |= {"rest_cm": arguments.rest_cm, "stretched_cm": arguments.stretched_cm}
    lines = [f"Line {number}: {value:.3f}" for number, value in enumerate(by_line, start=1)]
    finish(arguments, result, *lines, f"Elasticity: {max(by_line):.3f} (the largest)")


def friction(arguments: argparse.Namespace) -> None:
    """Print the mean friction of the repeats."""
    length = arguments.length_cm / 100
    values = [properties.friction(height / 100, length) for height in arguments.height_cm]
    result, words = with_interval("friction", values)
    finish(arguments, result | {"height_cm": arguments.height_cm, "length_cm": 100 * length}, words)


def with_interval(name: str, values: Sequence[float]) -> tuple[dict[str, float | None], str]:
    """Return the JSON and the words for a mean, with its spread if there are repeats."""
    mean = Summary.of(values)
    sd, margin = (mean.sd, mean.margin) if mean.n > 1 else (None, None)
    words = f"{name.capitalize()}: {mean.mean:.3f}"
    if mean.n > 1:
        words += f" ± {sd:.3f} (standard deviation); the mean's 95 % interval is ± {margin:.3f}"
    return {name: mean.mean, f"{name}_sd": sd, f"{name}_margin": margin}, words
