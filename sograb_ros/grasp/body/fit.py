"""Measure the whole body: fit the mesh to the ungrasped scan, then its loads to the grasped one."""

import math

import numpy as np
import trimesh

from sograb_ros.errors import InputError
from sograb_ros.geometry import rigid_part, transform_points
from sograb_ros.grasp.body import checks, figures
from sograb_ros.grasp.body.cache import model_of
from sograb_ros.grasp.body.figures import Estimate
from sograb_ros.grasp.body.fingers import Fingers
from sograb_ros.grasp.body.matching import Cloud
from sograb_ros.grasp.body.material import Material
from sograb_ros.grasp.body.model import BodyModel
from sograb_ros.grasp.body.reference import Reference, fit_reference
from sograb_ros.grasp.body.result import FIGURES, BodyFit, BodySurface
from sograb_ros.grasp.body.squeeze import Squeeze, fit_squeeze
from sograb_ros.grasp.compare import Comparison
from sograb_ros.grasp.register.search import search
from sograb_ros.grasp.register.surface import Surface
from sograb_ros.grasp.scan import Scan
from sograb_ros.meshes import check_closed
from sograb_ros.neighbours import Tree

_LEAST_POINTS = 300  # a scan with fewer cannot fix even the softest modes
_NEED_MODULUS = ("energy_mj", "stress_p99_kpa", "force_n")
# The widest margin at which a figure is still given: as a share of it, or else in its own unit.
_WIDEST = {
    "max_mm": (1.0, 1.0),
    "strain_rms": (1.0, 0.02),
    "energy_mj": (1.0, 0.0),
    "stress_p99_kpa": (1.0, 0.0),
    "force_n": (0.2, 0.0),  # so that it is at most a quarter above the interval's lower end
}
_LEAST_TOUCHED = 0.6  # of the loads; less lies at the fingers if they were somewhere else


def fit_body(
    mesh: trimesh.Trimesh,
    before: Scan,
    after: Scan,
    found: Comparison,
    material: Material | None = None,
    fingers: Fingers | None = None,
) -> BodyFit:
    """Fit a mesh (m, in any pose) to two scans that `compare` has seen. A refusal is a result."""
    material = material or Material()
    try:
        check_closed(mesh, "the mesh")
        scanned = found.registration.surfaces
        if scanned is None or min(len(before), len(after)) < _LEAST_POINTS:
            raise InputError(f"a scan has fewer than {_LEAST_POINTS} points")
        ungrasped, grasped = Cloud.of(before), Cloud.of(after)
        checks.check_size(mesh, ungrasped)
        model = model_of(mesh, material.poisson)
        whole = Surface.of(Scan(model.surface.points), len(model.normals), model.normals)
        pose, ambiguous = search(whole, scanned[0])
        reference = fit_reference(model, ungrasped, pose)
        doubts = checks.reference_doubts(model, reference, ambiguous)
        squeeze = fit_squeeze(model, reference, grasped, reference.pose @ found.transform, fingers)
        if checks.is_poor(model, squeeze):
            start = search(whole, scanned[1])[0]
            tries = squeeze, fit_squeeze(model, reference, grasped, start, fingers)
            squeeze = min(tries, key=lambda each: each.matches.misses.mean())
        estimates = figures.estimates(model, reference, squeeze, fingers)
        doubts += checks.squeeze_doubts(model, reference, squeeze, estimates)
    except InputError as error:
        return BodyFit.refused(error.args[0])
    except np.linalg.LinAlgError:
        return BodyFit.refused("the scans and the mesh do not determine a fit")

    missing = _missing(estimates, material, squeeze, bool(doubts))
    factors = {
        name: (material.modulus or 0) if name in _NEED_MODULUS else 1
        for name in FIGURES
        if name not in missing
    }
    return BodyFit(
        values={name: factor * estimates[name].value for name, factor in factors.items()},
        margins={name: factor * estimates[name].margin for name, factor in factors.items()},
        missing=missing,
        warnings=tuple(doubts),
        seen=float(np.average(squeeze.seen, weights=model.areas)),
        residual_mm=1000 * squeeze.matches.noise,
        scale=reference.scale,
        surface=_surface(model, reference, squeeze, factors.get("stress_p99_kpa", math.nan)),
    )


def _missing(
    estimates: dict[str, Estimate], material: Material, squeeze: Squeeze, doubted: bool
) -> dict[str, str]:
    """Return why each figure is withheld. Of several reasons, the last is the most basic."""
    missing = {
        name: "the deformation is too small, or too hidden, for the scans to determine it"
        for name, (share, least) in _WIDEST.items()
        if name in estimates and estimates[name].margin > max(share * estimates[name].value, least)
    }
    sizes = np.linalg.norm(squeeze.loads[0], axis=1)
    if doubted:
        missing["force_n"] = "the fit is in doubt"
    elif "force_n" not in missing and sizes @ (squeeze.touched > 0) < _LEAST_TOUCHED * sizes.sum():
        missing["force_n"] = "the object was not pressed where the fingers should be"
    if "force_n" not in estimates:
        missing["force_n"] = "the fingers' place is not known"
    if material.modulus is None:
        missing |= dict.fromkeys(_NEED_MODULUS, "no hardness or modulus is known")
    elif math.isinf(material.modulus):
        missing |= dict.fromkeys(_NEED_MODULUS, "a rigid object has no modulus")
    return {name: missing[name] for name in FIGURES if name in missing}


def _surface(
    model: BodyModel, reference: Reference, squeeze: Squeeze, modulus: float
) -> BodySurface:
    surface, drawn = model.surface, model.drawn
    near = Tree(surface.points).nearest(drawn.points)[1]
    start = drawn.points + (reference.points - surface.points)[near]
    back = rigid_part(reference.points, squeeze.points, model.areas)
    end = transform_points(back, start + drawn.values @ squeeze.field)
    to_scan = np.linalg.inv(reference.pose)
    strains = drawn.strains(model.linear_field(squeeze.weights[0]))
    return BodySurface(
        vertices=transform_points(to_scan, end),
        triangles=model.triangles,
        displacement=(end - start) @ to_scan[:3, :3].T,
        strain=figures.strain_sizes(strains),
        stress_kpa=modulus * figures.von_mises(strains, model.poisson) / 1000,
        seen=squeeze.seen[near],
    )
