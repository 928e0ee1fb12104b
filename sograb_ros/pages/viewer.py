"""Shapes that a reader can turn and zoom, with the copy of plotly.js that Plotly ships."""

import base64
import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from sograb_ros.geometry import Array

_DECIMALS = 2  # of a millimetre, which is finer than any scan
_MOST_POINTS = 42_000  # in all; a viewer then takes 1 to 3 MB


@dataclass(frozen=True)
class Shape:
    """A cloud, or with `triangles` a surface, that has a value at each point. NaN is grey."""

    title: str
    points: Array  # (n, 3), m
    values: Array  # (n,)
    triangles: Array | None = None


@dataclass(frozen=True, eq=False)
class Viewer:
    """Shapes to choose from, which share one viewpoint and one colour scale."""

    shapes: Sequence[Shape]
    label: str  # of the values, with their unit
    limits: tuple[float, float]
    colours: Sequence[tuple[int, int, int]]  # evenly between the limits
    caption: str

    @property
    def shown(self) -> Sequence[Shape]:
        """The first shapes, as many as fit."""
        fit = np.cumsum([len(shape.points) for shape in self.shapes]) <= _MOST_POINTS
        return self.shapes[: max(fit.sum(), 1)]

    @cached_property
    def data(self) -> dict[str, Any]:
        """What `viewer.js` draws."""
        stops = np.linspace(0, 1, len(self.colours)).tolist()
        scale = [[stop, f"rgb{tuple(rgb)}"] for stop, rgb in zip(stops, self.colours, strict=True)]
        reach = max(np.ptp(shape.points, axis=0).max() for shape in self.shown) / 2
        return {
            "shapes": list(map(_traces, self.shown)),
            "reach": 1000 * float(reach),
            "coloraxis": {
                "cmin": self.limits[0],
                "cmax": self.limits[1],
                "colorscale": scale,
                "colorbar": {"title": {"text": self.label, "side": "right"}, "len": 0.7},
            },
        }

    @property
    def size(self) -> int:
        """The bytes that it adds to a page, besides the library."""
        return len(json.dumps(self.data))


@cache
def viewer_scripts() -> dict[str, str]:
    """Return the page's scripts, by the digests under which its security policy allows them."""
    from plotly.offline import get_plotlyjs

    scripts = get_plotlyjs(), Path(__file__).with_name("viewer.js").read_text("utf-8")
    return {base64.b64encode(hashlib.sha256(s.encode()).digest()).decode(): s for s in scripts}


def _traces(shape: Shape) -> list[dict[str, Any]]:
    middle = (shape.points.min(axis=0) + shape.points.max(axis=0)) / 2
    points = (1000 * (shape.points - middle).astype(float)).round(_DECIMALS)
    known = np.isfinite(shape.values)
    values = np.nan_to_num(shape.values).astype(float).round(_DECIMALS)
    if shape.triangles is not None:
        mesh = _columns("xyz", points) | _columns("ijk", shape.triangles)
        style = {"coloraxis": "coloraxis", "hovertemplate": "%{intensity}<extra></extra>"}
        return [{"type": "mesh3d", "intensity": values.tolist(), **mesh, **style}]
    coloured = {"color": values[known].tolist(), "coloraxis": "coloraxis"}
    return [
        _cloud(points[known], coloured) | {"hovertemplate": "%{marker.color}<extra></extra>"},
        _cloud(points[~known], {"color": "grey"}) | {"hoverinfo": "skip"},
    ]


def _cloud(points: Array, marker: dict[str, Any]) -> dict[str, Any]:
    style = {"type": "scatter3d", "mode": "markers", "marker": {"size": 3} | marker}
    return style | _columns("xyz", points)


def _columns(names: str, rows: Array) -> dict[str, Any]:
    return dict(zip(names, rows.T.tolist(), strict=True))
