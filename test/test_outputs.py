"""No command replaces an input or a user's work, and no damaged result is believed."""

import argparse
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from grasp import squeezes
from grasp.cloud_files import save
from hypothesis import given
from hypothesis import strategies as st

from sograb_ros import outputs
from sograb_ros.cli.options import Output
from sograb_ros.cli.parser import build_parser
from sograb_ros.errors import InputError
from sograb_ros.outputs import guarding, write_output, write_outputs
from sograb_ros.runs.folder import Run
from sograb_ros.runs.writer import RunWriter

PACKAGE = Path(__file__).parents[1] / "sograb_ros"
SUFFIXES = (".html", ".csv", ".ply", ".png", ".yaml", ".pdf", ".gif")
WRITES = re.compile(r"^--(out|save-.*|export|report|cards|curves)$")
SCORES = "object,gripper,score\n" + "".join(f"o,{g},0.{n}{n}\n" for n, g in enumerate("AAABBB", 1))
MANIFEST = {"benchmark": "grasp", "simulated": True, "settings": {}}


def commands(parser=None, words=()):
    parser = parser or build_parser()
    groups = [each for each in parser._actions if isinstance(each, argparse._SubParsersAction)]
    if not groups:
        yield words, parser
    for name, own in groups[0].choices.items() if groups else ():
        yield from commands(own, (*words, name))


def output_of(action, folder):
    """Return a file that the option would write, or None if it is no output."""
    for suffix in SUFFIXES if getattr(action.type, "__name__", "") == "checked" else ():
        try:
            return action.type(str(folder / f"mine{suffix}"))
        except argparse.ArgumentTypeError:
            continue
    return None


FLAGS = [
    pytest.param(words, parser, action, id=" ".join([*words, action.option_strings[0]]))
    for words, parser in commands()
    for action in parser._actions
    if action.option_strings
    and (WRITES.match(action.option_strings[0]) or output_of(action, Path()))
]


@pytest.mark.parametrize(("words", "parser", "action"), FLAGS)
def test_each_output_flag_spares_a_strangers_file(sograb, tmp_path, words, parser, action):
    if action.metavar == "DIR":  # its files are checked as they are written
        assert action.type is Path
        return
    file = output_of(action, tmp_path)
    assert isinstance(file, Output)
    assert "--overwrite" in parser._option_string_actions
    file.write_text("mine")
    needed = []
    for each in parser._actions:
        if each.required and each is not action:
            value = next(iter(each.choices or ["17x23" if each.metavar == "AxB" else "20"]))
            needed += [
                *each.option_strings[:1],
                *[value] * (each.nargs if isinstance(each.nargs, int) else 1),
            ]
    status, _, errors = sograb(*words, *needed, action.option_strings[0], file)
    assert (status, "--overwrite" in errors, file.read_text()) == (2, True, "mine"), errors


def test_nothing_else_in_the_source_writes_a_file():
    writes = re.compile(r"\.write_(bytes|text)\(|\.open\(\"[wa]")
    found = {
        str(f.relative_to(PACKAGE)) for f in PACKAGE.rglob("*.py") if writes.search(f.read_text())
    }
    # These write only in a run's new trial folder, or in a temporary one.
    scratch = {"runs/writer.py", "runs/bag_files.py", "nodes/core/network.py"}
    scratch.add("nodes/hardware/setup/calibration.py")
    init = {"nodes/hardware/setup/draft.py", "nodes/hardware/setup/robot.py"}  # under `drafting`
    assert found == {"outputs.py", *scratch, *init}


def test_a_file_is_replaced_only_while_it_is_as_we_wrote_it(tmp_path):
    write_output(file := tmp_path / "a.txt", b"first")
    write_output(moved := file.rename(tmp_path / "b.txt"), b"second")
    moved.write_bytes(b"edited")
    with pytest.raises(InputError, match="--overwrite"):
        write_output(moved, b"third")
    with guarding([], overwrite=True):
        write_output(moved, b"third")
    assert moved.read_bytes() == b"third"


def test_the_record_keeps_the_latest_writing_of_the_latest_paths(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    monkeypatch.setattr(outputs, "_REMEMBERED", 5)
    for number in range(9):
        write_output(tmp_path / "again", b"version %d" % number)
    with closing(sqlite3.connect(tmp_path / "sograb" / "written.sqlite3")) as record:
        assert len(record.execute("SELECT * FROM written").fetchall()) == 1
    write_outputs(files := {tmp_path / str(number): b"%d" % number for number in range(7)})
    assert list(map(outputs.is_ours, files)) == [False] * 2 + [True] * 5


def test_a_damaged_record_stops_no_writing_and_gives_up_no_file(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    (tmp_path / "sograb").mkdir()
    (tmp_path / "sograb" / "written.sqlite3").write_text("junk" * 99)
    write_output(file := tmp_path / "a.txt", b"first")
    with pytest.raises(InputError, match="--overwrite"):
        write_output(file, b"second")


def test_a_draft_that_fails_leaves_its_folder_as_it_was(tmp_path):
    (old := tmp_path / "rig.urdf").write_text("mine")
    with pytest.raises(InputError, match=r"rig\.urdf exists"), outputs.drafting(old):
        pytest.fail("the draft began")
    new = tmp_path / "rig.yaml"
    with pytest.raises(KeyboardInterrupt), guarding([], True), outputs.drafting(new, old):
        old.write_text("half"), new.write_text("half")
        raise KeyboardInterrupt
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"rig.urdf": "mine"}


def test_a_foam_fit_that_has_changed_is_named_and_left_out(tmp_path):
    with RunWriter(run := tmp_path / "run", MANIFEST) as writer:
        writer.commit({"trial": "a"}, {"fit.json": b'{"modulus_kpa": 29.4}'})
    assert Run.open(run).fit("a") == {"modulus_kpa": 29.4}
    (file := run / "trials" / "a" / "fit.json").write_text(file.read_text().replace("29.4", "28.4"))
    assert "fit.json: damaged" in Run.open(run).damaged()["a"]


def test_a_scan_that_a_views_file_lists_is_an_input_even_through_a_link(sograb, tmp_path):
    scan = save(tmp_path / "scan.ply", squeezes.all_round(squeezes.shape("egg"), 1500).points)
    (views := tmp_path / "views.yaml").write_text(
        f"views: [{{file: scan.ply, pose: {np.eye(4).tolist()}}}]"
    )
    (link := tmp_path / "link.ply").symlink_to(scan)
    content, options = scan.read_bytes(), ("--set", "body.fit=false", "--overwrite")
    status, _, errors = sograb("score", views, views, *options, "--save-cloud", link)
    assert (status, "is an input" in errors, scan.read_bytes() == content) == (2, True, True), (
        errors
    )


@pytest.mark.usefixtures("undrawn")
def test_a_second_export_keeps_the_edited_methods(sograb, tmp_path):
    (table := tmp_path / "scores.csv").write_text(SCORES)
    command = "report", table, "--out", tmp_path / "r.html", "--export", tmp_path / "paper"
    assert sograb(*command)[0] == 0
    fresh = (methods := tmp_path / "paper" / "methods.tex").read_text()
    methods.write_text("Ours.")
    assert sograb(*command)[0] == 0
    assert (methods.read_text(), methods.with_suffix(".new.tex").read_text()) == ("Ours.", fresh)


def test_a_runs_edited_table_is_shelved_and_no_run_starts_inside_it(tmp_path):
    with RunWriter(run := tmp_path / "run", MANIFEST) as writer:
        writer.commit({"trial": "a", "score": 0.5})
    (run / "results.csv").write_text("trial,my notes")
    RunWriter(run).close()
    assert [file.read_text() for file in (run / "superseded").iterdir()] == ["trial,my notes"]
    with pytest.raises(InputError, match="inside the run"):
        RunWriter(run / "trials" / "again", MANIFEST)


@given(st.integers(0, 10**6))
def test_no_flipped_bit_changes_a_result(tmp_path_factory, bit):
    row = {"trial": "a", "score": 0.7655, "labels": {"object": "é"}}
    with RunWriter(run := tmp_path_factory.mktemp("run"), MANIFEST) as writer:
        writer.commit(row)
    content = bytearray((file := run / "trials" / "a" / "result.json").read_bytes())
    content[bit // 8 % len(content)] ^= 1 << bit % 8
    file.write_bytes(content)
    opened = Run.open(run)
    assert list(opened.damaged()) == ["a"] or row.items() <= opened.result("a").items()
