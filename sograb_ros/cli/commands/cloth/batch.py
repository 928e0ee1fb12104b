"""`sograb cloth batch`."""

import argparse
from dataclasses import replace
from pathlib import Path
from statistics import fmean, median_low
from typing import TYPE_CHECKING, Any

from sograb_ros import caveats
from sograb_ros.caveats import Caveat, ClothWarning
from sograb_ros.cli.commands.cloth import drape, photos
from sograb_ros.cli.commands.cloth.common import finish, mean_and_spread
from sograb_ros.cli.options import Commands, add_encoding, add_json
from sograb_ros.cli.output import print_table, progress_bar
from sograb_ros.errors import InputError

if TYPE_CHECKING:
    from sograb_ros.cloth.photo_sheet import DrapePhoto, PhotographedCloth
    from sograb_ros.cloth.scale import Scale


def register(commands: Commands) -> None:
    """Add the subcommand."""
    summary = "a sheet of drape photos, into a cloth-set sheet"
    parser = commands.add_parser(
        "batch",
        help=f"measure {summary}",
        description=f"Measure {summary}. A flag stands in for an empty cell.",
    )
    parser.add_argument("sheet", type=Path, metavar="SHEET", help="a row for each photo")
    parser.add_argument(
        "--out",
        type=Path,
        metavar="FILE",
        help="default: the sheet's name, ending in _measured.csv",
    )
    drape.add_drape_options(parser, required=False)
    photos.add_finding_options(parser)
    add_json(parser)
    add_encoding(parser)
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> None:
    from sograb_ros.cloth.photo_sheet import load_photo_sheet
    from sograb_ros.tables import write_csv

    sheet = arguments.sheet
    out = arguments.out or sheet.with_name(f"{sheet.stem}_measured.csv")
    cloths = load_photo_sheet(sheet, arguments.encoding)
    if out.suffix.lower() != ".csv" or out.resolve() == sheet.resolve():
        raise InputError(f"{out}: give --out a name that ends in .csv, and is not the sheet's")
    for cloth in cloths:
        _prepare(cloth, arguments)
    out.parent.mkdir(parents=True, exist_ok=True)
    batch, rows, results = _Batch(arguments), [], []
    with progress_bar() as bar:
        for cloth in bar.track(cloths, description="Measuring cloths"):
            results.append(result := batch.measure(cloth))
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


class _Batch:
    """Measures cloths one by one, and each scale photo only once."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        self._arguments, self._overlays = arguments, photos.Overlays(arguments.overlays)
        self._scales: dict[tuple[Path, float], Scale] = {}

    def measure(self, cloth: "PhotographedCloth") -> dict[str, Any]:
        """Add the mean draped area to the cloth's values, and return its JSON."""
        from sograb_ros.cloth.drape import check_setup
        from sograb_ros.cloth.sheet import complete

        drapes, warnings, refused = [], [], []
        for photo in cloth.photos:
            flat, plate = _flat(cloth), cloth.values["plate_cm"] / 100
            try:
                measured, remarks = self._drape(photo, flat, plate)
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

    def _drape(
        self, photo: "DrapePhoto", flat: tuple[float, float], plate: float
    ) -> tuple[dict[str, Any], list[Caveat]]:
        arguments, own = self._arguments, photo.guidance
        scale = self._scale(photo, 100 * plate)
        guidance = replace(own, crop=own.crop or arguments.crop, empty=own.empty or arguments.empty)
        found = photos.outline(photo.path, guidance, arguments, self._overlays)
        return drape.measure(found, flat, plate, scale, arguments, self._overlays)

    def _scale(self, photo: "DrapePhoto", plate_cm: float) -> "Scale | None":
        from sograb_ros.cloth.scale import Scale

        source = photo if photo.scale_photo or photo.px_per_cm2 else self._arguments
        if source.px_per_cm2:
            return Scale(source.px_per_cm2, "number")
        if source.scale_photo is None:
            return None
        key = source.scale_photo.resolve(), plate_cm
        if key not in self._scales:
            scale, _ = drape.scale_of(source.scale_photo, plate_cm, self._arguments, self._overlays)
            if scale.source == "plate" and any(path == key[0] for path, _ in self._scales):
                raise InputError(
                    f"{source.scale_photo}: it shows a plate that another cloth gave another "
                    "diameter; photograph each plate, and name it in a column 'scale photo'"
                )
            self._scales[key] = scale
        return self._scales[key]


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
