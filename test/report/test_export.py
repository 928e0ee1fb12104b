"""Figures, tables and methods for a paper."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from report.grasp_runs import seeded, write_run

from sograb_ros.pages.methods import SOFTWARE, Methods
from sograb_ros.pages.page import Number, Section, Table
from sograb_ros.report import latex
from sograb_ros.report.column import narrow
from sograb_ros.report.export import export
from sograb_ros.suites.grasp.report.analysis import Analysis
from sograb_ros.suites.grasp.report.charts import heat_map
from sograb_ros.suites.grasp.report.scores import Score
from sograb_ros.tables import read_table

RELEASED = Path(__file__).parents[1] / "released" / "format_1"
NAMES = [
    r"\input{missing} 50% & $x_1^2 #3 ~ {",
    "[a] *b",
    "*",
    "=1+1",
    "Müller's Žebro ß ± 5 µm, α ≥ Λ",
    "指 😀 Палец \x01\n\nend !` <|>",
]
needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH")


def compiles(folder):
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "all"]
    done = subprocess.run(command, cwd=folder, capture_output=True, timeout=240, check=False)
    assert done.returncode == 0, done.stdout[-2000:].decode(errors="replace")
    return (folder / "all.pdf").stat().st_size > 0


@pytest.mark.parametrize(
    ("benchmark", "source"), [("grasp", "SoGraB"), ("cloth", "Garcia-Camacho"), ("foam", "osf.io")]
)
def test_each_benchmark_exports_its_figures_tables_and_methods(sograb, tmp_path, benchmark, source):
    paper, page = tmp_path / "paper", tmp_path / "r.html"
    status, _, errors = sograb("report", RELEASED / benchmark, "--out", page, "--export", paper)
    assert status == 0, errors
    figures = list(paper.glob("figures/*.pdf"))
    assert len(figures) == page.read_text().count('src="data:image/svg')
    for figure in figures:
        assert re.search(rb"MediaBox \[ 0 0 252 ", figure.read_bytes())  # 3.5 inches
        assert 'width="252pt"' in figure.with_suffix(".svg").read_text()
        assert "Simulated" in figure.with_suffix(".svg").read_text()
    assert len(list(paper.glob("tables/*.csv"))) == page.read_text().count("<table>")
    methods = (paper / "methods.txt").read_text()
    for fact in source, "simulated on the rig “sim”", "sograb_ros 0.1.0", "numpy":
        assert fact in methods
    assert ("motion." not in methods, bool(list(paper.glob("tables/settings*")))) == (True, True)
    if not shutil.which("pdflatex"):
        pytest.skip("the export is as expected, but pdflatex is not on PATH to compile it")
    assert compiles(paper)


@needs_latex
def test_tables_compile_whatever_the_names_hold(tmp_path):
    noise = ["".join(map(chr, seeded(seed).integers(1, 0x500, 40))) for seed in range(60)]
    everything = "".join(map(chr, range(1, 0x2300)))
    rows = [(name, Number(0.00001, floor=0.001)) for name in NAMES]
    tables = [
        Table(NAMES[1:3], rows, NAMES[0]),
        Table(("a", "a"), [(text, text[:9]) for text in noise], NAMES[5]),
        Table(("empty",), []),
    ]
    export(tmp_path, [Section(NAMES[0], tables)], Methods(everything, [SOFTWARE]), simulated=True)
    assert compiles(tmp_path)
    names, values, _ = read_table(min(tmp_path.glob("tables/*.csv")), ["simulated"]).columns
    assert names.texts()[:5] == NAMES[:5]
    assert set(values.numbers()) == {0.00001}


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.text("".join(map(chr, range(0x400)))))
def test_escaped_text_is_ascii_with_balanced_braces(text):
    escaped = re.sub(r"\\.", "", latex.escape(text))
    assert escaped.isascii()
    assert escaped.count("{") == escaped.count("}")
    assert not set("%&#_\n") & set(escaped)


def test_an_export_replaces_only_an_earlier_export(sograb, tmp_path):
    run, paper = write_run(tmp_path / "run", []), tmp_path / "paper"
    paper.mkdir()
    (paper / "methods.tex").write_text("mine")
    assert "not empty" in sograb("report", run, "--export", paper)[2]
    assert (paper / "methods.tex").read_text() == "mine"

    (paper / "methods.tex").unlink()
    export(paper, [Section("Old", [Table(("a",), [(1,)])])], Methods(""), simulated=False)
    (paper / "tables" / "mine.tex").write_text("mine")
    assert sograb("report", run, "--export", paper)[0] == 0
    assert not list(paper.glob("tables/old*"))
    assert (paper / "tables" / "mine.tex").exists()


@pytest.mark.parametrize(
    ("objects", "grippers", "shown"), [(3, 2, True), (15, 4, True), (20, 14, False)]
)
def test_a_heat_maps_numbers_never_collide_in_one_column(tmp_path, objects, grippers, shown):
    scores = [
        Score(0.5 + 0.01 * thing + 0.001 * gripper, f"O{thing}", f"G{gripper}", hardness)
        for thing in range(objects)
        for gripper in range(grippers)
        for hardness in (40, 60, 85)
    ]
    figure = heat_map(Analysis(scores), "Score")
    narrow(figure)
    boxes = [text.get_window_extent() for text in figure.axes[0].texts if text.get_visible()]
    assert len(boxes) == objects * grippers * shown
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)
