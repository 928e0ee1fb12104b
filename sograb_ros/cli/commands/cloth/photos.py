"""`sograb cloth scale`, `drape` and `ratio`."""

import argparse
from dataclasses import replace
from statistics import fmean

from sograb_ros import caveats
from sograb_ros.cli.commands.cloth.measuring import Measurer, summarised
from sograb_ros.cli.commands.cloth.readings import with_interval
from sograb_ros.cli.output import finish, print_table
from sograb_ros.cloth.photo import load_photo
from sograb_ros.cloth.photo_ratio import area_ratio, fold_ratio
from sograb_ros.cloth.properties import DrapeTest
from sograb_ros.errors import InputError


def scale(arguments: argparse.Namespace) -> None:
    """Print the scale in one photo."""
    plate = arguments.plate_cm and arguments.plate_cm / 100
    found, overlay = Measurer(arguments).scale_in(arguments.scale_photo, plate)
    result = {
        "px_per_cm2": found.px_per_cm2,
        "scale_source": found.source,
        "markers_px_per_cm2": found.markers_px_per_cm2,
        "tilt_deg": found.tilt_deg,
        "overlay": overlay,
        **caveats.fields(found.warnings),
    }
    line = f"{found.px_per_cm2:.1f} px²/cm², from the {found.source}"
    finish(arguments, result, line, f"Overlay: {overlay}")


def drape(arguments: argparse.Namespace) -> None:
    """Print the stiffness of each drape, and their mean."""
    test = DrapeTest.of(arguments.size_cm, arguments.plate_cm / 100, arguments.folded_cm)
    measurer = Measurer(arguments)
    given, outlines = measurer.given_scale(test.plate), measurer.outlines(arguments.photos)
    result = summarised([measurer.drape(found, test, given) for found in outlines], test)
    drapes = result["drapes"]
    result["px_per_cm2"] = fmean(each["px_per_cm2"] for each in drapes)
    if not arguments.json:
        rows = [
            (d["photo"], f"{d['draped_area_cm2']:.1f}", d["stiffness"], d["folds"], d["method"])
            for d in drapes
        ]
        print_table("", ["Photo", "Area (cm²)", "Stiffness", "Folds", "Outline"], rows)
    sources = " and ".join(dict.fromkeys(each["scale_source"] for each in drapes))
    finish(
        arguments,
        result,
        with_interval("stiffness", [each["stiffness"] for each in drapes])[1],
        f"Scale: {result['px_per_cm2']:.1f} px²/cm², from the {sources}",
        f"Check the outlines in {arguments.overlays}",
    )


def ratio(arguments: argparse.Namespace) -> None:
    """Print the final ratio of two photos."""
    measurer = Measurer(arguments)
    markers = load_photo(arguments.markers) if arguments.markers else None
    before, after = measurer.outlines([arguments.before, arguments.after])
    saved = [measurer.save(arguments.before, before.overlay("Before"))]
    try:
        found = (fold_ratio if arguments.fold else area_ratio)(before, after, markers)
    except InputError:
        measurer.save(arguments.after, after.overlay())
        raise
    line = f"Final ratio: {found.final_ratio:.3f} ({'At/Af' if arguments.fold else 'Af/Ai'})"
    shown = after if found.top_half is None else replace(after, rival=found.top_half)
    saved.append(measurer.save(arguments.after, shown.overlay(line)))
    warnings = [each.about(one.photo.name) for one in (before, after) for each in one.warnings]
    result = {
        "final_ratio": found.final_ratio,
        "before_px": before.area_px,
        "after_px": after.area_px,
        "tilt_deg": found.tilt_deg,
        "overlays": saved,
        "outlines": [measurer.record(before), measurer.record(after)],
        "fold": arguments.fold,
        "markers": markers and markers.name,
        **caveats.fields([*warnings, *found.warnings]),
    }
    if found.tilt_deg is not None:
        line += (
            f"\nThe markers put the camera {found.tilt_deg:.0f}° from above; that is allowed for"
        )
    finish(arguments, result, line, f"Check the outlines in {arguments.overlays}")
