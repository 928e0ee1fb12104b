import math
import re

import numpy as np
import pytest
from cloth.photos import as_photo
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg

from sograb_ros.cloth.plate_pdf import sheet_pages, write_plate_pdf
from sograb_ros.cloth.properties import choose_plate, drape_stiffness, elasticity, friction
from sograb_ros.cloth.scale import measure_scale
from sograb_ros.errors import InputError

lengths = st.floats(0.05, 3)


@given(lengths, lengths, st.floats(0, 1))
def test_stiffness_runs_from_the_plates_area_to_the_cloths(a, b, share):
    plate = 0.6 * min(a, b)
    area = (1 - share) * math.pi * plate**2 / 4 + share * a * b
    assert drape_stiffness(area, (a, b), plate) == pytest.approx(share, abs=1e-9)


@given(st.floats(0.01, 1.5), lengths)
def test_friction_is_the_tangent_of_the_angle(angle, length):
    assert friction(length * math.sin(angle), length) == pytest.approx(math.tan(angle))


@given(lengths, st.floats(0, 2))
def test_elasticity_is_the_strain(rest, strain):
    assert elasticity(rest, rest * (1 + strain)) == pytest.approx(strain, abs=1e-9)


@given(lengths, lengths)
def test_folding_keeps_the_area_and_stops_at_50_cm(a, b):
    choice = choose_plate((a, b))
    assert math.prod(choice.size) * 2**choice.halvings == pytest.approx(a * b)
    assert choice.diameter == pytest.approx(0.6 * min(choice.size))
    assert max(choice.size) <= 0.5
    assert (choice.halvings == 0) == (max(a, b) <= 0.5)


@pytest.mark.parametrize(
    ("function", "arguments", "cause"),
    [
        (drape_stiffness, (0.03, (0.17, 0.23), 0.2), "smaller than the cloth's short edge"),
        (drape_stiffness, (0.004, (0.17, 0.23), 0.1), "between the plate's"),
        (drape_stiffness, (0.042, (0.17, 0.23), 0.1), r"flat cloth's \(391"),
        (friction, (0.7, 0.6), "less than its length"),
        (friction, (0.6, 0.6), "less than its length"),
        (friction, (math.nan, 0.6), "above 0"),
        (elasticity, (0.2, 0.04), "not the increase"),
        (choose_plate, ((0.2, math.inf),), "above 0"),
    ],
)
def test_impossible_readings_are_refused(function, arguments, cause):
    with pytest.raises(InputError, match=cause):
        function(*arguments)


def printed(page, px_per_cm=40):
    page.figure.set_dpi(2.54 * px_per_cm)
    canvas = FigureCanvasAgg(page.figure)
    canvas.draw()
    return np.array(canvas.buffer_rgba())[..., :3].copy()


def test_the_printed_plate_and_markers_are_true_to_size():
    plate, markers = map(printed, sheet_pages(10.2))
    columns = np.flatnonzero((plate[200:900, :, 0] < 200).any(axis=0))
    assert np.ptp(columns) / 40 == pytest.approx(10.2, abs=0.05)
    scale = measure_scale(as_photo(markers), None, 5)
    assert scale.px_per_cm2 == pytest.approx(40**2, rel=0.01)


def test_a_large_plate_comes_in_quarters_on_pages_that_fit_a4_and_letter(tmp_path):
    write_plate_pdf(tmp_path / "plate.pdf", 30)
    boxes = re.findall(rb"/MediaBox \[ 0 0 (\S+) (\S+) \]", (tmp_path / "plate.pdf").read_bytes())
    assert np.array(boxes, float) * 2.54 / 72 == pytest.approx(np.tile([21, 27.9], (5, 1)))
    quarter = printed(sheet_pages(30)[0])
    assert np.ptp(np.flatnonzero((quarter[200:900, :, 0] < 200).any(axis=0))) == pytest.approx(
        15 * 40, abs=2
    )
