"""Which shape, material and fingers a trial has, from its labels and the settings."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sograb_ros.errors import InputError
from sograb_ros.geometry import top_down
from sograb_ros.grasp.body.fingers import Fingers
from sograb_ros.grasp.body.material import Material
from sograb_ros.grasp.body.result import BodyFit
from sograb_ros.grasp.objects import ObjectSpec
from sograb_ros.grasp.protocol.aiming import centring
from sograb_ros.grasp.register.registration import Registration, surface_of
from sograb_ros.grasp.scan import Scan
from sograb_ros.grasp.settings import BodySettings

if TYPE_CHECKING:  # trimesh and Open3D take seconds to load, and the fusion node needs neither
    import trimesh

    from sograb_ros.grasp.body.reference import Reference


def fit_trial(
    settings: BodySettings,
    labels: Mapping[str, Any],
    scans: Registration,
    reference: "Reference | None" = None,
) -> BodyFit | None:
    """Return the fit, or None if it is turned off. No fault here costs the score."""
    if not settings.fit:
        return None
    try:
        mesh = None if reference else mesh_of(settings, labels)
        material = material_of(settings, labels)
    except InputError as error:
        return BodyFit.refused(str(error))
    from sograb_ros.grasp.body.fit import fit_scans

    return fit_scans(mesh, scans, material, fingers_of(settings, labels, scans.before), reference)


def reference_of(
    settings: BodySettings, labels: Mapping[str, Any], before: Scan
) -> "Reference | None":
    """Do the part of the fit that needs only the first scan. The fit itself reports any fault."""
    if settings.fit and (surface := surface_of(before)):
        from sograb_ros.grasp.body.reference import Reference

        with suppress(InputError, np.linalg.LinAlgError):
            poisson = material_of(settings, labels).poisson
            return Reference.of(mesh_of(settings, labels), surface, poisson)
    return None


def fingers_of(
    settings: BodySettings, labels: Mapping[str, Any], before: Scan, lifted: bool = True
) -> Fingers | None:
    """Return where parallel fingers were in the grasped capture, or the squeezed one, if known."""
    settings = settings if lifted else settings.unlifted()
    if not settings.tcp or labels.get("gripper") in settings.not_parallel:
        return None
    spec = _spec(settings, labels)
    yaw = spec.yaw_deg if spec and spec.yaw_deg is not None else settings.tcp[3]
    pose = top_down(settings.tcp[:3], math.radians(yaw))
    if settings.centred_band:
        pose[:3, 3] += centring(before, pose, settings.centred_band)
    lift = math.inf if settings.lift is None else settings.lift
    if isinstance(give := settings.finger_give, dict):
        give = give.get(labels.get("gripper", ""), math.inf)
    is_read = labels.get("gripper") not in settings.rough_openings
    opening = settings.opening if settings.opening and is_read else math.nan
    return Fingers(pose, settings.finger_width, settings.finger_reach, lift, opening, give)


def check_subject(settings: BodySettings) -> None:
    """Refuse a material with no mesh, and files that cannot be read, for a grasp with no labels."""
    if settings.mesh:
        mesh_of(settings, {}), material_of(settings, {})
    elif settings.hardness or settings.modulus_kpa or settings.foam_fit:
        raise InputError("stress and force need the object's shape; give --mesh")


def mesh_of(settings: BodySettings, labels: Mapping[str, Any]) -> "trimesh.Trimesh | None":
    """Return the mesh (m) that a sheet's row names, or else the settings, or else the plan."""
    if path := labels.get("mesh") or settings.mesh:
        from sograb_ros.meshes import read_mesh

        return read_mesh(Path(path), settings.mesh_units)
    if (spec := _spec(settings, labels)) and spec.has_shape:
        from sograb_ros.grasp.shapes import object_mesh

        return object_mesh(spec)
    return None


def material_of(settings: BodySettings, labels: Mapping[str, Any]) -> Material:
    """Return the material that the settings give, or else the object, or else the trial."""
    spec = _spec(settings, labels)
    if settings.hardness or settings.modulus_kpa or settings.foam_fit:
        material = Material.of(settings.hardness, settings.modulus_kpa, settings.foam_fit)
    elif spec and (spec.modulus_kpa or spec.foam_fit):
        material = Material.of(None, spec.modulus_kpa, spec.foam_fit)
    else:
        material = Material.of(labels.get("hardness"), labels.get("modulus_kpa"))
    return material if settings.poisson is None else replace(material, poisson=settings.poisson)


def _spec(settings: BodySettings, labels: Mapping[str, Any]) -> ObjectSpec | None:
    return next((spec for spec in settings.objects if spec.name == labels.get("object")), None)
