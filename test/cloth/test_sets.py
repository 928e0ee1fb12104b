import json

import numpy as np
import openpyxl
import pytest
from cloth.photos import paint, save
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from sograb_ros.cloth.sets import Cloth, diversity
from sograb_ros.cloth.sheet import load_cloths
from sograb_ros.errors import InputError
from sograb_ros.suites.cloth.report.set_comparison import radar_chart

CLEAN = """\
name,short_cm,long_cm,weight_g,shape,colour,material,construction,stiffness,elasticity,friction
napkin,40,40,35.5,rectangle,white,linen,woven,0.25,0.05,0.5
top,20,30,120,shirt,Red,cotton + elastane,knitted,0.6,0.85,
"""
AS_TYPED = """\
\ufeffOur cloths;;

 Cloth ;Size (cm);Weight [kg];SHAPE;Color;Material;Construction;Stiffness (%);Elasticity;Friction;Id
napkin ;40 x 40;0,0355;rectangle;white;linen;woven;25;5%;0,5;hemmed
;;;
top;30×20;0,12;shirt;Red;cotton + elastane;knitted;60;85 %;n/a;
""".replace("\n", "\r\n")
YAML = """\
Cloths:
  - {Name: napkin, size_cm: 40x40, weight_g: "35,5", shape: rectangle, color: white,
     material: linen, construction: woven, stiffness: 25 %, elasticity: 0.05, friction: 0.5}
  - {name: top, short_cm: 30, long_cm: 20, weight_g: 120, shape: shirt, colour: Red,
     material: cotton + elastane, construction: knitted, stiffness: 0.6, elasticity: 0.85}
"""


def load(folder, text, name="set.csv"):
    (folder / name).write_bytes(text.encode())
    return load_cloths(folder / name)


def test_every_form_of_a_sheet_gives_the_same_cloths(tmp_path):
    clean = load(tmp_path, CLEAN)
    assert (clean[0].weight_g, clean[1].stiffness, clean[1].friction) == (35.5, 0.6, None)
    assert load(tmp_path, AS_TYPED) == clean
    assert load(tmp_path, YAML, "set.YML") == clean
    workbook = openpyxl.Workbook()
    for line in CLEAN.splitlines():
        workbook.active.append([float(c) if c[:1].isdigit() else c for c in line.split(",")])
    workbook.save(tmp_path / "set.xlsx")
    assert load_cloths(tmp_path / "set.xlsx") == clean


def test_readings_give_the_properties(tmp_path):
    (table,) = load(
        tmp_path,
        "name,size,plate (mm),draped_area_cm2,rest_1_cm,stretched_1_cm,Rest 3,Stretched 3,"
        "incline height (cm),incline length (m)\nflowers,17x23,100,199,20,22,10,15,30,0.5\n",
    )
    assert table.stiffness == pytest.approx(0.385, abs=0.001)  # as the paper's authors give it
    assert table.elasticity_by_line == pytest.approx((0.1, None, 0.5))
    assert (table.elasticity, table.friction) == pytest.approx((0.5, 0.75))
    listed = """- {name: flowers, size_cm: 17x23, plate_cm: 10, draped_area_cm2: 199,
        rest_cm: [20, null, 10], stretched_cm: [22, null, 15],
        incline_height_cm: 30, incline_length_cm: 50}"""
    assert load(tmp_path, listed, "set.yaml") == [table]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,stiffness\na,0.2\nb,38.5", "line 3: stiffness: 38.5 is too large"),
        ("name,stiffness (%)\na,0.2\nb,0.4", "if they are fractions"),
        ("name,weight_g,stifness\na,3,0.2", "did you mean 'stiffness'"),
        ("name,weight (oz)\na,3", "the units are g, kg"),
        ("name,weight_g\na,-3", "line 2: weight_g"),
        ("name,weight_g\na,3\nA,4", "line 3: the name 'A' is used twice"),
        ("name,weight_g\na,3\nb,4\nTotal,7", "line 4: 'Total' looks like a summary"),
        ("colour,weight_g\nred,3", "no column 'name'"),
        ("name,size\na,big", "line 2: 'big' is not a size"),
        ("name,draped area\na,200", "line 2: a draped area needs"),
        ("name,stretched 2\na,20", "reference line 2 needs its length at rest"),
        ("name,incline height,incline length\na,70,60", "line 2: the incline's height"),
        ("name,friction,incline height,incline length\na,0.2,30,50", "readings give 0.750"),
    ],
)
def test_a_doubtful_sheet_is_refused_with_the_place(tmp_path, text, cause):
    with pytest.raises(InputError, match=f"set.csv.*{cause}"):
        load(tmp_path, text)


KEYS = st.sampled_from(["size_cm", "stiffness", "photo", "rest_cm", "stretched_cm", "weight_g"])
CELLS = st.sampled_from(["1e999", "nan", "0x0", "5%", "-1", "~nobody/a", "2,5"]) | st.text(
    max_size=5
)


@given(st.dictionaries(KEYS, CELLS | st.lists(st.floats(), max_size=2)), st.booleans())
def test_any_sheet_loads_or_is_refused(tmp_path_factory, values, as_yaml):
    values = {"name": "a"} | values
    table = "\n".join("\t".join(map(str, row)) for row in (values, values.values()))
    text, name = (json.dumps([values]), "set.yaml") if as_yaml else (table, "set.csv")
    try:
        assert load(tmp_path_factory.mktemp("fuzz"), text, name)[0].name == "a"
    except InputError as error:
        assert name in str(error)


def test_variety_is_a_range_or_a_count(tmp_path):
    blend = Cloth(name="sock", colour="red", material="80 % Cotton, 20 % wool")
    assert diversity([*load(tmp_path, CLEAN), blend]) == pytest.approx(
        {"stiffness": 35, "elasticity": 80, "friction": 0, "size": 20, "weight": 84.5}
        | {"shape": 2, "colour": 2, "material": 4, "construction": 2}
    )


def test_the_chart_shows_shares_of_each_axis_and_grows_for_a_wider_set():
    cloths = [
        Cloth(name="a", stiffness=0.1, weight_g=10),
        Cloth(name="b", stiffness=0.6, weight_g=2010),
    ]
    own, _, household, _ = radar_chart([("ours", diversity(cloths))]).axes[0].lines
    assert own.get_ydata()[[0, 4]] == pytest.approx([0.5, 1])
    assert np.isnan(own.get_ydata()[1])
    assert household.get_ydata()[[0, 4]] == pytest.approx([0.71, 704 / 2000])


def test_the_report_has_a_card_for_each_cloth_and_keeps_names_as_text(tmp_path, sograb):
    save(tmp_path / "a.jpg", paint())
    load(tmp_path, "name,weight_g,photo\n<script>$x$,12,a.jpg\n=1+1,30,lost.jpg\n")
    page = tmp_path / "sets.html"
    status, output, _ = sograb("cloth", "sets", tmp_path / "set.csv", "--out", page, "--json")
    assert (status, json.loads(output)["sets"][0]["variety"]["weight"]) == (0, 18)
    html = page.read_text()
    assert "<script>$x$" not in html
    for part in (
        "&lt;script&gt;$x$",
        "data:image/jpeg",
        "lost.jpg",
        "Garcia-Camacho",
        "0.72 ± 0.07",
    ):
        assert part in html


FOLDED = (
    "name,size,plate,draped area,folded size\nsheet,160x280,21,1060,{}\ntowel,50x90,27,1580,{}\n"
)


@pytest.mark.parametrize("folded", [("", ""), ("35x40", "45x50")])
def test_a_folded_cloth_has_its_own_size_and_the_stiffness_of_its_drape(tmp_path, sograb, folded):
    load(tmp_path, FOLDED.format(*folded))
    page, paper = tmp_path / "sets.html", tmp_path / "paper"
    _, output, _ = sograb(
        "cloth", "sets", tmp_path / "set.csv", "--out", page, "--export", paper, "--json"
    )
    result = json.loads(output)
    (own,) = result["sets"]
    assert [c["stiffness"] for c in own["cloths"]] == pytest.approx([0.677, 0.601], abs=0.001)
    assert own["variety"]["size"] == 230
    assert result["warning_codes"] == ["fold_assumed"] * folded.count("")
    assert "35 × 40 cm over a plate of 21 cm, it covered 1060" in page.read_text("utf-8")
    assert {"all.tex", "variety-1.pdf", "set-1.csv"} <= {file.name for file in paper.rglob("*")}


def test_a_garment_on_a_small_plate_is_refused_until_its_folded_size_is_given(tmp_path):
    sheet = "name,size,plate,draped area,folded size\nshirt,50x70,13,322,"
    with pytest.raises(InputError, match="column 'folded size'"):
        load(tmp_path, sheet)
    assert load(tmp_path, sheet + "22x30")[0].stiffness == pytest.approx(0.359, abs=0.001)


def test_repeats_give_intervals_and_differences_as_scipy_does(tmp_path, sograb):
    a, b = [0.30, 0.34, 0.32], [0.50, 0.56, 0.53]
    rows = "".join(f"a,{x},,\n" for x in a) + "b,0.53,0.03,3\nc,0.4,,\n"
    load(tmp_path, f"name,stiffness,standard deviation,repeats\n{rows}")
    _, output, _ = sograb(
        "cloth", "sets", tmp_path / "set.csv", "--out", tmp_path / "a.html", "--json"
    )
    result, gap = json.loads(output), np.mean(a) - np.mean(b)
    margin = result["sets"][0]["cloths"][0]["intervals"]["stiffness"]["margin"]
    assert 0.32 + margin == pytest.approx(stats.ttest_1samp(a, 0).confidence_interval().high)
    (pair,) = result["differences"]

    def margin(alpha):  # Banerjee's: each mean's own t interval, added in squares
        ends = (stats.ttest_1samp(each, 0).confidence_interval(1 - alpha) for each in (a, b))
        return np.hypot(*map(np.ptp, ends)) / 2

    assert (margin(pair["p"]), pair["differ"]) == (pytest.approx(abs(gap), rel=1e-5), True)
    assert pair["difference"] + pair["margin"] == pytest.approx(gap + margin(0.05))
