"""The colour scales, the renderer and the legend that every picture of a scan or a body shares."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

from sograb_ros.geometry import Array
from sograb_ros.grasp.settings import Rgb
from sograb_ros.neighbours import Tree

UNSEEN = (130, 130, 130)
_MOST_POINTS = 200_000  # drawn in a panel, which has fewer pixels
_PINHOLE = 3  # widths of a point's square; a narrow pit this deep is a gap between points
_LEGEND = 44  # pixels high


@dataclass(frozen=True)
class Ramp:
    """Colours at even steps from `low` times a scale up to that scale."""

    stops: Sequence[Rgb]
    low: int  # -1 for a signed value, or else 0
    scales: Sequence[float]  # round ones to choose from; noise stays pale on the first

    def scale(self, values: Array) -> float:
        """Return the round value that gets the full colour."""
        sizes = np.abs(values[np.isfinite(values)])
        high = np.percentile(sizes, 98) if len(sizes) else 0.0
        return next((scale for scale in self.scales if scale >= high), self.scales[-1])

    def colours(self, values: Array, scale: float | None = None) -> Array:
        """Return uint8 RGB, by default on the values' own scale. NaN is grey."""
        shares = np.nan_to_num(values / (scale or self.scale(values)))
        places = np.linspace(self.low, 1, len(self.stops))
        colours = np.column_stack([np.interp(shares, places, c) for c in np.transpose(self.stops)])
        colours[np.isnan(values)] = UNSEEN
        return colours.round().astype(np.uint8)

    def bar(self, count: int) -> Array:
        """Return so many colours, from one end to the other."""
        return self.colours(np.linspace(self.low, 1, count), 1)


def render(points: Array, colours: Array, size: int, ground: Rgb = (255, 255, 255)) -> Array:
    """Draw points given in a camera's axes as squares that close the gaps between them."""
    if len(points) < 2:
        return np.full((size, size, 3), ground, np.uint8)
    shown = np.random.default_rng(0).random(len(points)) < _MOST_POINTS / len(points)
    points, colours = points[shown].astype(float), colours[shown]
    points -= np.percentile(points, [0.1, 99.9], axis=0).mean(axis=0)
    spacing = np.median(Tree(points).nearest(points[::20], min(5, len(points)))[0][:, -1])
    pixel = 2.15 * max(np.percentile(np.abs(points[:, :2]), 99.9), 1e-6) / size
    width = int(np.clip(np.ceil(1.3 * spacing / pixel), 2, size // 26))
    corners = np.round(points[:, :2] / pixel + (size - width) / 2).astype(int)
    order = np.argsort(points[:, 2])  # the nearest wins
    order = order[((corners[order] >= 0) & (corners[order] <= size - width)).all(axis=1)]
    rank = np.full((size, size), len(order))
    for row, column in np.ndindex(width, width):
        pixels = (corners[order, 1] + row) * size + corners[order, 0] + column
        np.minimum.at(rank.ravel(), pixels, np.arange(len(order)))

    # The far side would show through an uneven scan's pinholes, in the grey of the unseen.
    depths = np.append(points[order, 2], points[:, 2].max() + 50 * pixel)
    covered = ndimage.grey_opening(rank, 2 * width + 1)
    rank = np.where(depths[rank] - depths[covered] > _PINHOLE * width * pixel, covered, rank)

    # Darken what lies behind its neighbours, which shows the shape without normals.
    depth = depths[rank]
    shifts = [(shift, axis) for shift in (-width, width) for axis in (0, 1)]
    behind = sum(np.maximum(depth - np.roll(depth, *shift), 0) for shift in shifts)
    light = 0.55 + 0.45 * np.exp(-0.12 * behind / (width * pixel))
    panel = np.vstack([colours[order], [0, 0, 0]])[rank] * light[..., None]
    return np.where((rank < len(order))[..., None], panel, ground).astype(np.uint8)


def with_legend(
    panels: Sequence[Array], ramp: Ramp, ticks: Sequence[str], keys: Mapping[str, Rgb]
) -> bytes:
    """Return a PNG of panels in a row, above a ramp with three labels and some named colours."""
    row = np.hstack(panels)
    top, width = row.shape[0] + 6, row.shape[1]
    picture = Image.new("RGB", (width, row.shape[0] + _LEGEND), "white")
    picture.paste(Image.fromarray(row))
    left, right = width // 8, 2 * width // 3
    picture.paste(Image.fromarray(np.tile(ramp.bar(right - left), (12, 1, 1))), (left, top))
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(12)
    places = np.linspace(right + 24, width, len(keys) + 2)[1:-1]
    for x, colour in zip(places, keys.values(), strict=True):
        draw.rectangle((x - 12, top, x + 12, top + 11), colour)
    for x, label in zip([*np.linspace(left, right, 3), *places], [*ticks, *keys], strict=True):
        draw.text((x, top + 16), label, (40, 40, 40), font, anchor="ma")
    picture.quantize(255, Image.Quantize.FASTOCTREE).save(file := io.BytesIO(), "PNG")
    return file.getvalue()
