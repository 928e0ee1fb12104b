"""`sograb score`: one grasp, from two scan files."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sograb_ros.cli.commands.grasp import body, common
from sograb_ros.cli.options import Commands, add_encoding, add_json
from sograb_ros.errors import InputError

if TYPE_CHECKING:
    from sograb_ros.grasp.compare import Comparison
    from sograb_ros.grasp.scan import Scan


def register(commands: Commands) -> None:
    """Add the command."""
    summary = "score one grasp from two scans"
    parser = commands.add_parser("score", help=summary, description=summary)
    add = parser.add_argument
    add(
        "before",
        type=Path,
        metavar="BEFORE",
        help="a cloud, depth image or list of views",
    )
    add("after", type=Path, metavar="AFTER", help="the object in the gripper")
    add(
        "--init",
        type=Path,
        metavar="FILE",
        help="a 4x4 estimate of AFTER onto BEFORE, as text, CSV, JSON, YAML or .npy",
    )
    common.add_scoring(parser)
    add("--outcome", metavar="O", help="success (the default), partial or unsuccessful")
    add("--t-dropped", type=float, metavar="S", help="seconds from the lift to the drop")
    add("--t-cycle", type=float, metavar="S", help="seconds from the lift to the planned placing")
    add("--save-cloud", type=Path, metavar="PLY", help="write AFTER, coloured by its deformation")
    add("--save-picture", type=Path, metavar="PNG", help="write a picture of the deformation")
    add("--save-body", type=Path, metavar="FILE", help="write the body: .vtu for ParaView, or .png")
    body.add_body(parser)
    add_json(parser)
    add_encoding(parser)
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> None:
    from sograb_ros.cli.output import print_json, warn
    from sograb_ros.grasp.compare import compare
    from sograb_ros.grasp.score import Outcome, check_times, grasp_score, parse_outcome
    from sograb_ros.grasp.settings import GraspSettings
    from sograb_ros.grasp.views.pair import FilePair

    if arguments.outcome is None and arguments.t_dropped is not None:
        raise InputError("--t-dropped needs --outcome partial")
    outcome = parse_outcome(arguments.outcome or Outcome.SUCCESS)
    check_times(outcome, arguments.t_dropped, arguments.t_cycle)
    settings = common.scoring_settings(arguments, GraspSettings())
    clouds = [arguments.before, arguments.after]
    for path, suffix in [(arguments.save_cloud, ".ply"), (arguments.save_picture, ".png")]:
        if path:
            common.check_output(path, (suffix,), clouds)
    reading = common.reading(arguments)
    body.check(settings.body, arguments.save_body, clouds)

    found = fit = None
    if outcome != Outcome.UNSUCCESSFUL:
        pair = FilePair(arguments.before, arguments.after, arguments.init, reading)
        before, after, initial = pair.load(settings.filter)
        found = compare(before, after, initial, settings)
        _save(arguments, after, found)
        fit = body.measure(arguments, settings.body, before, after, found)
    elif missing := [path for path in clouds if not path.is_file()]:
        raise InputError(f"{missing[0]}: no such file")

    dcd = found.dcd if found else None
    score = grasp_score(outcome, dcd, arguments.t_dropped, arguments.t_cycle)
    result = {"score": score, "outcome": outcome.value, "dcd": dcd, **_figures(found)}
    result["body"] = fit.summary() if fit else None
    result["warnings"] += fit.warnings if fit else ()
    if arguments.json:
        print_json(result)
    else:
        _show(result)
        body.show(fit)
        for warning in result["warnings"]:
            warn(warning)


def _figures(found: "Comparison | None") -> dict[str, Any]:
    """Return the JSON keys that come from the scans. An unsuccessful grasp has no values."""

    def figure(name: str) -> Any:
        return getattr(found, name) if found else None

    return {
        "dcd_corrected": figure("dcd_corrected"),
        "deformation_mm": {key: figure(f"deformation_{key}_mm") for key in ("mean", "p95", "max")},
        "below_detection": figure("below_detection"),
        "noise_mm": figure("noise_mm"),
        "coverage": figure("coverage"),
        "alignment": figure("method"),
        "overlap": figure("overlap"),
        "transform": found.transform.tolist() if found else None,
        "warnings": list(figure("warnings") or ()),
    }


def _show(result: dict[str, Any]) -> None:
    print(f"score        {result['score']:.3f} ({result['outcome']})")
    if result["dcd"] is None:
        return
    corrected, overlap = result["dcd_corrected"], result["overlap"]
    above_floor = "" if corrected is None else f" ({corrected:.3f} corrected for the floor)"
    print(f"DCD          {result['dcd']:.3f}{above_floor}")
    if result["deformation_mm"]["mean"] is not None:
        figures = ", ".join(f"{key} {mm:.2f}" for key, mm in result["deformation_mm"].items())
        print(f"deformation  {figures} mm" + " (below detection)" * bool(result["below_detection"]))
    if result["noise_mm"] is not None:
        print(f"noise        {result['noise_mm']:.2f} mm")
    print(f"coverage     {result['coverage']:.0%}")
    print(f"alignment    {result['alignment']}" + (f", {overlap:.0%} overlap" if overlap else ""))


def _save(arguments: argparse.Namespace, after: "Scan", found: "Comparison") -> None:
    from sograb_ros.geometry import transform_points
    from sograb_ros.grasp.clouds.files import write_deformation
    from sograb_ros.grasp.deformation.picture import deformation_colours, deformation_png
    from sograb_ros.units import METRES_PER

    after, signed = after.only(found.kept), found.signed[found.kept]
    if arguments.save_cloud:  # in the frame and unit of BEFORE, so that the two open together
        points = transform_points(found.transform, after.points) / METRES_PER[arguments.units]
        write_deformation(arguments.save_cloud, points, deformation_colours(signed), signed)
    if arguments.save_picture:
        arguments.save_picture.write_bytes(deformation_png(after, signed))
