"""Films of the simulator, drawn by casting rays, so that they need no OpenGL or display."""

import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from sograb_ros.geometry import Array, look_at
from sograb_ros.rig.simulation import SensorSettings
from sograb_ros.sim.camera import RayCamera
from sograb_ros.sim.world import BLACK, Colour, Surface

_PANEL = (360, 300)  # pixels
_FINER = 1.5  # times that a panel is drawn larger, and then shrunk to smooth its edges
_BAND = 26  # pixels, of a line of text
_FRAME_MS, _END_MS = 100, 2000
_PAPER, _SLATE, _INK = (255, 255, 255), (96, 108, 122), (28, 39, 51)
_BACKDROP = (232, 236, 241)
_FLAWLESS = SensorSettings(depth_noise=0, colour_noise=0, dropout=0, grazing_angle_deg=90)


@dataclass(frozen=True)
class Shot:
    """One moment of a trial."""

    surfaces: Sequence[Surface]
    caption: str = ""


@dataclass
class Take:
    """One trial's shots, by phase. Takes that are shown together keep in step phase by phase."""

    title: str
    phases: dict[str, list[Shot]] = field(default_factory=dict)

    def add(self, phase: str, shot: Shot) -> None:
        """Keep the next shot."""
        self.phases.setdefault(phase, []).append(shot)

    def cut(self, frames: Mapping[str, int]) -> list[Shot]:
        """Return so many shots of each phase. Through one that it lacks, the picture stands."""
        chosen: list[Shot] = []
        for phase, count in frames.items():
            shots = self.phases.get(phase) or chosen[-1:] or next(iter(self.phases.values()))[:1]
            chosen += [shots[math.ceil(len(shots) * (i + 1) / count) - 1] for i in range(count)]
        return chosen


@dataclass(frozen=True)
class Film:
    """Takes side by side, all seen from `eye` with `span` metres across at `target`."""

    takes: Sequence[Take]
    frames: Mapping[str, int]  # of each phase, in order
    eye: Array
    target: Array
    span: float
    legend: str = ""
    ramp: Sequence[Colour] = ()  # drawn after the legend

    def gif(self) -> bytes:
        """Draw it."""
        fov = 2 * math.atan(self.span / 2 / np.linalg.norm(self.eye - self.target))
        width, height = (round(_FINER * side) for side in _PANEL)
        camera = RayCamera(look_at(self.eye, self.target), width, height, fov, _FLAWLESS)
        cuts = [take.cut(self.frames) for take in self.takes]
        bare = camera.capture([], 0, _PAPER).colours
        pictures = [self._picture(camera, bare, shots) for shots in zip(*cuts, strict=True)]
        # One palette, without dithering, lets each frame store only what has changed.
        samples = np.vstack([np.asarray(picture) for picture in pictures[::-4]])
        palette = Image.fromarray(samples).quantize(96, Image.Quantize.MAXCOVERAGE)
        first, *rest = (p.quantize(palette=palette, dither=Image.Dither.NONE) for p in pictures)
        durations = [*[_FRAME_MS] * len(rest), _END_MS]
        file = io.BytesIO()
        first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
        return file.getvalue()

    def _picture(self, camera: RayCamera, bare: Array | None, shots: Sequence[Shot]) -> Image.Image:
        width, height = _PANEL
        picture = Image.new("RGB", (width * len(shots), height + 3 * _BAND), _PAPER)
        draw, font = ImageDraw.Draw(picture), ImageFont.load_default(14)
        for index, (take, shot) in enumerate(zip(self.takes, shots, strict=True)):
            # The cameras' black would show no shape.
            lit = [replace(s, colour=_SLATE) if s.colour == BLACK else s for s in shot.surfaces]
            pixels = np.array(camera.capture(lit, 0, _PAPER).colours)
            pixels[(pixels == bare).all(axis=2)] = _BACKDROP  # a GIF would band the table's shading
            panel = Image.fromarray(pixels)
            picture.paste(panel.resize(_PANEL, Image.Resampling.BOX), (index * width, _BAND))
            draw.line((index * width, 0, index * width, height + _BAND), _PAPER, 3)
            middle = (index + 0.5) * width
            draw.text((middle, _BAND / 2), take.title[:46], _INK, font, "mm")
            draw.text((middle, height + 1.5 * _BAND), shot.caption, _INK, font, "mm")
        legend, line = f"Simulated. {self.legend}", height + 2.5 * _BAND
        draw.text((8, line), legend, _SLATE, small := ImageFont.load_default(12), "lm")
        for index, colour in enumerate(self.ramp):
            left = 14 + draw.textlength(legend, small) + 4 * index
            draw.rectangle((left, line - 5, left + 4, line + 5), colour)
        return picture
