"""Show the board to the cameras: with the arm, through checked poses, or by a person's hand."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from math import radians, sin

import numpy as np
from numpy.linalg import inv, norm
from scipy.spatial.transform import Rotation

from sograb_ros.arm.chain import along_tool
from sograb_ros.arm.safety import plan_safe_move
from sograb_ros.arm.settings import ArmSettings
from sograb_ros.devices import Arm, Move
from sograb_ros.errors import InputError, RigError, naming
from sograb_ros.geometry import Array, View, top_down
from sograb_ros.rig.board import Sight, find_board
from sograb_ros.rig.hand_eye import Shot
from sograb_ros.rig.settings import Rig

_HEIGHT, _HALF_WIDTH = 0.145, 0.1  # m, of the board with its rim
_TILT, _TURN, _SHIFT = radians(20), radians(30), 0.03  # of the poses round one that is seen; m
_DIP = _HALF_WIDTH * sin(_TILT)  # m by which a tilt lowers the board's corner
_SPARE = 0.01  # m more over the table, since a way between two poses may sag
_WANTED = 12  # sights by each camera
_STILL = 5e-4  # m, or radians, that a jogged hand may move during a capture


@dataclass
class Posing:
    """Gathers shots of the board. `ask` waits for a person, and is false once they are done."""

    rig: Rig
    names: Sequence[str]
    look: Callable[[], Sequence[View]]  # a frame of each camera
    ask: Callable[[str], bool]
    tell: Callable[[str], None]
    on_wrist: bool = False
    shots: list[Shot] = field(default_factory=list)

    def by_arm(self, arm: Arm) -> None:
        """Move from home through poses that are checked with the board in the hand."""
        settings, origin = self.rig.arm, np.array(self.rig.grasp.origin)
        self._joints = np.array(settings.home)
        if self.on_wrist:
            self.confirm("Lay the board where objects stand, and stand clear: the arm will move")
            hand = settings.robot.chain.forward(settings.home)
            for name in self.names:
                self._visit(arm, self._round(name, hand, origin), settings)
            arm.move(Move(joints=settings.home))
            return
        holding, reach = _with_board(settings), settings.fingertip + _HEIGHT  # m past the TCP
        edge = origin + np.array([0, 0, holding.table_clearance + _SPARE])
        facing = [along_tool(top_down(edge, radians(yaw)), -reach) for yaw in range(-135, 181, 45)]
        start, middle = Move(poses=(facing[3],)), edge + np.array([0, 0, _HEIGHT / 2])
        with naming("there is no room for the board over grasp.origin"):
            self._joints = plan_safe_move(self._joints, start, settings).positions[-1]
            staying = Move(joints=tuple(self._joints), tool_offset=reach)
            plan_safe_move(self._joints, staying, holding)
        self.confirm("Stand clear: the hand will go over the place where objects stand")
        arm.move(start)
        self.confirm(
            "Clamp the board's top edge in the fingers, so that it hangs down and cannot slip. "
            "Then stand clear: the arm will turn and tilt it"
        )
        self._visit(arm, facing, holding, reach)
        for name in self.names:
            best = max(self.shots, key=lambda shot: _clearness(shot.sights.get(name)), default=None)
            if best and best.carrier is not None and name in best.sights:
                self._visit(arm, self._round(name, best.carrier, middle), holding, reach)
        self._visit(arm, [facing[3]], holding, reach)
        self.tell("The arm has finished. Take the board out before it moves again.")

    def by_jogging(self, hand: Callable[[], Array]) -> None:
        """Take a shot wherever a person has jogged the arm to."""
        task = "Lay the board on the table" if self.on_wrist else "Fix the board to the hand"
        self.tell(f"{task}. Show it to each camera in {_WANTED} poses, turned and tilted all ways.")
        while self.ask("Jog to a pose, and let the arm rest"):
            before, sights = hand(), self._sights()
            if np.abs(hand() - before).max() > _STILL:
                self.tell("  the arm was moving, so that one is left out")
            else:
                self._keep(before, sights)

    def with_no_arm(self, thickness: float) -> None:
        """Take the rig's frame from the board on the table, and then shots of it propped up."""
        flat = np.eye(4)
        flat[:3, :3] = Rotation.from_euler("z", -90, degrees=True).as_matrix()
        flat[:3, 3] = *self.rig.grasp.origin[:2], thickness
        self.confirm("Lay the board flat where objects will stand, with its top away from you")
        while absent := {*self.names} - {*(sights := self._sights())}:
            self.confirm(f"{', '.join(sorted(absent))} cannot make it out. Mend that")
        self._keep(flat, sights)
        self.tell(f"Now show it to two or more cameras at once, in {_WANTED} poses.")
        while self.ask("Prop it up in a new place, tilted a new way, and let go"):
            self._keep(None, self._sights())

    def _round(self, name: str, hand: Array, pivot: Array) -> Iterator[Array]:
        """Yield the hand turned and tilted about `pivot`, until a camera has seen enough."""
        sides = (1, 0), (0, 1), (-1, 0), (0, -1)
        for share, turn, (x, y) in product((1, 0.6), (-1, 1, 0), sides):
            if sum(name in shot.sights for shot in self.shots) >= _WANTED:
                return
            step, angles = np.eye(4), share * np.array([_TILT * x, _TILT * y, _TURN * turn])
            step[:3, :3] = Rotation.from_euler("xyz", angles).as_matrix()
            step[:3, 3] = pivot - step[:3, :3] @ pivot + _SHIFT * np.array([turn * x, turn * y, 0])
            yield step @ hand

    def _visit(
        self, arm: Arm, poses: Iterable[Array], room: ArmSettings, reach: float = 0.0
    ) -> None:
        straight = False  # the first is reached by the joints' way, which unwinds the wrist
        for pose in poses:
            move = Move(poses=(along_tool(pose, reach),), straight=straight, tool_offset=reach)
            try:
                self._joints = plan_safe_move(self._joints, move, room).positions[-1]
            except InputError:  # there are poses to spare
                continue
            straight = True
            self._keep(along_tool(arm.move(move).pose, -reach), self._sights())

    def confirm(self, text: str) -> None:
        """Wait for a person to agree, or raise `RigError` if they give up."""
        if not self.ask(text):
            raise RigError("the calibration was given up")

    def _sights(self) -> dict[str, Sight]:
        found = {}
        for name, view in zip(self.names, self.look(), strict=True):
            with naming(name):
                found[name] = find_board(view)
        return {name: sight for name, sight in found.items() if sight}

    def _keep(self, carrier: Array | None, sights: dict[str, Sight]) -> None:
        # Seen from the wrist, it is the room that carries the board about.
        carrier = inv(carrier) if self.on_wrist and carrier is not None else carrier
        self.shots.append(Shot(carrier, sights))
        self.tell(f"  pose {len(self.shots)}: seen by {', '.join(sights) or 'no camera'}")


def _clearness(sight: Sight | None) -> float:
    """Count the corners, less for a board that is seen aslant."""
    return len(sight.corners) * sight.plane[2] / float(norm(sight.plane)) if sight else 0.0


def _with_board(arm: ArmSettings) -> ArmSettings:
    """The checks know a tool as a line, so the table and the boxes grow by the board's width."""
    boxes = {name: box.grown(_HALF_WIDTH) for name, box in arm.obstacles.items()}
    return arm.model_copy(update={"keep_out": boxes, "table_clearance": arm.table_clearance + _DIP})
