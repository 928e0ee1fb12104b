"""Outlines from Segment Anything 2, which needs the `sam` extra."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from itertools import product
from typing import Any

import cv2
import numpy as np

from sograb_ros.cloth import masks
from sograb_ros.cloth.masks import Hints, Point, fills_frame, obeys, outline_of, overlap, trimmed
from sograb_ros.cloth.photo import Mask, Rgb, fit, resize_mask
from sograb_ros.errors import InputError
from sograb_ros.geometry import Array

ERROR_PX = 4  # the model's masks are coarse, and may stop this far short of the frame

# SAM 2 sees every picture as a square, with ImageNet's colour statistics.
_SIDE_PX = 1024
_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_NEARLY_AS_SURE = 0.05  # in the model's own estimate of a mask's overlap with the truth
_SURE = 0.7  # in that estimate; the model gives less to a stretch of bare table
_SAME_THING = 0.7  # overlap with the outline that the model was prompted with
_WHOLE_PHOTO = 0.9  # of its area
_GRID = (0.3, 0.5, 0.7)  # across the photo; a cloth that is worth measuring covers one of these
_HOLE, _LACE_PX = 0.1, 12  # of a mask's area; holes of less than this radius are lace
_PRINT = 0.3  # of a cloth's area, at most


def installed() -> bool:
    """Return whether the extra is there, without the seconds that importing it takes."""
    return bool(find_spec("torch") and find_spec("transformers"))


@cache
def load_model(name: str) -> Any:
    """Load a model from a folder, or from the Hugging Face Hub and its cache."""
    if not installed():
        raise InputError("Segment Anything needs torch and transformers: install the sam extra")
    try:
        from transformers import Sam2Model
        from transformers.utils import logging

        logging.set_verbosity_error()  # the published files also hold a video model, unused here
        logging.disable_progress_bar()
        model, report = Sam2Model.from_pretrained(
            name, use_safetensors=True, output_loading_info=True
        )
    except Exception as error:  # from the import, the network, the hub or the files
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"cannot load the model {name}: {cause:.200}") from None
    if report["missing_keys"]:
        raise InputError(f"cannot load the model {name}: it is not a SAM 2 model")
    return model.eval()


def outline(model: Any, rgb: Rgb, rough: Mask, hints: Hints) -> Mask:
    """Return the model's mask of the cloth, which is empty if it is sure of none.

    The model is asked for the thing in `rough`. If that gives no whole cloth, it is asked afresh
    for the thing at the given points, or else at each point of a grid over the photo's middle.
    """
    import torch

    square = cv2.resize(fit(rgb, 3 * _SIDE_PX // 2), (_SIDE_PX, _SIDE_PX)) / 255
    values = torch.tensor((square - _MEAN) / _DEVIATION, dtype=torch.float32)
    with torch.inference_mode():  # the image encoder takes nearly all of the time
        embedding = model.get_image_embeddings(values.permute(2, 0, 1)[None])
    rough = resize_mask(rough, fit(rgb, _SIDE_PX).shape)

    def ask(points: list[Point], box: Array | None = None) -> list[tuple[Mask, float]]:
        proposals = _propose(model, embedding, rough.shape, replace(hints, cloth=points), box)
        return [(mask, score) for mask, score in proposals if obeys(mask, hints)]

    best = np.zeros_like(rough)
    if rough.any() and obeys(rough, hints):
        edge = (outline_of(rough) + 0.5) / rough.shape[::-1]
        box = np.r_[edge.min(axis=0), edge.max(axis=0)]
        proposals = ask(hints.cloth, box) + ask(hints.cloth + _spread(rough))
        # A print or the plate under sheer cloth is a sure mask too, but a much smaller one.
        alike = [pair for pair in proposals if overlap(pair[0], rough) > _SAME_THING]
        best = _surest(alike or proposals, best)
    if not _is_whole(best):
        prompts = [hints.cloth] if hints.cloth else [[point] for point in product(_GRID, _GRID)]
        whole = [[pair for pair in ask(points) if _is_whole(pair[0])] for points in prompts]
        choices = [_surest(proposals, best) for proposals in whole if proposals]
        # A small part of a thing that the frame cuts is only its print.
        least = 0 if fills_frame(best) else _PRINT * best.sum()
        choices = [mask for mask in choices if mask.sum() >= least]
        best = max(choices, key=lambda m: masks.prominence(outline_of(m), m.shape), default=best)
    return resize_mask(best, rgb.shape)


def _is_whole(mask: Mask) -> bool:
    return masks.is_whole(masks.grow(mask, ERROR_PX))


def _surest(proposals: list[tuple[Mask, float]], default: Mask) -> Mask:
    """Return the largest of the masks that the model is about equally sure of."""
    surest = max((score for _, score in proposals), default=0)
    sure = (mask for mask, score in proposals if score >= surest - _NEARLY_AS_SURE)
    return max(sure, key=np.count_nonzero, default=default)


def _propose(
    model: Any, embedding: Any, shape: tuple[int, ...], hints: Hints, box: Array | None
) -> Iterator[tuple[Mask, float]]:
    """Yield those of the model's three masks for a prompt that could be a cloth, with scores."""
    import torch

    def tensor(values: Any) -> Any:
        return torch.tensor(np.array(values) * _SIDE_PX, dtype=torch.float32)[None, None]

    prompt = {} if box is None else {"input_boxes": tensor(box)}
    if points := hints.cloth + hints.table:
        labels = torch.tensor([[[1] * len(hints.cloth) + [0] * len(hints.table)]])
        prompt |= {"input_points": tensor(points), "input_labels": labels}
    with torch.inference_mode():
        output = model(image_embeddings=embedding, multimask_output=True, **prompt)
    for logits, score in zip(output.pred_masks[0, 0], output.iou_scores[0, 0], strict=True):
        seen = cv2.resize(logits.numpy(), shape[::-1]) > 0
        mask = masks.main_piece(trimmed(masks.filled(seen), 2), hints.cloth)
        hole = trimmed(mask & ~seen, _LACE_PX)  # a table has one, where the cloth lies
        is_surface = mask.mean() > _WHOLE_PHOTO or (box is None and hole.sum() > _HOLE * mask.sum())
        if score >= _SURE and mask.any() and not is_surface:
            yield mask, float(score)


def _spread(mask: Mask, count: int = 6) -> list[Point]:
    """Return the middles of the largest circles that fit in the mask side by side."""
    free = mask.astype(np.uint8)
    points: list[Point] = []
    while len(points) < count and free.any():
        centre, radius = masks.largest_circle(free > 0)
        points.append((centre[0] / free.shape[1], centre[1] / free.shape[0]))
        cv2.circle(free, centre, round(radius), (0,), cv2.FILLED)
    return points
