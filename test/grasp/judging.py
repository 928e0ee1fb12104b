"""Judge what the product found against the truth, in real frames and in random scenes."""

from dataclasses import dataclass

import numpy as np
import yaml
from body.truths import Truth
from PIL import Image
from scipy import ndimage

import sograb_ros
from sograb_ros.errors import InputError
from sograb_ros.geometry import transform_points
from sograb_ros.grasp.find.finder import find_objects
from sograb_ros.grasp.settings import FilterSettings
from sograb_ros.grasp.views.captures import Captures
from sograb_ros.grasp.views.files import Reading

RIM = 3  # pixels on either side of an outline, which colour and depth do not agree on
MOST_FOREIGN, MOST_MISSED = 0.03, 0.25  # of the kept pixels, and of the object's


@dataclass(frozen=True)
class Overlap:
    """Of one capture's pixels with depth, in all of its views."""

    iou: float
    foreign: float  # the share of those kept that lie clear of the object
    missed: float  # the share of those well inside it that were not kept

    @classmethod
    def of(cls, views, kept, true):
        counts = np.zeros(6)
        for view, own, mask in zip(views, kept, true, strict=True):
            measured = view.points[..., 2] > 0
            near = ndimage.binary_dilation(mask, iterations=RIM)
            inner = ndimage.binary_erosion(mask, iterations=RIM)
            parts = own & mask, own | mask, own & ~near, own, inner & ~own, inner
            counts += [np.sum(part & measured) for part in parts]
        return cls(*(counts[::2] / np.maximum(counts[1::2], 1)).round(3).tolist())

    @property
    def right(self):
        return self.foreign <= MOST_FOREIGN and self.missed <= MOST_MISSED


def real_overlaps(folder, row):
    """Find the object of one row of `pairs.csv` from its pixel. Return the scans too."""
    files = [folder / row[phase] for phase in ("before", "after")]
    captures = Captures.read(files, Reading())
    scans, overlaps = find_objects(captures, FilterSettings(at=row["pixel"])), []
    for file, views, scan in zip(files, captures.scenes, scans, strict=True):
        names = [view["file"] for view in yaml.safe_load(file.read_text())["views"]]
        masks = [folder / "masks" / name.replace(".png", f"_{row['object']}.png") for name in names]
        true = [np.asarray(Image.open(mask).convert("L")) > 0 for mask in masks]
        overlaps.append(Overlap.of(views, scan.masks, true))
    return overlaps, scans


@dataclass(frozen=True)
class Verdict:
    """How a random scene was measured, given only a pixel on its object."""

    refusal: str = ""
    overlaps: tuple = ()
    misplaced_mm: float = np.nan  # the root mean square of the rigid motion's error
    mean_mm: float = np.nan  # of the whole body
    margin_mm: float = np.nan
    true_mm: float = np.nan
    codes: tuple = ()

    @classmethod
    def of(cls, scene):
        try:
            found = sograb_ros.measure(scene.before, scene.after, at=scene.at)
        except InputError as error:
            return cls(refusal=str(error))
        before, after = found.scans[:2]
        overlaps = (
            Overlap.of(scene.before, before.masks, scene.masks_before),
            Overlap.of(scene.after, after.masks, scene.masks_after),
        )
        # Everything is registered to the first camera, so it carries that one's error.
        frame = scene.before[0].pose @ np.linalg.inv(scene.true_poses[0])
        error = np.array(found.transform) - frame @ scene.motion @ np.linalg.inv(frame)
        apart = transform_points(error, after.points)
        misplaced = 1000 * np.sqrt(np.square(apart).sum(axis=1).mean())
        old, new = scene.mesh_before, scene.mesh_after
        truth = Truth(old, old.faces, old.vertices, new.vertices, 0, 0).displacements_mm().mean()
        figures = found.body["mean_mm"], found.body["uncertainty"]["mean_mm"], truth
        figures = np.array([misplaced, *figures], float).round(2).tolist()
        return cls("", overlaps, *figures, tuple(found.warning_codes))

    @property
    def holds(self):
        """Whether the interval of the whole body's mean holds the truth."""
        return abs(self.mean_mm - self.true_mm) <= self.margin_mm + 0.01

    @property
    def found_right(self):
        return not self.refusal and all(overlap.right for overlap in self.overlaps)

    @property
    def doubts_the_finding(self):
        """Whether a warning sends the user to look at what was kept. One of noise does not."""
        return bool(set(self.codes) - {"noisy", "body_wide_margin"})
