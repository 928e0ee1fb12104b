"""A hand, and an object that it can squeeze, lift and drop."""

import math
from dataclasses import replace

import mujoco
import numpy as np
import trimesh
from trimesh.transformations import translation_matrix

from sograb_ros.errors import RigError
from sograb_ros.geometry import Array, transform_points
from sograb_ros.rig.simulation import SimSettings
from sograb_ros.sim.grasp.fin_ray import FinRay
from sograb_ros.sim.grasp.finger import FINGER_MARGIN, Finger
from sograb_ros.sim.grasp.model import DRIVE_DAMPING, build_model, step
from sograb_ros.sim.hand import FINGER_SPAN, palm
from sograb_ros.sim.world import WHITE, Surface, box_surface

_TOP_SPEED = 20.0  # m/s; a fall from the arm's full height reaches 5
_REST_SPEED = 0.0005  # m/s; at this, a step moves the object by an eighth of the cameras' noise
_REST_TIME = 0.05  # s below that speed, so that the top of a bounce is not taken for rest
_PATIENCE = 3.0  # s to wait for rest; a fall from full height and its bounces take less
_REACH = 0.004  # m; a hand further off than this cannot touch the object within one step
_FALL_STEP = 0.002  # m that a loose object may travel in one step without sinking into the table
_PUSH_SHARE = 0.1  # of the remaining gap in one step, so that the second finger lands softly
_SLIP_SPEED = 0.001  # m/s down the fingers, above which each step is divided
_STIFFENING = 3  # times its mean so far, that a squeeze's stiffness may have reached
_FIRM = 4  # friction over weight; it would take three times gravity's acceleration to slip
_CLEAR = 0.015  # m above the table, which is more than the hand descends in a step
_STILL_SPEED = 0.002  # m/s; the last step of a move is slower than this
_SLIP_PARTS = 8  # in whole steps, a slipping object would take seconds to gain speed


class GraspWorld:
    """One trial's physics. `mesh` is the object as it is put down, in the base frame."""

    def __init__(
        self,
        mesh: trimesh.Trimesh | None,
        modulus: float,
        finger: Finger,
        sim: SimSettings,
        hand: Array,
        width: float,
    ) -> None:
        self.time = 0.0
        self.timestep = sim.timestep
        self.hand = hand
        self.width = width  # m between the fingers' drives; soft pads give way beyond it
        self.closed_at = np.empty(0)  # the hand's pose when the fingers first closed
        self._mesh = mesh
        self._finger, self._stiffness = finger, finger.settings.stiffness
        self._creep = sim.grip_creep
        self._model = build_model(mesh, modulus, finger, sim)
        self._data = mujoco.MjData(self._model)
        self._friction = finger.settings.friction or sim.friction
        # Indices of speeds; the hand's quaternion puts each position one further on.
        pads = finger.settings.pads
        fingers = 6 + np.arange(2 * (1 + pads + finger.joints)).reshape(2, -1)
        self._drives, self._pads = fingers[:, 0], fingers[:, 1 : 1 + pads]
        self._joints = fingers[:, 1 + pads :]
        self._object = slice(fingers.max() + 1, None)
        self._nodes = self._model.dof_bodyid[self._object][::3]  # the object's bodies
        self._forces = np.zeros(2)
        self._speed = self._slip = 0.0  # m/s: of its quickest vertex, and down the fingers
        self._touched = 0.0  # m, the width at which the present squeeze began
        self._carried = False
        self._resting = math.inf if mesh is None else 0.0  # s
        self._data.qpos[:7] = _free_joint(hand)
        self._data.qpos[self._drives + 1] = width / 2
        self._locate()

    @property
    def force(self) -> float:
        """The squeeze in newtons: what both fingers feel, without one's push against the table."""
        return max(float(self._forces.min()), 0.0)

    @property
    def vertices(self) -> Array:
        """Where the vertices of the object's mesh are now. This is ground truth, for tests."""
        return np.array(self._data.flexvert_xpos)

    def advance(self, duration: float, hand: Array) -> None:
        """Let `duration` pass while the hand goes to `hand`."""
        if self._held_firmly():
            self._carry(duration, hand)
        else:
            self._run(duration, hand, self.width + (self._creep * duration if self.force else 0))

    def move_fingers(self, duration: float, width: float) -> None:
        """Let `duration` pass while the fingers go to `width`."""
        self._slip, self._carried = 0.0, False
        if width < self.width and not self.closed_at.size:
            self.closed_at = self.hand
        self._run(duration, self.hand, width)
        self._touched = (self._touched or width) if self.force else 0.0

    def closing_room(self, force: float) -> float:
        """Return how far (m) the fingers can close without the squeeze gaining over `force` (N)."""
        if self._mesh is None:
            return math.inf
        x, y, z = self._in_hand()[self._mesh.faces].T  # each (corners, triangles)
        side = self._finger.size[0] / 2 + _REACH
        between = (x.min(axis=0) < side) & (x.max(axis=0) > -side)
        between &= z.min(axis=0) < FINGER_SPAN[1]
        if not between.any():
            return math.inf
        opening = self.width - 2 * FINGER_MARGIN
        to_first_touch = opening - 2 * np.abs(y[:, between]).max()
        # One finger may push the object along, ever more slowly as the other comes near.
        pushing = _PUSH_SHARE * (opening - np.ptp(y[:, between]))
        give = 2 / self._stiffness  # m/N, of two springs in series
        if self.force and self._touched:
            give = max(give, (self._touched - self.width) / self.force / _STIFFENING)
        return float(max(to_first_touch, pushing, 0) + force * give)

    def settle(self) -> None:
        """Wait until the object is at rest, or has had time enough."""
        for _ in range(round(_PATIENCE / self.timestep)):
            if self._resting >= _REST_TIME:
                return
            self.move_fingers(self.timestep, self.width)

    def surfaces(self) -> list[Surface]:
        """Return the black palm, the fingers and, last, the white object."""
        centre, half = palm(self._finger.size[2])
        hand = [box_surface(self.hand @ translation_matrix(centre), half)]
        at = self._data.qpos[1:]
        for side, pads, joints in zip((1, -1), self._pads, self._joints, strict=True):
            pose = self.hand * [side, side, 1, 1]
            hand += [
                replace(part, vertices=transform_points(pose, part.vertices))
                for part in self._finger.surfaces(self.width / 2 + at[pads], at[joints])
            ]
        if self._mesh is None:
            return hand
        return [*hand, Surface(self.vertices, self._mesh.faces, WHITE)]

    def _run(self, duration: float, hand: Array, width: float) -> None:
        if self.force:
            self._turn_with(hand)
        data, goal = self._data, self._data.qpos.copy()
        goal[:7], goal[self._drives + 1] = _free_joint(hand), width / 2
        self.hand, self.width = hand, width
        if self.force or self._resting < _REST_TIME or self._within_reach():
            speeds = np.zeros(self._model.nv)
            mujoco.mj_differentiatePos(self._model, speeds, duration, data.qpos, goal)
            data.qfrc_applied[:] = DRIVE_DAMPING * speeds
            self._step(duration)
        data.qpos[:7], data.qpos[self._drives + 1] = goal[:7], width / 2
        self._locate()
        self.time += duration

    def _held_firmly(self) -> bool:
        """Whether the object hangs still in a grip that no move of the arm could loosen."""
        weight = self._model.body_mass[self._nodes].sum() * -self._model.opt.gravity[2]
        self._carried = bool(
            (self._carried or self._speed < _STILL_SPEED)
            and not self._creep
            and 2 * self._friction * self.force > _FIRM * weight
            and self.vertices[:, 2].min() > _CLEAR
        )
        return self._carried

    def _carry(self, duration: float, hand: Array) -> None:
        """Move the hand and its object as one, which spares most of a trial's steps."""
        shift = hand[:3, 3] - self.hand[:3, 3]
        self._turn_with(hand)
        data, self.hand = self._data, hand
        data.qpos[:3] = hand[:3, 3]
        data.qpos[1:][self._object] += np.tile(shift, len(self._nodes))
        data.qvel[:3] = shift / duration
        data.qvel[self._object] = np.tile(shift / duration, len(self._nodes))
        self._speed = float(np.abs(shift).max()) / duration
        self._locate()
        self.time += duration

    def _turn_with(self, hand: Array) -> None:
        """Turn the hand and its object together, which leaves out their slight rotary inertia.

        MuJoCo puts a flex's contacts a little off their true points, so a turn would loosen a grip.
        """
        turn = hand[:3, :3] @ self.hand[:3, :3].T - np.eye(3)
        nodes = self._data.xpos[self._nodes] - self.hand[:3, 3]
        self._data.qpos[1:][self._object] += (nodes @ turn.T).ravel()
        self._data.qpos[3:7] = _free_joint(hand)[3:]

    def _step(self, duration: float) -> None:
        data, before = self._data, self.vertices
        parts = _SLIP_PARTS if self._slip > _SLIP_SPEED else 1
        if not self.force:
            parts = max(parts, math.ceil(self._speed * duration / _FALL_STEP))
        self._bend_fingers()
        step(self._model, data, duration, parts)
        # Like a load cell, read the springs: the solver's own forces flicker from step to step.
        springs = self._stiffness * data.qpos[self._pads + 1].mean(axis=1)
        self._forces = np.where(data.qfrc_constraint[self._drives] > 0, springs, 0.0)
        self._locate()
        speeds = (self.vertices - before) / duration
        self._speed = float(np.abs(speeds).max())
        if not self._speed < _TOP_SPEED or data.warning[mujoco.mjtWarning.mjWARN_BADQACC].number:
            raise RigError("the simulation became unstable; lower the force or sim.timestep")
        self._slip = float(data.qvel[2] - speeds[:, 2].mean()) if self._within_reach() else 0.0
        self._resting = self._resting + duration if self._speed < _REST_SPEED else 0.0

    def _bend_fingers(self) -> None:
        """Make the tendons act as the fingers do in their present shape."""
        if isinstance(self._finger, FinRay):
            both = [self._finger.springs(self._data.qpos[joints + 1]) for joints in self._joints]
            stiffness, rest, coefficients = map(np.concatenate, zip(*both, strict=True))
            model = self._model
            model.tendon_stiffness[:], model.wrap_prm[:] = stiffness, coefficients
            model.tendon_lengthspring[:] = rest[:, None]

    def _locate(self) -> None:
        mujoco.mj_kinematics(self._model, self._data)
        mujoco.mj_flex(self._model, self._data)

    def _in_hand(self) -> Array:
        return np.asarray((self.vertices - self.hand[:3, 3]) @ self.hand[:3, :3])

    def _within_reach(self) -> bool:
        if self._mesh is None:
            return False
        local = self._in_hand()
        low, high = local.min(axis=0) - _REACH, local.max(axis=0) + _REACH
        half = self._finger.size / 2
        middle = np.array([0, self.width / 2 + half[1], FINGER_SPAN[1] - half[2]])
        boxes = [palm(2 * half[2]), (middle, half), (middle * [1, -1, 1], half)]
        centres, halves = np.swapaxes(boxes, 0, 1)
        return bool(((centres + halves > low) & (centres - halves < high)).all(axis=1).any())


def _free_joint(pose: Array) -> Array:
    quaternion = np.empty(4)
    mujoco.mju_mat2Quat(quaternion, pose[:3, :3].ravel())
    return np.concatenate([pose[:3, 3], quaternion])
