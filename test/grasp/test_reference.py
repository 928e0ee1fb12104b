"""The reference squeeze, from the printed files to the report, on simulated cameras."""

import json
from functools import cache

import numpy as np
import pytest
import trimesh
from body import truths
from PIL import Image
from report.grasp_runs import draw_scores, seeded, write_run

from sograb_ros.grasp.settings import NoiseFloor
from sograb_ros.runs.rig import load_rig
from sograb_ros.settings import load_settings
from sograb_ros.sim.camera import RayCamera
from sograb_ros.sim.world import BLACK, WHITE, Surface


@cache
def scans(name, clip_file, count=2):
    """Scan the printed ring, then bent in its clip by beam theory. Give each view with its lens."""
    rig, clip = load_rig(name), trimesh.load(clip_file)
    ring, found = truths.ring(0.006, wall=0.005, height=0.02), {}
    lenses = list(map(rig.cameras.get, rig.grasp.cameras))
    cameras = [
        RayCamera(lens.pose(), lens.width, lens.height, lens.fov, rig.sim.sensor, serial)
        for serial, lens in enumerate(lenses)
    ]
    for number in range(count):
        place = truths.ORIGIN + np.array([0.003 * number, -0.002 * number, 0])
        jaws = Surface(clip.vertices / 1000 + place, clip.faces, BLACK)
        scenes = {
            f"alone{number}": [Surface(ring.before + place, ring.triangles, WHITE)],
            f"clipped{number}": [Surface(ring.after + place, ring.triangles, WHITE), jaws],
        }
        table = rig.sim.table_colour, rig.sim.table_grain
        for phase, (stem, scene) in enumerate(scenes.items()):
            views = [
                own.capture(scene, [number, phase, i], *table) for i, own in enumerate(cameras)
            ]
            found[stem] = list(zip(views, lenses, strict=True))
    return found


def scanned_pairs(folder, captures, scale):
    """Save the scans `scale` times too large, and return the arguments that name them."""
    arguments = []
    for stem, seen in captures.items():
        views = []
        for serial, (view, lens) in enumerate(seen):
            np.save(folder / f"{stem}_{serial}.npy", scale * view.points[..., 2])
            Image.fromarray(view.colours).save(folder / f"{stem}_{serial}.png", compress_level=1)
            pose, focal = lens.pose(), lens.width / 2 / np.tan(lens.fov / 2)
            pose[:3, 3] *= scale  # as a calibration with these cameras would find it
            optics = f"{focal},{focal},{(lens.width - 1) / 2},{(lens.height - 1) / 2}"
            files = {"file": f"{stem}_{serial}.npy", "colour": f"{stem}_{serial}.png"}
            views.append(files | {"pose": pose.tolist(), "intrinsics": optics})
        (folder / f"{stem}.json").write_text(json.dumps({"views": views}))
        arguments += [*["--reference"] * stem.startswith("alone"), folder / f"{stem}.json"]
    return arguments


def test_the_printed_pair_is_closed_and_squeezes_by_6_mm(sograb, tmp_path):
    assert sograb("objects", "--reference", "--out", tmp_path)[0] == 0
    clip, ring = map(trimesh.load, sorted(tmp_path.iterdir()))
    assert clip.is_volume
    assert ring.is_volume
    assert ring.extents == pytest.approx([55, 55, 20])
    assert 2 * np.abs(clip.vertices[:, 0]).min() == pytest.approx(49)
    assert np.unique(clip.vertices[:, 2])[1] > 20  # its bridge clears the ring


@pytest.mark.usefixtures("undrawn")
@pytest.mark.parametrize(
    ("rig", "scale", "limit"), [("sim", 1, 0.1), ("sim", 1.08, 0.1), ("sim_stereo", 1, 1)]
)
def test_a_rigs_bias_is_found_and_quoted(sograb, tmp_path, rig, scale, limit):
    sograb("objects", "--reference", "--out", printed := tmp_path.parent / "printed")
    pairs = scanned_pairs(tmp_path, scans(rig, printed / "reference-clip.stl"), scale)
    floor = tmp_path / "floor.yaml"
    status, out, errors = sograb("calibrate", *pairs, "--out", floor, "--json", "--jobs", 1)
    assert status == 0, errors
    found, warnings = json.loads(out)["reference"], " ".join(json.loads(out)["warnings"])
    assert found["bias_mm"] == pytest.approx(6 * (scale - 1), abs=0.3)  # 5 % of the squeeze
    assert found["scale"] == pytest.approx(scale, abs=0.015)
    assert ("depth scale" in warnings) == (scale != 1)
    assert limit / 10 < found["detection_mm"] < limit

    settings = {"floor": load_settings(NoiseFloor, floor).model_dump()}
    run = write_run(tmp_path / "run", draw_scores(seeded(), {"F4": 0}, 1), settings=settings)
    assert sograb("report", run, "--export", tmp_path / "paper")[0] == 0
    for text in run / "report.html", tmp_path / "paper" / "methods.txt":
        assert f"a bias of {found['bias_mm']:+.2f} mm" in text.read_text()
        assert f"detection limit was {found['detection_mm']:.2f} mm" in text.read_text()


@pytest.mark.parametrize(
    ("more", "cause"), [([], "two pairs or more"), (["--clip-mm", 56], "less than --ring-mm")]
)
def test_a_reference_that_cannot_tell_is_refused(sograb, clouds, more, cause):
    pair = clouds / "before.ply", clouds / "soft.ply"
    status, _, errors = sograb("calibrate", "--reference", *pair, *more)
    assert (status, cause in errors) == (2, True)
