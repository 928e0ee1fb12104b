"""One trial of a primitive, and what the camera must show before the arm goes near the table."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import ClassVar, TypeVar

import numpy as np

from sograb_ros.arm.safety import check_moves
from sograb_ros.arm.settings import ArmSettings
from sograb_ros.cloth.masks import despeckled
from sograb_ros.cloth.moves import expected_stroke, rise_from, round_trip, stroke_moves, stroke_path
from sograb_ros.cloth.overhead.masks import FlatCloth, find_flat_cloth
from sograb_ros.cloth.overhead.occlusion import Hold, find_weight
from sograb_ros.cloth.overhead.ratio import Evidence
from sograb_ros.cloth.overhead.top_view import TopView, top_view
from sograb_ros.cloth.primitives import PRIMITIVES
from sograb_ros.cloth.primitives.outline import Outline
from sograb_ros.cloth.primitives.stroke import PrimitiveSettings, Stroke
from sograb_ros.cloth.sets import Cloth
from sograb_ros.cloth.station import ClothStation
from sograb_ros.devices import Arm, Gripper, Label, Motion, Move, Operator
from sograb_ros.errors import InputError, TrialError
from sograb_ros.geometry import Array, View

_ATTEMPTS = 3  # at one task, before the run is told of a fault
_FINGER_SPEED = 0.03  # m/s, slow enough to draw a hand away from
_RELEASE_WIDTH = 0.03  # m, which lets any fold of cloth drop
_FINGERTIP = 0.012  # m that a Franka Hand's pads reach below its TCP
_FINGER_RADIUS = 0.01  # m, half the width of those pads
_PRESSED_CLOTH_HEIGHT = 0.04  # m that cloth may stand above the tool's tip

T = TypeVar("T")
_TABLE_TOLERANCE = 0.01  # m; the drag passes this close to z = 0
_CLUTTER_HEIGHT = 0.02  # m above the table, more than any flat cloth
_CLUTTER_AREA = 10e-4  # m², more than a patch of stray depth
_TALLEST_WEIGHT = 0.12  # m; more is an operator's arm, or would meet the hand
_TOOL_ROOM = 0.04  # m, for the tool's radius and the error in its place
_SIZE_TOLERANCE = 0.15  # share of a side's length; a knit laid by hand varies by less


@dataclass
class ClothBench:
    """A rig that runs primitives. It remembers what the operator has done between trials."""

    arm: Arm
    gripper: Gripper
    operator: Operator
    capture: Callable[[], View]
    arm_settings: ArmSettings
    station: ClothStation
    settings: PrimitiveSettings
    show: Callable[[Outline, Array], None] = lambda outline, path: None  # before the arm moves

    whom: ClassVar[str] = "the arm"  # who makes the strokes, as a request names them
    _tool_fitted: bool | None = field(default=None, init=False)
    _empty_table: dict[str, TopView] = field(default_factory=dict, init=False)
    _way_out: Move | None = field(default=None, init=False)

    def run(self, cloth: Cloth, primitive: str) -> Evidence:
        """Carry out one primitive, and return what its ratio is computed from."""
        self.operator.step("park")
        self._park()
        tool = expected_stroke(cloth, primitive, self.station, self.settings).tool
        self._change_tool(tool)
        empty = self._see_empty_table(cloth)

        self.operator.step("find the cloth")
        before, flat, stroke, moves = self._ask_until(
            lambda: self._plan(empty, cloth, primitive),
            "flatten_cloth",
            f"Lay {cloth.name} flat and bare, with a short edge towards {self.whom}, "
            "and stand clear.",
            {"cloth": cloth.name, "tool": tool},
        )
        weighted = None
        if stroke.weighted:
            weighted = self._ask_until(
                lambda: check_weight(before, self._look(), flat, stroke.path[0]),
                "place_weight",
                f"Put the weight along the short edge furthest from {self.whom}, and stand clear.",
            )

        ended = self._make(primitive, stroke, moves, flat.outline.centre)
        if not stroke.held:
            self._let_go(stroke)
        self.operator.step("capture the result")
        time.sleep(self.settings.settle)
        after = self._look()
        if stroke.held:
            self._let_go(stroke)
        hold = self._hold(stroke, ended) if stroke.held else None
        path = stroke_path(stroke, self.station)
        return Evidence(empty, before, after, path, stroke.folds, weighted, hold)

    def recover(self) -> None:
        """Let go and park from any state, and take nothing about the rig for granted."""
        self.gripper.open(_RELEASE_WIDTH, _FINGER_SPEED)
        self._park()
        self._tool_fitted, self._empty_table = None, {}

    def _make(self, primitive: str, stroke: Stroke, moves: list[Move], centre: Array) -> Array:
        """Make the stroke, and return the pose at which it ended."""
        self.operator.step("approach")
        hover, descent, *lines = moves
        if not stroke.tool:
            self.gripper.open(self.settings.pinch_gap, _FINGER_SPEED)
        self.arm.move(hover)
        self._move_near_table(descent)
        if not stroke.tool:
            text = "Slide the corner into the gap between the fingers. They close when you confirm."
            self.operator.request("put_corner", text)
            # A gripper cannot feel thin cloth, so a slip is found in the pictures instead.
            self.gripper.close(self.settings.pinch_force, _FINGER_SPEED, slow_width=0.0)
            self.operator.request("stand_clear", "Stand clear. The arm moves when you confirm.")
        self.operator.step(primitive)
        return [self._move_near_table(move) for move in lines][-1].pose

    def _look(self) -> TopView:
        return top_view(self.capture(), self.station)

    def _ask_until(
        self, check: Callable[[], T], task: str, text: str, details: dict[str, Label] | None = None
    ) -> T:
        """Ask for a task until the camera agrees that it is done, saying what was wrong."""
        problem = ""
        for _ in range(_ATTEMPTS):
            self.operator.request(task, f"Not yet: {problem}. {text}" if problem else text, details)
            try:
                return check()
            except InputError as error:
                problem = str(error)
        raise TrialError(problem)

    def _see_empty_table(self, cloth: Cloth) -> TopView:
        """Take the background once for each cloth, so that it follows the daylight."""
        if cloth.name not in self._empty_table:
            text = "Take everything off the table, and stand clear."
            empty = self._ask_until(lambda: check_table(self._look()), "clear_table", text)
            self._empty_table = {cloth.name: empty}
        return self._empty_table[cloth.name]

    def _plan(
        self, empty: TopView, cloth: Cloth, primitive: str
    ) -> tuple[TopView, FlatCloth, Stroke, list[Move]]:
        before = check_table(self._look())
        flat = find_flat_cloth(empty, before)
        _check_size(cloth, flat.outline)
        stroke = PRIMITIVES[primitive](flat.outline, self.settings)
        moves = stroke_moves(stroke, self.station, self.settings)
        check_moves(round_trip(moves, self._parked().joints), self.arm_settings)
        self.show(flat.outline, stroke_path(stroke, self.station))
        return before, flat, stroke, moves

    def _change_tool(self, wanted: bool) -> None:
        if wanted == self._tool_fitted:
            return
        self._tool_fitted = None  # unknown, if the request is cut short
        if wanted:
            self.gripper.open(0.0, _FINGER_SPEED)
            length = f"{self.station.tool_offset * 1000:.0f} mm"
            text = f"Fit the finger tool, with its tip {length} past the TCP, and stand clear."
            self.operator.request("fit_tool", text)
        else:
            self.operator.request("remove_tool", "See that no tool is fitted, and stand clear.")
        self._tool_fitted = wanted

    def _move_near_table(self, move: Move) -> Motion:
        """Move, noting the way up. After a trial that is cut short, the next one starts with it."""
        self._way_out = None  # after a fault, the arm's place is unknown
        motion = self.arm.move(move)
        self._way_out = rise_from(move)
        return motion

    def _let_go(self, stroke: Stroke) -> None:
        if not stroke.tool:
            self.gripper.open(_RELEASE_WIDTH, _FINGER_SPEED)
        self._park()

    def _park(self) -> None:
        way_out, self._way_out = self._way_out, None
        if way_out is not None:
            self.arm.move(way_out)
        self.arm.move(self._parked())

    def _parked(self) -> Move:
        offset = self.station.tool_offset if self._tool_fitted else 0.0
        return Move(joints=self.station.park or self.arm_settings.home, tool_offset=offset)

    def _hold(self, stroke: Stroke, ended: Array) -> Hold:
        x, y, z = np.asarray(ended[:3, 3]).tolist()
        if stroke.tool:
            return Hold((x, y, z), z + _PRESSED_CLOTH_HEIGHT, self.station.tool_radius)
        return Hold((x, y, z), z - _FINGERTIP - self.arm_settings.fingertip, _FINGER_RADIUS)


def check_table(view: TopView) -> TopView:
    """Return `view`, unless it shows the table away from z = 0, or something standing on it."""
    heights = view.smooth_heights
    level = 0.0 if np.isnan(heights).all() else float(np.nanmedian(heights))
    if abs(level) > _TABLE_TOLERANCE:
        raise InputError(
            f"the camera sees the table at z = {level * 1000:.0f} mm, not 0; check its calibration"
        )
    standing = despeckled(heights > level + _CLUTTER_HEIGHT) & ~view.at_base()
    if view.area(standing) > _CLUTTER_AREA:
        raise InputError(
            "something stands on the table; if it is the arm, give the rig a cloth.park out of view"
        )
    return view


def check_weight(before: TopView, weighted: TopView, flat: FlatCloth, contact: Array) -> TopView:
    """Return `weighted`, unless its weight is missing, or would be in the arm's way."""
    weight = find_weight(before, weighted, flat)
    if weighted.area(weight & (weighted.smooth_heights > _TALLEST_WEIGHT)) > _CLUTTER_AREA:
        raise InputError(f"something on the cloth is over {100 * _TALLEST_WEIGHT:.0f} cm tall")
    if np.linalg.norm(weighted.table_points()[weight] - contact[:2], axis=1).min() < _TOOL_ROOM:
        raise InputError("the weight is where the tool must press")
    return weighted


def _check_size(cloth: Cloth, outline: Outline) -> None:
    """Refuse an outline of another size than the cloth's: a wrong, folded or half-seen cloth."""
    if cloth.short_cm is None or cloth.long_cm is None:
        return
    short, long = found = 100 * np.array(outline.size)
    if not np.allclose(found, sorted([cloth.short_cm, cloth.long_cm]), rtol=_SIZE_TOLERANCE):
        raise InputError(
            f"the outline is {short:.0f} x {long:.0f} cm, "
            f"but {cloth.name} is {cloth.short_cm:g} x {cloth.long_cm:g} cm"
        )
