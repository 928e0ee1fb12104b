"""The options, outlines and overlays of the commands that read photos."""

import argparse
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from sograb_ros.cli.output import warn
from sograb_ros.errors import InputError

if TYPE_CHECKING:
    from sograb_ros.cloth.photo import Rgb
    from sograb_ros.cloth.segmentation import Segmentation
    from sograb_ros.cloth.settings import PhotoSettings

_NUMBERED_POINT = re.compile(r"(?:(\d{1,4}):)?(\d+(?:\.\d*)?),\s*(\d+(?:\.\d*)?)")


def add_overlays(parser: argparse.ArgumentParser) -> None:
    """Add `--overlays`."""
    parser.add_argument(
        "--overlays",
        type=Path,
        default=Path("overlays"),
        metavar="DIR",
        help="where to save each photo with its outline (default: %(default)s)",
    )


def add_outline_options(parser: argparse.ArgumentParser) -> None:
    """Add the options that choose or correct the outline."""
    add_overlays(parser)
    group = parser.add_argument_group("finding the cloth")
    group.add_argument(
        "--method",
        choices=("auto", "opencv", "sam"),
        type=str.lower,
        help="auto, the default, uses Segment Anything if it is installed",
    )
    group.add_argument("--model", metavar="NAME_OR_DIR", help="another SAM 2 model")
    for flag, thing in (("--point", "cloth"), ("--table-point", "table or mat")):
        group.add_argument(
            flag,
            type=_point,
            action="append",
            default=[],
            metavar="[N:]X,Y",
            help=f"a pixel on the {thing}, in every photo or just the Nth; may be repeated",
        )
    group.add_argument(
        "--mask",
        action="append",
        default=[],
        metavar="FILE",
        help="your own mask, white on black; give one for each photo, or - to skip a photo",
    )


def photo_settings(arguments: argparse.Namespace) -> "PhotoSettings":
    """Return the settings, with whichever flags were given."""
    from sograb_ros.cloth.settings import PhotoSettings
    from sograb_ros.settings import parse_settings

    given = {key: getattr(arguments, key, None) for key in PhotoSettings.model_fields}
    return parse_settings(PhotoSettings, {k: v for k, v in given.items() if v}, "")


class Overlays:
    """Saves one command's overlays, under names that never collide."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._stems: list[str] = []

    def save(self, photo: str | Path, picture: "Rgb") -> str | None:
        """Return the file's path, or None if it could not be written."""
        from sograb_ros.cloth.overlay import save_picture

        stem = Path(photo).stem
        self._stems.append(stem.casefold())
        repeat = self._stems.count(stem.casefold())
        path = self._folder / f"{stem}.overlay{repeat if repeat > 1 else ''}.jpg"
        try:
            save_picture(path, picture)
        except OSError as error:
            warn(f"cannot save {path}: {error.strerror}; choose another folder with --overlays")
            return None
        return str(path)


def outlines(
    paths: Sequence[Path], arguments: argparse.Namespace, overlays: Overlays
) -> Iterator["Segmentation"]:
    """Find the cloth in each photo. A photo that is refused still gets its overlay."""
    from sograb_ros.cloth.photo import load_photo
    from sograb_ros.cloth.segmentation import Guidance, UnusablePhotoError, segment

    masks = arguments.mask or ["-"] * len(paths)
    if len(masks) != len(paths):
        raise InputError(f"give --mask once for each of the {len(paths)} photos, with - for none")
    for only, _ in arguments.point + arguments.table_point:
        if only is not None and not 1 <= only <= len(paths):
            raise InputError(f"a point is for photo {only}, but the photos are 1 to {len(paths)}")
    for number, (path, mask) in enumerate(zip(paths, masks, strict=True), start=1):
        cloth, table = (
            [point for only, point in points if only in (None, number)]
            for points in (arguments.point, arguments.table_point)
        )
        guidance = Guidance(None if mask == "-" else Path(mask), cloth, table)
        try:
            yield segment(load_photo(path), photo_settings(arguments), guidance)
        except UnusablePhotoError as error:
            saved = overlays.save(path, error.found.overlay())
            raise InputError(f"{error} (see {saved})" if saved else error) from None


def _point(text: str) -> tuple[int | None, tuple[float, float]]:
    found = _NUMBERED_POINT.fullmatch(text.strip())
    if not found:
        raise argparse.ArgumentTypeError(f"{text!r} is not a pixel such as 640,480 or 2:640,480")
    return int(found[1]) if found[1] else None, (float(found[2]), float(found[3]))
