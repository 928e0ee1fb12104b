"""Measure a command's photos as its flags ask."""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from sograb_ros import caveats
from sograb_ros.cli.output import warn
from sograb_ros.cloth.drape import measure_drape
from sograb_ros.cloth.overlay import jpeg
from sograb_ros.cloth.photo import Rgb, load_photo
from sograb_ros.cloth.properties import DrapeTest
from sograb_ros.cloth.scale import Scale, measure_scale
from sograb_ros.cloth.segmentation import Guidance, Segmentation, UnusablePhotoError, segment
from sograb_ros.cloth.settings import PhotoSettings
from sograb_ros.errors import InputError, naming
from sograb_ros.outputs import write_output
from sograb_ros.settings import parse_settings

_CAPTION = "{draped_area_cm2:.0f} cm2, stiffness {stiffness:.2f}, {folds} folds"
Measured = tuple[dict[str, Any], list[caveats.Caveat]]  # a drape's JSON, and the warnings to print


class Measurer:
    """Outlines photos, measures each scale photo once, and saves every overlay."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        given = {k: v for k, v in vars(arguments).items() if v and k in PhotoSettings.model_fields}
        self._arguments, self._settings = arguments, parse_settings(PhotoSettings, given, "")
        self._stems = Counter[str]()
        self._scales: dict[tuple[Path, float], Scale] = {}

    def save(self, photo: str | Path, picture: Rgb) -> str | None:
        """Save an overlay under a name of its own. Return its path, or None if that failed."""
        stem = Path(photo).stem
        repeat = self._stems[stem.casefold()] = self._stems[stem.casefold()] + 1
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
            yield self.outline(path, Guidance(None if mask == "-" else Path(mask)), number)

    def outline(self, path: Path, own: Guidance, number: int | None = None) -> Segmentation:
        """Find the cloth in one photo, with the flags for whatever its `own` guidance lacks."""
        flags, photo = self._arguments, load_photo(path)
        cloth, table = (
            given or [point for only, point in flag if only in (None, number)]
            for given, flag in ((own.cloth, flags.point), (own.table, flags.table_point))
        )
        crop, find = own.crop or flags.crop, partial(segment, photo, self._settings)
        guidance = Guidance(own.mask, cloth, table, crop, own.empty or flags.empty)
        if flags.pick and not guidance.mask:
            from sograb_ros.cloth.picking import pick

            guidance = pick(photo, guidance, find)
            _print_points(path, guidance, number)
        try:
            return find(guidance)
        except UnusablePhotoError as error:
            saved = self.save(path, error.found.overlay())
            raise InputError(f"{error} (see {saved})" if saved else error) from None

    def scale_in(self, path: Path, plate: float | None) -> tuple[Scale, str | None]:
        """Return the scale in a photo of the bare plate or of markers, and where its overlay is."""
        scale = measure_scale(photo := load_photo(path), plate, self._settings.marker_cm)
        return scale, self.save(path, scale.overlay(photo))

    def given_scale(self, plate: float, own: Path | float | None = None) -> Scale | None:
        """Return the scale that a sheet's row gives, or else the flags, if either does."""
        source = own or self._arguments.px_per_cm2 or self._arguments.scale_photo
        if not isinstance(source, Path):
            return Scale(source, "number") if source else None
        if (key := (source.resolve(), plate)) not in self._scales:
            scale, _ = self.scale_in(source, plate)
            if scale.source == "plate" and any(path == key[0] for path, _ in self._scales):
                raise InputError(
                    f"{source}: it shows a plate that another cloth gave another "
                    "diameter; photograph each plate, and name it in a column 'scale photo'"
                )
            self._scales[key] = scale
        return self._scales[key]

    def drape(self, found: Segmentation, test: DrapeTest, given: Scale | None) -> Measured:
        """Measure one drape. Its overlay is saved even if it is refused."""
        name, caption = found.photo.name, ""
        try:
            scale = given or measure_scale(found.photo, test.plate, self._settings.marker_cm, found)
            drape = measure_drape(found, test, scale.at(found))
            caption = _CAPTION.format(**drape)
        finally:
            overlay = self.save(name, found.overlay(caption))
        own = caveats.of_fields(drape["warnings"], drape["warning_codes"])
        warnings = [*scale.warnings, *(warning.about(name) for warning in own)]
        return drape | self.record(found) | {"overlay": overlay}, warnings

    def record(self, found: Segmentation) -> dict[str, Any]:
        """Return all that is needed to draw an outline again."""
        given, model = found.guidance, self._settings.model if found.method == "sam" else None
        files = {"mask": given.mask and str(given.mask), "empty": given.empty and str(given.empty)}
        points = {"points": given.cloth, "table_points": given.table, "crop": given.crop}
        return {"photo": found.photo.name, "method": found.method, "model": model} | points | files


def _print_points(path: Path, guidance: Guidance, number: int | None) -> None:
    """Say how to repeat the clicks: as flags for the Nth photo, or else as a sheet's cells."""
    words = [
        f"--{kind} {number}:{x:g},{y:g}" if number else f"{kind.replace('-', ' ')} {x:g} {y:g};"
        for kind, points in (("point", guidance.cloth), ("table-point", guidance.table))
        for x, y in points
    ]
    if words:
        print(f"To repeat {path}:", " ".join(words).rstrip(";"), file=sys.stderr)
