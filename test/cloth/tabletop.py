"""Top views drawn from polygons, with the flaws of a real camera, and of known area."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter

from sograb_ros.cloth.overhead.top_view import TopView

CELL, SIDE = 0.002, 300
ORIGIN, EYE = np.array([0.25, -0.3]), np.array([0.9, 0.4, 1.3])
RED, GREY, WOOD, WHITE = (170, 40, 50), (130, 130, 130), (180, 150, 110), (225, 225, 225)
GRAIN = gaussian_filter(np.random.default_rng(99).normal(size=(SIDE, SIDE)), (8, 1))


def rectangle(short=0.17, long=0.23, centre=(0.55, 0.0), turn=0.0):
    """Top left, top right, bottom right, bottom left."""
    corners = np.array([[-1, -1], [-1, 1], [1, 1], [1, -1]]) * [long / 2, short / 2]
    return corners @ [[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]] + centre


def coverage(polygon):
    """The share of each cell inside a polygon of x and y."""
    fine = np.zeros((8 * SIDE, 8 * SIDE), np.uint8)
    pixels = ((np.asarray(polygon) - ORIGIN) / CELL + 0.5) * 8 - 0.5
    cv2.fillPoly(fine, [np.rint(pixels[:, ::-1]).astype(np.int32)], 255)
    return cv2.resize(fine, (SIDE, SIDE), interpolation=cv2.INTER_AREA) / 255


@dataclass(frozen=True)
class Camera:
    """By default a cheap one: its depth cannot show thin cloth, and its exposure wanders."""

    table: tuple = WOOD
    depth_noise: float = 0.002  # m, in blotches several cells wide
    coloured: bool = True

    @cached_property
    def empty(self):
        return self.see()

    def see(self, *layers, shadow=None, exposure=1.0, seed=0):
        """Each layer is a polygon, a colour (or a picture) and a height (NaN for no depth)."""
        random = np.random.default_rng(seed)
        colours = np.multiply(self.table, 1 + 0.5 * GRAIN[..., None])
        if shadow is not None:
            colours *= 1 - 0.4 * gaussian_filter(coverage(shadow), 2)[..., None]
        heights = np.zeros((SIDE, SIDE))
        for polygon, colour, height in layers:
            inside = coverage(polygon)
            colours += (colour - colours) * inside[..., None]
            heights[inside > 0.5] = height
        colours = colours * exposure + random.normal(0, 3, colours.shape)
        blotches = gaussian_filter(random.normal(size=heights.shape), 1.5)
        heights += self.depth_noise * (blotches / blotches.std() + random.normal())
        heights[random.random(heights.shape) < 0.05] = np.nan
        colours = (colours.clip(0, 255) * self.coloured).astype(np.uint8)
        in_frame = np.ones((SIDE, SIDE), bool)
        return TopView(colours, heights.astype(np.float32), in_frame, EYE, ORIGIN, CELL)


CHEAP, FINE = Camera(), Camera(depth_noise=0.00005)
