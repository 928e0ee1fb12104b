"""A grasp plan: objects × hardnesses × grippers × forces × repeats."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from sograb_ros.devices import Label, Move
from sograb_ros.errors import InputError
from sograb_ros.geometry import Array, Box, top_down
from sograb_ros.grasp.hardness import HardnessSetting, hardness_name
from sograb_ros.grasp.objects import ObjectSpec
from sograb_ros.grasp.protocol.cycle import GraspMotion, GraspPath
from sograb_ros.grasp.score import Outcome, grasp_score, parse_outcome
from sograb_ros.grasp.settings import GraspSettings
from sograb_ros.limits import MAX_GRIPPERS
from sograb_ros.rig.cameras import check_aim
from sograb_ros.rig.gripper import COMMANDED, GripperSettings, check_force
from sograb_ros.rig.settings import Rig
from sograb_ros.runs.plan import Plan, PlannedTrial

UNNAMED = "unnamed"  # the label of an object or a gripper that nobody named
_FIRST_LOOK = 3  # repeats; two give a t test next to no power
Newtons = Annotated[float, Field(gt=0, le=250)]


def _label(value: float | str) -> Label:
    return int(value) if isinstance(value, float) and value.is_integer() else value


class GraspPlan(Plan):
    """What to grasp, with which fingers, and how."""

    columns = ("outcome", "body_mean_mm", "dcd", "score", "deformation_mean_mm", "peak_force")

    benchmark: Literal["grasp"] = "grasp"
    objects: tuple[ObjectSpec, ...] = ()
    # Shore A, where 100 is rigid, or Shore 00, written as 00-30; fruit needs none
    hardnesses: tuple[HardnessSetting, ...] = ()
    grippers: tuple[str, ...] = Field((), max_length=MAX_GRIPPERS)  # finger names
    forces: tuple[Newtons, ...] = ()  # N, to sweep in place of `motion.force`
    by_gripper: bool = False  # finish with each gripper before the next is fitted
    stop_early: bool = False  # end after 3, 6, 12... repeats, once all grippers are told apart
    served: bool = False  # another program grasps, and calls grasp/measure; the lists may be empty
    motion: GraspMotion = GraspMotion()
    settings: GraspSettings = GraspSettings()

    @model_validator(mode="after")
    def _lists_what_to_grasp(self) -> Self:
        for name in () if self.served else ("objects", "grippers"):
            if not getattr(self, name):
                raise ValueError(f"{name}: list at least one")
        if self.stop_early and (len(self.looks) < 2 or len(self.grippers) < 2):
            raise ValueError(f"stop_early needs two grippers, and more than {_FIRST_LOOK} repeats")
        return self

    @property
    def service(self) -> str | None:
        """The executable that offers `grasp/measure`, if the plan is served."""
        return "grasp_service" if self.served else None

    def conditions(self) -> Iterator[Mapping[str, Label]]:
        """Yield each object, hardness and gripper, and each force of a sweep."""
        groups = [(gripper,) for gripper in self.grippers] if self.by_gripper else [self.grippers]
        for grippers in () if self.served else groups:
            for spec in self.objects:
                hardnesses = self.hardnesses if spec.hardnesses is None else spec.hardnesses
                lists = [spec.name], hardnesses or [None], grippers, self.forces or [None]
                for values in product(*lists):
                    named = zip(("object", "hardness", "gripper", "force"), values, strict=True)
                    yield {key: _label(value) for key, value in named if value is not None}

    @property
    def looks(self) -> list[int]:
        """The repeats after which the grippers are tested. The tests share the 5 % evenly."""
        early = (_FIRST_LOOK << doublings for doublings in range(16 * self.stop_early))
        return [*(repeats for repeats in early if repeats < self.repeats), self.repeats]

    def trials(self) -> list[PlannedTrial]:
        """Return every trial. A run that may stop early finishes each look's repeats in turn."""
        trials, looks = super().trials(), self.looks
        if self.stop_early:
            trials = [replace(t, labels={**t.labels, "stop_looks": len(looks)}) for t in trials]
        return sorted(trials, key=lambda trial: bisect_left(looks, int(trial.labels["repeat"])))

    def settled(self, rows: Sequence[Mapping[str, Any]]) -> bool:
        """Return whether the results are those of an early look, and tell all grippers apart."""
        repeats = max((row.get("repeat", 0) for row in rows), default=0)
        if repeats not in self.looks[:-1] or len(rows) < repeats * len(list(self.conditions())):
            return False
        from sograb_ros.suites.grasp.report.verdict import Verdict  # SciPy's solvers load slowly

        return Verdict.of_rows(rows).settled

    def placing(self, labels: Mapping[str, Label]) -> str:
        """Ask for a trial's object."""
        spec, hardness = self.object_named(str(labels["object"])), labels.get("hardness")
        shore = f", Shore {hardness_name(hardness)}" if hardness else ""
        standing = "" if spec.up == "z" else f", with its {spec.up} axis up"
        return f"Place object {spec.name}{shore}{standing}"

    def hand_on(self, rig: Rig, spec: ObjectSpec) -> Array:
        """Return the TCP's pose as the fingers close, in the frame of the object's mesh."""
        yaw = rig.grasp.yaw_deg if spec.yaw_deg is None else spec.yaw_deg
        return top_down([0, 0, self.motion.grasp_height], math.radians(yaw))

    def motion_of(self, labels: Mapping[str, Label]) -> GraspMotion:
        """Return the motion of the trial with these labels."""
        own = self.object_named(str(labels["object"])).force
        force = float(labels.get("force", own or self.motion.force))
        return self.motion.model_copy(update={"force": force})

    def object_named(self, name: str) -> ObjectSpec:
        """Return the object that a trial's label names."""
        return next(spec for spec in self.objects if spec.name == name)

    def devices(self, rig: Rig) -> dict[str, str]:
        """Return the arm, the gripper and the cameras, or the simulator."""
        return rig.robot_nodes(self.cameras(rig), "sim_grasp", moves=not self.served)

    def cameras(self, rig: Rig) -> tuple[str, ...]:
        """Return the grasp station's cameras."""
        return rig.grasp.cameras

    def scanned(self, rig: Rig) -> Box:
        """Return the grasp station's workspace."""
        return rig.grasp.workspace

    def processing(self, rig: Rig) -> GraspSettings:
        """Return the plan's settings, with the noise floor, the shapes and the grippers."""
        x, y, z = rig.grasp.origin
        tcp = x, y, z + self.motion.grasp_height + self.motion.lift, rig.grasp.yaw_deg
        names = self.grippers or (*rig.grippers, UNNAMED)
        grippers = {name: rig.gripper_named(name) for name in names}
        hand = {
            "objects": self.objects,
            "tcp": None if rig.arm.by_hand or self.served else tcp,
            "lift": self.motion.lift,
            "centred_band": self.motion.finger_width if self.motion.max_centring else None,
            "not_parallel": tuple(name for name, own in grippers.items() if not own.has_jaws),
            "rough_openings": tuple(n for n, own in grippers.items() if own.driver in COMMANDED),
        }
        colours = {name: own.colour for name, own in grippers.items() if own.colour}
        station = {"gripper_colours": colours, "station": rig.grasp.origin}
        filled = {
            "floor": self.settings.floor or rig.grasp.floor,
            "body": self.settings.body.model_copy(update=hand),
            "filter": self.settings.filter.model_copy(update=station),
        }
        return self.settings.model_copy(update=filled)

    def path(self, rig: Rig, spec: ObjectSpec | None = None, tool_offset: float = 0.0) -> GraspPath:
        """Return the moves for an object that stands at the origin, with its own yaw."""
        station = rig.grasp
        if spec and spec.yaw_deg is not None:
            station = station.model_copy(update={"yaw_deg": spec.yaw_deg})
        return GraspPath.plan(station, self.motion, rig.arm.home, tool_offset)

    def moves(self, rig: Rig) -> list[Move]:
        """Return one whole cycle for each yaw, and for each gripper's length."""
        # Fingers are drawn from the TCP, so the cycle with no offset shows them at the table.
        offsets = {0.0, *(rig.gripper_named(name).tool_offset for name in self.grippers)}
        turned = {spec.yaw_deg: spec for spec in self.objects}.values()
        paths = (self.path(rig, spec, offset) for spec in turned for offset in sorted(offsets))
        still = rig.arm.by_hand or self.served
        return [] if still else [move for path in paths for move in path.moves()]

    def check(self, rig: Rig) -> None:
        """Refuse a grasp that a gripper cannot make, the cameras see or the simulator build."""
        if self.motion.squeeze and self.forces:
            raise InputError("motion.squeeze closes to a width, so the plan cannot sweep forces")
        for name in self.cameras(rig):
            check_aim(name, rig.cameras[name], rig.grasp.origin)
        if self.served and self.settings.filter.empty_scene:
            raise InputError("filter.empty_scene needs an operator, which a served plan has not")
        for spec in () if self.served else self.objects:
            for name in self.grippers:
                self._check_gripper(name, rig.gripper_named(name), spec)
            self._check_size(rig, spec)
        if self.simulated(rig):
            self._check_simulable(rig)

    def corrected(self, row: Mapping[str, Any], outcome: str, t_dropped: float) -> dict[str, Any]:
        """Return the new outcome, with its drop time and score."""
        new = parse_outcome(outcome)
        if new != Outcome.UNSUCCESSFUL and row["dcd"] is None:
            raise InputError(f"{row['trial']} was unsuccessful, so it has no DCD; redo it")
        if new == Outcome.PARTIAL and not t_dropped > 0:
            raise InputError("a partial outcome needs the drop time, in seconds from the lift")
        dropped = t_dropped if new == Outcome.PARTIAL else None
        score = grasp_score(new, row["dcd"], dropped, row["t_cycle"])
        return {"outcome": new.value, "t_dropped": dropped, "score": score}

    def _check_gripper(self, name: str, gripper: GripperSettings, spec: ObjectSpec) -> None:
        if spec.force and (self.motion.squeeze or self.forces):
            raise InputError(f"object {spec.name} has a force, which a squeeze or a sweep ignores")
        if (self.motion.squeeze or self.forces) and not gripper.has_jaws:
            raise InputError(f"gripper {name} takes no width or force, so no squeeze or sweep")
        forces = self.forces or [spec.force or self.motion.force]
        for force in () if self.motion.squeeze else forces:
            check_force(gripper, force)
        if gripper.has_jaws and self.motion.closing_speed > gripper.max_speed:
            raise InputError(f"motion.closing_speed is above the gripper's {gripper.max_speed}")

    def _check_size(self, rig: Rig, spec: ObjectSpec) -> None:
        grippers = map(rig.gripper_named, self.grippers)
        opening = min((g.max_width for g in grippers if g.holds_by == "sides"), default=math.inf)
        room = rig.grasp.workspace.high[2] - rig.grasp.origin[2] - self.motion.lift
        width, top = spec.width or 0, spec.height
        roomy = not spec.mesh and max(width, top) < min(opening / math.sqrt(2), room)
        if spec.has_shape and not roomy and (not spec.mesh or spec.mesh.is_file()):
            from sograb_ros.grasp.shapes import grasped_size  # trimesh loads slowly

            width, top = grasped_size(spec, self.hand_on(rig, spec), self.motion.finger_width)
        if width >= opening:
            raise InputError(
                f"object {spec.name} is wider than the gripper opens (its max_width): "
                f"{1000 * width:.0f} mm along the closing; see the object's yaw_deg and up"
            )
        if top > room:
            raise InputError(f"motion.lift raises {spec.name} out of the rig's grasp.workspace")

    def _check_simulable(self, rig: Rig) -> None:
        if not self.objects:
            raise InputError("objects: list one for the simulated cameras to see")
        for gripper in self.grippers:
            if gripper not in rig.sim.fingers:
                known = ", ".join(rig.sim.fingers)
                raise InputError(f"the simulator has no gripper {gripper!r}; choose from {known}")
            if (mesh := rig.sim.fingers[gripper].mesh) is not None and not mesh.is_file():
                raise InputError(f"gripper {gripper}: its mesh {mesh} is missing")
        untold = {labels["object"] for labels in self.conditions() if "hardness" not in labels}
        for spec in self.objects:
            is_untold = spec.name in untold and not (spec.modulus_kpa or spec.foam_fit)
            if is_untold or not spec.has_shape:
                needs = "hardnesses or a modulus_kpa" if is_untold else "a seed, a shape or a mesh"
                raise InputError(f"object {spec.name} needs {needs} to be simulated")
            if spec.mesh is not None and not spec.mesh.is_file():
                raise InputError(
                    f"object {spec.name}: its mesh {spec.mesh} is missing; no mesh is shipped, so "
                    "put yours beside a copy of the plan, or give the object a seed"
                )
