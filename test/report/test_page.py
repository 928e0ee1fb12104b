"""What a page holds: one colour scale, and no more than its limit."""

import base64
import io
import re

import numpy as np
import pytest
import trimesh
from PIL import Image
from report.grasp_runs import add_map, seeded, write_run

from sograb_ros.grasp.body.picture import body_png
from sograb_ros.grasp.body.result import BodySurface
from sograb_ros.limits import MAX_REPORT_BYTES
from sograb_ros.pages.page import Gallery, Picture, Section, Table, write_page
from sograb_ros.report.write import write_report
from sograb_ros.suites.grasp.report.scores import Score


def test_a_small_deformation_looks_paler_than_a_large_one(tmp_path):
    run = write_run(tmp_path / "run", [Score(0.9, gripper="soft"), Score(0.7, gripper="hard")])
    for trial, bulge in ("00001", 0.00045), ("00002", 0.0011):  # alone, the first is the redder
        add_map(run / "trials" / trial, bulge)
    write_report([run], tmp_path / "r.html")
    redness = {}
    for data, name in re.findall(
        r'png;base64,([^"]*)" alt="(\w+)', (tmp_path / "r.html").read_text()
    ):
        pixels = np.array(Image.open(io.BytesIO(base64.b64decode(data))).convert("RGB"), float)
        redness[name] = (pixels[:200, :, 0] - pixels[:200, :, 2]).mean()
    assert redness["hard"] > 1.5 * redness["soft"] > 0


def test_a_bodys_picture_is_darker_where_it_is_strained_and_grey_where_it_is_inferred():
    ball = trimesh.creation.icosphere(3, 0.02)
    top = ball.vertices[:, 2] > 0.01
    body = BodySurface(ball.vertices, ball.faces, 0 * ball.vertices, 0.05 * top, 0.0 * top, top)
    pixels = np.array(Image.open(io.BytesIO(body_png(body))).convert("RGB"), float)
    upper, lower = pixels[50:70].mean(axis=0), pixels[190:210].mean(axis=0)
    assert upper[130] == pytest.approx((98, 14, 84), abs=25)
    assert lower[130] == pytest.approx((250, 246, 214), abs=25)
    assert upper[650] == pytest.approx((120, 178, 214), abs=25)
    assert lower[650] == pytest.approx((170, 170, 170), abs=25)


def test_a_page_stays_under_its_limit_and_links_the_pictures_that_it_leaves_out(tmp_path):
    picture = tmp_path / "a #1.png"
    picture.write_bytes(seeded().bytes(40_000))
    gallery = Gallery([Picture(picture, f"trial {number}") for number in range(900)])
    table = Table(("Trial", "Warning"), [(number, "word " * 3000) for number in range(9000)])
    write_page(tmp_path / "out" / "r.html", "Large", [Section("All", [gallery, table])])
    page = (tmp_path / "out" / "r.html").read_text()
    assert len(page.encode()) < MAX_REPORT_BYTES
    assert page.count("data:image/png") > 20
    assert page.count('href="../a%20%231.png"') > 100
    assert re.search(r"the first \d+ of 9000", page)
