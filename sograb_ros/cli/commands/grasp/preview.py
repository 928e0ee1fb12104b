"""`sograb preview`: a picture of what the filters keep, for files, a bag or a live rig."""

import sys
from argparse import Namespace
from typing import Any

from sograb_ros import caveats
from sograb_ros.cli.commands.grasp import given_options
from sograb_ros.cli.options import as_assignments, bag_description
from sograb_ros.cli.output import finish
from sograb_ros.errors import InputError
from sograb_ros.grasp.options import Options
from sograb_ros.grasp.settings import GraspSettings
from sograb_ros.grasp.views.files import read_scene
from sograb_ros.outputs import write_outputs
from sograb_ros.runs.bag_files import is_bag
from sograb_ros.runs.bags import Bag
from sograb_ros.runs.folder import MANIFEST, Run
from sograb_ros.runs.job import Job
from sograb_ros.runs.rig import load_rig
from sograb_ros.settings import overrides_of
from sograb_ros.suites.grasp.foreign import ForeignBag
from sograb_ros.suites.grasp.plan import GraspPlan
from sograb_ros.suites.grasp.preview import mask_files, preview_png, sort_points
from sograb_ros.suites.grasp.recorded import read_grasp
from sograb_ros.suites.registry import load_plan

_Source = tuple[dict[str, Any], GraspSettings, bool]  # for `measure`, and whether it is simulated


def run(arguments: Namespace) -> None:
    """Write the picture and any masks, and print what was kept."""
    given, settings, simulated = _open(arguments)
    captures, warnings = sort_points(settings, **given)
    note = " (simulated)" * simulated
    masks = mask_files(captures, arguments.save_masks) if arguments.save_masks else {}
    write_outputs({arguments.out: preview_png(captures, note), **masks})
    counts = {c.name: {"kept": len(c.kept), "dropped": len(c.kept.occluders)} for c in captures}
    lines = [
        f"{name}{note}: {count['kept']:,} points kept, {count['dropped']:,} dropped"
        for name, count in counts.items()
    ]
    lines += [f"Picture: {arguments.out}", *(f"Mask: {file}" for file in masks)]
    files = {"picture": str(arguments.out), "masks": list(map(str, masks))}
    result = {"points": counts, **files, "simulated": simulated, **caveats.fields(warnings)}
    finish(arguments, result, *lines)


def _open(arguments: Namespace) -> _Source:
    source, given = arguments.source, given_options(arguments)
    if bool(source) == bool(arguments.rig):
        raise InputError("give a scan file, a bag or a run, or else --rig")
    if source and (source / MANIFEST).is_file():
        recorded = Run.open(source)
        if recorded.benchmark != "grasp" or not recorded.trials():
            raise InputError(f"{source} has no finished grasp")
        source = recorded.trial_folder(recorded.trials()[0])
    bag = Bag(source) if source and (source.is_dir() or is_bag(source)) else None
    if (arguments.grasped or arguments.init) and (bag or not arguments.grasped):
        raise InputError("AFTER and --init go only with two scan files")
    if (arguments.colour or arguments.mask) and (bag or not source):
        raise InputError("--colour and --mask go only with files of depth images")
    if bag and bag.topics.get("trial") != "sograb_ros/msg/Trial":
        options, changes = _with_changes(given, "bag", "workspace")
        described = bag_description(arguments, "empty", "units", "depth_scale") | changes
        return ForeignBag(bag, described).arguments(), options.settings(GraspSettings()), False
    if described := bag_description(arguments):
        raise InputError(f"{next(iter(described))} is only for another program's bag")
    if not source:
        return _of_rig(arguments, *_with_changes(given, "rig", "grasp.workspace"))
    options = Options.of(given)
    if not bag:
        files = {"before": source, "after": arguments.grasped}
        return files | given, options.settings(GraspSettings()), False
    grasp = read_grasp(bag.path)
    settings = options.settings(grasp.settings)
    return grasp.arguments(options.reading(), settings), settings, grasp.simulated


def _with_changes(given: dict[str, Any], group: str, box: str) -> tuple[Options, dict[str, Any]]:
    """Part the options from the changes to a `group` of settings, where --box has the key `box`."""
    rest = {key: value for key, value in given["set"].items() if not key.startswith(f"{group}.")}
    options = Options.of(given | {"set": rest})
    changes: dict[str, Any] = {box: own.model_dump()} if (own := options.reading().box) else {}
    changes |= {"encoding": options.encoding} if options.encoding != "utf-8" else {}
    return options, changes | overrides_of(group, given["set"])


def _of_rig(arguments: Namespace, options: Options, changes: dict[str, Any]) -> _Source:
    from sograb_ros.nodes.grasp.live_scenes import live_scenes  # only a live rig needs ROS

    if not isinstance(plan := load_plan(arguments.plan), GraspPlan):
        raise InputError(f"{arguments.plan} is no grasp plan")
    job, reading = Job(plan, load_rig(arguments.rig, changes)), options.reading()
    settings = options.settings(plan.processing(job.rig))
    parameters = {"rig": arguments.rig} | (
        {"set": as_assignments("rig", changes)} if changes else {}
    )
    empty = {"empty": read_scene(reading.empty, reading)} if reading.empty else {}
    given = live_scenes(job, parameters, settings.filter.empty_scene and not empty, _ask)
    return given | empty, settings, job.simulated


def _ask(task: str) -> None:
    print(f"{task}, then press Enter.", file=sys.stderr)
    if not sys.stdin.readline():
        raise InputError("an empty scene needs someone at the terminal")
