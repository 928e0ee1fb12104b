"""The object as it stood before the grasp: its model, and where the first scan lies on that."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import trimesh

from sograb_ros.caveats import BodyWarning, Caveat
from sograb_ros.errors import InputError
from sograb_ros.geometry import Array, dot
from sograb_ros.grasp.body.build import ROUGH, build_model
from sograb_ros.grasp.body.cache import model_of
from sograb_ros.grasp.body.model import BodyModel, rigid_motions
from sograb_ros.grasp.body.shape import guessed_mesh
from sograb_ros.grasp.register.search import search
from sograb_ros.grasp.register.surface import ALIKE, Surface
from sograb_ros.grasp.register.turned import joined
from sograb_ros.grasp.scan import MIN_POINTS, Scan
from sograb_ros.meshes import check_closed
from sograb_ros.neighbours import Tree
from sograb_ros.threads import one_blas_thread

_SIZES = (0.3, 2.0)  # a scan's size over its mesh's; one face alone is about half
# Each limit is that of a warning, and then of a refusal. The fit takes only stiffness from a mesh.
_SCALE = 0.07, 0.11  # a print shrinks by 2 %, and a stereo camera can swell an object by 5 %
_WARP = 0.025, 0.04  # of the size, RMS: 1.3 and 2 mm on a usual object
_STRAY = 0.1, 0.2  # of the scan, that is on no part of the mesh
_OFF = 0.06  # of the size, from which a patch is so


@dataclass(frozen=True)
class Reference:
    """What the grasp is measured from."""

    model: BodyModel
    pose: Array  # 4x4, moves the ungrasped scan onto the model
    scale: float | None = None  # of the object over its mesh; None if its shape was guessed
    doubts: tuple[Caveat, ...] = ()
    shown: Array | bool = False  # which points of a guessed surface two joined looks have seen

    @classmethod
    @one_blas_thread()
    def of(
        cls, mesh: trimesh.Trimesh | None, scan: Surface, poisson: float, turned: Scan | None = None
    ) -> Self:
        """Take the mesh, or else guess the shape with the help of any look at it `turned` over."""
        if mesh is not None:
            return cls._of_mesh(mesh, scan, poisson)
        mesh, pose, both = guessed_mesh(scan), np.eye(4), None
        if turned is not None and len(turned) >= MIN_POINTS:
            guess = Surface.of(Scan(mesh.triangles_center), len(scan.points), mesh.face_normals)
            both = joined(scan, Surface.of(turned, len(scan.points)), guess)
        if both:
            mesh = guessed_mesh(Surface.of(both, 2 * len(scan.points)))
        pose[:3, 3] = -mesh.bounds.mean(axis=0)
        model = build_model(mesh, poisson, ROUGH)
        if both is None:
            return cls(model, pose, doubts=(BodyWarning.BODY_NOT_JOINED(),) * (turned is not None))
        apart = Tree(both.moved_points(pose)).nearest(model.surface.points)[0]
        return cls(model, pose, shown=apart < model.spacing)

    @classmethod
    def _of_mesh(cls, mesh: trimesh.Trimesh, scan: Surface, poisson: float) -> Self:
        """Find the scan on a mesh (m, in any pose), or refuse a mesh that is another object's."""
        check_closed(mesh, "the mesh")
        drawn = 2 * np.sqrt(np.trace(np.cov(mesh.triangles_center.T, aweights=mesh.area_faces)))
        if not _SIZES[0] < scan.size / drawn < _SIZES[1]:
            raise InputError(
                f"the mesh is {1000 * mesh.extents.max():.4g} mm long and the scan "
                f"{1000 * np.ptp(scan.points, axis=0).max():.4g} mm: are they in the same unit?"
            )
        model = model_of(mesh, poisson)
        whole = Surface.of(Scan(model.surface.points), len(model.normals), model.normals)
        pose, ambiguous = search(whole, scan)
        scale, gaps = _scaled(whole, scan, pose)
        stray = np.mean(np.abs(gaps) > _OFF * model.size)
        warp = np.sqrt(np.mean(np.minimum(np.abs(gaps), _OFF * model.size) ** 2))
        unlike = BodyWarning.BODY_UNLIKE_MESH(mm=1000 * warp, stray=stray)
        excess = {
            unlike: np.greater(stray, _STRAY) | np.greater(warp / model.size, _WARP),
            BodyWarning.BODY_SCALE(scale=scale): np.greater(abs(scale - 1), _SCALE),
            BodyWarning.BODY_TWO_POSES(): (ambiguous, False),
        }
        if refusal := next((doubt for doubt, (_, refused) in excess.items() if refused), None):
            raise InputError(refusal)
        return cls(model, pose, scale, tuple(doubt for doubt, (held, _) in excess.items() if held))


def _scaled(whole: Surface, scan: Surface, pose: Array) -> tuple[float, Array]:
    """Return the scale that best lays a surface on a placed scan, and the gaps (m) then left."""
    points, normals = scan.moved(pose)
    match = whole.match(points, normals, ALIKE if len(scan.scan.cameras) else -np.inf)
    rigid = np.einsum("nj,njk->nk", match.direction, rigid_motions(points))
    rows = np.column_stack([dot(match.direction, points), rigid * np.repeat([whole.size, 1], 3)])
    # Where the scan leaves the scale open, as one corner of a box does, it stays at 1.
    ridge = len(rows) * (0.03 * whole.size) ** 2 * np.eye(7)
    amounts = np.linalg.solve(rows.T @ rows + ridge, rows.T @ match.gap)
    gaps = np.where(match.over, match.gap - rows @ amounts, match.distance)
    return float(1 + amounts[0]), gaps
