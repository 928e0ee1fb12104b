"""Squeezed bodies whose answers owe nothing to the model that is fitted.

Each stands on z = 0 around the z axis, and is squeezed along x.
"""

from dataclasses import dataclass

import numpy as np
import trimesh
from numpy.polynomial import legendre
from scipy.integrate import solve_bvp
from scipy.spatial.distance import pdist
from scipy.spatial.transform import Rotation
from sim.grasp_trials import SimulatedTrials
from sim.squeeze_truth import rigid_fit

from sograb_ros.geometry import transform_points
from sograb_ros.grasp.hardness import young_modulus
from sograb_ros.grasp.shapes import object_mesh
from sograb_ros.sim.grasp.placing import simulated_mesh
from sograb_ros.sim.hand import FINGER_WIDTH

ORIGIN, LIFT = np.array([0.5, 0, 0]), 0.04  # m, as on the simulated rig


@dataclass(frozen=True)
class Truth:
    mesh: trimesh.Trimesh  # what the user has
    triangles: np.ndarray
    before: np.ndarray  # vertices
    after: np.ndarray
    gap: float  # m between the fingers
    height: float  # m, of the TCP
    modulus: float | None = None  # Pa
    force: float | None = None  # N
    energy: float | None = None  # J
    strain: float | None = None  # RMS
    stress: float | None = None  # Pa, the 99th percentile of von Mises

    def figures(self):
        """Return the known answers, named as the fit's are."""
        moves = self.displacements_mm()
        known = {
            "mean_mm": moves.mean(),
            "max_mm": moves.max(),
            "strain_rms": self.strain,
            "energy_mj": self.energy and 1000 * self.energy,
            "stress_p99_kpa": self.stress and self.stress / 1000,
            "force_n": self.force,
            "squeeze_mm": self.squeeze_mm(),
        }
        return {name: value for name, value in known.items() if value is not None}

    def squeeze_mm(self):
        """Return the most that two vertices came closer."""
        step = len(self.before) // 2500 + 1
        return 1000 * max((pdist(self.before[::step]) - pdist(self.after[::step])).max(), 0)

    def displacements_mm(self):
        """Return how far even points of the surface move, after the best rigid motion."""
        rest = trimesh.Trimesh(self.before, self.triangles, process=False)
        start, faces = trimesh.sample.sample_surface(rest, 20_000, seed=1)[:2]
        mix = trimesh.triangles.points_to_barycentric(rest.triangles[faces], start)
        end = np.einsum("nk,nkj->nj", mix, self.after[self.triangles[faces]])
        return 1000 * np.linalg.norm(transform_points(rigid_fit(end, start), end) - start, axis=1)


def ring(squeeze, radius=0.025, wall=0.004, height=0.012, modulus=2e6):
    """Bend a ring between two point loads, by curved-beam theory with large rotations."""

    def slopes(_, state, load):  # along a quarter of unit radius, from the load
        angle, bend, _, _ = state
        return np.array([1 + bend, load[0] / 2 * np.cos(angle), -np.sin(angle), np.cos(angle)])

    def ends(start, end, _):
        inwards = start[2] - 1 + squeeze / 2 / radius
        return np.array([start[0], start[3], inwards, end[0] - np.pi / 2, end[2]])

    arc = np.linspace(0, np.pi / 2, 50)
    guess = np.array([arc, 0 * arc, np.cos(arc), np.sin(arc)])
    beam = solve_bvp(slopes, ends, arc, guess, [0.0], tol=1e-8)
    mesh = trimesh.creation.annulus(radius - wall / 2, radius + wall / 2, height, sections=192)
    x, y, z = mesh.apply_translation((0, 0, height / 2)).vertices.T
    angle, _, along, across = beam.sol(np.arctan2(np.abs(y), np.abs(x)))
    out = np.hypot(x, y) - radius
    x = np.sign(x) * (radius * along + out * np.cos(angle))
    y = np.sign(y) * (radius * across + out * np.sin(angle))
    rigidity = modulus * height * wall**3 / 12
    force = beam.p[0] * rigidity / radius**2
    energy = rigidity / radius * np.pi * np.mean(beam.sol(arc[1:] - arc[1] / 2)[1] ** 2)
    after, gap = np.column_stack([x, y, z]), 2 * radius + wall - squeeze
    fibres = np.outer(beam.sol(arc)[1] / radius, np.linspace(0, wall / 2, 50))  # their strains
    strain = np.sqrt((1 + 2 * 0.48**2) * np.mean(fibres**2))
    answers = force, energy, strain, modulus * np.percentile(np.abs(fibres), 99)
    return Truth(mesh, mesh.faces, mesh.vertices, after, gap, 0.009, modulus, *answers)


def ball(squeeze, radius=0.025, modulus=2e5, poisson=0.48):
    """Press a ball by Hertz's pressure. Its displacement is the series for an elastic sphere."""
    force = 4 / 3 * modulus / (1 - poisson**2) * np.sqrt(radius) * (squeeze / 2) ** 1.5
    angles = (np.arange(2000) + 0.5) / 2000 * np.arcsin(np.sqrt(squeeze / 2 / radius))
    pressure = np.sqrt(1 - np.sin(angles) ** 2 * 2 * radius / squeeze) * np.sin(angles)
    pressure *= force / (2 * np.pi * radius**2 * (pressure * np.cos(angles)).sum())
    mesh = trimesh.creation.icosphere(5, radius)
    outward = mesh.vertices / radius
    cosine, radial, slope = outward[:, 0], 0.0, 0.0
    for n in range(0, 120, 2):
        wave = legendre.Legendre.basis(n)
        stress = -(2 * n + 1) * (pressure * wave(np.cos(angles))).sum()
        ratio = -(n * n + 2 * n - 1 + 2 * poisson) / (n - 1)  # leaves no shear on the surface
        size = stress * radius * (1 + poisson) / modulus
        size /= (n + 1) * (n * n - n - 2 - 2 * poisson) + ratio * n * (n - 1)
        radial += size * ((n + 1) * (n - 2 + 4 * poisson) + ratio * n) * wave(cosine)
        slope += size * (n + 5 - 4 * poisson + ratio) * wave.deriv()(cosine)
    moved = radial[:, None] * outward + slope[:, None] * ([1, 0, 0] - cosine[:, None] * outward)
    mesh.apply_translation((0, 0, radius))
    after, energy = mesh.vertices + moved, 0.4 * force * squeeze
    gap = np.ptp(after[:, 0])
    return Truth(
        mesh, mesh.faces, mesh.vertices, after, gap, radius - 0.005, modulus, force, energy
    )


def simulated(spec, hardness, force, gripper="FR", seed=0):
    """Squeeze and lift an object on the MuJoCo rig, with its weight and friction."""
    rig = SimulatedTrials(spec=spec)
    rig.squeeze(hardness, gripper, force, seed)
    before = rig.vertices["ungrasped"] - ORIGIN
    after = rig.vertices["grasped"] - ORIGIN - [0, 0, LIFT]
    world, triangles = rig.sim.world, np.array(simulated_mesh(spec).faces)
    gap = np.ptp(after[np.abs(after[:, 1]) < FINGER_WIDTH / 2, 0])
    modulus = young_modulus(hardness)
    return Truth(object_mesh(spec), triangles, before, after, gap, 0.015, modulus, world.force)


def anywhere(mesh, seed=0):
    """Return a mesh in some other pose."""
    pose = np.eye(4)
    pose[:3, :3] = Rotation.random(random_state=seed).as_matrix()
    pose[:3, 3] = 0.1, -0.2, 0.3
    return mesh.copy().apply_transform(pose)


def misprints(truth):
    """Return the vertices of prints that differ from their mesh."""
    normals = trimesh.Trimesh(truth.before, truth.triangles, process=False).vertex_normals
    return {"1 % too large": 1.01 * truth.before, "0.2 mm too thick": truth.before + 2e-4 * normals}
