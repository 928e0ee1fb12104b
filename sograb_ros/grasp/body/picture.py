"""The fitted body, coloured by strain."""

import numpy as np

from sograb_ros.geometry import Array, look_at
from sograb_ros.grasp.body.result import BodySurface
from sograb_ros.grasp.picture import Ramp, render, with_legend

_CREAM_TO_PURPLE = ((250, 246, 214), (253, 184, 86), (222, 72, 47), (98, 14, 84))
STRAIN = Ramp(_CREAM_TO_PURPLE, 0, (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0))
strain_scale, strain_colours = STRAIN.scale, STRAIN.colours
_SEEN, _INFERRED = (120, 178, 214), (170, 170, 170)
_VIEWPOINTS = (-0.7, -1.0, 0.9), (0.7, 1.0, 0.9)  # directions of two views from above
_PANEL, _POINTS = 260, 100_000  # pixels across, and enough points to fill them


def spread(surface: BodySurface, count: int) -> tuple[Array, Array, Array]:
    """Return points spread over the surface, with each one's strain and share seen."""
    import trimesh  # slow to load

    mesh = trimesh.Trimesh(surface.vertices, surface.triangles, process=False)
    points, faces = trimesh.sample.sample_surface(mesh, count, seed=0)[:2]
    corners = surface.triangles[faces]
    return points, surface.strain[corners].mean(axis=1), surface.seen[corners].mean(axis=1)


def body_png(surface: BodySurface, scale: float | None = None) -> bytes:
    """Draw the strain from two sides, and then which of the surface was seen."""
    scale = scale or strain_scale(surface.strain)
    points, strain, seen = spread(surface, _POINTS)
    a, b, c = surface.vertices[surface.triangles[surface.seen[surface.triangles[:, 0]]].T]
    facing = np.cross(b - a, c - a).sum(axis=0)
    if facing[2] < -np.linalg.norm(facing) / 2:
        points = points[:, [0, 2, 1]] * (1, 1, -1)  # seen from below, so this is a camera's frame
    strained = strain_colours(strain, scale)
    shown = np.outer(seen, _SEEN) + np.outer(1 - seen, _INFERRED)
    front, back = (points @ look_at(viewpoint, np.zeros(3))[:3, :3] for viewpoint in _VIEWPOINTS)
    views = (front, strained), (back, strained), (front, shown)
    panels = [render(turned, colours, _PANEL) for turned, colours in views]
    ticks = "0", "strain", f"{100 * scale:g} %"
    return with_legend(panels, STRAIN, ticks, {"seen": _SEEN, "inferred": _INFERRED})
