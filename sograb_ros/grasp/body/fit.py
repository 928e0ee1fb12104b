"""Measure the whole body: lay a model on the first scan, and fit its loads to the second."""

import math
from dataclasses import replace

import numpy as np
import trimesh

from sograb_ros.errors import InputError
from sograb_ros.geometry import Array, dot, rigid_part, transform_points
from sograb_ros.grasp.body import checks, figures
from sograb_ros.grasp.body.evidence import Errors
from sograb_ros.grasp.body.figures import Estimate
from sograb_ros.grasp.body.fingers import Fingers
from sograb_ros.grasp.body.matching import Pair, holders
from sograb_ros.grasp.body.material import Material
from sograb_ros.grasp.body.reference import Reference
from sograb_ros.grasp.body.result import FIGURES, BodyFit, BodySurface
from sograb_ros.grasp.body.squeeze import Squeeze, fit_squeeze
from sograb_ros.grasp.compare import Comparison
from sograb_ros.grasp.deformation.map import Warp, by_camera
from sograb_ros.grasp.register.axes import turn_angle
from sograb_ros.grasp.register.registration import Registration
from sograb_ros.grasp.register.surface import Surface, surfaces_of
from sograb_ros.grasp.scan import Scan
from sograb_ros.neighbours import Tree
from sograb_ros.threads import one_blas_thread, side_by_side

_PATCHES = 3000  # of each scan, in all of its views
_LEAST_POINTS = 300  # a scan with fewer cannot fix even the softest modes
_SHAPE_ERRORS = 0.01, 0.04  # of the size, in a width: that of a mesh, and of a guessed shape
_NEED_MODULUS = ("energy_mj", "stress_p99_kpa", "force_n")
# The widest margin at which a figure is still given: as a share of it, or else in its own unit.
_WIDEST = {
    "max_mm": (1.0, 1.0),
    "strain_rms": (1.0, 0.02),
    "energy_mj": (1.0, 0.0),
    "stress_p99_kpa": (1.0, 0.0),
    "force_n": (0.35, 0.0),
}
_LEAST_TOUCHED = 0.6  # of the loads; less lies at the fingers if they were somewhere else


def fit_body(
    mesh: trimesh.Trimesh | None,
    before: Scan,
    after: Scan,
    found: Comparison,
    material: Material | None = None,
    fingers: Fingers | None = None,
) -> BodyFit:
    """Fit a mesh (m, in any pose) to two scans that `compare` has seen. A refusal is a result.

    With no mesh, the shape is guessed from the first scan.
    """
    return fit_scans(
        mesh, replace(found.registration, before=before, after=after), material, fingers
    )


@one_blas_thread()
def fit_scans(
    mesh: trimesh.Trimesh | None,
    scans: Registration,
    material: Material | None,
    fingers: Fingers | None,
    reference: Reference | None = None,
) -> BodyFit:
    """Do the same for scans that are only registered. A `reference` takes the place of a mesh."""
    material, scanned, motion = material or Material(), scans.surfaces, scans.alignment.transform
    shape = "mesh" if mesh is not None or (reference and reference.scale) else "scan"
    try:
        if scanned is None or min(len(scans.before), len(scans.after)) < _LEAST_POINTS:
            raise InputError(f"a scan has fewer than {_LEAST_POINTS} points")
        reference = reference or Reference.of(mesh, scanned[0], material.poisson, scans.turned)
        squeeze = _squeeze(reference, scans, fingers)
        estimates = figures.estimates(reference, squeeze, fingers)
        own = checks.doubts(reference.model, squeeze, estimates, scans.noise)
    except InputError as error:
        return BodyFit.refused(error.args[0], shape)
    except np.linalg.LinAlgError:
        return BodyFit.refused("the scans do not determine a fit", shape)

    model, doubts = reference.model, (*reference.doubts, *own)
    missing = _missing(estimates, material, reference, squeeze, bool(doubts))
    # A free squeeze by ε has principal strains of ε, νε and νε.
    squeezed = estimates["strain_rms"].value / math.hypot(1, model.poisson, model.poisson)
    factors = {
        name: (material.modulus_at(squeezed) or 0) if name in _NEED_MODULUS else 1
        for name in FIGURES
        if name not in missing
    }
    values = {name: round(times * estimates[name].value, 9) for name, times in factors.items()}
    margins = {name: times * estimates[name].margin for name, times in factors.items()}
    for name in margins.keys() & _NEED_MODULUS:
        margins[name] = math.hypot(margins[name], material.error * values[name])
    return BodyFit(
        values=values,
        margins=margins,
        missing=missing,
        warnings=doubts,
        shape=shape,
        seen=float(np.average(squeeze.seen, weights=model.areas)),
        residual_mm=1000 * checks.residual(squeeze),
        scale=reference.scale,
        surface=_surface(reference, squeeze, factors.get("stress_p99_kpa", math.nan)),
        reference=reference,
        warp=_warp(reference, squeeze, scanned[0], motion) if checks.holds(own) else None,
    )


def _squeeze(reference: Reference, scans: Registration, fingers: Fingers | None) -> Squeeze:
    model, motion = reference.model, scans.alignment.transform

    def paired(old: Scan, new: Scan, share: float) -> Pair:
        return Pair(model, *surfaces_of(old, new, int(share * _PATCHES), motion), reference.pose)

    each = by_camera(scans.old.scan, scans.new.scan, motion)
    pairs = side_by_side(paired, *zip(*each, strict=True))
    moved, turn = model.size, 1.0  # bare points may be in any frame, so no error is sure to cancel
    if len(scans.before.cameras) and len(scans.after.cameras):
        # In the first camera's view, since it is the camera that may have moved.
        first, last = scans.before.cameras[0], scans.after.cameras[0]
        seen = np.linalg.inv(first) @ motion @ last
        centre = transform_points(np.linalg.inv(last), scans.after.points.mean(axis=0))
        moved = float(np.linalg.norm(transform_points(seen, centre) - centre))
        turn = turn_angle(seen)
    cameras = [(pair, Errors(pair, model.size, moved, turn)) for pair in pairs]
    error = _SHAPE_ERRORS[reference.scale is None] * model.size
    return fit_squeeze(model, cameras, reference.pose @ motion, fingers, error)


def _missing(
    estimates: dict[str, Estimate],
    material: Material,
    reference: Reference,
    squeeze: Squeeze,
    doubted: bool,
) -> dict[str, str]:
    """Return why each figure is withheld. Of several reasons, the last is the most basic."""
    missing = {
        name: "the deformation is too small, or too hidden, for the scans to determine it"
        for name, (share, least) in _WIDEST.items()
        if name in estimates and estimates[name].margin > max(share * estimates[name].value, least)
    }
    sizes = reference.model.patches @ np.linalg.norm(squeeze.loads[0], axis=1)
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
    if reference.scale is None:
        missing |= dict.fromkeys(_NEED_MODULUS, "it needs the object's mesh")
    return {name: missing[name] for name in FIGURES if name in missing}


def _surface(reference: Reference, squeeze: Squeeze, modulus: float) -> BodySurface:
    model, to_scan = reference.model, np.linalg.inv(reference.pose)
    start, rest = model.drawn.points, model.surface.points
    back = rigid_part(rest, squeeze.points, model.areas)
    end = transform_points(back, start + model.drawn.values @ squeeze.field)
    strains = model.drawn.strains(model.linear_field(squeeze.weights[0]))
    return BodySurface(
        vertices=transform_points(to_scan, end),
        triangles=model.triangles,
        displacement=(end - start) @ to_scan[:3, :3].T,
        strain=figures.strain_sizes(strains),
        stress_kpa=modulus * figures.von_mises(strains, model.poisson) / 1000,
        seen=squeeze.seen[Tree(rest).nearest(start)[1]],
    )


def _warp(reference: Reference, squeeze: Squeeze, scan: Surface, motion: Array) -> Warp:
    """Return where the fit takes each point of the first scan."""
    model, (points, normals) = reference.model, scan.moved(reference.pose)
    rest = model.surface.points
    moved = points + holders(model, points, normals) @ (squeeze.points - rest)
    back, to_first = rigid_part(rest, squeeze.points, model.areas), np.linalg.inv(reference.pose)
    to_second = motion @ np.linalg.inv(squeeze.pose)
    return Warp(
        shifts=(transform_points(to_second, moved) - scan.points)[scan.patch_of],
        outwards=dot(transform_points(back, moved) - points, normals).round(9)[scan.patch_of],
        frame=to_first @ back @ np.linalg.inv(to_second),
        swell=squeeze.swell,
    )
