"""Drawn photos whose true areas are known in closed form."""

import cv2
import numpy as np
from PIL import Image

from sograb_ros.cloth.perspective import marker_cells
from sograb_ros.cloth.photo import Photo
from sograb_ros.cloth.settings import PhotoSettings

OPENCV = PhotoSettings(method="opencv")
SHAPE = (360, 480)
TABLE = (205, 195, 180)
NOISE = 1.5 * np.random.default_rng(0).standard_normal((*SHAPE, 1), np.float32)


def flower(radius=100, depth=0.25, folds=6, centre=(240, 180), shape=SHAPE, turn=0.3):
    """Return the mask of r = radius * (1 + depth * cos(folds * angle))."""
    y, x = np.ogrid[: shape[0], : shape[1]]
    x, y = x - centre[0], y - centre[1]
    return np.hypot(x, y) < radius * (1 + depth * np.cos(folds * (np.arctan2(y, x) - turn)))


def flower_area(radius=100, depth=0.25):
    return np.pi * radius**2 * (1 + depth**2 / 2)


def polygon(*corners):
    return cv2.fillPoly(np.zeros(SHAPE, np.uint8), [np.array(corners)], 1) > 0


def paint(*layers, table=TABLE, shadow_blur=14):
    """Paint (mask, colour) layers on an unevenly lit table. The first casts a shadow."""
    picture = np.broadcast_to(np.asarray(table, np.float32), (*SHAPE, 3)).copy()
    if layers and shadow_blur:
        shadow = np.roll(layers[0][0], (22, -18), (0, 1)).astype(np.float32)
        picture *= 1 - 0.35 * cv2.GaussianBlur(shadow, (0, 0), shadow_blur)[..., None]
    for mask, colour in layers:
        picture[mask] = colour
    picture *= np.linspace(0.8, 1, SHAPE[1], dtype=np.float32)[:, None]
    return np.clip(cv2.GaussianBlur(picture, (0, 0), 0.7) + NOISE, 0, 255).astype(np.uint8)


def marker_layers(side=48, left=12, top=12, count=3):
    """Return a white sheet with a column of markers, each `side` pixels wide."""
    sheet, black = np.zeros(SHAPE, bool), np.zeros(SHAPE, bool)
    sheet[top : top + count * (side + 14) + 14, left : left + side + 28] = True
    for number in range(count):
        row = top + 14 + number * (side + 14)
        cells = np.kron(marker_cells(number), np.ones((side // 6,) * 2, bool))
        black[row : row + side, left + 14 : left + 14 + side] = cells
    return (sheet, (250, 250, 250)), (black, (15, 15, 15))


def as_photo(rgb):
    return Photo("drawn.jpg", rgb, rgb.shape[1::-1])


def save(path, rgb, **options):
    Image.fromarray(rgb).save(path, compress_level=1, **options)
    return path
