"""One verdict, from trials that each count once."""

import json
import re
import shutil
from itertools import permutations, product
from pathlib import Path

import numpy as np
import pytest
from report.grasp_runs import write_run

from sograb_ros.pages.page import Table, walk
from sograb_ros.report.write import Report
from sograb_ros.runs.folder import Run
from sograb_ros.runs.writer import RunWriter
from sograb_ros.suites.grasp.benchmark import GRASP
from sograb_ros.suites.grasp.control import read_rigid_score
from sograb_ros.suites.grasp.report.analysis import Analysis
from sograb_ros.suites.grasp.report.comparison import cautions, rigid_control
from sograb_ros.suites.grasp.report.pooling import pooled
from sograb_ros.suites.grasp.report.verdict import Verdict
from sograb_ros.tables import write_csv

RELEASED = Path(__file__).parents[1] / "released" / "0a74533" / "grasp"


def rows(seed=0, margin=0.05, repeats=4, **more):
    """Return grasps in which F4 moves the ring less, while FR scores higher and maps lower."""
    random = np.random.default_rng(seed)
    return [
        {
            "trial": f"{name}_{gripper}_{repeat}",
            "object": name,
            "gripper": gripper,
            "outcome": "success",
            "score": 0.8 + 0.05 * (gripper == "FR") + random.normal(0, 0.003),
            "deformation_mean_mm": 0.4 - 0.1 * (gripper == "FR") + random.normal(0, 0.003),
            "body_mean_mm": (mean if name == "ring" else 0.6) + random.normal(0, 0.003),
            "body_mean_mm_uncertainty": margin,
        }
        | more
        for name, (gripper, mean) in product(("ring", "tube"), {"F4": 1.0, "FR": 1.2}.items())
        for repeat in range(repeats)
    ]


def run(folder, results, **manifest):
    with RunWriter(write_run(folder, [], **manifest)) as writer:
        for row in results:
            writer.commit(row)
    return folder


def table(path, results):
    write_csv(path, results)
    return path


def trials_in(*sources):
    runs = [Run.open(source) for source in sources if source.is_dir()]
    return pooled(runs, [source for source in sources if source.is_file()], "utf-8")


@pytest.mark.usefixtures("undrawn")
def test_every_way_out_says_the_same_sentence(sograb, tmp_path):
    folder, paper = run(tmp_path / "run", rows(margin=0.08)), tmp_path / "paper"
    verdict = json.loads(sograb("report", folder, "--json", "--export", paper)[1])["verdict"]
    assert (verdict["figure"], verdict["gentler"]) == ("body_mean_mm", [["F4", "FR"]])
    assert (sentence := verdict["sentence"]) == (
        "F4 and FR held every grasp. By whole-body displacement, F4 was gentler than FR on ring "
        "(1.00 against 1.20 mm); no other difference is shown."
    )
    assert GRASP.standing(Run.open(folder).results()) == sentence
    assert sentence in (folder / "report.html").read_text()
    methods = (paper / "methods.txt").read_text()
    assert (sentence in methods, "Banerjee" in methods, "Welch" in methods) == (True, True, False)
    assert len(list(paper.glob("figures/whole*body*.pdf"))) == 2


@pytest.mark.parametrize(
    ("more", "figure", "gentler"),
    [
        ({"margin": 0.2, "repeats": 50}, "body_mean_mm", []),
        ({"hardness": 100}, "body_mean_mm", []),
        ({"body_mean_mm": None}, "deformation_mean_mm", [("FR", "F4")]),
        ({"body_mean_mm": None, "noise_mm": 0.2}, "deformation_mean_mm", []),
        ({"body_mean_mm": None, "deformation_mean_mm": None}, "score", [("FR", "F4")]),
        ({"body_mean_mm": None, "deformation_mean_mm": None, "hardness": 100}, "score", []),
    ],
)
def test_the_best_figure_is_ranked_beyond_its_margins_and_on_soft_objects(more, figure, gentler):
    verdict = Verdict.of_rows(rows(**more))
    assert (verdict.figure, verdict.gentler) == (figure, gentler)


def test_a_grasp_that_was_dropped_does_not_count_as_gentle():
    weak = [row | {"outcome": "partial", "score": 0.1, "body_mean_mm": 0.1} for row in rows(1)[4:8]]
    verdict = Verdict.of_rows([*rows(), *weak])
    assert verdict.sentence.startswith("F4 held every grasp; FR held 8 of 12.")
    assert verdict.gentler == [("F4", "FR")]


def test_a_weaker_grip_is_pointed_out():
    def said(force):
        results = [r | {"grasped_force": force if r["gripper"] == "F4" else 4} for r in rows()]
        return " ".join(block.text for block in cautions(Verdict.of_rows(results), 0))

    assert "(on ring, F4 3 N and FR 4 N)" in said(3)
    assert "unequal" not in said(3.8)


def test_rigid_trials_show_what_the_fingers_hide():
    verdict = Verdict.of_rows([*rows(hardness=85), *rows(1, hardness=100)])
    (details,) = rigid_control(Analysis(verdict.scores))
    *labels, _, _, lead, hidden, source = details.blocks[0].rows[1]
    assert (*labels, source) == ("ring, 85A", "FR", "rigid trials")
    assert (lead, hidden) == pytest.approx((0.05, 0.05), abs=0.006)


def test_a_released_trial_that_hardly_deformed_is_its_own_rigid_control(tmp_path):
    (row,) = Run.open(RELEASED).results()
    assert row["body_mean_mm"] < 0.1
    found = read_rigid_score(RELEASED / "trials" / row["trial"])
    assert found == pytest.approx(row["score"], abs=0.002)
    assert np.isnan(read_rigid_score(tmp_path))


@pytest.mark.usefixtures("undrawn")
def test_a_filled_in_mean_is_marked_in_every_format(sograb, tmp_path):
    source, paper = table(tmp_path / "a.csv", rows()[:12]), tmp_path / "paper"
    assert sograb("report", source, "--out", tmp_path / "r.html", "--export", paper)[0] == 0
    for file in tmp_path / "r.html", paper / "tables" / "verdict-1.tex":
        assert re.search(r"0\.8\d\d\{?\*", file.read_text())
    _, whole, filled = (paper / "tables" / "verdict-1.csv").read_text().splitlines()
    assert ("Score" in whole, "Score" in filled) == (False, True)


def test_a_run_and_its_rescored_table_are_the_same_trials(tmp_path):
    first = run(tmp_path / "run", rows(), id="x", settings={"dcd": {"alpha": 0.005}})
    again = run(
        tmp_path / "again", rows(1), id="x", source=str(first), settings={"dcd": {"alpha": 1}}
    )
    moved = Path(shutil.copy(again / "results.csv", tmp_path / "a.csv"))
    for sources in [*permutations([first, moved]), *permutations([first, again])]:
        scores, (warning,) = trials_in(*sources)
        assert sorted(s.score for s in scores) == sorted(row["score"] for row in rows())
        assert "as counted already: 16 trials" in warning
    assert len(trials_in(first / "results.csv", moved)[0]) == 16


def test_other_trials_with_other_settings_are_compared_apart(tmp_path):
    folders = [
        run(tmp_path / name, rows(seed), settings={"filter": {"voxel": seed}})
        for seed, name in enumerate("ab")
    ]
    joined = [row for run in map(Run.open, folders) for row in run.standalone(run.results())]
    for sources in (
        folders,
        [folders[0], folders[1] / "results.csv"],
        [table(tmp_path / "c.csv", joined)],
    ):
        scores, (warning,) = trials_in(*sources)
        analysis = Verdict(scores).analysis
        assert (len(analysis.conditions), {cell.n for cell in analysis.cells.values()}) == (4, {4})
        assert "kept apart" in warning


@pytest.mark.parametrize(("decimals", "first", "second"), [(3, "0:6", "0:8"), (9, "0:6", "3:8")])
def test_tables_that_overlap_count_each_row_once_in_any_order(tmp_path, decimals, first, second):
    typed = [
        {"object": "B", "gripper": row["gripper"], "score": round(row["score"], decimals)}
        for row in rows()
    ]
    spans = {"mon.csv": first, "week.csv": second}
    files = [table(tmp_path / n, typed[slice(*map(int, s.split(":")))]) for n, s in spans.items()]
    assert [len(trials_in(*order)[0]) for order in permutations(files)] == [8, 8]


def test_scores_that_agree_by_chance_are_further_trials(tmp_path):
    days = {"mon.csv": (0.8, 0.81, 0, 0.83), "tue.csv": (0.8, 0.79, 0, 0.82)}
    files = [
        table(tmp_path / name, [{"object": "B", "gripper": "F", "score": s} for s in scores])
        for name, scores in days.items()
    ]
    scores, warnings = trials_in(*files)
    assert (len(scores), warnings) == (8, [])


def test_grippers_with_no_object_in_common_get_no_rank(tmp_path):
    report = Report.of([table(tmp_path / "a.csv", rows()[:4] + rows()[12:])])
    means = next(b for _, b in walk(report.sections[1].blocks) if isinstance(b, Table))
    assert report.verdict["gentler"] == []
    assert ("cannot be compared" in means.caption, "*" in means.caption) == (True, False)
