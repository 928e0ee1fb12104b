"""`sograb cloth plate`, `elasticity` and `friction`, which need only a ruler's readings."""

import argparse

from sograb_ros.cli.commands.cloth.common import (
    add_command,
    finish,
    mean_and_spread,
    positive,
    size,
    with_spread,
)
from sograb_ros.cli.options import Commands, file_ending
from sograb_ros.cloth import properties
from sograb_ros.errors import InputError


def register(commands: Commands) -> None:
    """Add the three subcommands."""
    summary = "the drape plate for a cloth, and how to fold the cloth first"
    plate = add_command(commands, "plate", "Give", summary, _plate)
    plate.add_argument(
        "--size-cm",
        type=size,
        required=True,
        metavar="AxB",
        help="such as 17x23; fold a garment into a rectangle, and measure that",
    )
    plate.add_argument("--out", type=file_ending(".pdf"), metavar="PDF", help="a sheet to print")

    summary = f"elasticity, from lengths at rest and under a pull of {properties.PULL_KG:g} kg"
    elasticity = add_command(commands, "elasticity", "Give", summary, _elasticity)
    for flag, when in (("--rest-cm", "at rest"), ("--stretched-cm", "while pulled")):
        meaning = f"the length between the clamps {when}, for each reference line"
        _add_lengths(elasticity, flag, meaning)

    summary = "friction on printing paper, from the incline at which the cloth slides"
    friction = add_command(commands, "friction", "Give", summary, _friction)
    _add_lengths(friction, "--height-cm", "the height of the raised end, for each repeat")
    friction.add_argument(
        "--length-cm", type=positive, required=True, metavar="L", help="along the slope"
    )


def _add_lengths(parser: argparse.ArgumentParser, flag: str, meaning: str) -> None:
    parser.add_argument(
        flag, type=positive, nargs="+", action="extend", required=True, metavar="CM", help=meaning
    )


def _plate(arguments: argparse.Namespace) -> None:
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


def _elasticity(arguments: argparse.Namespace) -> None:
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


def _friction(arguments: argparse.Namespace) -> None:
    length = arguments.length_cm / 100
    mean, spread = mean_and_spread(
        [properties.friction(height / 100, length) for height in arguments.height_cm]
    )
    result = {"friction": mean, "friction_sd": spread}
    finish(arguments, result, f"Friction: {with_spread(mean, spread)}")
