"""What a paper would say of how a grasp run was made."""

from sograb_ros.pages.methods import Citation, Methods, join, labels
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
    """Describe the grasps, the devices, the score and the tests."""
    origin, rows = run.origin(), run.results()
    sentences = [
        f"Grasps were scored by the SoGraB method [{_SOGRAB.key}], for the grippers "
        f"{labels(run, 'gripper')} on the objects {labels(run, 'object')}."
    ]
    if any(row.get("hardness") for row in rows):
        mixed = any(isinstance(row.get("hardness"), str) for row in rows)  # 00-30 names its scale
        scale = "hardness, in Shore A unless marked 00," if mixed else "Shore A hardness"
        sentences.append(f"Their {scale} was {labels(run, 'hardness')}.")
    if run.manifest.get("plan"):
        sentences += _devices(*run.setup(GraspPlan), run.simulated)
    if form := _FORMS.get(origin.get("metric", "")):
        distance = form.format(origin["alpha"])
        sentences.append(f"The score uses the density-aware Chamfer distance {distance}.")
    if any(row.get("body_mean_mm") is not None for row in rows):
        sentences.append(
            "Whole-body displacement is that of an elastic model of the object, fitted to the "
            "scans, with the rigid motion removed."
        )
    sentences.append(
        "Grippers were compared within each condition, and over all of them, by two-sided t tests "
        "(Welch's, or with the permutation variance where a grasp was dropped; paired across "
        "conditions where there were no repeats), with Holm's correction to a family-wise 5 %."
    )
    return Methods(" ".join(sentences), [_SOGRAB])


def _devices(plan: GraspPlan, rig: Rig, simulated: bool) -> list[str]:
    motion = plan.motion
    forces = join(
        f"{force:g}"
        for force in plan.forces or sorted({o.force or motion.force for o in plan.objects})
    )
    closed = f"to {forces} N" if motion.squeeze is None else f"by {1000 * motion.squeeze:g} mm"
    grippers = {name: rig.gripper_named(name) for name in plan.grippers}
    if unset := [name for name, own in grippers.items() if not own.has_jaws]:
        others = f"{closed}, except those of {join(unset)}, which took no set force"
        closed = "with no set force" if len(unset) == len(grippers) else others
    lift = f"{'hand, by about ' * rig.arm.by_hand}{1000 * motion.lift:g} mm"
    again = ", and then closed to that force again" if motion.regrip else ""
    cameras = [rig.cameras[name] for name in plan.cameras(rig)]
    kinds = join(
        dict.fromkeys(f"{c.width} × {c.height} pixels" if simulated else c.driver for c in cameras)
    )
    sentences = [
        f"The fingers closed {closed}, lifted the object by {lift}{again}.",
        f"It was scanned before the grasp and in it by {len(cameras)} depth camera(s) ({kinds}).",
    ]
    if plan.served:
        return ["Another program made the grasps.", sentences[1]]
    if not simulated:
        drivers = join(dict.fromkeys(own.driver for own in grippers.values()))
        return [
            *sentences,
            f"The arm's driver was {rig.arm.driver}, and the gripper's {drivers}.",
        ]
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
