"""Random grasps as a lab would capture them, with the truth beside them. There is no physics.

The table is at z = 0. The hand comes from above, and is in the second capture only.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import trimesh
from grasp.squeezes import SHAPES, pose, shape, squeezed
from scipy import ndimage

from sograb_ros.geometry import look_at, transform_points
from sograb_ros.rig.simulation import SensorSettings
from sograb_ros.sim.camera import RayCamera
from sograb_ros.sim.world import BLACK, WHITE, Surface, box_surface

GREY = (125, 126, 130)
TABLES = {"black": BLACK, "white": WHITE, "grey": GREY, "wood": (176, 132, 88)}
FINGERS = {"black": BLACK, "grey": (150, 152, 156), "blue": (40, 80, 190), "skin": (214, 160, 132)}
KINDS = ("structured light", "stereo", "time of flight")
SIZES = ((320, 240), (424, 320), (512, 424), (640, 480))
FLAWLESS = SensorSettings(depth_noise=0, colour_noise=0, dropout=0, grazing_angle_deg=90)
ZERO = np.zeros(3)
AIM = 0.012  # m along each axis by which a camera may miss the middle of the lift


@dataclass(frozen=True)
class Scene:
    """Lists have an entry for each camera. Masks go by geometry, so some pixels have no depth."""

    description: str
    before: list  # whole frames, with the poses that the calibration gives
    after: list
    masks_before: list  # the object, in the depth image
    masks_after: list
    fingers_after: list  # the fingers, palm and wrist
    at: tuple  # (u, v), well on the object in before[0]
    true_poses: list
    motion: np.ndarray  # lays the object of `after` onto that of `before`
    hand_motion: np.ndarray  # the same as an arm would tell it, without the slip
    squeeze: float  # m by which the object is narrowed between the fingers
    origin: np.ndarray  # the middle of the object's base
    mesh_before: trimesh.Trimesh  # in the base frame
    mesh_after: trimesh.Trimesh  # the same vertices, squeezed and moved
    _ideal: object = field(repr=False)

    @cached_property
    def ideal_before(self):
        """The views of flawless, exactly calibrated cameras, each with its true mask."""
        return self._ideal("before", self.masks_before)

    @cached_property
    def ideal_after(self):
        return self._ideal("after", self.masks_after)


def scene(seed):
    random = np.random.default_rng(seed)
    table = str(random.choice(list(TABLES)))
    paint = TABLES[table], random.uniform(0.1, 0.3) if table == "wood" else 0.0
    name, mesh = _object(random)
    width, height = mesh.extents.max(), mesh.extents[2]
    colour_name, patches = _patches(random, mesh, TABLES[table])
    origin = np.array([*random.uniform((0.4, -0.1), (0.6, 0.1)), 0])
    # The object's own frame, in which the fingers close along x.
    stand = pose((0, 0, random.uniform(-180, 180)), origin - (0, 0, mesh.bounds[0, 2]), ZERO)

    squeeze = 0.0 if random.random() < 0.25 else random.uniform(0.001, 0.12 * mesh.extents[0])
    finger_width = random.uniform(0.012, min(0.022, 0.45 * width))
    manner, held = _squeezed(random, name, mesh, squeeze, finger_width)
    lift = 0.0 if random.random() < 0.15 else random.uniform(0.005, 0.05)
    carried, grip, slipped = _lifted(random, held, stand, lift)

    places = _places(random)
    own = random.random() < 0.1
    finger_name = "own" if own else str(random.choice(list(FINGERS)))
    finger_colour = patches[0][1] if own else FINGERS[finger_name]
    steepest = max(elevation for _, _, elevation in places)
    hand = _hand(random, held, grip, finger_width, finger_colour, steepest)

    target = origin + np.array([0, 0, (height + lift) / 2])
    eyes = [target + stand[:3, :3] @ _offset(*place) for place in places]
    kinds = random.choice(KINDS, len(eyes))
    kinds = kinds if random.random() < 0.25 else kinds[[0] * len(eyes)]
    exact = random.random() < 0.1
    optics = [
        _optics(random, kind, eye, target, width, lift)
        for kind, eye in zip(kinds, eyes, strict=True)
    ]
    sensors = [_sensor(random, kind, exact) for kind in kinds]
    cameras = [
        RayCamera(*o, s, random.integers(2**32)) for o, s in zip(optics, sensors, strict=True)
    ]
    coloured = random.random() > 0.15
    clutter = _clutter(random, stand[:3, 3], width, eyes) if random.random() < 0.5 else []

    meshes = {"before": mesh.copy().apply_transform(stand), "after": held.apply_transform(slipped)}
    surfaces, views, hits = {}, {}, {}
    for phase, body in meshes.items():
        parts = [Surface(body.vertices, body.faces[faces], colour) for faces, colour in patches]
        surfaces[phase] = things = [*parts, *clutter, *(hand if phase == "after" else ())]
        shots = [camera.capture(things, random.integers(2**32), *paint) for camera in cameras]
        views[phase] = [view if coloured else replace(view, colours=None) for view in shots]
        hits[phase] = [camera.trace(things, camera.true_pose)[2] for camera in cameras]
    masks = {phase: [(hit > 0) & (hit <= len(patches)) for hit in hits[phase]] for phase in hits}

    def ideal(phase, true_masks):
        return [
            replace(
                RayCamera(camera.true_pose, *lens[1:], FLAWLESS).capture(
                    surfaces[phase], 0, *paint
                ),
                mask=mask,
            )
            for camera, lens, mask in zip(cameras, optics, true_masks, strict=True)
        ]

    seen_by = ", ".join(
        f"{kind} {lens[1]}x{lens[2]} at {place[0]:.2f} m and {place[2]:.0f} deg "
        f"(off {sensor.calibration_error_deg:.1f} deg, {1000 * sensor.calibration_error:.1f} mm)"
        for kind, lens, place, sensor in zip(kinds, optics, places, sensors, strict=True)
    )
    return Scene(
        description=f"{seed}: {1000 * width:.0f} mm {colour_name} {name}, {table} table, "
        f"{finger_name} fingers, {len(clutter)} other things, "
        f"squeeze {1000 * squeeze:.1f} mm ({manner}), lift {1000 * lift:.0f} mm; "
        f"{seen_by}{'' if coloured else '; no colour'}",
        before=views["before"],
        after=views["after"],
        masks_before=masks["before"],
        masks_after=masks["after"],
        fingers_after=[hit > len(patches) + len(clutter) for hit in hits["after"]],
        at=_innermost(masks["before"][0], views["before"][0]),
        true_poses=[camera.true_pose for camera in cameras],
        motion=stand @ np.linalg.inv(slipped),
        hand_motion=stand @ np.linalg.inv(carried),
        squeeze=squeeze,
        origin=origin,
        mesh_before=meshes["before"],
        mesh_after=meshes["after"],
        _ideal=ideal,
    )


def _object(random):
    name = str(random.choice(SHAPES))
    mesh = shape(name)
    if name == "ring":
        mesh = mesh.subdivide().subdivide()  # so that patches of colour have even borders
        if random.random() < 0.5:
            name, mesh = "ring on its side", mesh.apply_transform(pose((90, 0, 0), about=ZERO))
    return name, mesh.apply_scale(random.uniform(0.035, 0.09) / mesh.extents.max())


def _any_colour(random):
    return tuple(random.integers(20, 240, 3).tolist())


def _patches(random, mesh, table):
    """Return a name, and the faces and colour of each of up to three bands."""
    named = {
        "black": BLACK,
        "white": WHITE,
        "table-coloured": table,
        "coloured": _any_colour(random),
    }
    name = str(random.choice(list(named), p=[0.15, 0.15, 0.15, 0.55]))
    count = random.choice([1, 2, 3], p=[0.65, 0.2, 0.15])
    along = mesh.triangles_center @ random.standard_normal(3)
    band = np.digitize(along, np.linspace(along.min(), along.max(), count + 1)[1:-1])
    colours = [named[name], *(_any_colour(random) for _ in range(count - 1))]
    name += f" (and {count - 1} more)" if count > 1 else ""
    return name, [(band == index, colour) for index, colour in enumerate(colours)]


def _squeezed(random, name, mesh, depth, finger_width):
    # Plates would cut through a ring's wall, and flatten a block far beyond the fingers.
    rounded = name in ("ball", "egg", "cylinder", "lobes")
    manner = str(random.choice(["even", "dents", "plates"] if rounded else ["even", "dents"]))
    if manner != "dents":
        return manner, squeezed(mesh, depth, manner)
    x, y, z = mesh.vertices.T
    beside = np.maximum(np.abs(y) - finger_width / 2, 0)
    strain = depth / mesh.extents[0] * np.exp(-((beside / 0.008) ** 2))
    vertices = np.column_stack([x * (1 - strain), y, z])
    return manner, trimesh.Trimesh(vertices, mesh.faces, process=False)


def _lifted(random, held, stand, lift):
    """Return the object's frame as the arm would tell it, as it is gripped, and after its slip."""
    # Closing also pushes it to the middle of the hand, and turns it square to the fingers.
    centring = pose((0, 0, random.uniform(-1, 1)), (random.uniform(-0.0015, 0.0015), 0, 0), ZERO)
    carried = stand @ pose(shift=(0, 0, lift), about=ZERO)
    tilt, drop = random.uniform((-3, 0), (3, 0.002)) if lift else (0, 0)
    slipped = carried @ centring @ pose((tilt, 0, 0), (0, 0, -drop), ZERO)
    slipped[2, 3] -= min(transform_points(slipped, held.vertices)[:, 2].min(), 0)
    return carried, carried @ centring, slipped


def _hand(random, held, frame, width, colour, elevation):
    """Return two fingers that touch the object, a palm and a wrist."""
    x, y, z = held.vertices.T
    tip = -min(0.009, z.max() - 0.004)
    touched = x[(np.abs(y) < width / 2) & (z > tip)]
    thick, palm = random.uniform(0.003, 0.006), random.uniform(0.012, 0.02)  # half sizes
    # A lab fits fingers that are long enough for its steepest camera to see under the palm.
    top = z.max() + max(random.uniform(0.04, 0.08), 1.5 * palm * np.tan(np.radians(elevation)))
    shell = colour if random.random() < 0.5 else (BLACK, WHITE, GREY)[random.integers(3)]
    boxes = [
        ((face, 0, (top + tip) / 2), (thick, width / 2, (top - tip) / 2), colour)
        for face in (touched.min() - thick, touched.max() + thick)
    ]
    boxes.append(((0, 0, top + 0.02), (x.max() + 0.025, palm, 0.02), shell))
    boxes.append(((0, 0, top + 0.24), (0.022, 0.022, 0.2), shell))
    return [box_surface(frame @ pose(shift=at, about=ZERO), *rest) for at, *rest in boxes]


def _places(random):
    """Return each camera's distance, azimuth and elevation. Two look between the fingers."""
    count = random.choice([1, 2, 3], p=[0.3, 0.45, 0.25])
    azimuths = np.array([90, -90, 0]) + random.uniform(-35, 35, 3)
    if count == 2 and random.random() < 0.25:  # both on one side
        azimuths = 90 + np.array([-1, 1]) * random.uniform(20, 45, 2)
    return [(random.uniform(0.3, 0.7), turn, random.uniform(25, 70)) for turn in azimuths[:count]]


def _offset(distance, azimuth, elevation):
    turn, rise = np.radians([azimuth, elevation])
    return distance * np.array(
        [np.cos(turn) * np.cos(rise), np.sin(turn) * np.cos(rise), np.sin(rise)]
    )


def _optics(random, kind, eye, target, width, lift):
    """Return a pose, a size and a field of view that hold the object, 45 pixels wide or more."""
    distance, stereo = np.linalg.norm(eye - target), kind == "stereo"
    # A narrow shape is about 4/5 as deep as it is wide; stereo needs a long lens for its depth.
    shortest = max(45 * distance / (0.8 * width), 550 if stereo else 0)
    reach = 0.7 * width + AIM + np.array([0.06 if stereo else 0.02, lift / 2])
    longest = {size: min(distance * np.array(size) / 2 / reach) for size in SIZES}
    sizes = [size for size in SIZES if longest[size] >= shortest]
    size = sizes[random.integers(len(sizes))]
    shortest = max(shortest, 0.75 * size[0])  # a field of view of 67 degrees at most
    focal = random.uniform(shortest, max(shortest, min(longest[size], 1.8 * shortest)))
    roll = pose((0, 0, random.uniform(-5, 5)), about=ZERO)
    aimed = look_at(eye, target + random.uniform(-AIM, AIM, 3)) @ roll
    return aimed, *size, 2 * np.arctan(size[0] / 2 / focal)


def _sensor(random, kind, exact):
    between = random.uniform
    if kind == "structured light":
        flaws = {"depth_noise": between(5e-5, 2e-4), "distortion": between(0, 2e-4)}
        flaws |= {"flying_pixels": between(0, 0.05), "grazing_angle_deg": between(72, 82)}
    elif kind == "stereo":
        flaws = {"depth_noise": 2e-4, "distortion": between(2e-4, 7e-4), "depth_step": 0.001}
        flaws |= {"flying_pixels": between(0.1, 0.3), "grazing_angle_deg": 90, "dropout": 0.001}
        flaws |= {"stereo_baseline": between(0.05, 0.055)}
    else:
        flaws = {"depth_noise": between(6e-4, 1.5e-3), "distortion": between(3e-4, 1e-3)}
        flaws |= {"flying_pixels": between(0.4, 0.9), "grazing_angle_deg": 85, "depth_step": 0.001}
    beside = 1 if kind == "structured light" else 3  # pixels
    return SensorSettings(
        colour_noise=between(2, 5),
        colour_offset_px=random.integers(-beside, beside + 1, 2).tolist(),
        calibration_error=0 if exact else between(0, 0.003),
        calibration_error_deg=0 if exact else between(0, 1),
        **flaws,
    )


def _clutter(random, centre, width, eyes):
    """Return up to four things that stand clear of the hand, and hide little of the object."""
    things, taken, wanted = [], [(centre, 0.65 * width + 0.02)], random.integers(1, 5)
    while len(things) < wanted:
        x, y, z = random.uniform(0.02, 0.07, 3)
        make = trimesh.creation
        mesh = (make.box((x, y, z)), make.cylinder(x / 2, z), make.icosphere(3, x / 2))[
            random.integers(3)
        ]
        radius = np.linalg.norm(mesh.vertices, axis=1).max()
        place = centre + _offset(random.uniform(0.07, 0.22), random.uniform(0, 360), 0)
        place[2] = mesh.extents[2] / 2
        sights = np.linspace(centre, eyes, 50)
        hides = np.linalg.norm(sights - place, axis=2).min() < radius + 0.3 * width
        if hides or any(np.hypot(*(place - at)[:2]) < radius + room for at, room in taken):
            continue
        mesh.apply_transform(pose((0, 0, random.uniform(0, 180)), place, ZERO))
        things.append(Surface(mesh.vertices, mesh.faces, _any_colour(random)))
        taken.append((place, radius))
    return things


def _innermost(mask, view):
    """Return the pixel with a depth that is farthest inside a mask and from any wide hole."""
    measured = np.isfinite(view.points[..., 2])
    inside = ndimage.distance_transform_edt(mask & ndimage.binary_closing(measured))
    v, u = np.unravel_index((inside * measured).argmax(), mask.shape)
    return int(u), int(v)
