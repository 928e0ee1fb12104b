"""Pictures and 3-D views of chosen trials, on colour scales that they share."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from sograb_ros.errors import InputError
from sograb_ros.grasp.body.picture import body_png, strain_colours, strain_scale
from sograb_ros.grasp.body.result import SURFACE_FILE, BodySurface
from sograb_ros.grasp.deformation.picture import BULGE, DENT, UNMOVED, colour_scale, deformation_png
from sograb_ros.grasp.scan import Scan
from sograb_ros.pages.page import Block, Gallery, Picture, Section, Text
from sograb_ros.pages.viewer import Shape, Viewer
from sograb_ros.suites.grasp.maps import read_map
from sograb_ros.suites.grasp.report.analysis import Analysis
from sograb_ros.suites.grasp.report.scores import Score

_MOST_DRAWN = 24  # trials; whole conditions are chosen, so one may pass this
_TURNED_POINTS = 7000  # of a scan in 3-D
_VIEWER_POINTS = 42_000  # in all; a viewer then takes 1 to 3 MB
_COLOUR_STOPS = 7


def section(scores: Sequence[Score], analysis: Analysis) -> Section:
    """Show one typical trial of each gripper, in as many conditions as there is room for."""
    chosen = _typical(scores, analysis)
    blocks = [*_body_blocks(chosen), *_surface_blocks(chosen)]
    if not blocks:
        return Section("Pictures", [])
    choice = (
        f"These are {len(chosen):,} of the {len(scores):,} trials, each with the median score of "
        "its cell. The table of trials links every trial's own picture, which has its own scale."
    )
    return Section("Pictures", [Text(choice), *blocks])


def _typical(scores: Sequence[Score], analysis: Analysis) -> list[tuple[Score, Path]]:
    cells = defaultdict(list)
    for score in sorted(scores, key=lambda score: score.score):
        if score.picture and score.dcd is not None:
            cells[score.condition, score.gripper].append((score, score.picture))
    stride = math.ceil(len(analysis.cells) / _MOST_DRAWN)
    keys = [(c, gripper) for c in analysis.conditions[::stride] for gripper in analysis.ranking]
    return [trials[len(trials) // 2] for key in keys if (trials := cells.get(key))]


def _body_blocks(chosen: Sequence[tuple[Score, Path]]) -> list[Block]:
    bodies = []
    for score, path in chosen:
        if (file := path.with_name(SURFACE_FILE)).is_file():
            with suppress(InputError):  # a damaged picture must not stop the report
                bodies.append((_caption(score, score.body_mean_mm), path, BodySurface.read(file)))
    if not bodies:
        return []
    scale = max(strain_scale(body.strain) for *_, body in bodies)
    shapes = _fitting(
        Shape(title, body.vertices, 100 * body.strain, body.triangles) for title, _, body in bodies
    )
    colours = strain_colours(np.linspace(0, scale, _COLOUR_STOPS), scale).tolist()
    caption = "The fitted body. Drag to turn it, and scroll to zoom."
    return [
        Text(f"The fitted bodies share one colour scale, of 0 to {100 * scale:g} % strain."),
        Gallery([Picture(path, title, body_png(body, scale)) for title, path, body in bodies]),
        Viewer(shapes, "Strain (%)", (0, 100 * scale), colours, caption),
    ]


def _fitting(shapes: Iterable[Shape]) -> list[Shape]:
    """Return the first shapes, as many as fit in one viewer."""
    kept: list[Shape] = []
    for shape in shapes:
        if kept and sum(len(each.points) for each in [*kept, shape]) > _VIEWER_POINTS:
            break
        kept.append(shape)
    return kept


def _surface_blocks(chosen: Sequence[tuple[Score, Path]]) -> list[Block]:
    maps = [(score, path, found) for score, path in chosen if (found := read_map(path.parent))]
    if not maps:
        return []
    scale = max(colour_scale(found.signed) for *_, found in maps)
    pictures, shapes = [], []
    for score, path, found in maps:
        caption = _caption(score, score.deformation_mean_mm)
        caption += " (below detection)" * bool(score.below_detection)
        redrawn = deformation_png(Scan(np.array(found.points)), found.signed, scale)
        pictures.append(Picture(path, caption, redrawn))
        points, signed = found.thinned(_TURNED_POINTS)
        shapes.append(Shape(caption, points, 1000 * signed))
    limits, colours = (-1000 * scale, 1000 * scale), (DENT, UNMOVED, BULGE)
    caption = "The grasped scan. Drag to turn it, and scroll to zoom. Grey was seen only once."
    return [
        Text(f"The surface maps share one colour scale, of ± {1000 * scale:g} mm."),
        Gallery(pictures),
        Viewer(_fitting(shapes), "Dent or bulge (mm)", limits, colours, caption),
    ]


def _caption(score: Score, mean_mm: float | None) -> str:
    moved = "" if mean_mm is None else f", {mean_mm:.2f} mm"
    return f"{score.gripper} on {score.condition}: score {score.score:.3f}{moved} ({score.trial})"
