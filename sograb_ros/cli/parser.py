"""The flags of the commands that every benchmark shares. Each benchmark adds its own."""

import argparse
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from sograb_ros import __version__
from sograb_ros.cli import options
from sograb_ros.cli.options import Commands, add_command, add_encoding, add_json, add_overwrite
from sograb_ros.errors import InputError

_RIG = "a rig file, or a shipped rig's name (sim)"
_OUT = "the run folder; an unfinished run in it is resumed"
_RVIZ = "open the dashboard in RViz 2"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def build_parser() -> argparse.ArgumentParser:
    """Return the parser of every command."""
    parser = _Parser(prog="sograb", description="Measure how a robot handles soft things.")
    parser.add_argument("--version", action="version", version=__version__)
    commands: Any = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for add in _add_run, _add_operate, _add_replay, _add_report, _add_set_up:
        add(commands)
    for benchmark in options.BENCHMARKS:
        import_module(f"{__package__}.commands.{benchmark}").register(commands)
    return parser


def _add_run(commands: Commands) -> None:
    demo = add_command(commands, "demo", "run:demo", "run a short benchmark on the simulated rig")
    demo.add_argument("benchmark", nargs="?", default="grasp", choices=options.BENCHMARKS)
    demo.add_argument("--out", type=Path, metavar="DIR", help=f"{_OUT} (results/NAME_demo)")
    demo.set_defaults(rig="sim", dry_run=False, encoding="utf-8")

    run = add_command(commands, "run", "run:run", "run a plan on a rig", add_encoding)
    run.add_argument("plan", metavar="PLAN", help="a plan file, or a shipped plan's name")
    run.add_argument("--rig", default="sim", help=_RIG)
    run.add_argument("--out", type=Path, metavar="DIR", required=True, help=_OUT)
    run.add_argument("--dry-run", action="store_true", help="check and predict; move nothing")
    for parser in demo, run:
        options.add_set(parser, "plan.repeats=3 or rig.arm.speed=0.1")
        parser.add_argument("--rviz", action="store_true", help=_RVIZ)


def _add_operate(commands: Commands) -> None:
    summary = "answer a run's prompts, and pause, skip, redo, correct or abort"
    parser = add_command(commands, "operate", "operate:run", summary)
    parser.epilog = "It controls the run in this ROS_DOMAIN_ID. Leaving it does not stop that run."
    add = parser.add_argument
    add("words", nargs="*", metavar="COMMAND", help="such as status or pause; default: a console")
    add("--namespace", default="/", metavar="NAME", help="of the run, if it has one")
    add("--remote", action="store_true", help="use this shell's DDS settings, and not loopback")
    add("--timeout", type=float, default=30.0, metavar="S", help="to wait for the runner (30)")


def _add_replay(commands: Commands) -> None:
    summary = "run nodes against a recorded run or bag"
    parser = add_command(commands, "replay", "replay:run", summary, add_encoding)
    add = parser.add_argument
    add("source", metavar="RUN_OR_BAG", type=Path)
    add("--out", type=Path, metavar="DIR", required=True, help="a new run folder")
    add("--node", action="append", metavar="NAME", help="run it and those after it (default: all)")
    add("--rviz", action="store_true", help=_RVIZ)
    options.add_set(parser, "settings.dcd.alpha=0.1 or bag.t_cycle=10")
    options.add_hints(parser)
    add = options.add_bag(parser).add_argument
    add("--empty", metavar="CAPTURE", help="the scene without the object")
    add("--units", choices=("m", "mm"), help="of the clouds (default: m)")
    add("--outcome", help="success (default), partial or unsuccessful")


def _add_report(commands: Commands) -> None:
    summary = "write one HTML report of runs, or of tables of grasp scores"
    shared = add_overwrite, add_json, add_encoding
    add = add_command(commands, "report", "report:run", summary, *shared).add_argument
    table = "a run folder, or a CSV or XLSX table with object, gripper and score columns"
    add("sources", nargs="+", type=Path, metavar="RUN_OR_CSV", help=table)
    page = "default: report.html in the run's folder if there is one run, else in this folder"
    add("--out", type=options.HTML_FILE, metavar="FILE", help=page)
    add("--export", type=Path, metavar="DIR", help="also write figures, tables and methods there")

    summary = "film trials of a simulated run, as a GIF"
    add = add_command(commands, "film", "film:film", summary, add_overwrite).add_argument
    add("source", type=Path, metavar="RUN", help="a simulated run's folder")
    add("--trial", nargs="+", default=[], metavar="ID", help="up to four, by id or by number")
    gif = "default: film.gif in the run's folder, where it opens the report"
    add("--out", type=options.file_ending(".gif"), metavar="FILE", help=gif)


def _add_set_up(commands: Commands) -> None:
    summary = "write a rig file for the drivers that are running; it moves nothing"
    parser = add_command(commands, "init", "rig:init", summary)
    parser.epilog = (
        "Start your drivers, aim the cameras at the place of work, and jog the arm to its home, "
        "above the table with the gripper pointing down. Enter takes each default."
    )
    add = parser.add_argument
    add("--out", type=options.YAML_FILE, default="rig.yaml", metavar="FILE", help="(rig.yaml)")
    add("--overwrite", "--force", action="store_true", help="replace the file, and its URDF")

    summary = "calibrate a rig's cameras with a printed board, and write the rig file"
    parser = add_command(commands, "hand-eye", "hand_eye:run", summary, add_overwrite, add_json)
    parser.epilog = "Print the board with --board. Then give --rig, and follow the prompts."
    add = parser.add_mutually_exclusive_group(required=True).add_argument
    add("--board", type=options.file_ending(".pdf"), metavar="FILE", help="write it, to print")
    add("--rig", help="the rig file to calibrate, or a simulated rig's name")
    add = parser.add_argument
    add("--camera", action="append", metavar="NAME", help="may be repeated (default: fixed ones)")
    add("--wrist", action="store_true", help="those cameras ride on the wrist")
    add("--jog", action="store_true", help="you move the arm, and this only looks")

    summary = "check a rig's packages, devices and calibration; it moves nothing"
    parser = add_command(commands, "doctor", "rig:doctor", summary, add_json, add_encoding)
    parser.add_argument("--rig", default="sim", help=_RIG)
    options.add_set(parser, "rig.arm.prefix=fer")
