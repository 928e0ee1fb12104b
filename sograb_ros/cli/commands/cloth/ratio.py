"""`sograb cloth ratio`."""

import argparse
from dataclasses import replace
from pathlib import Path

from sograb_ros import caveats
from sograb_ros.cli.commands.cloth import photos
from sograb_ros.cli.commands.cloth.common import add_command, finish
from sograb_ros.cli.options import Commands
from sograb_ros.errors import InputError


def register(commands: Commands) -> None:
    """Add the subcommand."""
    summary = "the final ratio, from photos before and after a manipulation"
    parser = add_command(commands, "ratio", "Measure", summary, _run)
    parser.add_argument("before", type=Path, metavar="BEFORE", help="the flat cloth")
    parser.add_argument("after", type=Path, metavar="AFTER", help="from the same camera position")
    parser.add_argument(
        "--fold", action="store_true", help="give the top half's share of the folded cloth"
    )
    parser.add_argument(
        "--markers",
        type=Path,
        metavar="PHOTO",
        help="the same view with markers on the table, to correct a tilted camera",
    )
    photos.add_outline_options(parser)


def _run(arguments: argparse.Namespace) -> None:
    from sograb_ros.cli.commands.cloth.measuring import Measurer
    from sograb_ros.cloth.photo import load_photo
    from sograb_ros.cloth.photo_ratio import area_ratio, fold_ratio

    measurer = Measurer(arguments)
    markers = load_photo(arguments.markers) if arguments.markers else None
    before, after = measurer.outlines([arguments.before, arguments.after])
    saved = [measurer.save(arguments.before, before.overlay("Before"))]
    try:
        ratio = (fold_ratio if arguments.fold else area_ratio)(before, after, markers)
    except InputError:
        measurer.save(arguments.after, after.overlay())
        raise
    line = f"Final ratio: {ratio.final_ratio:.3f} ({'At/Af' if arguments.fold else 'Af/Ai'})"
    shown = after if ratio.top_half is None else replace(after, rival=ratio.top_half)
    saved.append(measurer.save(arguments.after, shown.overlay(line)))
    warnings = [each.about(one.photo.name) for one in (before, after) for each in one.warnings]
    result = {
        "final_ratio": ratio.final_ratio,
        "before_px": before.area_px,
        "after_px": after.area_px,
        "tilt_deg": ratio.tilt_deg,
        "overlays": saved,
        **caveats.fields([*warnings, *ratio.warnings]),
    }
    if ratio.tilt_deg is not None:
        line += (
            f"\nThe markers put the camera {ratio.tilt_deg:.0f}° from above; that is allowed for"
        )
    finish(arguments, result, line, f"Check the outlines in {arguments.overlays}")
