"""Whole frames of real depth cameras, and cameras' and meshes' files as they are saved."""

import csv
import json
import re
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from grasp import real_pairs, squeezes
from grasp.judging import real_overlaps

import sograb_ros
from sograb_ros.geometry import transform_points
from sograb_ros.grasp.scan import Scan


@pytest.mark.parametrize("index", range(12))
def test_a_pixel_finds_the_object_in_both_frames(shared_data, index):
    row = real_pairs.pairs(shared_data / "rgbd")[index]
    before, after = real_overlaps(shared_data / "rgbd", row)[0]
    assert after.iou >= 0.85
    # The block's first mask leaves out a face that is lost in glare.
    assert before.iou >= 0.85 or (row["object"] == "block" and before.missed < 0.02)


@pytest.mark.parametrize(("index", "degrees"), [(0, 66), (5, 66), (5, 150)])
def test_a_slide_and_a_turn_are_found_with_no_estimate(shared_data, index, degrees):
    row = real_pairs.pairs(shared_data / "rgbd")[index]
    scans = real_overlaps(shared_data / "rgbd", row)[1]
    before, after = (Scan(scan.points, scan.colours, found=True) for scan in scans)
    still = np.array(sograb_ros.measure(before, after).transform)
    motion = squeezes.pose((0, 0, degrees), (0.032, 0, 0), after.points.mean(axis=0))
    moved = replace(after, points=after.moved_points(motion))
    error = np.array(sograb_ros.measure(before, moved).transform) @ motion - still
    assert np.linalg.norm(transform_points(error, after.points), axis=1).mean() < 0.003


CAUSES = {
    "inverse_": "inverted",
    "link_": "camera_link",
    "opengl_": "OpenGL",
    "K_530x300": "another (resolution|size)",
}


@pytest.mark.parametrize("index", range(29))
def test_each_file_gives_its_right_value_or_names_the_cause(
    shared_data, sograb, index, monkeypatch, tmp_path, no_reports
):
    monkeypatch.chdir(shared_data.parent / "cases" / "depth")
    with Path("README.md").open(encoding="utf-8") as file:
        row = [line.split(" | ") for line in file if "`sograb " in line and line[0] == "|"][index]
    arguments, right = shlex.split(row[1].strip("`"))[1:], float(row[3].split()[0])
    if arguments[0] == "replay":
        status, _, errors = sograb(*arguments[:-1], tmp_path / "out")
        with (tmp_path / "out" / "results.csv").open(encoding="utf-8-sig") as file:
            mean = float(next(csv.DictReader(file))["deformation_mean_mm"])
    else:
        status, printed, errors = sograb(*arguments, "--json")
        if cause := next((cause for name, cause in CAUSES.items() if name in row[0]), None):
            assert status == 2
            assert re.search(cause, errors)
            return
        found = json.loads(printed)
        mean = found["deformation_mm"]["mean"]
        if "--mesh" in arguments:
            mean = found["body"]["mean_mm"]
        if "ball/" in row[0]:  # it is no elastic squeeze, so the two meshes need only agree
            plain = sograb(*arguments[:-1], "meshes/ball/ball.stl", "--json")[1]
            right = json.loads(plain)["body"]["mean_mm"]
    assert (status, mean) == (0, pytest.approx(right, rel=0.05)), errors
