"""A picture of what the filters keep and what they drop."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from sograb_ros.caveats import Caveat, GraspWarning
from sograb_ros.errors import InputError
from sograb_ros.geometry import Array, look_at
from sograb_ros.grasp.body.subject import fingers_of
from sograb_ros.grasp.find.finder import find_objects, unfiltered
from sograb_ros.grasp.measure import measure
from sograb_ros.grasp.options import Options
from sograb_ros.grasp.picture import render
from sograb_ros.grasp.scan import MIN_POINTS, Edge, Scan
from sograb_ros.grasp.settings import BodySettings, GraspSettings
from sograb_ros.grasp.views.captures import Captures
from sograb_ros.planes import planes_in

KEPT, DROPPED = (240, 140, 20), (150, 150, 150)
_NO_COLOUR, _GROUND = (225, 225, 225), (205, 220, 235)  # a white object shows against this ground
_HIDDEN = (190, 30, 30)  # an outline past which the object may go on
_PANEL, _CAPTION, _GAP = 360, 26, 6  # pixels
_NAMES = ("before", "after", "squeezed")


@dataclass(frozen=True)
class Sorted:
    """One capture, as it came and as it is measured."""

    name: str
    whole: Scan
    kept: Scan  # its occluders are what was dropped


def sort_points(
    settings: GraspSettings,
    before: Any,
    after: Any = None,
    squeezed: Any = None,
    warnings: Sequence[Caveat] = (),
    **options: Any,
) -> tuple[list[Sorted], list[Caveat]]:
    """Find the object in each capture as `measure` does. Return them, and its warnings."""
    given = Options.of(options)
    scenes = list(takewhile(lambda scene: scene is not None, (before, after, squeezed)))
    captures = Captures.read(scenes, given.reading(), given.colour, given.mask, given.init)
    scans = find_objects(captures, settings.filter, partial(fingers_of, settings.body, {}))
    pair = scans[:2]  # which alone decide the score
    few = [name for name, scan in zip(_NAMES, pair, strict=False) if len(scan) < MIN_POINTS]
    found = [*warnings, *(each for scan in pair for each in scan.warnings)]
    found += [GraspWarning.NO_OBJECT(when=name) for name in few]
    if len(scans) > 1 and not few:
        no_mesh = settings.model_copy(update={"body": BodySettings()})
        try:
            found += measure(*pair, init=captures.estimate(*pair), settings=no_mesh).warnings
        except InputError as error:
            found.append(GraspWarning.NOT_SCORED(cause=error))
    wholes = [unfiltered(scene, captures.reading.box) for scene in captures.scenes]
    sorts = [Sorted(*each) for each in zip(_NAMES, wholes, scans, strict=False)]
    return sorts, list(dict.fromkeys(found))


def mask_files(captures: Sequence[Sorted], folder: Path) -> dict[Path, bytes]:
    """Return each view's mask, as a file in `folder`."""
    if any(len(each.kept.masks) < max(len(each.kept.cameras), 1) for each in captures):
        raise InputError("--save-masks needs depth images, and a cloud has no pixels")
    return {
        folder / f"{capture.name}_{view}.png": _png(Image.fromarray(255 * mask.astype(np.uint8)))
        for capture in captures
        for view, mask in enumerate(capture.kept.masks)
    }


def preview_png(captures: Sequence[Sorted], note: str = "") -> bytes:
    """Draw a row for each capture: the scene, its points marked, and the object enlarged."""
    step = _PANEL + _GAP
    picture = Image.new("RGB", (3 * step - _GAP, len(captures) * (_PANEL + _CAPTION)), "white")
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(14)
    for row, capture in enumerate(captures):
        kept, dropped, top = capture.kept, capture.kept.occluders, row * (_PANEL + _CAPTION)
        marks = np.repeat([KEPT, DROPPED], [len(kept), len(dropped)], axis=0)
        marks[: len(kept.edges)][kept.edges == Edge.HIDDEN] = _HIDDEN
        marked = Scan(np.vstack([kept.points, dropped]), marks)
        panels = {
            f"{capture.name.title()}{note}: the scene": capture.whole,
            f"{len(kept):,} kept (orange), {len(dropped):,} dropped (grey)": marked,
            "What is measured, enlarged": kept,
        }
        axes = _view_axes(kept)
        for column, (caption, scan) in enumerate(panels.items()):
            colours = np.tile(_NO_COLOUR, (len(scan), 1)) if scan.colours is None else scan.colours
            panel = render(scan.points @ axes, colours, _PANEL, _GROUND)
            picture.paste(Image.fromarray(panel), (column * step, top + _CAPTION))
            draw.text((column * step + 4, top + 5), caption, "black", font)
    return _png(picture)


def _png(picture: Image.Image) -> bytes:
    picture.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def _view_axes(scan: Scan) -> Array:
    """Look as the first camera did, or else down at the table that was dropped."""
    if len(scan.cameras):
        return np.asarray(scan.cameras[0, :3, :3])
    upright = np.eye(3)
    enough = min(len(scan), len(scan.occluders)) >= MIN_POINTS
    if enough and (table := next(planes_in(scan.occluders), None)):
        up = np.copysign(1, table.heights(scan.points).mean()) * table.axes[2]
        upright = np.column_stack([table.axes[0], np.cross(up, table.axes[0]), up])
    return np.asarray(upright @ look_at([-0.6, -1, 1.1], [0, 0, 0])[:3, :3])
