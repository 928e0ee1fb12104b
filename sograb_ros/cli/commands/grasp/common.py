"""The options that `score`, `preview`, `rescore` and `calibrate` share."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from sograb_ros.cli.commands.grasp import body
from sograb_ros.cli.options import add_set
from sograb_ros.cli.scene_options import add_colours, colour_overrides
from sograb_ros.errors import InputError

if TYPE_CHECKING:
    from sograb_ros.grasp.settings import GraspSettings
    from sograb_ros.grasp.views.files import Reading

_FLAGS = {
    "alignment.method": "align",
    "dcd.metric": "metric",
    "dcd.alpha": "alpha",
    "floor": "floor",
}
_NO_FILTER = {
    "filter.colour_tolerance": 0,
    "filter.outlier_neighbours": 0,
    "filter.voxel": 0,
    "filter.find_object": False,
}


def add_reading(parser: argparse.ArgumentParser) -> None:
    """Add the options that say how scans are read, and what in them is the object."""
    add = parser.add_argument
    add(
        "--units",
        type=str.lower,
        choices=["m", "mm"],
        default="m",
        help="of the files and --box (default: m)",
    )
    add(
        "--box",
        type=float,
        nargs=6,
        metavar=("X0", "Y0", "Z0", "X1", "Y1", "Z1"),
        help="keep only the points between these two corners",
    )
    add("--intrinsics", metavar="FILE", help="of depth images: a file, or FX,FY,CX,CY in pixels")
    add("--depth-scale", type=float, metavar="M", help="metres for each count of a depth (0.001)")
    add("--empty", metavar="SCAN", help="the scene without the object; what it holds is dropped")
    add_colours(parser)
    add("--no-filter", action="store_true", help="take the scans as they are")
    add_set(parser, "filter.voxel=0.001")


def add_scoring(parser: argparse.ArgumentParser, floor: bool = True) -> None:
    """Add the options that say how two scans are read and compared."""
    add_reading(parser)
    add = parser.add_argument
    add(
        "--align",
        type=str.lower,
        choices=["auto", "icp", "axes", "none"],
        help="none takes the poses as they are",
    )
    add(
        "--metric",
        type=str.lower,
        choices=["paper", "released"],
        help="the paper's DCD, or its released code's",
    )
    add("--alpha", metavar="A", help="the DCD's sensitivity, per mm (per mm² if released)")
    if floor:
        add("--floor", type=Path, metavar="FILE", help="a noise floor from `sograb calibrate`")


def add_jobs(parser: argparse.ArgumentParser) -> None:
    """Add `--jobs`."""

    def count(text: str) -> int:
        if not (0 < int(text) <= 256 or int(text) == -1):
            raise ValueError(text)
        return int(text)

    parser.add_argument(
        "--jobs", type=count, default=-1, metavar="N", help="processes (default: one for each core)"
    )


def scoring_settings(arguments: argparse.Namespace, base: "GraspSettings") -> "GraspSettings":
    """Return `base`, changed by whichever options were given."""
    from sograb_ros.settings import parse_assignments, with_overrides

    flags = {key: getattr(arguments, name, None) for key, name in _FLAGS.items()}
    given = {key: value for key, value in flags.items() if value is not None}
    given |= body.overrides(arguments)
    colours = colour_overrides(arguments)
    if colours and arguments.no_filter:
        raise InputError("--no-filter keeps every colour, so it cannot go with a colour's option")
    filters = _NO_FILTER if arguments.no_filter else colours
    return with_overrides(base, filters | given | parse_assignments(arguments.set))


def reading(arguments: argparse.Namespace) -> "Reading":
    """Return what the options say of the scan files, in metres."""
    from sograb_ros.depth import METRES_PER_COUNT
    from sograb_ros.geometry import Box
    from sograb_ros.grasp.views.files import Reading
    from sograb_ros.grasp.views.intrinsics import read_intrinsics
    from sograb_ros.settings import parse_settings
    from sograb_ros.units import METRES_PER

    box, scale = None, METRES_PER_COUNT if arguments.depth_scale is None else arguments.depth_scale
    if not 0 < scale < 1:
        raise InputError("--depth-scale is the metres for each count, such as 0.001 or 0.00025")
    if arguments.box is not None:
        corners = [value * METRES_PER[arguments.units] for value in arguments.box]
        box = parse_settings(Box, {"low": corners[:3], "high": corners[3:]}, "--box")
    optics = read_intrinsics(arguments.intrinsics) if arguments.intrinsics else None
    empty = Path(arguments.empty).absolute() if arguments.empty else None
    return Reading(arguments.units, box, optics, scale, empty)


def check_output(path: Path, suffixes: tuple[str, ...], inputs: list[Path]) -> None:
    """Refuse, before any work, a file that cannot be written or would replace an input."""
    if path.suffix.lower() not in suffixes or path.is_dir():
        raise InputError(f"{path}: name a file that ends in {' or '.join(suffixes)}")
    if not path.parent.is_dir():
        raise InputError(f"{path.parent}: no such folder")
    if path.resolve() in [each.resolve() for each in inputs]:
        raise InputError(f"{path} is an input; choose another name")
