import html
import json
import re

import pytest
from report.grasp_runs import draw_scores, seeded, write_run

from sograb_ros.pages.provenance import differences
from sograb_ros.runs.folder import Run
from sograb_ros.runs.writer import RunWriter
from sograb_ros.suites.grasp.plan import GraspPlan
from sograb_ros.suites.grasp.report.scores import Score, read_scores

TWO = {"F4": 0.05, "FR": 0}


def words(page):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page.read_text())).split())


@pytest.fixture
def report(sograb, tmp_path):
    def run(*sources):
        status, _, errors = sograb("report", *sources, "--out", tmp_path / "out" / "r.html")
        assert status == 0, errors
        return words(tmp_path / "out" / "r.html")

    return run


def test_a_run_gets_its_report_in_its_own_folder(sograb, tmp_path):
    scores = draw_scores(seeded(), TWO, objects=1, noise=0.002)
    run = write_run(tmp_path / "run", scores, settings={"dcd": {"alpha": 0.005}})
    correction = [{"values": {"outcome": "partial", "score": 0.2}}]
    (run / "trials" / "00010" / "corrections.json").write_text(json.dumps(correction))
    status, output, _ = sograb("report", run, "--json")
    result = json.loads(output)
    assert (status, result["report"], result["warnings"]) == (0, str(run / "report.html"), [])
    assert result["verdict"]["held"]["FR"] == {"held": 4, "trials": 5}
    text = words(run / "report.html")
    assert "Simulated results" in text
    assert "dcd.alpha 0.005" in text
    assert "00010: from success to partial" in text
    assert "FR 4 1 0 80.0 37.6 96.4" in text  # Wilson's interval for 4 of 5
    assert re.search(r"Repeats for ± 0.02 B1, 40A F4 5 [\d. ]* – B1, 40A FR 5 [\d. ]* \d{3} ", text)


def test_a_run_with_no_finished_trial(report, tmp_path):
    assert "No trial has a score yet" in report(write_run(tmp_path / "run", []))


def test_one_failed_trial_on_a_real_rig(report, tmp_path):
    failed = Score(0.0, "B1", "F4", 40, outcome="unsuccessful")
    text = report(write_run(tmp_path / "run", [failed], simulated=False))
    assert "F4 held 0 of 1. No soft object was held" in text
    assert "Simulated results" not in text
    assert " nan " not in text


def test_a_trial_that_could_not_be_scored_is_listed_and_not_counted(report, tmp_path):
    run = write_run(tmp_path / "run", [Score(0.8), Score(0.7)])
    result = {"trial": "00002", "score": None, "warnings": "not scored: too little overlap"}
    (run / "trials" / "00002" / "result.json").write_text(json.dumps(result))
    text = report(run)
    assert "unnamed 1 of 1 1.000 0.800" in text
    assert "00002 not scored: too little overlap" in text


def test_the_papers_900_trials(report, tmp_path):
    effects = {"F4": 0.01, "F6": 0, "F8": 0, "FR": -0.02}
    scores = draw_scores(seeded(), effects, objects=15, hardnesses=(40, 60, 85))
    text = report(write_run(tmp_path / "run", scores))
    assert "F4 was gentler than F6, F8 and FR on average" in text
    assert re.search(r"All in common (F6 F8|F8 F6) [\d. ]* cannot be told apart", text)
    assert "Tests on surface deformation (mm) (276)" in text
    links = re.findall(r'href="([^#].*?)"', (tmp_path / "out" / "r.html").read_text())
    assert sum((tmp_path / "out" / link).is_file() for link in links) == 900


def test_unlike_runs_get_a_warning_and_are_not_pooled(report, tmp_path):
    runs = [
        write_run(
            tmp_path / name,
            draw_scores(seeded(seed), {"F4": 0}, objects=1),
            settings={"alpha": seed},
            plan=None,
            rig={"name": name, "timeouts": {"action": seed}},
        )
        for seed, name in enumerate(["monday", "friday"])
    ]
    text = report(*runs)
    assert text.index("These runs differ in settings.alpha, rig.name,") < text.index("F4 (friday)")


def test_runs_may_test_other_objects_but_a_name_must_keep_its_meaning(tmp_path):
    first, other, clash = (
        Run(tmp_path, {"plan": {"objects": [{"name": name, "seed": seed}], "repeats": seed}})
        for name, seed in (("O1", 1), ("O2", 2), ("O1", 3))
    )
    assert differences([first, other], GraspPlan) == {}
    assert differences([first, clash], GraspPlan) == {"plan.objects.O1.seed": ["1", "3"]}


def test_like_runs_are_pooled_but_a_copy_adds_no_repeats(report, tmp_path):
    runs = [
        write_run(tmp_path / name, draw_scores(seeded(seed), {"F4": 0}, objects=1, drops=0.3))
        for name, seed in (("first", 0), ("second", 1), ("replay", 0))
    ]
    text = report(*runs, runs[0])
    assert "Of 10 trials" in text
    assert "Left out of replay, as counted already: 5 trials" in text
    assert "These runs differ" not in text


def test_a_runs_own_table_stays_labelled_as_simulated(report, tmp_path):
    table = write_run(tmp_path / "run", []) / "results.csv"
    table.write_text("object,gripper,score\nB1,F4,0.8\n")
    assert "Simulated results" in report(table)


def results_table(folder, alpha, rig):
    """Write a run, and move its results.csv away from it."""
    settings = {"dcd": {"metric": "paper", "alpha": alpha}}
    scores = draw_scores(seeded(len(folder.name)), {"F4": 0}, objects=1, repeats=2)
    RunWriter(write_run(folder, scores, settings=settings, rig=rig)).close()
    return (folder / "results.csv").rename(folder.with_suffix(".csv"))


def test_results_stand_alone_and_say_when_they_do_not_compare(report, tmp_path):
    first = results_table(tmp_path / "a", 0.005, {"name": "lab", "timeouts": 1})
    alike = results_table(tmp_path / "bb", 0.005, {"name": "lab", "timeouts": 2})
    other = results_table(tmp_path / "ccc", 0.5, {"name": "lab", "arm": 2})
    first.write_text(first.read_text().replace("true", "TRUE"))  # as a spreadsheet saves it
    text = report(first, alike)
    assert "Simulated results" in text
    assert "a.csv TRUE grasp paper 0.005 lab" in text
    assert "may not compare" not in text
    text = report(first, other)
    assert "differ in α (0.005, 0.5)" in text
    assert "differ in rig" in text


def test_a_sweep_gives_the_gentlest_grasp_that_held(report, tmp_path):
    rows = ["object,gripper,set force (N),score,deformation_mean_mm"]
    for gripper, lowest, softness in ("F4", 1, 0.4), ("FR", 2, 0.5), ("wet", 9, 1):
        for force in 0.5, 1, 2, 4:
            held = f"{0.9 - force / 20},{softness * force}"
            second = held if force >= lowest else "0,"
            rows += [
                f"egg,{gripper},{force},{end}" for end in (held if force > 0.5 else "0,", second)
            ]
    (tmp_path / "sweep.csv").write_text("\n".join(rows))
    text = report(tmp_path / "sweep.csv")
    assert "egg F4 1.00 0.40 2 0 of 2 held at 0.5 N" in text
    assert "egg FR 2.00 1.00 2 1 of 2 held at 1 N" in text
    assert "egg wet – – – no force held every time" in text
    assert "egg, 4 N F4 2 0.700" in text  # forces are not pooled as if they were repeats


def test_a_table_as_someone_typed_it(tmp_path):
    (tmp_path / "scores.csv").write_text(
        "My scores\n\nObject;Shore A;Gripper;Outcome;Mean score\n"
        "B1;40A;F4;Yes;0,8\nb1 ;40;F4;dropped;0,25\nB1;40 a;f4;NO;\n"
    )
    assert read_scores(tmp_path / "scores.csv") == [
        Score(score, "B1", "F4", 40, outcome=outcome)
        for score, outcome in ((0.8, "success"), (0.25, "partial"), (0, "unsuccessful"))
    ]


def test_a_table_is_read_in_the_encoding_that_is_named(sograb, report, tmp_path):
    table = tmp_path / "scores.csv"
    table.write_text("object,gripper,score,rig,simulated\nÉponge,Müller,0.8,Küche,true", "cp1252")
    status, _, errors = sograb("report", table, "--out", tmp_path / "r.html")
    assert (status, "--encoding" in errors) == (2, True)
    text = report(table, "--encoding", "cp1252")
    for expected in "Müller has a mean of 0.800", "Éponge", "Küche", "Simulated results":
        assert expected in text


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("object,gripper,dcd\nB1,F4,0.3", "no column 'score'"),
        ("object,gripper,score\nB1,F4,76", "line 2: score: 76 is not between 0 and 1"),
        ("object,gripper,score\nB1,F4,", "line 2: score: there is no score"),
        ("object,gripper,score\nB1,F4,0.7\nB1,,0.7", "line 3: gripper: the cell is empty"),
        ("object,gripper,score,outcome\nB1,F4,0.7,maybe", "line 2: outcome: the outcome 'maybe'"),
        ("object,gripper,score,hardness\nB1,F4,0.7,40\nB1,F4,0.7,", "line 3: hardness"),
    ],
)
def test_a_bad_table_gets_one_line(sograb, tmp_path, table, message):
    (tmp_path / "scores.csv").write_text(table)
    status, _, errors = sograb("report", tmp_path / "scores.csv", "--out", tmp_path / "r.html")
    assert (status, errors.count("\n")) == (2, 1)
    assert message in errors
    assert not (tmp_path / "r.html").exists()


def test_bad_arguments_overwrite_nothing(sograb, tmp_path):
    table = tmp_path / "scores.csv"
    table.write_text("object,gripper,score\nB1,F4,0.8\n")
    foam = write_run(tmp_path / "foam", [], benchmark="foam")
    assert "ends in .html" in sograb("report", table, "--out", table)[2]
    assert table.read_text().startswith("object")
    assert "one benchmark, not foam and grasp" in sograb("report", table, foam)[2]
    assert "not a run folder" in sograb("report", tmp_path)[2]
    assert sograb("report", tmp_path / "absent.csv")[0] == 2
