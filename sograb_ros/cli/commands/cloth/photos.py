"""`sograb cloth scale`, `drape`, `batch` and `ratio`, which measure photos."""

import argparse
import os
from dataclasses import replace
from itertools import chain
from statistics import fmean, median_low
from typing import Any

from sograb_ros import caveats
from sograb_ros.caveats import ClothWarning
from sograb_ros.cli.commands.cloth.measuring import Measured, Measurer
from sograb_ros.cli.commands.cloth.readings import with_interval
from sograb_ros.cli.output import finish, print_table, progress_bar
from sograb_ros.cloth.photo import load_photo
from sograb_ros.cloth.photo_ratio import final_ratio
from sograb_ros.cloth.photo_sheet import PhotographedCloth, load_photo_sheet
from sograb_ros.cloth.properties import DrapeTest
from sograb_ros.cloth.sheet import Entry, as_row, complete
from sograb_ros.errors import InputError, naming
from sograb_ros.outputs import check_output
from sograb_ros.tables import write_csv

_ADDED = {"stiffness": "stiffness", "standard deviation": "stiffness_sd", "folds": "folds"}


def scale(arguments: argparse.Namespace) -> None:
    """Print the scale in one photo."""
    plate = arguments.plate_cm and arguments.plate_cm / 100
    found, overlay = Measurer(arguments).scale_in(arguments.scale_photo, plate)
    result = {key: getattr(found, key) for key in ("px_per_cm2", "markers_px_per_cm2", "tilt_deg")}
    result |= {"scale_source": found.source, "overlay": overlay, **caveats.fields(found.warnings)}
    line = f"{found.px_per_cm2:.1f} px²/cm², from the {found.source}"
    finish(arguments, result, line, f"Overlay: {overlay}")


def drape(arguments: argparse.Namespace) -> None:
    """Print the stiffness of each drape, and their mean."""
    test = DrapeTest.of(arguments.size_cm, arguments.plate_cm / 100, arguments.folded_cm)
    measurer = Measurer(arguments)
    given, outlines = measurer.given_scale(test.plate), measurer.outlines(arguments.photos)
    result, mean = _summarised([measurer.drape(found, test, given) for found in outlines], test)
    if not arguments.json:
        keys = "photo", "draped_area_cm2", "stiffness", "folds", "method"
        rows = [[each[key] for key in keys] for each in result["drapes"]]
        print_table("", ["Photo", "Area (cm²)", "Stiffness", "Folds", "Outline"], rows)
    sources = " and ".join(dict.fromkeys(each["scale_source"] for each in result["drapes"]))
    line = f"Scale: {result['px_per_cm2']:.1f} px²/cm², from the {sources}"
    finish(arguments, result, mean, line, f"Check the outlines in {arguments.overlays}")


def _summarised(repeats: list[Measured], test: DrapeTest) -> tuple[dict[str, Any], str]:
    """Return the JSON of one cloth's drapes, and the words for their mean."""
    drapes, warnings = zip(*repeats, strict=True)
    stiffness, words = with_interval("stiffness", [each["stiffness"] for each in drapes])
    return {
        **{key: fmean(each[key] for each in drapes) for key in ("draped_area_cm2", "px_per_cm2")},
        **stiffness,
        "draped_size_cm": [round(100 * edge, 2) for edge in test.size],
        "plate_cm": round(100 * test.plate, 2),
        "folds": median_low(each["folds"] for each in drapes),
        "drapes": drapes,
        **caveats.fields(chain(test.warnings, *warnings)),
    }, words


def batch(arguments: argparse.Namespace) -> None:
    """Measure every photo of a sheet, and write the cloth-set sheet."""
    out = arguments.out or arguments.sheet.with_name(f"{arguments.sheet.stem}_measured.csv")
    cloths, measurer = load_photo_sheet(arguments.sheet, arguments.encoding), Measurer(arguments)
    check_output(out)
    if any(only for only, _ in arguments.point + arguments.table_point):
        raise InputError("put one photo's points in the sheet's column 'point' or 'table point'")
    for cloth in cloths:  # a faulty row is refused before any photo is measured
        with naming(f"{arguments.sheet}: {cloth.values['name']}"):
            if cloth.photos:
                _fill_in(cloth.values, arguments)
            complete(Entry(**cloth.values))
    with progress_bar() as bar:
        results = [_measure(c, measurer) for c in bar.track(cloths, description="Measuring cloths")]
    given, rows, warnings = [], [], []
    for (values, photos, notes), result in zip(cloths, results, strict=True):
        own = [ClothWarning.PHOTO_REFUSED(cause=cause) for cause in result["refused"]]
        own += caveats.of_fields(result["warnings"], result["warning_codes"])
        warnings += [warning.about(result["name"]) for warning in own]
        first = [os.path.relpath(photo.path, out.absolute().parent) for photo in photos[:1]]
        given.append(as_row(Entry(**values)) | {"photo": first} | notes)
        added = {name: result[key] and round(result[key], 4) for name, key in _ADDED.items()}
        rows.append(given[-1] | added | {"repeats": len(result["drapes"]), "warnings": own})
    write_csv(out, rows, list(chain(*given)))
    if not arguments.json:
        shown = "name", "repeats", *_ADDED
        print_table("", [*map(str.capitalize, shown)], [[row[k] for k in shown] for row in rows])
    result = {"cloths": results, "sheet": str(out), **caveats.fields(warnings)}
    line = f"Wrote {out}, which `sograb cloth sets` reads"
    finish(arguments, result, line, f"Check the outlines in {arguments.overlays}")
    if short := sum(bool(result["refused"]) for result in results):
        raise InputError(f"photos of {short} of {len(results)} cloths were refused; {out} says why")


def _fill_in(values: dict[str, Any], arguments: argparse.Namespace) -> None:
    """Fill in what a photographed cloth's rows leave to the flags."""
    if arguments.size_cm and not values.keys() & {"short_cm", "long_cm"}:
        values["short_cm"], values["long_cm"] = (round(100 * m, 6) for m in arguments.size_cm)
    if folded := arguments.folded_cm:
        values.setdefault("folded_size_cm", f"{100 * folded[0]:g}x{100 * folded[1]:g}")
    values.setdefault("plate_cm", arguments.plate_cm)
    if not all(map(values.get, ("short_cm", "long_cm", "plate_cm"))):
        raise InputError("give its size and plate, in columns or --size-cm and --plate-cm")
    if values.keys() & {"stiffness", "draped_area_cm2"}:
        raise InputError("it has a stiffness or a draped area; empty that or the photo")
    Entry(**values).drape_test()


def _measure(cloth: PhotographedCloth, measurer: Measurer) -> dict[str, Any]:
    """Add the mean draped area to the cloth's values, and return its JSON."""
    values, repeats, refused = cloth.values, [], []
    result = {"name": values["name"], "drapes": []} | dict.fromkeys(_ADDED.values())
    for path, guidance, own_scale in cloth.photos:
        test = Entry(**values).drape_test()
        try:
            given = measurer.given_scale(test.plate, own_scale)
            repeats.append(measurer.drape(measurer.outline(path, guidance), test, given))
        except InputError as error:
            refused.append(str(error))
    if repeats:
        result |= (measured := _summarised(repeats, test)[0])
        values["draped_area_cm2"] = round(measured["draped_area_cm2"], 2)
    result |= complete(Entry(**values)).model_dump(include={"draped_area_cm2", "stiffness"})
    return {**caveats.fields([]), **result, "refused": list(dict.fromkeys(refused))}


def ratio(arguments: argparse.Namespace) -> None:
    """Print the final ratio of two photos. Their overlays are saved even if it is refused."""
    measurer, line = Measurer(arguments), ""
    markers = load_photo(arguments.markers) if arguments.markers else None
    before, after = pair = list(measurer.outlines([arguments.before, arguments.after]))
    saved = [measurer.save(arguments.before, before.overlay("Before"))]
    try:
        found = final_ratio(before, after, markers, arguments.fold)
        line = f"Final ratio: {found.final_ratio:.3f} ({'At/Af' if arguments.fold else 'Af/Ai'})"
        after = replace(after, rival=found.top_half) if arguments.fold else after
    finally:
        saved.append(measurer.save(arguments.after, after.overlay(line)))
    warnings = [each.about(one.photo.name) for one in pair for each in one.warnings]
    result = {
        "final_ratio": found.final_ratio,
        "before_px": before.area_px,
        "after_px": after.area_px,
        "tilt_deg": found.tilt_deg,
        "overlays": saved,
        "outlines": list(map(measurer.record, pair)),
        "fold": arguments.fold,
        "markers": markers and markers.name,
        **caveats.fields([*warnings, *found.warnings]),
    }
    if found.tilt_deg is not None:
        line += f"\nThat allows for the tilt of {found.tilt_deg:.0f}° that the markers show"
    finish(arguments, result, line, f"Check the outlines in {arguments.overlays}")
