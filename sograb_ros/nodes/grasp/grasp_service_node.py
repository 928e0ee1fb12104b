"""Measures the grasps that another program makes. It moves nothing."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np
from rclpy.task import Future

from sograb_ros.errors import InputError, SograbError, TrialError, naming
from sograb_ros.geometry import transform_points
from sograb_ros.grasp.hardness import RIGID, parse_hardness
from sograb_ros.grasp.protocol.cycle import GRASPED, UNGRASPED
from sograb_ros.grasp.protocol.verdict import Verdict
from sograb_ros.grasp.scan import MIN_POINTS
from sograb_ros.grasp.score import Outcome, check_times, parse_outcome
from sograb_ros.nodes.core.runner import Runner
from sograb_ros.nodes.grasp.convert import outcome_message
from sograb_ros.nodes.grasp.topics import OBJECT_CLOUD, OUTCOME, SCORE
from sograb_ros.nodes.grasp.wiring import WIRING
from sograb_ros.nodes.topics import CAPTURE
from sograb_ros.runs import decode
from sograb_ros.srv import Measure
from sograb_ros.suites.grasp.benchmark import GRASP
from sograb_ros.suites.grasp.plan import UNNAMED, GraspPlan


class GraspService(Runner):
    """Takes the runner's place, and makes a trial of each three calls of `grasp/measure`."""

    benchmark, wiring = GRASP, WIRING
    sends = (CAPTURE, OUTCOME)
    moves_devices = False

    def setup(self) -> None:
        """Begin with no trial open."""
        super().setup()
        self._plan, self.attended = self.plan_as(GraspPlan), False
        self._calls: deque[tuple[Measure.Request, Measure.Response, Future]] = deque()
        self._phases: list[str] = []  # captured in the open trial

    def work(self, finished: Sequence[str]) -> None:
        """Answer calls, one at a time, until the run is aborted."""
        self._finished = list(finished)
        self.await_ready(self.others, self.rig.timeouts.startup)
        self.serve(Measure, "grasp/measure", self._on_call)
        self.control.enter("serving")
        while True:
            self.watched = ()  # a node that dies between two calls fails the next, not the run
            self.wait(lambda: bool(self._calls), math.inf, "")
            request, response, answered = self._calls.popleft()
            response.error = "the run was stopped"
            try:
                self._answer(request, response)
                response.error, response.trial = "", self.log.trial.tag.trial
            except InputError as error:  # the trial stays open, so the call can be made again
                response.error = str(error)
            except SograbError as error:
                response.error, self._phases = str(error), []
                self.log.set_aside(str(error))
            finally:
                self.settle(answered, None)

    async def _on_call(self, request: Measure.Request, response: Measure.Response) -> None:
        self._calls.append((request, response, answered := Future()))
        self.notify()
        await answered

    def _answer(self, request: Measure.Request, response: Measure.Response) -> None:
        step, cameras = request.step.strip().lower(), self.rig.grasp.cameras
        if len(request.masks) not in (0, len(cameras)):
            raise InputError(f"give no mask, or one for each of {', '.join(cameras)}")
        self.await_ready(self.others, self.rig.timeouts.silence)
        if step == request.BEFORE:
            self._begin(request)
        elif step == request.DURING and self._phases == [UNGRASPED]:
            self._capture(GRASPED, request)
        elif step == request.RESULT and self._phases:
            self._publish_outcome(request)
            response.result = self.log.receive(SCORE, "scoring")
            self.log.commit(self.cautions())
            self._phases, self._finished = [], [*self._finished, self.log.trial.tag.trial]
        else:
            raise InputError(f"the steps are before, during and result, in turn; not {step!r:.40}")

    def _begin(self, request: Measure.Request) -> None:
        with naming("hardness", catching=ValueError):
            hardness = parse_hardness(request.hardness) if request.hardness.strip() else None
        name, gripper = (text.strip() or UNNAMED for text in (request.object, request.gripper))
        condition = {"object": name, "hardness": hardness, "gripper": gripper}
        self._phases = []
        self.log.begin(self._plan.next_trial(condition, self._finished))
        if self.job.simulated:  # its object stands still
            shown = self._plan.objects[0].name
            self.request("place_object", "", {"object": shown, "hardness": RIGID})
        self._capture(UNGRASPED, request)
        if self.log.receive(OBJECT_CLOUD, "fusion").cloud.width < MIN_POINTS:
            raise TrialError("the cameras see no object; check its place, colour and the workspace")

    def _capture(self, phase: str, request: Measure.Request) -> None:
        frames = self.cameras.capture()
        for frame, mask in zip(frames, request.masks, strict=False):
            frame.mask = mask
            self.cameras.view(frame)  # refuses a mask of another size
        self.announce(phase, frames)
        self._phases.append(phase)

    def _publish_outcome(self, request: Measure.Request) -> None:
        outcome = parse_outcome(request.outcome or Outcome.SUCCESS)
        if outcome != Outcome.PARTIAL and request.t_dropped:
            raise InputError("t_dropped needs the outcome partial")
        t_dropped, t_cycle = request.t_dropped or None, request.t_cycle or None
        check_times(outcome, t_dropped, t_cycle)
        if outcome != Outcome.UNSUCCESSFUL and GRASPED not in self._phases:
            raise InputError("a grasp that held needs the step during before its result")
        estimate, box = next(map(decode.pose, request.estimate), None), self.rig.grasp.workspace
        middle, span = np.mean([box.low, box.high], axis=0), math.dist(box.low, box.high)
        if estimate is not None and math.dist(transform_points(estimate, middle), middle) > span:
            raise InputError("the estimate leads out of grasp.workspace; is it in metres?")
        verdict = Verdict(outcome, "as given", t_dropped, t_cycle)
        self.log.publish(OUTCOME, outcome_message(verdict, estimate))


NODE = GraspService
