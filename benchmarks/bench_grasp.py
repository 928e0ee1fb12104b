"""Time the path from four raw frames to a grasp's figures, beside plain Open3D and SciPy."""

import contextlib
import io
import json
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import open3d as o3d
import trimesh
from scipy.spatial import cKDTree

from sograb_ros import measure
from sograb_ros.geometry import Array, View, look_at, top_down, transform_points
from sograb_ros.grasp.body.build import Detail, build_model
from sograb_ros.grasp.body.material import Material
from sograb_ros.grasp.body.subject import reference_of
from sograb_ros.grasp.dcd import density_aware_chamfer
from sograb_ros.grasp.deformation.map import measure_deformation
from sograb_ros.grasp.find.finder import find_objects
from sograb_ros.grasp.objects import ObjectSpec
from sograb_ros.grasp.register.registration import register
from sograb_ros.grasp.scan import Scan
from sograb_ros.grasp.score import Outcome, grasp_score
from sograb_ros.grasp.settings import BodySettings, GraspSettings, GraspStation
from sograb_ros.grasp.shapes import object_mesh
from sograb_ros.grasp.views.captures import Captures
from sograb_ros.grasp.views.files import Reading
from sograb_ros.rig.simulation import SensorSettings
from sograb_ros.sim.camera import RayCamera
from sograb_ros.sim.world import WHITE, Surface, box_surface
from sograb_ros.threads import one_blas_thread

SETTINGS, STATION = GraspSettings(), GraspStation()
SPEC = ObjectSpec(name="bench", seed=1)
FOV = 0.82  # rad; puts about 70,000 points on the object
LIFT = 0.03  # m
SQUEEZE = np.array([0.95, 1.02, 1.0])
ESTIMATE = np.eye(4)
ESTIMATE[2, 3] = -LIFT  # what the arm's kinematics give, and here the true pose

Frames = list[list[View]]


def simulate(density: float = 1.0) -> Frames:
    """Ray-cast an object on the table, then lifted and squeezed by 5 % between black fingers."""
    mesh, origin = object_mesh(SPEC), np.array(STATION.origin)
    lifted = mesh.vertices * SQUEEZE + origin + [0, 0, LIFT]
    fingers = [
        box_surface(top_down(origin + np.array([x, 0, LIFT + 0.035])), (0.004, 0.009, 0.03))
        for x in (-0.0301, 0.0301)
    ]
    scenes = [
        [Surface(mesh.vertices + origin, mesh.faces, WHITE)],
        [Surface(lifted, mesh.faces, WHITE), *fingers],
    ]
    fov = 2 * np.arctan(np.tan(FOV / 2) / np.sqrt(density))  # zooming in puts more points on it
    poses = [
        look_at(origin + np.array([0, y, 0.43]), origin + np.array([0, 0, LIFT]))
        for y in (0.42, -0.42)
    ]
    cameras = [RayCamera(pose, 1944, 1200, fov, SensorSettings()) for pose in poses]
    return [
        [camera.capture(scene, (i, j)) for j, camera in enumerate(cameras)]
        for i, scene in enumerate(scenes)
    ]


def ours(captures: Frames) -> tuple[float, Scan, Scan, Array]:
    """Fuse, filter, align and score with the defaults. Return the DCD, the scans and the pose."""
    views = Captures.read(captures, Reading(box=STATION.workspace))
    before, after = find_objects(views, SETTINGS.filter)
    registration = register(before, after, ESTIMATE, SETTINGS)
    pose = registration.alignment.transform
    moved = after.moved_points(pose)
    dcd = density_aware_chamfer(before.points, moved, SETTINGS.dcd)
    grasp_score(Outcome.SUCCESS, dcd)
    return dcd, before, after, pose


def baseline(captures: Frames) -> float:
    """Do the same job with plain Open3D, and SciPy's k-d tree on every core."""
    before, after = map(_open3d_cloud, captures)
    icp = o3d.pipelines.registration.registration_icp(after, before, 10000, ESTIMATE)
    first, second = (
        np.asarray(before.points),
        np.asarray(after.transform(icp.transformation).points),
    )
    return _plain_dcd(first, second, lambda targets: partial(cKDTree(targets).query, workers=-1))


def _open3d_cloud(views: list[View]) -> o3d.geometry.PointCloud:
    merged, filters = o3d.geometry.PointCloud(), SETTINGS.filter
    for view in views:
        cloud = o3d.geometry.PointCloud()
        cloud.points = o3d.utility.Vector3dVector(view.points.reshape(-1, 3).astype(float))
        cloud.colors = o3d.utility.Vector3dVector(view.colours.reshape(-1, 3) / 255)
        merged += cloud.remove_non_finite_points().transform(view.pose)
    box = o3d.geometry.AxisAlignedBoundingBox(STATION.workspace.low, STATION.workspace.high)
    merged = merged.crop(box)
    bright = np.linalg.norm(merged.colors, axis=1) > filters.colour_tolerance * np.sqrt(3)
    merged = merged.select_by_index(np.flatnonzero(bright))
    return merged.remove_statistical_outlier(
        filters.outlier_neighbours, filters.outlier_deviations
    )[0]


def _plain_dcd(first: Array, second: Array, searcher: Callable[[Array], Any]) -> float:
    terms = []
    for queries, targets in [(first, second), (second, first)]:
        gaps, nearest = searcher(targets)(queries)
        likeness = np.exp(-SETTINGS.dcd.alpha * 1000 * gaps) / np.bincount(nearest)[nearest]
        terms.append(1 - likeness.mean())
    return float(np.mean(terms))


def m3c2(before: Array, after: Array) -> Array:
    """Run py4dgeo's M3C2 at every point of AFTER, with radii like those of our patches."""
    # py4dgeo logs to standard output, and to a file in the working folder.
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        contextlib.redirect_stdout(io.StringIO()),
    ):
        import py4dgeo

        epochs = (py4dgeo.Epoch(before), py4dgeo.Epoch(after))
        radii = {"normal_radii": [0.0015], "cyl_radius": 0.001, "max_distance": 0.01}
        return py4dgeo.M3C2(epochs=epochs, corepoints=after, **radii).run()[0]


def side_by_side(*jobs: Callable[[], Any], rounds: int = 5) -> list[float]:
    """Return each job's median wall time (s), taking turns, after one round to warm up."""
    times = np.empty((rounds + 1, len(jobs)))
    for turn, index in np.ndindex(times.shape):
        start = time.perf_counter()
        jobs[index]()
        times[turn, index] = time.perf_counter() - start
    return [round(float(median), 4) for median in np.median(times[1:], axis=0)]


def _measurement(captures: Frames) -> None:
    """Give every figure, with the object's mesh. Its model is built in the round that warms up."""
    settings = GraspSettings(body=BodySettings(objects=(SPEC,)))
    labels = {"object": SPEC.name}
    measure(*captures, box=STATION.workspace, init=ESTIMATE, settings=settings, labels=labels)


def _model(mesh: trimesh.Trimesh) -> None:
    with one_blas_thread():
        build_model(trimesh.Trimesh(mesh.vertices, mesh.faces), Material().poisson, Detail())


def _beside_a_busy_core(job: Callable[[], Any]) -> None:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
        try:
            job()
        finally:
            busy.kill()


def _peak_mb(job: Callable[[], Any]) -> float:
    """Return the most memory that a job holds in arrays at once, beyond its input."""
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return round(peak / 1e6, 1)


def _growth(name: str, job: Callable[[Any], Any], *inputs: Any) -> dict[str, float]:
    """Compare a job on an input and on one that is ten times as large."""
    jobs = [partial(job, each) for each in inputs]
    (short, long), (small, large) = side_by_side(*jobs, rounds=3), map(_peak_mb, jobs)
    return {
        f"{name}_peak_mb": small,
        f"{name}_10x_time_growth": round(long / short, 2),
        f"{name}_10x_memory_growth": round(large / small, 2),
    }


def run() -> dict[str, Any]:
    """Return the figures for `build/bench.json`. The frames are simulated."""
    captures, dense = simulate(), simulate(density=10)
    dcd, before, after, pose = ours(captures)
    from pykdtree.kdtree import KDTree  # after the product's first search sets how its threads wait

    clouds = before.points, after.moved_points(pose)
    lowered = transform_points(ESTIMATE, after.points)
    jobs = {
        "grasp_baseline_seconds": partial(baseline, captures),
        "grasp_seconds": partial(ours, captures),
        "grasp_measurement_seconds": partial(_measurement, captures),
        "grasp_busy_measurement_seconds": partial(
            _beside_a_busy_core, partial(_measurement, captures)
        ),
        "mesh_model_seconds": partial(_model, object_mesh(SPEC)),
        "scan_model_seconds": partial(reference_of, BodySettings(), {}, before),
    }
    # Many rounds, since a shared machine slows down for seconds at a time.
    seconds = dict(zip(jobs, side_by_side(*jobs.values(), rounds=9), strict=True))
    dcd_s, pykdtree_s = side_by_side(
        lambda: density_aware_chamfer(*clouds, SETTINGS.dcd),
        lambda: _plain_dcd(*clouds, lambda targets: KDTree(targets).query),
    )
    map_s, m3c2_s = side_by_side(
        lambda: measure_deformation(before, after, pose, SETTINGS.deformation),
        lambda: m3c2(*(cloud.astype(float) for cloud in clouds)),
    )
    meshes = [object_mesh(SPEC, segments) for segments in (2048, 20_480)]
    return {
        "grasp_speedup": round(seconds["grasp_baseline_seconds"] / seconds["grasp_seconds"], 2),
        **seconds,
        "grasp_dcd": round(dcd, 4),
        "grasp_baseline_dcd": round(baseline(captures), 4),
        "grasp_true_pose_dcd": round(
            density_aware_chamfer(before.points, lowered, SETTINGS.dcd), 4
        ),
        "grasp_points": [len(before), len(after)],
        "grasp_dcd_alone_seconds": dcd_s,
        "grasp_dcd_pykdtree_seconds": pykdtree_s,
        "grasp_deformation_seconds": map_s,
        "grasp_m3c2_seconds": m3c2_s,
        "grasp_10x_points": [len(scan) for scan in ours(dense)[1:3]],
        **_growth("grasp", _measurement, captures, dense),
        "model_triangles": [len(mesh.faces) for mesh in meshes],
        **_growth("model", _model, *meshes),
    }


if __name__ == "__main__":
    print(json.dumps(run(), indent=2))
