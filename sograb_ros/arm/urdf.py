"""Read an arm's joints, limits and collision shapes from its URDF."""

import io
import os
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import product
from math import pi
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import trimesh
import yourdfpy
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation
from trimesh import Trimesh
from trimesh.transformations import rotation_matrix, translation_matrix
from yourdfpy import Joint

from sograb_ros.arm.body import FINGER_ROOT, TCP, Spheres, covering, parts_that_can_meet
from sograb_ros.arm.chain import Chain, JointLimits
from sograb_ros.arm.robot import Robot, Shell, UrdfSettings
from sograb_ros.errors import InputError, naming
from sograb_ros.geometry import Array, Box, transform_points
from sograb_ros.limits import MAX_MESH_BYTES, check_limit
from sograb_ros.meshes import read_triangles

_TURNING = ("revolute", "continuous")
_UNREADABLE = (ElementTree.ParseError, LookupError, ValueError, AttributeError, TypeError)
_JOINTS = (6, 7)
_LARGEST_SHAPE = 3.0  # m; a larger one is a mesh in millimetres that lacks its scale
_LARGEST_FIXTURE = 30.0  # m, likewise for a wall or a floor
_FLUSH = 0.02  # m; a fixture that rises less over the table is the table, or lies flat on it
_BARE_LENGTH = 0.02  # m between two joints; so short a link lies inside its neighbours' shapes
_HAND_RADIUS = 0.04  # m, of the stem from the last link to the fingers: a typical gripper's body
_ROUND = 1.02  # times its radius, so that the facets of a cylinder or a sphere enclose it
_STROKE = np.linspace(0, 1, 5)  # shares of a finger's range, at each of which it is counted

_Shapes = list[tuple[str, Trimesh]]  # each with its link's name
_Body = tuple[Spheres, Spheres, tuple[Shell, ...]]  # a `Robot`'s body, outline and shells


class Description:
    """A URDF's tree of links."""

    def __init__(self, path: Path) -> None:
        self.path, text = path, path.read_bytes()
        try:
            root = ElementTree.fromstring(text)  # yourdfpy would guess its way past damage
            if any("xacro" in element.tag for element in root.iter()):
                raise ValueError("it is a xacro file; expand it first, with xacro")
            self._check_vectors(root)
            file = io.BytesIO(text)
            self._urdf = yourdfpy.URDF.load(file, build_scene_graph=False, load_meshes=False)
            for joint, element in zip(self._urdf.robot.joints, root.findall("joint"), strict=True):
                # yourdfpy rounds a turn's last bit otherwise, which a simulated contact amplifies.
                if (origin := element.find("origin")) is not None:
                    angles = np.array(origin.get("rpy", "0 0 0").split(), float)
                    joint.origin[:3, :3] = Rotation.from_euler("xyz", angles).as_matrix()
        except _UNREADABLE as error:
            raise self.error(f"not a URDF that can be read ({error})") from None
        self.links = self._urdf.link_map
        self._above = {joint.child: joint for joint in self._urdf.robot.joints}
        self.below = defaultdict(list)
        for joint in self._urdf.robot.joints:
            self.below[joint.parent].append(joint)
        roots = [name for name in self.links if name not in self._above]
        joined = {*self._above, *self.below} <= set(self.links)
        if len(roots) != 1 or not joined or len(self._above) < len(self._urdf.robot.joints):
            raise self.error("its joints do not join its links into one tree")
        self.root: str = roots[0]
        self.moving = {joint.name for joint in self._above.values() if joint.type != "fixed"}

    def error(self, problem: str) -> InputError:
        """Return a failure that names the file."""
        return InputError(f"{self.path}: {problem}")

    def _check_vectors(self, root: ElementTree.Element) -> None:
        """yourdfpy drops a fourth number and takes NaN, with which no path would seem unsafe."""
        for owner in [*root.findall("joint"), *root.findall("link")]:
            used = owner.iterfind("*" if owner.tag == "joint" else "collision//*")
            for element, key in product(used, ("xyz", "rpy", "size")):
                numbers = [float(word) for word in element.get(key, "0 0 0").split()]
                if len(numbers) != 3 or not np.isfinite(numbers).all():
                    name = f"the {owner.tag} {owner.get('name')}"
                    raise ValueError(f"the {element.tag} of {name} needs three numbers as {key}")

    def line_to(self, link: str) -> list[Joint]:
        """Return the joints from the root to a link."""
        if link not in self.links:
            raise self.error(f"it has no link {link!r}; it has {', '.join(self.links):.300}")
        line: list[Joint] = []
        while link in self._above:
            line.insert(0, self._above[link])
            link = line[0].parent
            if len(line) > len(self._above):
                raise self.error("its joints form a loop")
        return line

    def flange(self) -> str:
        """Return the likeliest link for a gripper: at the end of the joints that do not fork."""
        link = self.root
        for _ in range(max(_JOINTS)):
            fixed = self._fixed_to(link)
            onwards = [j for name in fixed for j in self.below[name] if j.type != "fixed"]
            if len(onwards) != 1 or onwards[0].type not in _TURNING:
                break
            link = onwards[0].child
        # ROS-Industrial's tool0 has z pointing out of the flange (REP 199).
        return next((name for name in self._fixed_to(link) if name.endswith("tool0")), link)

    def strokes(self) -> dict[str, tuple[float, float]]:
        """Return each leading joint's likely positions for an open and for a shut gripper."""
        found = {}
        for joint in self._above.values():
            if joint.limit and not joint.mimic and joint.type in ("revolute", "prismatic"):
                low, high = joint.limit.lower or 0.0, joint.limit.upper or 0.0
                found[joint.name] = (high, low) if joint.type == "prismatic" else (low, high)
        return found

    def _fixed_to(self, link: str) -> list[str]:
        return [name for name, _ in self._branch(link, self.moving, 0)]

    def shapes_on(self, link: str, stop: set[str], largest: float = _LARGEST_SHAPE) -> _Shapes:
        """Return each shape that a link carries up to the joints `stop`, in the link's frame.

        A finger's shape is all that it sweeps through.
        """
        poses = defaultdict(list)
        for share in _STROKE:
            for name, pose in self._branch(link, stop, share):
                poses[name].append(pose)
        return [
            (name, _copies(self._shape(collision, largest), np.unique(poses[name], axis=0)))
            for name in poses
            for collision in self.links[name].collisions
        ]

    def _branch(self, link: str, stop: set[str], share: float) -> list[tuple[str, Array]]:
        """Return a link and all below it, with each joint at a share of its range."""
        found = [(link, np.eye(4))]
        for name, pose in found:
            found.extend(
                (joint.child, pose @ _origin(joint) @ self._opened(joint, share))
                for joint in self.below[name]
                if joint.name not in stop
            )
        return found

    def _opened(self, joint: Joint, share: float) -> Array:
        leader = self._urdf.joint_map.get(joint.mimic.joint) if joint.mimic else joint
        if joint.type not in (*_TURNING, "prismatic") or leader is None or leader.limit is None:
            return np.eye(4)
        low, high = leader.limit.lower or 0.0, leader.limit.upper or 0.0
        value = low + share * (high - low)
        if joint.mimic:
            value = value * joint.mimic.multiplier + joint.mimic.offset
        if joint.type == "prismatic":
            return np.asarray(translation_matrix(value * joint.axis))
        return np.asarray(rotation_matrix(value, joint.axis))

    def _shape(self, collision: yourdfpy.Collision, largest: float) -> Trimesh:
        shape = collision.geometry
        if shape.box:
            mesh = trimesh.creation.box(shape.box.size)
        elif shape.cylinder:
            radius, length = _ROUND * shape.cylinder.radius, shape.cylinder.length
            mesh = trimesh.creation.cylinder(radius, length, sections=16)
        elif shape.sphere:
            mesh = trimesh.creation.icosphere(2, _ROUND * shape.sphere.radius)
        elif shape.mesh:
            mesh = self._mesh(shape.mesh.filename)
            mesh.vertices = mesh.vertices * (1.0 if shape.mesh.scale is None else shape.mesh.scale)
        else:
            raise self.error("a collision shape is not a box, a cylinder, a sphere or a mesh")
        size = np.ptp(mesh.vertices, axis=0).max() if len(mesh.faces) else 0.0
        if not 0 < size < largest:
            raise self.error(f"a collision shape is {size:.3g} m long; is its scale right?")
        return _copies(mesh, [_origin(collision)])

    def _mesh(self, address: str) -> Trimesh:
        name = address.removeprefix("file://")
        places = [self.path.parent / name]
        if name.startswith("package://"):
            prefixes = os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)
            folders = [*(Path(prefix, "share") for prefix in prefixes), *self.path.parents]
            places = [folder / name.removeprefix("package://") for folder in folders]
        if not (file := next((place for place in places if place.is_file()), None)):
            raise self.error(f"its mesh {address} is missing; source the workspace that holds it")
        try:
            return read_triangles(file)
        except InputError as error:
            raise self.error(f"its mesh {error}") from None


def read_urdf(
    settings: UrdfSettings, base_link: str = "", table_height: float = 0.0, capsules: bool = False
) -> Robot:
    """Return the arm between a base link, by default the root, and the tip link.

    With `capsules`, each link's spheres are the ends of capsules, two by two, and the caller says
    which of them can meet.
    """
    with naming(settings.file):
        found = settings.file.stat()
        check_limit(found.st_size, MAX_MESH_BYTES)
        version = found.st_mtime_ns, found.st_size
        return _robot(settings, base_link, table_height, capsules, version)


@lru_cache(maxsize=8)
def _robot(
    settings: UrdfSettings, base_link: str, table_height: float, capsules: bool, _version: object
) -> Robot:
    urdf = Description(settings.file)
    base_link = base_link or urdf.root
    to_base = urdf.line_to(base_link)
    if any(joint.type != "fixed" for joint in to_base):
        raise urdf.error(f"the base link {base_link} moves")
    joints: list[Joint] = []
    origins: list[Array] = []
    pose = root = np.linalg.inv(np.linalg.multi_dot([np.eye(4), np.eye(4), *map(_origin, to_base)]))
    for joint in urdf.line_to(settings.tip_link):
        pose = pose @ _origin(joint)
        if joint.type != "fixed":
            joints, origins, pose = [*joints, joint], [*origins, pose], np.eye(4)
    if len(joints) not in _JOINTS or any(j.type not in _TURNING or j.mimic for j in joints):
        found = ", ".join(f"{joint.name} ({joint.type})" for joint in joints) or "none"
        raise urdf.error(
            f"an arm needs six or seven revolute joints, and those before {settings.tip_link} "
            f"are: {found}"
        )
    if (longest := max(np.linalg.norm(each[:3, 3]) for each in [*origins, pose])) > _LARGEST_SHAPE:
        raise urdf.error(f"a link is {longest:.3g} m long; are its lengths in millimetres?")
    base = translation_matrix((0, 0, -table_height))
    limits = _limits(urdf, joints, settings.acceleration)
    chain = Chain(base, origins, [joint.axis for joint in joints], pose @ settings.tcp_pose)
    names, foot = tuple(j.name for j in joints), origins[0] @ np.linalg.inv(_origin(joints[0]))
    if capsules:
        body, outline, shells = _capsule_body(urdf, joints, settings.tip_link)
        return Robot(names, base_link, chain, limits, body, outline, {}, shells, {})
    body, outline, shells = _mesh_body(_shapes(urdf, joints, chain, foot), joints, chain)
    can_meet = parts_that_can_meet(chain, limits, body)
    fixtures = _fixtures(urdf, joints[0].parent, base @ root, (base @ foot)[:3, 3])
    return Robot(names, base_link, chain, limits, body, outline, can_meet, shells, fixtures)


def _fixtures(urdf: Description, own: str, root: Array, foot: Array) -> dict[str, Box]:
    """Box each fixed shape that rises over the table, but the arm's `own` and what it stands on."""
    found: dict[str, Box] = {}
    for link, shape in urdf.shapes_on(urdf.root, urdf.moving, _LARGEST_FIXTURE):
        low, high = np.add(_copies(shape, [root]).bounds, [[-1e-6], [1e-6]])  # a wall may be flat
        stood_on = (low - _FLUSH < foot).all() and (foot < high + _FLUSH).all()
        if high[2] > _FLUSH and link != own and not stood_on:
            name = f"{link} {len(found)}" if link in found else link
            found[name] = Box(low=tuple(low), high=tuple(high))
    return found


def _mesh_body(carried: list[_Shapes], joints: list[Joint], chain: Chain) -> _Body:
    spheres, shells = [], []
    for link, shapes in enumerate(carried):
        for part, shape in shapes:
            corners = shape.vertices[ConvexHull(shape.vertices, qhull_options="QJ").vertices]
            of_gripper = link == len(joints) and part != joints[-1].child
            shells.append(Shell(part, link, np.asarray(corners), of_gripper))
            spheres.append(covering(part, link, np.asarray(shape.vertices), shape.edges_unique))
    points = [Spheres.on(shell.part, shell.link, shell.vertices) for shell in shells]
    stem = _stem(chain.tcp)
    return Spheres.joined(spheres + stem), Spheres.joined(points + stem), tuple(shells)


def _capsule_body(urdf: Description, joints: list[Joint], tip_link: str) -> _Body:
    """Spheres fill a capsule exactly, where those round its slices would bulge."""
    ways = np.array([way for way in product((-1, 0, 1), repeat=3) if any(way)])
    rows, shells = [], []
    for link, name in [*enumerate([urdf.root, *(j.child for j in joints)]), (TCP, tip_link)]:
        ends = [each for each in urdf.links[name].collisions if each.geometry.sphere]
        for first, last in zip(ends[::2], ends[1::2], strict=True):
            start, end = _origin(first)[:3, 3], _origin(last)[:3, 3]
            radius = first.geometry.sphere.radius
            ball = radius * ways / np.linalg.norm(ways, axis=1, keepdims=True)
            rows.append(Spheres.capsule(first.name, link, start, end, radius))
            vertices = np.vstack([ball + start, ball + end])
            shells.append(Shell(first.name, link, vertices, of_gripper=link == TCP))
    body = Spheres.joined(rows)
    return body, body, tuple(shells)


def _origin(element: Joint | yourdfpy.Collision) -> Array:
    return np.eye(4) if element.origin is None else np.asarray(element.origin)


def _limits(urdf: Description, joints: list[Joint], acceleration: float) -> JointLimits:
    rows = []
    for joint in joints:
        limit, soft = joint.limit or yourdfpy.Limit(), joint.safety_controller
        # Drivers report a continuous joint within one turn, so it must not pass half a turn.
        ends = (-pi, pi) if joint.type == "continuous" else (limit.lower or 0, limit.upper or 0)
        if soft and (soft.soft_lower_limit or soft.soft_upper_limit):
            low, high = soft.soft_lower_limit or 0, soft.soft_upper_limit or 0
            ends = max(ends[0], low), min(ends[1], high)
        if not (ends[0] < ends[1] and 0 < (limit.velocity or 0) < np.inf and joint.axis.any()):
            raise urdf.error(f"the joint {joint.name} needs an axis, a range and a velocity limit")
        rows.append((*ends, limit.velocity, acceleration))
    return JointLimits(*np.array(rows, float).T)


def _copies(mesh: Trimesh, poses: Iterable[Array]) -> Trimesh:
    placed = [transform_points(pose, np.asarray(mesh.vertices)) for pose in poses]
    faces = [mesh.faces + index * len(mesh.vertices) for index in range(len(placed))]
    return Trimesh(np.vstack(placed), np.vstack(faces), process=False)


def _shapes(urdf: Description, joints: list[Joint], chain: Chain, foot: Array) -> list[_Shapes]:
    """Return the collision shapes in each frame of `chain`."""
    base = joints[0].parent  # taken without what stands beside it, such as a table or a wall
    own = urdf.shapes_on(base, {joint.name for joint in urdf.below[base]})
    carried = [
        [(name, _copies(shape, [foot])) for name, shape in own],
        *(urdf.shapes_on(joint.child, {joint.name for joint in joints}) for joint in joints),
    ]
    lengths = np.linalg.norm(chain.origins[1:, :3, 3], axis=1)
    bare = [
        joint.child
        for joint, shapes, length in zip(joints, carried[1:], lengths, strict=False)
        if not shapes and length > _BARE_LENGTH
    ]
    if bare:
        raise urdf.error(f"with no collision shapes for {', '.join(bare)}, no path can be checked")
    return carried


def _stem(tcp: Array) -> list[Spheres]:
    """Return a stem from the last link to the fingers, since many URDFs leave the gripper out."""
    start, end = float(np.linalg.inv(tcp)[2, 3]) + _HAND_RADIUS, FINGER_ROOT - _HAND_RADIUS
    if start >= end:
        return []
    return [Spheres.capsule("hand", TCP, (0, 0, start), (0, 0, end), _HAND_RADIUS)]
