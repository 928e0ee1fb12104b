"""A foam plan: squeezers × samples × speeds, each a trial of several cycles."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, PositiveFloat, model_validator

from sograb_ros.devices import Label, Move
from sograb_ros.drivers.squeezers.press import HOVER, press_move
from sograb_ros.errors import InputError
from sograb_ros.foam.settings import FitSettings, Specimen
from sograb_ros.foam.squeeze import MAX_HOLD, Squeeze
from sograb_ros.rig.settings import Rig
from sograb_ros.rig.squeezers import SqueezerSettings
from sograb_ros.runs.plan import Plan
from sograb_ros.settings import Settings
from sograb_ros.sim.foam.material import FoamMaterial

OWN_SPEED = "own"  # the label of a trial on a device whose speed cannot be set
_OTHER_NODES = {"arm", "dashboard", "estimator", "recorder", "runner", "sim"}
_LEAST_AIR = 0.001  # m between open jaws and a sample, so that it can be put in

Speeds = tuple[Annotated[float, Field(ge=1, le=1000)], ...]
HoldTime = Annotated[float, Field(ge=0, le=MAX_HOLD)]
Length = Annotated[float, Field(ge=1, le=2000)]


class FoamSample(Settings):
    """A block of foam."""

    name: str = Field(min_length=1)  # its label in the results
    size_mm: tuple[Length, Length, Length]  # the last side is the one squeezed
    reference_modulus_kpa: PositiveFloat | None = None  # a testing machine's linear modulus
    reference_viscosity_kpa_s: PositiveFloat | None = None  # and its viscosity
    unknown: bool = False  # the report places it among the others
    simulated: FoamMaterial = FoamMaterial()  # what it is made of on a simulated rig

    def specimen(self, device: SqueezerSettings) -> Specimen:
        """Return the height, and the area that `device` touches."""
        length, width, height = (side / 1e3 for side in self.size_mm)
        return Specimen(area=min(length * width, device.jaw_area), height=height)


class SqueezerUse(Settings):
    """Where one squeezer departs from the rest of the plan."""

    speeds_mm_s: Speeds | None = None  # [] for a device whose speed cannot be set
    max_force: PositiveFloat | None = None  # N, in place of the plan's
    hold: HoldTime | None = None  # s, in place of the plan's
    skip: tuple[str, ...] = ()  # names of samples


class FoamPlan(Plan):
    """What to squeeze, with which of the rig's squeezers, and within what limits."""

    columns = ("linear_modulus_kpa", "stress_40_kpa", "energy_return", "viscosity_kpa_s")

    benchmark: Literal["foam"] = "foam"
    samples: tuple[FoamSample, ...] = Field(min_length=1)
    squeezers: dict[str, SqueezerUse] = Field(min_length=1)
    speeds_mm_s: Speeds = Field(default=(1.6, 10, 30, 50, 80), min_length=1)  # a trial for each
    cycles: int = Field(default=4, ge=1, le=1000)  # squeezes and releases in a trial
    max_strain: float = Field(default=0.72, ge=0.05, le=0.9)  # just past the last local modulus
    max_force: PositiveFloat = 60.0  # N, at which a squeeze turns back
    # m of air at the start of each cycle
    clearance: float = Field(default=0.006, ge=0.001, le=0.05)
    hold: HoldTime = 0.0  # s at the deepest point of each cycle; only a press can hold
    rest: float = Field(default=30.0, ge=0)  # s for a real sample to recover between trials
    settings: FitSettings = FitSettings()

    @model_validator(mode="after")
    def _skips_known_samples(self) -> Self:
        names = {sample.name.casefold() for sample in self.samples}
        for name in (name for use in self.squeezers.values() for name in use.skip):
            if name.casefold() not in names:
                raise ValueError(f"skip names {name!r}, which is not among the samples")
        if not next(self.conditions(), None):
            raise ValueError("every sample is skipped")
        return self

    def conditions(self) -> Iterator[Mapping[str, Label]]:
        """Yield each squeezer, sample and speed."""
        for name in self.squeezers:
            own = self._for(name)
            speeds: list[Label] = [int(v) if v == int(v) else v for v in own.speeds_mm_s]
            for sample, speed in product(own.samples, speeds or [OWN_SPEED]):
                yield {"squeezer": name, "sample": sample.name, "speed_mm_s": speed}

    def sample_named(self, name: Label) -> FoamSample:
        """Return the sample that a trial's label names."""
        return next(sample for sample in self.samples if sample.name == name)

    def squeeze(self, labels: Mapping[str, Label], rig: Rig) -> Squeeze:
        """Return what one trial does."""
        name, speed = str(labels["squeezer"]), labels["speed_mm_s"]
        height = self.sample_named(labels["sample"]).size_mm[2] / 1e3
        return Squeeze(
            open_width=height + self.clearance,
            closed_width=height * (1 - self.max_strain),
            max_force=self._for(name).max_force,
            speed=0.0 if speed == OWN_SPEED else float(speed) / 1e3,
            cycles=1 if rig.squeezers[name].driver == "vendor_topics" else self.cycles,
            hold=self._for(name).hold,
        )

    def devices(self, rig: Rig) -> dict[str, str]:
        """Return each squeezer's node and the arm that a press needs, or the simulator."""
        for name in self.squeezers:
            if name not in rig.squeezers:
                known = ", ".join(rig.squeezers) or "none"
                raise InputError(f"rig {rig.name} has no squeezer {name!r}; it has {known}")
            if name in _OTHER_NODES:
                raise InputError(f"the squeezer {name!r} has the name of another node")
        used = {name: rig.squeezers[name] for name in self.squeezers}
        if all(device.simulated for device in used.values()):
            return {"sim": "sim_foam"}
        arm = {"arm": rig.arm.driver} if any(d.uses_arm for d in used.values()) else {}
        if "sim" in arm.values() or any(device.simulated for device in used.values()):
            raise InputError(f"rig {rig.name} mixes real devices with simulated ones")
        return {**arm, **{name: device.driver for name, device in used.items()}}

    def processing(self, rig: Rig) -> FitSettings:
        """Return how the logs are fitted."""
        return self.settings

    def moves(self, rig: Rig) -> list[Move]:
        """Return each press's way from home to its highest and its lowest point, and back."""
        moves = []
        for name in self.squeezers:
            own, press = self._for(name), rig.squeezers[name].press
            heights = [sample.size_mm[2] / 1e3 for sample in own.samples]
            if rig.squeezers[name].uses_arm and heights:
                top = max(heights) + self.clearance + HOVER
                bottom = max(min(heights) * (1 - self.max_strain), press.min_width)
                strokes = (press_move(press, width, 0.1) for width in (bottom, top))
                pressing = (replace(each, press_force=own.max_force) for each in strokes)
                moves += [press_move(press, top), *pressing, Move(joints=rig.arm.home)]
        return moves

    def check(self, rig: Rig) -> None:
        """Refuse a speed, a force or a sample that a squeezer cannot manage."""
        for name in self.squeezers:
            device = rig.squeezers[name]
            device.check_address()
            own = self._for(name)
            if problems := [*own._drive_problems(device, rig), *own._sample_problems(device)]:
                raise InputError(f"squeezers.{name}: the {device.model.title} {problems[0]}")

    def _for(self, name: str) -> Self:
        """Return the plan with one squeezer's departures from it."""
        own = self.squeezers[name].model_dump(exclude_none=True)
        skipped = {each.casefold() for each in own.pop("skip")}
        kept = tuple(sample for sample in self.samples if sample.name.casefold() not in skipped)
        return self.model_copy(update=own | {"samples": kept})

    def _drive_problems(self, device: SqueezerSettings, rig: Rig) -> Iterator[str]:
        speeds, top, force = self.speeds_mm_s, device.model.top_speed, self.max_force
        if top is None:
            if speeds:
                yield "has no speed to set; give it `speeds_mm_s: []` to squeeze at its own"
        elif not speeds:
            yield "needs at least one speed"
        elif max(speeds) / 1e3 > (top := min(top, rig.arm.tool_speed if device.uses_arm else top)):
            yield f"cannot do {max(speeds):g} mm/s; give it speeds_mm_s up to {top * 1e3:g}"
        if force > device.model.max_force:
            yield f"is good for {device.model.max_force:g} N, less than max_force"
        first = np.polyval(device.formula, device.first_force)
        if device.driver == "onrobot_rg6" and force < first:
            yield f"starts at {first:.1f} N, above max_force"
        reflex = rig.arm.franka.collision_wrench[2]
        if device.uses_arm and not device.simulated and rig.arm.by_hand:
            yield "needs an arm to press with, and this rig's is manual"
        if device.uses_arm and not (device.simulated or rig.arm.urdf) and force >= reflex:
            yield f"would trip the arm's reflex at {reflex:g} N; lower max_force"

    def _sample_problems(self, device: SqueezerSettings) -> Iterator[str]:
        for sample in self.samples:
            height, opening = sample.size_mm[2] / 1e3, device.model.stroke - device.pad_thickness
            if height + _LEAST_AIR > opening:
                yield f"opens {opening * 1e3:g} mm, too little for {sample.name}; list it in skip"
            if device.uses_arm and height <= device.press.min_width:
                yield f"stops at press.min_width, above {sample.name}; list it in skip"
        if self.hold and not device.uses_arm:
            yield "cannot be asked to hold, as only a press can; give it `hold: 0`"
        if self.hold * self.cycles > MAX_HOLD:
            yield f"may hold for {MAX_HOLD:g} s in a trial; lower hold or cycles"
