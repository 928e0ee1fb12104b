"""`sograb cloth batch`."""

import argparse
from pathlib import Path
from statistics import fmean, median_low
from typing import TYPE_CHECKING, Any

from sograb_ros import caveats
from sograb_ros.caveats import Caveat, ClothWarning
from sograb_ros.cli.commands.cloth import drape, photos
from sograb_ros.cli.commands.cloth.common import add_command, finish, mean_and_spread
from sograb_ros.cli.options import CSV_FILE, Commands, add_encoding
from sograb_ros.cli.output import print_table, progress_bar
from sograb_ros.errors import InputError

if TYPE_CHECKING:
    from sograb_ros.cli.commands.cloth.measuring import Measurer
    from sograb_ros.cloth.photo_sheet import PhotographedCloth


def register(commands: Commands) -> None:
    """Add the subcommand."""
    summary = "a sheet of drape photos, into a cloth-set sheet"
    parser = add_command(commands, "batch", "Measure", summary, _run)
    parser.epilog = "A flag stands in for an empty cell."
    parser.add_argument("sheet", type=Path, metavar="SHEET", help="a row for each photo")
    parser.add_argument("--out", type=CSV_FILE, metavar="FILE", help="default: SHEET_measured.csv")
    drape.add_drape_options(parser, required=False)
    photos.add_finding_options(parser)
    add_encoding(parser)


def _run(arguments: argparse.Namespace) -> None:
    from sograb_ros.cli.commands.cloth.measuring import Measurer
    from sograb_ros.cloth.photo_sheet import load_photo_sheet
    from sograb_ros.tables import write_csv

    sheet = arguments.sheet
    out = arguments.out or sheet.with_name(f"{sheet.stem}_measured.csv")
    cloths = load_photo_sheet(sheet, arguments.encoding)
    if out.resolve() == sheet.resolve():
        raise InputError(f"{out}: give --out a name that is not the sheet's")
    for cloth in cloths:
        _prepare(cloth, arguments)
    out.parent.mkdir(parents=True, exist_ok=True)
    measurer, rows, results = Measurer(arguments), [], []
    with progress_bar() as bar:
        for cloth in bar.track(cloths, description="Measuring cloths"):
            results.append(result := _measure(cloth, measurer))
            rows.append(cloth.row(out) | _added_cells(result))
    write_csv(out, rows, [key for cloth in cloths for key in cloth.row(out)])
    _summarise(arguments, results, out)


def _prepare(cloth: "PhotographedCloth", arguments: argparse.Namespace) -> None:
    """Fill in the flags, and refuse a faulty row before any photo is measured."""
    from sograb_ros.cloth.properties import plate_area
    from sograb_ros.cloth.sheet import complete

    values = cloth.values
    try:
        if cloth.photos:
            if arguments.size_cm and not values.keys() & {"short_cm", "long_cm"}:
                values["short_cm"], values["long_cm"] = (
                    round(100 * edge, 6) for edge in arguments.size_cm
                )
            if arguments.plate_cm:
                values.setdefault("plate_cm", arguments.plate_cm)
            if not values.keys() >= {"short_cm", "long_cm", "plate_cm"}:
                raise InputError("give its size and plate, in columns or --size-cm and --plate-cm")
            if values.keys() & {"stiffness", "draped_area_cm2"}:
                raise InputError("it has a stiffness or a draped area; empty that or the photo")
            plate_area(values["plate_cm"] / 100, _flat(cloth))
        complete(cloth.entry)
    except InputError as error:
        raise InputError(f"{arguments.sheet}: {values['name']}: {error}") from None


def _flat(cloth: "PhotographedCloth") -> tuple[float, float]:
    return cloth.values["short_cm"] / 100, cloth.values["long_cm"] / 100


def _measure(cloth: "PhotographedCloth", measurer: "Measurer") -> dict[str, Any]:
    """Add the mean draped area to the cloth's values, and return its JSON."""
    from sograb_ros.cloth.drape import check_setup
    from sograb_ros.cloth.sheet import complete

    drapes, warnings, refused = [], [], []
    for photo in cloth.photos:
        flat, plate = _flat(cloth), cloth.values["plate_cm"] / 100
        try:
            scale = measurer.given_scale(plate, photo)
            found = measurer.outline(photo.path, photo.guidance)
            measured, remarks = measurer.drape(found, flat, plate, scale)
        except InputError as error:
            refused.append(str(error))
        else:
            drapes.append(measured)
            warnings += [*check_setup(flat, plate), *remarks]
    if drapes:
        cloth.values["draped_area_cm2"] = round(fmean(d["draped_area_cm2"] for d in drapes), 2)
    return {
        "name": cloth.values["name"],
        "draped_area_cm2": cloth.values.get("draped_area_cm2"),
        "stiffness": complete(cloth.entry).stiffness,
        "stiffness_sd": mean_and_spread([d["stiffness"] for d in drapes] or [0])[1],
        "folds": median_low(d["folds"] for d in drapes) if drapes else None,
        "drapes": drapes,
        **caveats.fields(warnings),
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


def _summarise(arguments: argparse.Namespace, results: list[dict[str, Any]], out: Path) -> None:
    if not arguments.json:
        rows = [
            (r["name"], len(r["drapes"]), r["stiffness"], r["stiffness_sd"], r["folds"])
            for r in results
        ]
        print_table("", ["Cloth", "Drapes", "Stiffness", "Standard deviation", "Folds"], rows)
    warnings = [each.about(result["name"]) for result in results for each in _warnings(result)]
    finish(
        arguments,
        {"cloths": results, "sheet": str(out), **caveats.fields(warnings)},
        f"Wrote {out}, which `sograb cloth sets` reads",
        f"Check the outlines in {arguments.overlays}",
    )
    if short := sum(bool(result["refused"]) for result in results):
        raise InputError(f"photos of {short} of {len(results)} cloths were refused; {out} says why")
