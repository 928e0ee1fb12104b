"""Signs that an outline takes in a shadow."""

import cv2
import numpy as np
from scipy import ndimage

from sograb_ros.caveats import Caveat, ClothWarning
from sograb_ros.cloth import edges
from sograb_ros.cloth.masks import grow, outline_of, trimmed
from sograb_ros.cloth.photo import Mask, Rgb, fit, resize_mask
from sograb_ros.geometry import Array

_LONG_SIDE_PX = 480
_MATTERS = 0.04  # of the area; outlines are promised to 5 %
_SAME_TINT = 0.06  # in the logarithm of a colour channel, about its mean; shade dims all alike
_UNLIKE_CLOTH = 0.25  # in that logarithm; a cloth's own shading is mostly less
_SHADE = (-1.2, 0.05)  # the logarithm of the light left in a shadow: from 30 % up to all of it
_SHADOWED = 0.08  # of the outline; in soft light under 0.03 of it passes for shadow
_DEEPENING = 0.1  # the logarithm of the light that is lost on the way in, over _REACH_PX
_SHARP = 0.7  # of an edge's contrast over _BROAD_PX lies within _FINE_PX; a shadow's has less
_FINE_PX, _BROAD_PX, _REACH_PX = 2, 6, 14  # from the outline, at `edges.LONG_SIDE_PX`
_ALONG_PX = 9  # colours are averaged over this length of outline, which evens out a weave
_BLACK_LEVEL = 8  # of 255; keeps the logarithm of a dark pixel steady


def shadow_warnings(rgb: Rgb, mask: Mask) -> tuple[Caveat, ...]:
    """Return a warning if the outline seems to take in a shadow."""
    small = fit(rgb, _LONG_SIDE_PX)
    if not (shrunk := resize_mask(mask, small.shape)).any():
        return ()
    if _holds_table(small, shrunk):
        return (ClothWarning.TABLE_TINT(),)
    return (ClothWarning.THROUGH_SHADOW(),) if _share_in_shadow(rgb, mask) > _SHADOWED else ()


def _holds_table(rgb: Rgb, mask: Mask) -> bool:
    """Look for a smooth patch at the rim that is the table in less light, and unlike the cloth."""
    logs = np.log(cv2.GaussianBlur(rgb, (0, 0), 1).astype(np.float32) + _BLACK_LEVEL)
    around, inside = grow(mask, 8) & ~grow(mask, 3), grow(mask, -2)
    if not (around.any() and inside.any()):
        return False
    change = logs - np.median(logs[around], axis=0)
    light = change.mean(axis=2)
    tinted = np.abs(change - light[..., None]).max(axis=2) < _SAME_TINT
    unlike_cloth = np.abs(change - np.median(change[inside], axis=0)).max(axis=2) > _UNLIKE_CLOTH
    grain = cv2.blur(np.abs(light - cv2.medianBlur(light, 5)), (5, 5))
    smooth = grain < 3 * np.median(grain[around]) + 0.002
    shaded = (light > _SHADE[0]) & (light < _SHADE[1])
    patch = trimmed(inside & tinted & unlike_cloth & smooth & shaded, 2)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(patch.view(np.uint8))
    at_rim = np.unique(labels[patch & ~grow(mask, -5)]).astype(int)
    return bool(stats[at_rim, cv2.CC_STAT_AREA].sum() > _MATTERS * mask.sum())


def _share_in_shadow(rgb: Rgb, mask: Mask) -> float:
    """Return the share of the outline across which the table only goes on growing darker."""
    small = fit(rgb, edges.LONG_SIDE_PX)
    logs = np.log(cv2.GaussianBlur(small, (3, 3), 0.7).astype(np.float32) + _BLACK_LEVEL)
    outline = outline_of(resize_mask(mask, small.shape)).astype(float)
    tangent = ndimage.gaussian_filter1d(outline, _ALONG_PX / 2, axis=0, order=1, mode="wrap")
    outward = tangent[:, ::-1] * (-1, 1) / (np.linalg.norm(tangent, axis=1)[:, None] + 1e-9)

    def change(inner: int, outer: int) -> Array:
        places = (outline + np.reshape([inner, outer], (2, 1, 1)) * outward).astype(np.float32)
        first, second = cv2.remap(logs, places, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        return np.asarray(ndimage.uniform_filter1d(second - first, _ALONG_PX, 0, mode="wrap"))

    fine, broad = change(-_FINE_PX, _FINE_PX), change(-_BROAD_PX, _BROAD_PX)
    soft = np.linalg.norm(fine, axis=1) < _SHARP * np.linalg.norm(broad, axis=1)
    deepening = change(_FINE_PX + 1, _REACH_PX).mean(axis=1) > _DEEPENING
    return float(np.mean(soft & deepening & (fine.mean(axis=1) > 0)))
