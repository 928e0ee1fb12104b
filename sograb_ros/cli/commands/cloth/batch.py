"""`sograb cloth batch`."""

import argparse
from dataclasses import replace
from typing import Any

from sograb_ros import caveats
from sograb_ros.caveats import Caveat, ClothWarning
from sograb_ros.cli.commands.cloth.measuring import Measurer, summarised
from sograb_ros.cli.output import finish, print_table, progress_bar
from sograb_ros.cloth.photo_sheet import PhotographedCloth, load_photo_sheet
from sograb_ros.cloth.sheet import complete
from sograb_ros.errors import InputError, naming
from sograb_ros.outputs import check_output
from sograb_ros.tables import write_csv


def batch(arguments: argparse.Namespace) -> None:
    """Measure every photo of a sheet, and write the cloth-set sheet."""
    sheet = arguments.sheet
    out = arguments.out or sheet.with_name(f"{sheet.stem}_measured.csv")
    cloths = load_photo_sheet(sheet, arguments.encoding)
    check_output(out)
    if any(only for only, _ in arguments.point + arguments.table_point):
        raise InputError("put one photo's points in the sheet's column 'point' or 'table point'")
    for cloth in cloths:
        _prepare(cloth, arguments)
    measurer = Measurer(arguments)
    with progress_bar() as bar:
        results = [_measure(c, measurer) for c in bar.track(cloths, description="Measuring cloths")]
    rows = [c.row(out) | _added_cells(result) for c, result in zip(cloths, results, strict=True)]
    write_csv(out, rows, [key for cloth in cloths for key in cloth.row(out)])
    if not arguments.json:
        shown = [
            (r["name"], len(r["drapes"]), r["stiffness"], r["stiffness_sd"], r["folds"])
            for r in results
        ]
        print_table("", ["Cloth", "Drapes", "Stiffness", "Standard deviation", "Folds"], shown)
    warnings = [each.about(result["name"]) for result in results for each in _warnings(result)]
    finish(
        arguments,
        {"cloths": results, "sheet": str(out), **caveats.fields(warnings)},
        f"Wrote {out}, which `sograb cloth sets` reads",
        f"Check the outlines in {arguments.overlays}",
    )
    if short := sum(bool(result["refused"]) for result in results):
        raise InputError(f"photos of {short} of {len(results)} cloths were refused; {out} says why")


def _prepare(cloth: PhotographedCloth, arguments: argparse.Namespace) -> None:
    """Fill in the flags, and refuse a faulty row before any photo is measured."""
    values, flat = cloth.values, arguments.size_cm
    with naming(f"{arguments.sheet}: {values['name']}"):
        if cloth.photos:
            if flat and not values.keys() & {"short_cm", "long_cm"}:
                values["short_cm"], values["long_cm"] = (round(100 * m, 6) for m in flat)
            if folded := arguments.folded_cm:
                values.setdefault("folded_size_cm", f"{100 * folded[0]:g}x{100 * folded[1]:g}")
            if arguments.plate_cm:
                values.setdefault("plate_cm", arguments.plate_cm)
            if not values.keys() >= {"short_cm", "long_cm", "plate_cm"}:
                raise InputError("give its size and plate, in columns or --size-cm and --plate-cm")
            if values.keys() & {"stiffness", "draped_area_cm2"}:
                raise InputError("it has a stiffness or a draped area; empty that or the photo")
            cloth.entry.drape_test()
        complete(cloth.entry)


def _measure(cloth: PhotographedCloth, measurer: Measurer) -> dict[str, Any]:
    """Add the mean draped area to the cloth's values, and return its JSON."""
    result: dict[str, Any] = {"name": cloth.values["name"], "stiffness_sd": None, "folds": None}
    result |= {"drapes": [], **caveats.fields([])}
    repeats, refused = [], []
    for photo in cloth.photos:
        test = cloth.entry.drape_test()
        try:
            scale = measurer.given_scale(test.plate, photo)
            own = photo.guidance
            cloth_points = own.cloth or measurer.points("point")
            table_points = own.table or measurer.points("table_point")
            found = measurer.outline(
                photo.path, replace(own, cloth=cloth_points, table=table_points)
            )
            repeats.append(measurer.drape(found, test, scale))
        except InputError as error:
            refused.append(str(error))
    if repeats:
        result |= summarised(repeats, test)
        cloth.values["draped_area_cm2"] = round(result["draped_area_cm2"], 2)
    return result | {
        "draped_area_cm2": cloth.values.get("draped_area_cm2"),
        "stiffness": complete(cloth.entry).stiffness,
        "refused": list(dict.fromkeys(refused)),
    }


def _warnings(result: dict[str, Any]) -> list[Caveat]:
    refused = [ClothWarning.PHOTO_REFUSED(cause=cause) for cause in result["refused"]]
    return refused + caveats.of_fields(result["warnings"], result["warning_codes"])


def _added_cells(result: dict[str, Any]) -> dict[str, Any]:
    stiffness, spread = (
        None if result[key] is None else round(result[key], 4)
        for key in ("stiffness", "stiffness_sd")
    )
    return {
        "stiffness": stiffness,
        "standard deviation": spread,
        "folds": result["folds"],
        "repeats": len(result["drapes"]),
        "warnings": _warnings(result),
    }
