"""Drive a whole run with every control, through the terminal and through the buttons."""

import threading

import pytest
from dashboard.operators import Mouse, Viewer
from hypothesis import given
from hypothesis import strategies as st
from nodes.quick import until
from sograb_ros.msg import RunStatus
from visualization_msgs.msg import InteractiveMarkerFeedback as Feedback

from sograb_ros.cli.main import main
from sograb_ros.errors import InputError
from sograb_ros.nodes.dashboard import buttons
from sograb_ros.nodes.dashboard.console import Console, parse_command
from sograb_ros.runs.folder import Run

pytestmark = pytest.mark.usefixtures("no_reports")


def use_every_control(operator, runner, folder):
    first, second, _ = runner.loop.trials
    grasp, may_end, answered = runner.run_trial, threading.Event(), [0]

    def grasp_then_wait(trial):
        grasp(trial)
        assert may_end.wait(120)

    def prompted(words, trial):
        def is_open():
            status = runner.status()
            return status.state == "prompt" and status.prompt_id > answered[-1] and status

        status = until(is_open)
        assert (status.prompt, status.trial) == (words, trial)
        answered.append(status.prompt_id)
        operator.read(words, status.prompt_id)

    runner.run_trial = grasp_then_wait
    until(lambda: runner.status().state == "waiting")
    operator.give("start")
    prompted("Fit gripper FR", first)
    operator.confirm()
    prompted("Place object B3, Shore 40A", first)
    operator.give("skip")
    prompted("Fit gripper FR", second)
    operator.give("redo")
    prompted("Fit gripper FR", second)
    operator.confirm()
    prompted("Place object B3, Shore 60A", second)
    operator.confirm()

    until(lambda: runner.status().state == "running")
    operator.give("pause")
    until(lambda: "resume" in runner.status().commands)
    may_end.set()
    until(lambda: runner.status().state == "paused")
    operator.give("resume")

    third = until(lambda: runner.status().trial not in (first, second) and runner.status().trial)
    prompted("Place object B3, Shore 85A", third)
    operator.correct(second)
    until(lambda: Run.open(folder).corrections(second))
    operator.redo(second)
    until(lambda: second in [trial.id for trial in list(runner.loop._queue)])
    operator.give("abort")
    until(runner.finished.is_set)

    (result,) = Run.open(folder).results()
    assert runner.status().state == "aborted"
    assert (result["trial"], result["original_outcome"]) == (second, "success")
    assert result["outcome"] == "partial"
    assert result["score"] == pytest.approx(
        (1 - result["dcd"]) * result["t_dropped"] / (2 * result["t_cycle"])
    )


def test_every_control_in_the_terminal(keyboard, host, start_run, tmp_path):
    runner, console = start_run(), host.add(Console)
    until(lambda: console.connected)
    for line, answer in {
        "ok": "Refused: there is nothing to confirm",
        "pause": "Refused: cannot pause",
        "strat": "Refused: 'strat' is not one of start",
        "help": "correct OUTCOME",
        "": "Commands now:",
    }.items():
        keyboard.type(line)
        keyboard.sees(answer)
    use_every_control(keyboard, runner, tmp_path / "run")
    keyboard.sees("Grasp (simulated): aborted, 1 of 3 done")


def test_every_control_on_the_buttons(host, start_run, tmp_path, monkeypatch):
    """This goes through the real marker server where interactive_markers is installed."""
    monkeypatch.setattr(buttons, "_DOUBLE_CLICK", 0)
    runner = start_run(dashboard=True)
    dashboard = next(node for node in host.nodes if node.get_name() == "dashboard")
    until(lambda: dashboard.connected)
    mouse = Mouse(dashboard, host.add(Viewer) if dashboard.buttons.server else None)
    use_every_control(mouse, runner, tmp_path / "run")


def test_a_double_click_confirms_one_prompt(host, monkeypatch):
    monkeypatch.setattr(buttons, "_DOUBLE_CLICK", 60)
    sent = []
    panel = buttons.Buttons(host.add(Viewer), "base", sent.append)
    for prompt in ("7", "8"):
        click = Feedback.BUTTON_CLICK
        panel.on_feedback(Feedback(marker_name="confirm", control_name=prompt, event_type=click))
    assert [(request.command, request.prompt_id) for request in sent] == [("confirm", 7)]


def test_a_menu_left_open_acts_on_the_trial_that_it_names(host):
    sent, rows = [], {name: {"outcome": "success", "dcd": 0.1, "t_cycle": 9} for name in "ab"}
    panel, menus = buttons.Buttons(host.add(Viewer), "base", sent.append), []
    for trial in rows:
        panel.show(RunStatus(benchmark="grasp", commands=["correct"], last_trial=trial), rows)
        menus.append(panel.markers["correct"].menu_entries)
    for redo, *_ in menus:
        panel.on_feedback(Feedback(event_type=Feedback.MENU_SELECT, menu_entry_id=redo.id))
    assert [(request.command, request.trial) for request in sent] == [("redo", "a"), ("redo", "b")]


def test_operate_sends_single_commands_then_follows_to_the_end(keyboard, sograb, host, start_run):
    runner = start_run(dry_run=True)
    until(lambda: runner.status().state == "prompt")
    assert "Dry run: the path is clear" in sograb("operate", "status")[1]
    status, _, errors = sograb("operate", "resume")
    assert status == 2
    assert "cannot resume" in errors
    statuses = []
    threading.Thread(target=lambda: statuses.append(main(["operate"])), daemon=True).start()
    keyboard.sees(">> Dry run")
    keyboard.confirm()
    assert until(lambda: statuses) == [0]
    assert runner.status().state == "finished"


def test_operate_without_a_runner(sograb):
    status, _, errors = sograb("operate", "pause", "--timeout", "0.2")
    assert status == 1
    assert "no runner answered in ROS domain" in errors


@pytest.mark.parametrize(
    ("line", "fields"),
    [
        (" Pause ", ("pause", "", "", 0)),
        ("redo 00002_B3", ("redo", "00002_B3", "", 0)),
        ("correct no", ("correct", "", "unsuccessful", 0)),
        ("CORRECT partial 2.5s 00002_B3", ("correct", "00002_B3", "partial", 2.5)),
    ],
)
def test_typed_commands(line, fields):
    request = parse_command(line)
    assert (request.command, request.trial, request.outcome, request.t_dropped) == fields


@pytest.mark.parametrize("line", ["skip 3", "correct", "correct partial", "correct partial nan"])
def test_an_incomplete_or_overfull_command_is_refused(line):
    with pytest.raises(InputError):
        parse_command(line)


@given(
    st.lists(st.sampled_from(["correct", "redo", "ok", "partial", "1,5"]) | st.text(), max_size=5)
)
def test_any_line_is_read_or_refused(words):
    try:
        request = parse_command(" ".join(words))
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert request.command in "start confirm pause resume skip redo correct abort"
