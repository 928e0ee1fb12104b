"""The object is found in whole frames, and the simulator's own masks say whether rightly."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
import yaml
from grasp import squeezes
from grasp.judging import Overlap, Verdict
from grasp.scenes import FLAWLESS, TABLES, scene
from PIL import Image
from scipy import ndimage

import sograb_ros
from sograb_ros.errors import InputError
from sograb_ros.geometry import look_at, top_down, transform_points
from sograb_ros.grasp.body.fingers import Fingers
from sograb_ros.grasp.find.finder import find_object
from sograb_ros.grasp.scan import Edge
from sograb_ros.grasp.settings import FilterSettings
from sograb_ros.rig.simulation import SensorSettings
from sograb_ros.sim.camera import RayCamera
from sograb_ros.sim.world import BLACK, Surface, box_surface

BLOCK, GREEN, WOOD = squeezes.shape("block"), (60, 150, 80), TABLES["wood"]
PLACE = np.array([0.5, 0, BLOCK.extents[2] / 2])
POSE, SIZE, FOV, LIFT = look_at((0.53, 0.35, 0.3), PLACE), (320, 240), 0.6, 0.02
DEFAULTS = FilterSettings()


def block(colour=GREEN, shift=(0, 0, 0)):
    return Surface(BLOCK.vertices + PLACE + shift, BLOCK.faces, colour)


def fingers(colour):
    """Two fingers on the lifted block, whose tips reach 5 mm below its middle."""
    offsets = [(side * (BLOCK.extents[0] / 2 + 0.004), 0, LIFT + 0.035) for side in (1, -1)]
    frames = [squeezes.pose(shift=PLACE + offset) for offset in offsets]
    return [box_surface(frame, (0.004, 0.009, 0.04), colour) for frame in frames]


def shot(things, seed=0, sensor=None):
    """Return a view of some things on a wooden table, and the first one's pixels."""
    camera = RayCamera(POSE, *SIZE, FOV, sensor or SensorSettings(depth_noise=0.0002))
    return camera.capture(things, seed, WOOD, 0.2), camera.trace(things, POSE)[2] == 1


def overlap(view, scan, true):
    return Overlap.of([view], scan.masks, [true])


def pixel_on(mask):
    return tuple(int(each) for each in ndimage.center_of_mass(mask)[::-1])


@pytest.mark.parametrize("seed", range(60, 68))
def test_a_random_scene_is_found_rightly_or_warned_of(seed):
    verdict = Verdict.of(made := scene(seed))
    assert not verdict.refusal, made.description
    assert verdict.found_right or verdict.doubts_the_finding, made.description


@pytest.mark.parametrize("colour", [GREEN, BLACK, (40, 35, 50), WOOD])
def test_an_object_of_any_colour_stays_and_the_fingers_go(colour):
    view, true = shot([block(colour)])
    first = find_object([view], None, DEFAULTS)
    assert overlap(view, first, true).iou > 0.9
    view, true = shot([block(colour, (0, 0, LIFT)), *fingers((200, 200, 210))], 1)
    found = overlap(view, find_object([view], None, DEFAULTS, first), true)
    assert (found.iou > 0.9, found.foreign) == (True, 0)


def test_black_ears_stay_on_an_object_that_stands():
    places = [np.add(PLACE, (side * 0.024, 0, 0.024)) for side in (1, -1)]
    ears = [box_surface(squeezes.pose(shift=at), (0.004, 0.009, 0.012), BLACK) for at in places]
    found = find_object([shot([block(), *ears])[0]], None, DEFAULTS)
    assert found.points[:, 2].max() == pytest.approx(PLACE[2] + 0.036, abs=0.001)


def test_fingers_of_the_objects_own_colour_go_where_their_place_is_known():
    first = find_object([shot([block()])[0]], None, DEFAULTS)
    tcp = top_down(np.add(PLACE, (0, 0, LIFT)), np.pi / 2)
    view, true = shot([block(shift=(0, 0, LIFT)), *fingers(GREEN)], 1)
    held = find_object([view], None, DEFAULTS, first, fingers=Fingers(tcp, 0.018, 0.005, LIFT))
    found = overlap(view, held, true)
    assert found.iou > 0.85
    assert found.foreign < 0.005


def test_a_low_palm_of_another_colour_costs_none_of_the_object():
    first = find_object([shot([block()])[0]], None, DEFAULTS)
    tcp = top_down(np.add(PLACE, (0, 0, LIFT)), np.pi / 2)
    above = squeezes.pose(shift=np.add(PLACE, (0, 0, LIFT + 0.035)))
    palm = box_surface(above, (0.04, 0.008, 0.01), BLACK)
    view, true = shot([block(shift=(0, 0, LIFT)), palm, *fingers(BLACK)], 1)
    held = find_object([view], None, DEFAULTS, first, fingers=Fingers(tcp, 0.018, 0.005, LIFT))
    assert overlap(view, held, true).iou > 0.9


def test_several_things_are_listed_and_each_listed_pixel_finds_its_own():
    things = [block(), block((200, 60, 50), (0.09, 0, 0))]
    view, truths = shot(things)[0], [shot(things)[1], shot(things[::-1])[1]]
    with pytest.raises(InputError, match="several things") as refusal:
        sograb_ros.measure([view], [shot(things, 1)[0]])
    pixels = [tuple(map(int, at)) for at in re.findall(r"--at (\d+),(\d+)", str(refusal.value))]
    for true in truths:
        (at,) = [(u, v) for u, v in pixels if true[v, u]]
        assert overlap(view, find_object([view], None, FilterSettings(at=at)), true).iou > 0.9


def test_on_a_rig_the_object_is_what_stands_at_the_station():
    larger = Surface(
        1.3 * BLOCK.vertices + 1.3 * PLACE * (0, 0, 1) + (0.6, 0, 0), BLOCK.faces, GREEN
    )
    view, true = shot([block(), larger])
    found = find_object([view], None, FilterSettings(station=(0.5, 0, 0)))
    assert overlap(view, found, true).iou > 0.9


@pytest.mark.parametrize(
    ("things", "at", "cause"),
    [
        ([], None, "no object was found"),
        ([], (160, 120), "on the table"),
        ([block()], (20, 220), "on the table.*choose one: --at"),
        ([block()], (120, 300), "outside the 320x240 image"),
    ],
)
def test_a_table_is_never_scored(things, at, cause):
    with pytest.raises(InputError, match=cause):
        sograb_ros.measure([shot(things)[0]], [shot(things, 1)[0]], at=at)


def test_the_same_capture_twice_is_the_same_object_twice():
    view, true = shot([block(shift=(0, 0, LIFT)), *fingers(BLACK)])
    found = sograb_ros.measure([view], [replace(view)], at=pixel_on(true))
    assert np.array_equal(found.scans.before.points, found.scans.after.points)
    assert found.dcd == pytest.approx(0, abs=1e-6)


def test_flying_pixels_are_dropped():
    view = shot([block(shift=(0, 0, LIFT))], sensor=replace_flaws(flying_pixels=1))[0]
    found = find_object([view], None, FilterSettings(outlier_neighbours=0))
    whole = transform_points(POSE, view.points.reshape(-1, 3))
    strays = [
        np.sum((points[:, 2] > 0.002) & (off_the_block(points) > 0.002))
        for points in (whole, found.points)
    ]
    assert strays[0] > 50
    assert strays[1] <= strays[0] / 20


def replace_flaws(**flaws):
    return FLAWLESS.model_copy(update=flaws)


def off_the_block(points):
    offsets = np.abs(points - PLACE - (0, 0, LIFT)) - BLOCK.extents / 2
    return np.linalg.norm(offsets.clip(0), axis=1)


def test_an_outline_is_hidden_only_where_something_stands_before_it():
    first = find_object([shot([block()])[0]], None, DEFAULTS)
    post = box_surface(squeezes.pose(shift=(0.5, 0.05, 0.06)), (0.004, 0.004, 0.06), (230, 40, 40))
    held = find_object([shot([block(shift=(0, 0, LIFT)), post], 1)[0]], None, DEFAULTS, first)
    aside = np.abs(held.points[:, 0] - 0.497)  # m from the post's shadow
    assert np.mean(held.edges[(aside < 0.008) & (held.edges > 0)] == Edge.HIDDEN) > 0.8
    assert np.mean(held.edges[(aside > 0.012) & (held.edges > 0)] == Edge.OWN) > 0.9


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Two blocks, of which one is then lifted, as depth and colour images. Return its pixel."""
    monkeypatch.chdir(tmp_path)
    other, focal = block((200, 60, 50), (0.09, 0, 0)), SIZE[0] / 2 / np.tan(FOV / 2)
    held = [block(shift=(0, 0, LIFT)), other, *fingers(BLACK)]
    for name, (view, _) in ("before", first := shot([block(), other])), ("after", shot(held, 1)):
        depth = np.nan_to_num(view.points[..., 2] * 1e4).round().astype(np.uint16)
        Image.fromarray(depth).save(f"{name}.png")
        Image.fromarray(view.colours).save(f"{name}_rgb.png")
        listed = {"intrinsics": f"{focal},{focal},159.5,119.5", "depth_scale": 0.0001}
        listed["views"] = [
            {"file": f"{name}.png", "colour": f"{name}_rgb.png", "pose": POSE.tolist()}
        ]
        (tmp_path / f"{name}.yaml").write_text(yaml.safe_dump(listed))
    return "{},{}".format(*pixel_on(first[1]))


def test_saved_masks_give_the_same_score_and_a_corrected_one_is_not_overwritten(sograb, files):
    preview = "preview", "before.yaml", "after.yaml", "--at", files, "--save-masks", "masks"
    assert sograb(*preview)[0] == 0
    found = json.loads(sograb("score", "before.yaml", "after.yaml", "--at", files, "--json")[1])
    masks = "masks/before_0.png", "masks/after_0.png"
    again = json.loads(sograb("score", "before.yaml", "after.yaml", "--mask", *masks, "--json")[1])
    assert again["dcd"] == pytest.approx(found["dcd"], abs=0.002)
    assert found["deformation_mm"]["mean"] < 0.1

    corrected = Image.open(masks[0]).rotate(1)
    corrected.save(masks[0])
    status, _, errors = sograb(*preview)
    assert (status, "has been changed since" in errors) == (2, True)
    assert np.array_equal(Image.open(masks[0]), corrected)


def test_a_sheet_gives_each_row_its_pixel(sograb, files, tmp_path, no_reports):
    row = "before.yaml,after.yaml,yes"
    (tmp_path / "sheet.csv").write_text(f'before,after,outcome,At\n{row},"{files}"\n{row},')
    status, _, errors = sograb("rescore", "sheet.csv", "--out", "out", "--jobs", 1)
    assert (status, "1 of 2 trials have no score" in errors) == (2, True)
    assert "several things" in (tmp_path / "out" / "results.csv").read_text("utf-8").splitlines()[2]
