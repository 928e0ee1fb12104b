"""What a paper would say of how a grasp run was made."""

from collections.abc import Mapping
from typing import Any

from sograb_ros.grasp.hardness import hardness_name
from sograb_ros.pages.methods import Citation, Methods, count, join, labels
from sograb_ros.rig.settings import Rig
from sograb_ros.rig.simulation import FingerSettings
from sograb_ros.runs.folder import Run
from sograb_ros.suites.grasp.plan import GraspPlan

_SOGRAB = Citation(
    "greenland2024sograb",
    "Greenland, B. G. and others",
    "SoGraB: A Visual Method for Soft Grasping Benchmarking and Evaluation",
    "arXiv:2411.19408",
    2024,
)
_FORMS = {
    "paper": "as the paper's equation gives it, with α = {:g}/mm",
    "released": "as the paper's released code computes it, with α = {:g}/mm²",
}


def methods(run: Run) -> Methods:
    """Describe the grasps, the devices and the figures. The verdict says how they were compared."""
    origin, rows = run.origin(), run.results()
    hardnesses = dict.fromkeys(hardness_name(r["hardness"]) for r in rows if r.get("hardness"))
    shore = f", of Shore hardness {join(hardnesses)}" if hardnesses else ""
    sentences = [
        f"We followed the SoGraB protocol [{_SOGRAB.key}], with {_named(run, 'gripper')} and "
        f"{_named(run, 'object')}{shore}."
    ]
    if run.group("plan"):
        sentences += _devices(*run.setup(GraspPlan), run.simulated)
    if form := _FORMS.get(origin.get("metric", "")):
        distance = form.format(origin["alpha"])
        sentences.append(f"The score uses the density-aware Chamfer distance {distance}.")
    if any(row.get("body_mean_mm") is not None for row in rows):
        sentences.append(
            "We fitted an elastic model of the object to the scans. Whole-body displacement is the "
            "mean distance that its surface moved, hidden parts included, less the rigid motion."
        )
    return Methods(" ".join([*sentences, *conditions_of(run)]), [_SOGRAB])


def conditions_of(run: Run) -> list[str]:
    """Say what a reader must know beside the verdict: any regrip, and how good the rig is."""
    sentences, floor = [], run.group("settings").get("floor") or {}
    if (run.group("plan").get("motion") or {}).get("regrip"):
        sentences.append(
            "After the lift, the fingers closed to the set force again. The result may hang on "
            "that, since a stiff finger loses more force in a lift than a springy one."
        )
    if reference := floor.get("reference"):
        sentences.append(reference_words(reference))
    return sentences


def reference_words(reference: Mapping[str, Any]) -> str:
    """State what a rig read on the reference squeeze."""
    spread = "" if reference.get("sd_mm") is None else "SD {sd_mm:.2f} mm, "
    return (
        "On a ring that a clip squeezed by {known_mm:.2f} mm, the rig had a bias of {bias_mm:+.2f} "
        f"mm ({spread}n = {{count}}), and read the ring as {{scale:.1%}} of its size. Its "
        "detection limit was {detection_mm:.2f} mm of mean whole-body displacement."
    ).format(**reference)


def _named(run: Run, label: str) -> str:
    several = len({row.get(label) for row in run.results()}) > 1
    return f"the {label}{'s' * several} {labels(run, label)}"


def _devices(plan: GraspPlan, rig: Rig, simulated: bool) -> list[str]:
    motion, cameras = plan.motion, [rig.cameras[name] for name in plan.cameras(rig)]
    kinds = dict.fromkeys(
        f"{c.width} × {c.height} pixels" if simulated else c.driver for c in cameras
    )
    seen_by = f"{count(len(cameras), 'camera')} ({join(kinds)})"
    scanned = f"We scanned it before and in the grasp with {seen_by}."
    if plan.served:
        return ["Another program made the grasps.", scanned]
    forces = plan.forces or sorted({spec.force or motion.force for spec in plan.objects})
    newtons = join(f"{force:g}" for force in forces)
    closed = f"to {newtons} N" if motion.squeeze is None else f"by {1000 * motion.squeeze:g} mm"
    grippers = {name: rig.gripper_named(name) for name in plan.grippers}
    if unset := [name for name, own in grippers.items() if not own.has_jaws]:
        others = f"{closed}, except those of {join(unset)}, which took no set force"
        closed = "with no set force" if len(unset) == len(grippers) else others
    lift = f"{'hand, by about ' * rig.arm.by_hand}{1000 * motion.lift:g} mm"
    sentences = [f"The fingers closed {closed} and lifted the object by {lift}.", scanned]
    if not simulated:
        drivers = join(dict.fromkeys(own.driver for own in grippers.values()))
        return [*sentences, f"The arm's driver was {rig.arm.driver}, and the gripper's {drivers}."]
    fingers = (f"{name} was {_finger(rig.sim.fingers[name], rig)}" for name in plan.grippers)
    return [*sentences, f"In the simulation, {'; '.join(fingers)}."]


def _finger(finger: FingerSettings, rig: Rig) -> str:
    kind = "a flat rigid finger"
    if design := finger.fin_ray:
        kind = (
            f"a Fin-Ray {1000 * design.length:g} mm long, with {1000 * design.wall:g} mm walls, "
            f"{design.ribs} ribs of {1000 * design.rib_wall:g} mm, a modulus of "
            f"{design.modulus / 1e6:g} MPa"
        )
    elif finger.mesh:
        kind = f"a rigid finger shaped as {finger.mesh.name}"
    elif finger.pads > 1 or finger.stiffness != FingerSettings().stiffness:
        kind = f"{finger.pads} flat pad(s) on springs of {finger.stiffness:g} N/m in all"
    joint = "and" if finger.fin_ray else "with"
    return f"{kind} {joint} a friction coefficient of {finger.friction or rig.sim.friction:g}"
