"""The sample under test, and how its curves are analysed."""

from typing import Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from sograb_ros.settings import Settings

# A polynomial that turns a device's raw signal into newtons, highest power first.
Formula = tuple[float, ...]
PAPER_2F85: Formula = (87.6, -216.0, 191.4, 0.18)  # from amperes, fitted between 0 and 1 A
PAPER_RG6: Formula = (0.8678, -2.13)  # from the target force in newtons
PAPER_FORMULAS = {"robotiq_2f85": PAPER_2F85, "onrobot_rg6": PAPER_RG6}
UNCHANGED: Formula = (1.0, 0.0)


class Specimen(Settings):
    """The geometry that turns force and travel into stress and strain."""

    area: float = Field(gt=0)  # m² in contact: the jaw's or the sample's, whichever is smaller
    height: float = Field(gt=0)  # m, before any squeeze


class FitSettings(Settings):
    """How a force log becomes moduli."""

    # `auto` takes a gap's contact from the height, and finds a displacement's in the force.
    contact: Literal["auto", "force", "start"] = "auto"
    contact_position: float | None = None  # m, as the log counts it; overrules `contact`
    preload: PositiveFloat | None = None  # N; the contact is where the force first reaches this
    # the strains between which the linear modulus and the models are fitted
    strain_window: tuple[float, float] = (0.0, 1.0)
    cycle: PositiveInt | None = None  # the one to quote; else the fourth, or the last whole one
    speed: PositiveFloat | None = None  # m/s, for a log that has no time
    # subtract the force read with no load; `start` takes the first reading for that
    tare: bool | Literal["start"] = True
    toe: bool = True  # count strain from where the straight part after a toe meets zero force
    # which hyperelastic models to fit; `auto` tells them apart by the curve's shape
    material: Literal["auto", "solid", "foam"] = "auto"
    remove_spikes: bool = True  # take out single readings far from their neighbours
    # Savitzky-Golay window, as a share of a stroke
    smoothing: float = Field(default=0.2, gt=0, le=1)
    # a shallower share of the deepest is no cycle
    min_cycle: float = Field(default=0.08, gt=0, lt=1)
    in_steps: bool = False  # the jaws stopped and started, so no damping is fitted
    refuse_tension: bool = True  # false for a sample glued to its plates, which can pull
    # a force that falls by this share while the jaws close is a fracture; 1 never finds one
    fracture_drop: float = Field(default=0.15, gt=0, le=1)
    # a rigid object and the machine's frame give this much by themselves, so less is refused
    min_strain: float = Field(default=0.02, gt=0, lt=1)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if not 0 <= self.strain_window[0] < self.strain_window[1] <= 1:
            raise ValueError("strain_window needs two rising strains from 0 to 1, as in [0.1, 0.4]")
        if self.preload and self.contact_position is not None:
            raise ValueError("give the contact by its position or by a preload, not both")
        return self
