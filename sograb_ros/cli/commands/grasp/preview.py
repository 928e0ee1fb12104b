"""`sograb preview`: a picture of what the filters keep, for files, a bag or a live rig."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from sograb_ros.cli.commands.grasp import common
from sograb_ros.cli.options import PNG_FILE, Commands, add_json, add_overwrite
from sograb_ros.cli.scene_options import add_bag, bag_description
from sograb_ros.errors import InputError
from sograb_ros.outputs import write_output

if TYPE_CHECKING:
    from sograb_ros.grasp.settings import GraspSettings
    from sograb_ros.runs.bags import Bag


class _Source(NamedTuple):
    given: dict[str, Any]  # as `measure` takes it
    settings: "GraspSettings"
    simulated: bool = False


def register(commands: Commands) -> None:
    """Add the command."""
    summary = "draw what the filters keep and drop, for scan files, a bag, a run or a live rig"
    parser = commands.add_parser("preview", help=summary, description=summary)
    add = parser.add_argument
    add(
        "source",
        type=Path,
        nargs="?",
        metavar="SOURCE",
        help="a scan file, bag, run, trial or fault",
    )
    add("grasped", type=Path, nargs="?", metavar="AFTER", help="the scan file of the grasp")
    add("--init", type=Path, metavar="FILE", help="a 4x4 estimate of AFTER onto SOURCE")
    add("--rig", help="in place of a source, capture with this rig's cameras; nothing moves")
    add("--plan", default="grasp_demo", help="with --rig, the plan whose filters to use")
    add("--out", type=PNG_FILE, default="preview.png", metavar="PNG", help="default: preview.png")
    add("--save-masks", type=Path, metavar="DIR", help="write each view's mask, to correct by hand")
    common.add_pictures(parser)
    common.add_reading(parser)
    add_overwrite(parser)
    add_json(parser)
    add_bag(parser)
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> None:
    from sograb_ros import caveats
    from sograb_ros.cli.output import print_json, warn
    from sograb_ros.suites.grasp.preview import preview_png, save_masks, sort_points

    given, settings, simulated = _open(arguments)
    captures, warnings = sort_points(settings, **given)
    note = " (simulated)" * simulated
    write_output(arguments.out, preview_png(captures, note))
    masks = (
        list(map(str, save_masks(captures, arguments.save_masks))) if arguments.save_masks else []
    )
    counts = {c.name: {"kept": len(c.kept), "dropped": len(c.kept.occluders)} for c in captures}
    if arguments.json:
        found = {"picture": str(arguments.out), "masks": masks, "simulated": simulated}
        print_json({"points": counts} | found | dict(caveats.fields(warnings)))
        return
    for name, count in counts.items():
        print(f"{name}{note}: {count['kept']:,} points kept, {count['dropped']:,} dropped")
    print(f"Picture: {arguments.out}" + "".join(f"\nMask: {file}" for file in masks))
    for warning in warnings:
        warn(warning)


def _open(arguments: argparse.Namespace) -> _Source:
    from sograb_ros.runs.bag_files import is_bag
    from sograb_ros.runs.bags import Bag
    from sograb_ros.runs.folder import MANIFEST, Run

    source = arguments.source
    if bool(source) == bool(arguments.rig):
        raise InputError("give a scan file, a bag or a run, or else --rig")
    if source and (source / MANIFEST).is_file():
        run = Run.open(source)
        if run.benchmark != "grasp" or not run.trials():
            raise InputError(f"{source} has no finished grasp")
        source = run.trial_folder(run.trials()[0])
    bag = Bag(source) if source and (source.is_dir() or is_bag(source)) else None
    if (arguments.grasped or arguments.init) and (bag or not arguments.grasped):
        raise InputError("AFTER and --init go only with two scan files")
    if (arguments.colour or arguments.mask) and (bag or not source):
        raise InputError("--colour and --mask go only with files of depth images")
    if bag and bag.topics.get("trial") != "sograb_ros/msg/Trial":
        return _of_foreign_bag(bag, arguments)
    if described := bag_description(arguments):
        raise InputError(f"{next(iter(described))} is only for another program's bag")
    if bag:
        return _of_trial(bag, arguments)
    return _of_files(arguments) if source else _of_rig(arguments)


def _of_files(arguments: argparse.Namespace) -> _Source:
    from sograb_ros.grasp.settings import GraspSettings

    files = {"before": arguments.source, "after": arguments.grasped}
    settings = common.options(arguments).settings(GraspSettings())
    return _Source(files | common.given_options(arguments), settings)


def _of_trial(bag: "Bag", arguments: argparse.Namespace) -> _Source:
    from sograb_ros.suites.grasp.recorded import read_grasp
    from sograb_ros.suites.grasp.sources import BagPair

    grasp, options = read_grasp(bag.path), common.options(arguments)
    settings = options.settings(grasp.settings)
    given = BagPair(bag.path, options.reading()).arguments(settings)
    return _Source(given, settings, grasp.simulated)


def _of_foreign_bag(bag: "Bag", arguments: argparse.Namespace) -> _Source:
    from sograb_ros.grasp.settings import GraspSettings
    from sograb_ros.suites.grasp.foreign import ForeignBag

    described = bag_description(arguments, "empty", "units", "depth_scale")
    changes, options = _take(arguments, "bag."), common.options(arguments)
    if box := options.reading().box:
        described["workspace"] = box.model_dump()
    described |= {key[4:]: value for key, value in changes.items()}
    return _Source(ForeignBag(bag, described).arguments(), options.settings(GraspSettings()))


def _of_rig(arguments: argparse.Namespace) -> _Source:
    import json

    from sograb_ros.grasp.views.files import read_scene
    from sograb_ros.nodes.grasp.live_scenes import live_scenes
    from sograb_ros.runs.job import Job
    from sograb_ros.runs.rig import load_rig
    from sograb_ros.settings import overrides_of
    from sograb_ros.suites.grasp.plan import GraspPlan
    from sograb_ros.suites.registry import load_plan

    if not isinstance(plan := load_plan(arguments.plan), GraspPlan):
        raise InputError(f"{arguments.plan} is no grasp plan")
    changes, options = _take(arguments, "rig."), common.options(arguments)
    if (reading := options.reading()).box:
        changes["rig.grasp.workspace"] = reading.box.model_dump()
    job = Job(plan, load_rig(arguments.rig, overrides_of("rig", changes)))
    settings = options.settings(plan.processing(job.rig))
    parameters: dict[str, object] = {"rig": arguments.rig}
    if changes:
        parameters["set"] = [f"{key}={json.dumps(value)}" for key, value in changes.items()]
    empty = {"empty": read_scene(reading.empty, reading)} if reading.empty else {}
    given = live_scenes(job, parameters, settings.filter.empty_scene and not empty, _ask)
    return _Source(given | empty, settings, job.simulated)


def _take(arguments: argparse.Namespace, prefix: str) -> dict[str, object]:
    """Remove the values of `--set` that begin with `prefix`, and return them."""
    from sograb_ros.settings import parse_assignments

    taken = [text for text in arguments.set if text.startswith(prefix)]
    arguments.set = [text for text in arguments.set if text not in taken]
    return parse_assignments(taken)


def _ask(task: str) -> None:
    import sys

    print(f"{task}, then press Enter.", file=sys.stderr)
    if not sys.stdin.readline():
        raise InputError("an empty scene needs someone at the terminal")
