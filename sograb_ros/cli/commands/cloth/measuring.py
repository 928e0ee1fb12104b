"""Measure a command's photos as its flags ask."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from itertools import chain
from pathlib import Path
from statistics import fmean, median_low
from typing import Any

from sograb_ros import caveats
from sograb_ros.cli.commands.cloth.readings import with_interval
from sograb_ros.cli.output import warn
from sograb_ros.cloth.drape import measure_drape
from sograb_ros.cloth.overlay import jpeg
from sograb_ros.cloth.photo import Rgb, load_photo
from sograb_ros.cloth.photo_sheet import DrapePhoto
from sograb_ros.cloth.properties import DrapeTest
from sograb_ros.cloth.scale import Scale, measure_scale, scale_from_drape
from sograb_ros.cloth.segmentation import Guidance, Segmentation, UnusablePhotoError, segment
from sograb_ros.cloth.settings import PhotoSettings
from sograb_ros.errors import InputError, naming
from sograb_ros.outputs import write_output
from sograb_ros.settings import parse_settings

Measured = tuple[dict[str, Any], list[caveats.Caveat]]  # a drape's JSON, and the warnings to print


class Measurer:
    """Outlines photos, measures each scale photo once, and saves every overlay."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        given = {k: v for k, v in vars(arguments).items() if v and k in PhotoSettings.model_fields}
        self._arguments, self._settings = arguments, parse_settings(PhotoSettings, given, "")
        self._stems: list[str] = []
        self._scales: dict[tuple[Path, float], Scale] = {}

    def save(self, photo: str | Path, picture: Rgb) -> str | None:
        """Save an overlay under a name of its own. Return its path, or None if that failed."""
        stem = Path(photo).stem
        self._stems.append(stem.casefold())
        repeat = self._stems.count(stem.casefold())
        path = self._arguments.overlays / f"{stem}.overlay{repeat if repeat > 1 else ''}.jpg"
        try:
            with naming(path):
                write_output(path, jpeg(picture))
        except InputError as error:
            warn(f"cannot save {error}; choose another folder with --overlays")
            return None
        return str(path)

    def outlines(self, paths: Sequence[Path]) -> Iterator[Segmentation]:
        """Find the cloth in each photo, with the points and masks on the command line."""
        flags, count = self._arguments, len(paths)
        masks = flags.mask or ["-"] * count
        if len(masks) != count:
            raise InputError(f"give --mask once for each of the {count} photos, with - for none")
        for only, _ in flags.point + flags.table_point:
            if only is not None and not 1 <= only <= count:
                raise InputError(f"a point is for photo {only}, but the photos are 1 to {count}")
        for number, (path, mask) in enumerate(zip(paths, masks, strict=True), start=1):
            cloth, table = self.points("point", number), self.points("table_point", number)
            own = None if mask == "-" else Path(mask)
            yield self.outline(path, Guidance(own, cloth, table), number)

    def points(self, flag: str, number: int | None = None) -> list[tuple[float, float]]:
        """Return a flag's points that are for every photo, or for this one."""
        return [point for only, point in getattr(self._arguments, flag) if only in (None, number)]

    def outline(self, path: Path, own: Guidance, number: int | None = None) -> Segmentation:
        """Find the cloth in one photo. A photo that is refused still gets its overlay."""
        flags, photo = self._arguments, load_photo(path)
        guidance = replace(own, crop=own.crop or flags.crop, empty=own.empty or flags.empty)
        find = partial(segment, photo, self._settings)
        if flags.pick and not guidance.mask:
            from sograb_ros.cloth.picking import Picker

            guidance = Picker(photo, guidance, find).run()
            _print_points(path, guidance, number)
        try:
            return find(guidance)
        except UnusablePhotoError as error:
            saved = self.save(path, error.found.overlay())
            raise InputError(f"{error} (see {saved})" if saved else error) from None

    def scale_in(self, path: Path, plate: float | None) -> tuple[Scale, str | None]:
        """Return the scale in a photo of the bare plate or of markers, and where its overlay is."""
        scale = measure_scale(load_photo(path), plate, self._settings)
        return scale, None if scale.overlay is None else self.save(path, scale.overlay)

    def given_scale(self, plate: float, row: DrapePhoto | None = None) -> Scale | None:
        """Return the scale that a sheet's row gives, or else the flags, if either does."""
        source = row if row and (row.scale_photo or row.px_per_cm2) else self._arguments
        if source.px_per_cm2:
            return Scale(source.px_per_cm2, "number")
        if source.scale_photo is None:
            return None
        key = source.scale_photo.resolve(), plate
        if key not in self._scales:
            scale, _ = self.scale_in(source.scale_photo, plate)
            if scale.source == "plate" and any(path == key[0] for path, _ in self._scales):
                raise InputError(
                    f"{source.scale_photo}: it shows a plate that another cloth gave another "
                    "diameter; photograph each plate, and name it in a column 'scale photo'"
                )
            self._scales[key] = scale
        return self._scales[key]

    def drape(self, found: Segmentation, test: DrapeTest, given: Scale | None) -> Measured:
        """Measure one drape, and save its overlay."""
        name = found.photo.name
        scale = (given or scale_from_drape(found, test.plate, self._settings)).at(found)
        try:
            drape = measure_drape(found, test, scale)
        except InputError:
            self.save(name, found.overlay())
            raise
        caption = f"{drape.draped_area_cm2:.0f} cm2, stiffness {drape.stiffness:.2f}"
        overlay = self.save(name, found.overlay(f"{caption}, {drape.folds} folds"))
        result = {**asdict(drape), **caveats.fields(drape.warnings)}
        result |= {"px_per_cm2": scale.px_per_cm2, "scale_source": scale.source}
        warnings = [*scale.warnings, *(warning.about(name) for warning in drape.warnings)]
        return result | self.record(found) | {"overlay": overlay}, warnings

    def record(self, found: Segmentation) -> dict[str, Any]:
        """Return all that is needed to draw an outline again."""
        given, model = found.guidance, self._settings.model if found.method == "sam" else None
        files = {
            name: path and str(path)
            for name, path in (("mask", given.mask), ("empty", given.empty))
        }
        points = {"points": given.cloth, "table_points": given.table, "crop": given.crop}
        return {"photo": found.photo.name, "method": found.method, "model": model} | points | files


def summarised(repeats: list[Measured], test: DrapeTest) -> dict[str, Any]:
    """Return the JSON of one cloth's drapes."""
    drapes, warnings = zip(*repeats, strict=True)
    return {
        "draped_area_cm2": fmean(drape["draped_area_cm2"] for drape in drapes),
        **with_interval("stiffness", [drape["stiffness"] for drape in drapes])[0],
        "draped_size_cm": [round(100 * edge, 2) for edge in test.size],
        "plate_cm": round(100 * test.plate, 2),
        "folds": median_low(drape["folds"] for drape in drapes),
        "drapes": drapes,
        **caveats.fields(chain(test.warnings, *warnings)),
    }


def _print_points(path: Path, guidance: Guidance, number: int | None) -> None:
    """Say how to repeat the clicks: as flags for the Nth photo, or else as a sheet's cells."""
    words = [
        f"--{kind} {number}:{x:g},{y:g}" if number else f"{kind.replace('-', ' ')} {x:g} {y:g};"
        for kind, points in (("point", guidance.cloth), ("table-point", guidance.table))
        for x, y in points
    ]
    if words:
        print(f"To repeat {path}:", " ".join(words).rstrip(";"), file=sys.stderr)
