"""SoGraB's steps with a person in place of the arm. The cameras still measure."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from sograb_ros.devices import Grasp
from sograb_ros.errors import TrialError
from sograb_ros.grasp.protocol.aiming import centring, scanned_width
from sograb_ros.grasp.protocol.cycle import GRASPED, SQUEEZED, Attempt, GraspCycle
from sograb_ros.grasp.protocol.verdict import Verdict, is_lifted
from sograb_ros.grasp.scan import MIN_POINTS, Scan
from sograb_ros.grasp.score import Outcome, parse_outcome
from sograb_ros.manual import UNKNOWN_GRASP, ManualGripper

Answer = tuple[str, float]
"""An outcome, or "" for a plain confirmation, and the seconds from the lift to a drop."""

_STILL = "hold it still with your hand behind it or above it"
_NOT_HELD = "If it cannot be lifted, answer unsuccessful."


@dataclass(frozen=True)
class HandCycle(GraspCycle):
    """Says what to do, and asks how it went. Its arm is never moved."""

    ask: Callable[[str], Answer] = field(kw_only=True)

    def run(self) -> Attempt:
        """Run the steps. Nothing knows how the object moved, so there is no estimate."""
        self.operator.step("capture ungrasped")
        before = self._see_object()

        self.operator.step("grasp")
        grasp, lift = self._grasp(before)
        if self.motion.capture_squeezed:
            self._capture_held(SQUEEZED)
        self.operator.step("lift and capture")
        height = f"about {1000 * self.motion.lift:.0f} mm"
        text = f"{lift} {height}, and {_STILL}."
        if self._answer(f"{text} {_NOT_HELD}", may_drop=False)[0] == Outcome.UNSUCCESSFUL:
            verdict = Verdict(Outcome.UNSUCCESSFUL, "no grasp, as the operator says")
        else:
            self._capture_held(GRASPED)
            verdict = self._verdict(before, self.scanner.scan(GRASPED))
            verdict = replace(verdict, warnings=tuple(self._off_force(grasp)))
        self.let_go()
        return Attempt(verdict, grasp, None)

    def _grasp(self, before: Scan) -> tuple[Grasp, str]:
        if isinstance(self.gripper, ManualGripper):
            if not self.motion.capture_squeezed:
                return UNKNOWN_GRASP, "Grasp the object, lift it"
            self.operator.request("grasp", f"Grasp the object where it stands, and {_STILL}.")
            return UNKNOWN_GRASP, "Lift the object"
        text = "Hold the open gripper round the object, and keep still. It closes when you confirm."
        self.operator.request("hold_gripper", text)
        hand = self.path.descend.poses[-1].copy()
        hand[:3, 3] += centring(before, hand, self.motion.finger_width)
        return self._close(scanned_width(before, hand, self.motion.finger_width)), "Lift the object"

    def _verdict(self, before: Scan, after: Scan) -> Verdict:
        if len(after) < MIN_POINTS:
            raise TrialError("the cameras do not see the object; lift it straight up, and less far")
        cycle = self.motion.hold_time
        if not is_lifted(before, after):
            return Verdict(Outcome.UNSUCCESSFUL, "the object did not leave the table", None, cycle)
        self.operator.step("release")
        outcome, seconds = self._answer(
            f"Carry it until {cycle:g} s after the lift, and put it back. Confirm if it held. "
            "If it fell, answer partial with the seconds from the lift.",
            may_drop=True,
        )
        dropped = seconds if outcome == Outcome.PARTIAL else None
        return Verdict(outcome, "as the operator says", dropped, cycle)

    def _answer(self, text: str, may_drop: bool) -> tuple[Outcome, float]:
        problem = ""
        while True:
            given, seconds = self.ask(f"{problem}{text}")
            outcome = parse_outcome(given) if given else Outcome.SUCCESS
            if outcome != Outcome.PARTIAL or (may_drop and 0 < seconds <= self.motion.hold_time):
                return outcome, seconds
            span = f"A drop comes within {self.motion.hold_time:g} s of the lift. "
            problem = span if may_drop else "A drop before the capture is unsuccessful. "
