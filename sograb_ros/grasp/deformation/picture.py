"""Colours and a small picture for a deformation map."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

from sograb_ros.geometry import Array, look_at
from sograb_ros.grasp.scan import Scan
from sograb_ros.grasp.settings import Rgb
from sograb_ros.neighbours import Tree

DENT, UNMOVED, BULGE, UNSEEN = (33, 102, 172), (240, 236, 226), (178, 24, 43), (130, 130, 130)
_SCALES = (0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1)  # m; noise stays pale on the first
_PANEL, _LEGEND = 240, 44  # pixels
_PINHOLE = 3  # widths of a point's square; a narrow pit this deep is a gap between points
_INK = (40, 40, 40)


def colour_scale(signed: Array) -> float:
    """Return the round deformation (m) that gets the full colour."""
    sizes = np.abs(signed[np.isfinite(signed)])
    high = np.percentile(sizes, 98) if len(sizes) else 0.0
    return next((scale for scale in _SCALES if scale >= high), _SCALES[-1])


def deformation_colours(signed: Array, scale: float | None = None) -> Array:
    """Return uint8 RGB for signed deformation (m): blue dents, red bulges, grey where unseen."""
    shares = np.nan_to_num(signed / (scale or colour_scale(signed)))
    ramps = zip(DENT, UNMOVED, BULGE, strict=True)
    colours = np.column_stack([np.interp(shares, [-1, 0, 1], ramp) for ramp in ramps])
    colours[np.isnan(signed)] = UNSEEN
    return colours.round().astype(np.uint8)


def deformation_png(after: Scan, signed: Array, scale: float | None = None) -> bytes:
    """Draw the grasped scan from two sides, coloured by deformation, above a legend."""
    scale = scale or colour_scale(signed)
    picture = Image.new("RGB", (2 * _PANEL, _PANEL + _LEGEND), "white")
    if len(after) > 1:
        kept = slice(None, None, len(after) // 100_000 + 1)
        points, colours = after.points[kept].astype(float), deformation_colours(signed[kept], scale)
        low, high = np.percentile(points, [0.1, 99.9], axis=0)
        centre = (low + high) / 2
        spacing = spacing_of(points)
        for index, eye in enumerate(_eyes(after, centre)):
            panel = render((points - centre) @ look_at(eye, centre)[:3, :3], colours, spacing)
            picture.paste(Image.fromarray(panel), (index * _PANEL, 0))
    _draw_legend(picture, scale)
    file = io.BytesIO()
    picture.quantize(128, Image.Quantize.FASTOCTREE).save(file, "PNG")
    return file.getvalue()


def _eyes(scan: Scan, centre: Array) -> list[Array]:
    """Look from the first two cameras, or else down on the scan from two opposite corners."""
    corners = [centre + np.array([side * 0.6, side, 1.1]) for side in (-1, 1)]
    return [*scan.cameras[:, :3, 3], *corners][:2]


def spacing_of(points: Array) -> float:
    """Return the usual gap (m) between at least two points."""
    return float(np.median(Tree(points).nearest(points[::20], min(5, len(points)))[0][:, -1]))


def render(
    points: Array, colours: Array, spacing: float, size: int = _PANEL, ground: Rgb = (255, 255, 255)
) -> Array:
    """Draw points given in a camera's axes as squares that close the gaps between them."""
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


def _draw_legend(picture: Image.Image, scale: float) -> None:
    left, right, top = 60, 320, _PANEL + 6
    ramp = deformation_colours(np.linspace(-scale, scale, right - left), scale)
    picture.paste(Image.fromarray(np.tile(ramp, (12, 1, 1))), (left, top))
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(12)
    draw.rectangle([400, top, 424, top + 11], UNSEEN)
    labels = {
        left: f"{-scale * 1000:g} mm dent",
        (left + right) // 2: "0",
        right: f"+{scale * 1000:g} mm bulge",
        412: "not in both",
    }
    for x, label in labels.items():
        draw.text((x, top + 16), label, _INK, font, anchor="ma")
