"""Pictures that show what was taken for cloth."""

import io
from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image

from sograb_ros.cloth.photo import Mask, Rgb, fit, resize_mask

_COLOURS = ((255, 0, 200), (0, 220, 255), (255, 210, 0))  # rare in cloths and tables
_LONG_SIDE_PX = 1200


def draw_overlay(rgb: Rgb, masks: Sequence[Mask | None], caption: str = "") -> Rgb:
    """Return the photo, at most 1200 pixels long, with each mask tinted and outlined.

    Masks cover the whole photo, at any resolution. They are magenta, cyan and yellow in turn.
    """
    picture = fit(rgb, _LONG_SIDE_PX)
    size = picture.shape[1::-1]
    for mask, colour in zip(masks, _COLOURS, strict=False):
        inside = resize_mask(np.zeros((1, 1), bool) if mask is None else mask, picture.shape)
        tinted = cv2.transform(picture, np.c_[0.85 * np.eye(3), 0.15 * np.array(colour)])
        cv2.copyTo(tinted, inside.view(np.uint8), picture)
        outlines, _ = cv2.findContours(inside.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
        cv2.drawContours(picture, outlines, -1, colour, 1 + max(size) // 800, cv2.LINE_AA)
    if caption:
        font = cv2.FONT_HERSHEY_SIMPLEX
        (width, height), _ = cv2.getTextSize(caption, font, 0.7, 1)
        zoom = min(1.0, 0.95 * size[0] / width)
        picture[: round(2 * height * zoom)] //= 3
        corner = size[0] // 50, round(1.4 * height * zoom)
        cv2.putText(picture, caption, corner, font, 0.7 * zoom, (255, 255, 255), 1, cv2.LINE_AA)
    return picture


def jpeg(rgb: Rgb) -> bytes:
    """Return a picture as the content of a JPEG file."""
    Image.fromarray(rgb).save(file := io.BytesIO(), "jpeg", quality=85)
    return file.getvalue()
