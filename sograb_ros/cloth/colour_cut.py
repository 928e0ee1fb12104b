"""Tell a cloth from whatever it touches, by colour, with OpenCV's GrabCut."""

import cv2
import numpy as np

from sograb_ros.cloth.masks import Hints, discs, filled, frame_of, grow, touching, trimmed
from sograb_ros.cloth.photo import Mask, Rgb
from sograb_ros.colour import to_lab

_CORE = 0.5  # of the cloth's inner radius; a gripper or a strip of tape is narrower
_SAMPLES = 3000  # pixels of each kind, for five colours each
_ROUNDS = 2  # the second learns the colours that the first one added to the cloth
_POINT_PX = 2  # the radius round a given point that is certain
_SLACK_PX = 4  # how far a rough outline may be from the true one
_CERTAIN = 0.8  # of the radius of the largest circle inside it
_THREAD_PX = 2  # half the width of a drawn line that has the cloth's colour
_NEAR_PX = 24  # from the rough outline; colours further off cannot be confused with the cloth
_LIGHTNESS_WEIGHT, _OTHER_COLOUR = 0.5, 12  # CIELAB; light varies over a cloth, and hue does not
_GMM = (1, 65)  # the shape of GrabCut's colour model


def colour_cut(small: Rgb, rough: Mask, table: Mask, hints: Hints) -> Mask:
    """Return what shares its colours with the thick middle of `rough`, and is joined to it.

    The other colours are those of `table`, of whatever is beside `rough`, and of whatever in
    `rough` leads out of the frame. The result reaches the frame if the cloth does.
    """
    on_cloth, on_table = (discs(p, rough.shape, _POINT_PX) for p in (hints.cloth, hints.table))
    core, body = _core(rough, on_cloth)
    core &= ~on_table
    if not core.any():
        return core
    border = np.pad(np.zeros_like(rough[1:-1, 1:-1]), 1, constant_values=True)
    exits = grow(border, _SLACK_PX)
    runs_out = (body & exits).any()  # as a cloth that the frame cuts, or a thick arm
    cloth = core if runs_out else core | grow(body, -_SLACK_PX)
    foreign = touching(rough & ~grow(cloth, 3 * _SLACK_PX), exits | on_table)
    if runs_out:
        foreign &= _unlike(small, core)
    near = grow(rough | core, _NEAR_PX)
    beside = near & ~grow(rough | table, _SLACK_PX)
    random = np.random.default_rng(0)
    bare = small[table & near] if (table & near).any() else frame_of(small)
    for _ in range(_ROUNDS):
        clutter = (foreign | beside) & ~grow(cloth, _SLACK_PX)
        models = _learn([small[cloth], bare, small[clutter | on_table]], random)
        labels = np.where(rough, cv2.GC_PR_FGD, cv2.GC_PR_BGD).astype(np.uint8)
        labels[on_table | table], labels[core] = cv2.GC_BGD, cv2.GC_FGD
        cv2.grabCut(small, labels, (0, 0, 0, 0), *models, 1, cv2.GC_EVAL_FREEZE_MODEL)
        found = (labels == cv2.GC_FGD) | (labels == cv2.GC_PR_FGD)
        found = _without_threads(found)
        cloth = filled(touching(found, core))
    return cloth


def _without_threads(mask: Mask) -> Mask:
    margin = 2 * _THREAD_PX  # so that cloth along the frame is not worn away from it
    return trimmed(np.pad(mask, margin, "edge"), _THREAD_PX)[margin:-margin, margin:-margin].copy()


def _core(rough: Mask, on_cloth: Mask) -> tuple[Mask, Mask]:
    """Return the circles in `rough` that are surely cloth, and the thick body round them.

    They are the largest that hold the given points, or the largest of all if there are none.
    """
    depth = cv2.distanceTransform(np.pad(rough, 1).view(np.uint8), cv2.DIST_L2, 5)[1:-1, 1:-1]
    count, points = cv2.connectedComponents(on_cloth.view(np.uint8))
    reaches = [
        cv2.distanceTransform((points != label).view(np.uint8), cv2.DIST_L2, 5) <= depth
        for label in range(1, count)
    ]
    circles, radius = np.zeros(rough.shape, np.uint8), 0.0
    for reach in reaches or [rough]:
        _, inner, _, centre = cv2.minMaxLoc(depth * reach)
        cv2.circle(circles, centre, max(0, round(_CERTAIN * inner)), (1,), cv2.FILLED)
        radius = max(radius, inner)
    core = (circles > 0) & rough | on_cloth
    return core, touching(trimmed(rough, round(_CORE * radius)), core)


def _unlike(small: Rgb, core: Mask) -> Mask:
    """Return where the colour is further from that of `core` than light and shade would take it."""
    lab = to_lab(small) * (_LIGHTNESS_WEIGHT, 1, 1)
    low, high = np.quantile(lab[core], (0.05, 0.95), axis=0)
    return np.asarray(np.linalg.norm(lab - np.clip(lab, low, high), axis=2) > _OTHER_COLOUR)


def _learn(colours: list[Rgb], random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return GrabCut's models of the rest and of the cloth, whose colours come first."""
    rows = [random.choice(kind, _SAMPLES) for kind in colours if len(kind)]
    labels = np.full((len(rows), _SAMPLES), cv2.GC_BGD, np.uint8)
    labels[0] = cv2.GC_FGD
    rest, own = np.zeros(_GMM), np.zeros(_GMM)
    cv2.setRNGSeed(0)  # its clustering starts at random
    cv2.grabCut(np.array(rows), labels, (0, 0, 0, 0), rest, own, 1, cv2.GC_INIT_WITH_MASK)
    return rest, own
