"""The options that `score`, `preview`, `rescore` and `calibrate` share."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sograb_ros.cli.options import add_set
from sograb_ros.cli.scene_options import add_hints

if TYPE_CHECKING:
    from sograb_ros.grasp.options import Options


def one_of(*choices: str) -> dict[str, Any]:
    """Return the arguments of an option that takes one of some words, in any letter case."""
    return {"type": str.lower, "choices": choices}


def add_reading(parser: argparse.ArgumentParser) -> None:
    """Add the options that say how scans are read, and what in them is the object."""
    add = parser.add_argument
    add("--units", **one_of("m", "mm"), default="m", help="of the files and --box (default: m)")
    corners = "X0", "Y0", "Z0", "X1", "Y1", "Z1"
    add("--box", type=float, nargs=6, metavar=corners, help="keep only what is between two corners")
    add("--intrinsics", metavar="FILE", help="of depth images: a file, or FX,FY,CX,CY in pixels")
    add("--depth-scale", type=float, metavar="M", help="metres for each count of a depth (0.001)")
    add("--empty", metavar="SCAN", help="the scene without the object; what it holds is dropped")
    add_hints(parser)
    add("--no-filter", action="store_true", help="take the scans as they are")
    add_set(parser, "filter.voxel=0.001")


def add_pictures(parser: argparse.ArgumentParser) -> None:
    """Add the options that give each depth image its colours and its mask."""
    each: dict[str, Any] = {"type": Path, "nargs": "+", "metavar": "IMAGE"}
    add = parser.add_argument
    add("--colour", "--color", **each, help="each depth image's colour image, aligned to it")
    add("--mask", **each, help="for each depth image, a picture that is not black on the object")


def add_scoring(parser: argparse.ArgumentParser, floor: bool = True) -> None:
    """Add the options that say how two scans are read and compared."""
    add_reading(parser)
    add = parser.add_argument
    add("--align", **one_of("auto", "icp", "axes", "none"), help="none takes the poses as they are")
    add("--metric", **one_of("paper", "released"), help="the paper's DCD, or its released code's")
    add("--alpha", metavar="A", help="the DCD's sensitivity, per mm (per mm² if released)")
    if floor:
        add("--floor", type=Path, metavar="FILE", help="a noise floor from `sograb calibrate`")


def add_body(parser: argparse.ArgumentParser) -> None:
    """Add the options that give the object's shape and material."""
    group = parser.add_argument_group("the whole body's displacement, strain and stress")
    mesh = "the object's shape, in --units and in any pose"
    group.add_argument("--mesh", type=Path, metavar="FILE", help=mesh)
    add = group.add_mutually_exclusive_group().add_argument
    add("--hardness", metavar="SHORE", help="such as 40A or 00-30")
    add("--modulus-kpa", metavar="E", help="Young's modulus")
    add("--foam-fit", type=Path, metavar="JSON", help="the output of `sograb foam fit --json`")


def add_jobs(parser: argparse.ArgumentParser) -> None:
    """Add `--jobs`."""

    def count(text: str) -> int:
        if not (0 < int(text) <= 256 or int(text) == -1):
            raise ValueError(text)
        return int(text)

    parser.add_argument(
        "--jobs", type=count, default=-1, metavar="N", help="processes (default: one for each core)"
    )


def given_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """Return the options that were given, as `measure` takes them."""
    from sograb_ros.grasp.options import Options
    from sograb_ros.settings import parse_assignments

    given = {name: value for name, value in vars(arguments).items() if name in Options.model_fields}
    return given | {"set": parse_assignments(arguments.set)}


def options(arguments: argparse.Namespace) -> "Options":
    """Return the same, for a command that applies them to several grasps."""
    from sograb_ros.grasp.options import Options

    return Options.of(given_options(arguments))
