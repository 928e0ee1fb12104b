"""The base of each benchmark's runner: the trial loop on ROS, with the operator's controls."""

import json
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, ClassVar, cast

from std_srvs.srv import Trigger

from sograb_ros.arm.safety import check_moves
from sograb_ros.caveats import RigWarning
from sograb_ros.devices import Label, Move
from sograb_ros.errors import InputError, RigError, SograbError
from sograb_ros.msg import CameraFrame, Capture, RunStatus
from sograb_ros.nodes import encode
from sograb_ros.nodes.base import ERROR, OK
from sograb_ros.nodes.clients import Service
from sograb_ros.nodes.core.attempt import AttemptLog
from sograb_ros.nodes.core.commander import Commander
from sograb_ros.nodes.core.host import node_class
from sograb_ros.nodes.core.node_list import RUNNER, nodes_for
from sograb_ros.nodes.core.remote import RemoteArm, RemoteCameras, show_paths
from sograb_ros.nodes.core.robot_model import RobotModel
from sograb_ros.nodes.core.wiring import Wiring
from sograb_ros.nodes.topics import CAPTURE, STATUS, TRIAL, AnyTopic
from sograb_ros.runs.loop import TrialLoop
from sograb_ros.runs.operator_control import Abandoned, Aborted, Control
from sograb_ros.runs.plan import PlannedTrial
from sograb_ros.srv import Command, CorrectTrial, OpenRun, Stage
from sograb_ros.suites.benchmark import Benchmark

RESUME_HINT = "run it again with the same out to resume"
_HINTS = {"waiting": "nothing moves until you give the command start", "aborted": RESUME_HINT}
_REPORT_TIME = 600.0  # s for the recorder to draw the report of a long run


class Runner(Commander):
    """Works through a plan. It is also the `devices.Operator` of its protocol."""

    default_name = RUNNER
    closing_time = 60.0  # it waits for the devices to stop, and for the recorder
    options = {"dry_run": (False, "Check and show every path, and start no trial")}
    benchmark: ClassVar[Benchmark]
    wiring: ClassVar[Wiring[Any]]
    sends: ClassVar[tuple[AnyTopic, ...]]  # the tagged topics that `run_trial` publishes on
    parking_prompt: ClassVar[str] = (
        "The gripper may still hold something. Take it and stand clear: "
        "the gripper will open and the arm will go home."
    )

    def setup(self) -> None:
        """Check every path, and connect to the recorder and the operator."""
        super().setup()
        job = self.job
        self.plan_as(self.benchmark.plan)
        self._paths = check_moves(job.plan.moves(job.rig), job.rig.arm)
        show_paths(self, self._paths)
        self.attended = job.rig.attended or not job.simulated
        self.control = Control(self._publish_status)
        self.loop = TrialLoop(job.plan.trials(), self.control, self.attended)
        self.log = AttemptLog(self, self.wiring, (TRIAL, *self.sends))
        self._confirmed: dict[str, Mapping[str, Label]] = {}
        self._parked = False
        self._status_lock, self._summary = threading.Lock(), ""
        self._model = RobotModel(self)
        self.arm, self.cameras = RemoteArm(self), RemoteCameras(self, job.plan.cameras(job.rig))
        self._stage = Service(self, Stage, "sim/stage")
        self._open_run = Service(self, OpenRun, "recorder/open")
        self._correct = Service(self, CorrectTrial, "recorder/correct")
        self._report = Service(self, Trigger, "recorder/report")
        self.serve(Command, "runner/command", self._on_command)
        self._publish_status()

    def work(self, finished: Sequence[str]) -> None:
        """Run the plan's trials, but for those that the run folder holds."""
        if finished:
            total = len(self.loop.trials)
            self.get_logger().info(f"resuming: {len(finished)} of {total} trials are recorded")
        if not self.loop.load(finished):
            return
        self.await_ready(self.others, self.rig.timeouts.startup)
        if self.attended:
            self.control.await_start()
        self.control.enter("running")
        self.loop.run(self._attempt)

    def run_trial(self, trial: PlannedTrial) -> None:
        """Carry out the protocol, and publish through `log` what the processors need."""
        raise NotImplementedError

    def park(self) -> None:
        """Bring a real rig from any state to where a trial starts. The operator has agreed."""
        raise NotImplementedError

    def announce(self, phase: str, frames: list[CameraFrame]) -> None:
        """Say which frames make one capture, for the processors and the recorder."""
        corners = box.low + box.high if (box := self.job.plan.scanned(self.rig)) else ()
        self.log.publish(CAPTURE, Capture(phase=phase, frames=frames, workspace=corners))

    def step(self, name: str) -> None:
        """Say which step begins. A run pauses, skips or aborts here."""
        self.control.begin_step(name)

    def request(self, task: str, text: str, details: Mapping[str, Label] | None = None) -> None:
        """Have a task done, by the operator or in their place by the simulator."""
        if self.attended:
            self.control.ask(text)
        self._simulate(task, details)

    def ensure(self, task: str, text: str, details: Mapping[str, Label]) -> None:
        """Like `request`, but do not ask a person for what they have already done."""
        if self.attended and self._confirmed.get(task) != details:
            self.control.ask(text)
        self._confirmed[task] = details
        self._simulate(task, details)

    def forget(self, task: str) -> None:
        """Make the next `ensure` of a task ask again."""
        self._confirmed.pop(task, None)

    def start(self) -> None:
        """Run the plan on the worker."""
        self.on_worker(self._run)

    def close(self) -> None:
        """Abort, which cancels the motion in flight."""
        self.control.abort()
        super().close()

    def waiting_for(self, missing: str) -> None:
        """Name what holds up the start, as its step."""
        if self.control.state == "starting" and missing != self.control.step:
            self.control.show_step(missing)

    def check_interrupt(self) -> None:
        """End any wait on an abort, except that for the closing report."""
        if self.control.commands() or self.closing.is_set():
            self.control.check_abort()

    def _run(self) -> None:
        try:
            self._run_plan()
            self.control.enter("finished")
        except Aborted:
            self.control.enter("aborted")
        except Exception as error:
            cause = self.explain(error)
            self.failure = error if isinstance(error, InputError) else SograbError(cause)
            self.control.enter("failed", cause)
        self.watched = ()
        if self._report.ready() and not self.option("dry_run"):
            try:
                self.call(self._report, Trigger.Request(), _REPORT_TIME)
            except (RigError, Aborted) as error:
                self.failure = self.failure or SograbError(f"no report: {error}")
        self.finished.set()

    def _run_plan(self) -> None:
        if self.option("dry_run"):
            self.control.enter("running")
            with suppress(Abandoned):
                self.control.ask("Dry run: the path is clear, and nothing will move.")
            return
        self.others = [entry.name for entry in nodes_for(self.job) if entry.name != RUNNER]
        if self.rig.arm.franka.fake_hardware:
            return self._rehearse()
        self.await_ready(["recorder"], self.rig.timeouts.startup)
        request = OpenRun.Request(fingerprint=self.job.fingerprint())
        folder = self.call(self._open_run, request, self.rig.timeouts.processing)
        self.work(folder.finished)

    def _rehearse(self) -> None:
        self.await_ready(self.others, self.rig.timeouts.startup)
        self.control.await_start()
        self.control.enter("running")
        moves = [Move(joints=self.rig.arm.home), *self.job.plan.moves(self.rig)]
        with suppress(Abandoned):
            for number, move in enumerate(moves, 1):
                self.step(f"rehearsal on fake hardware, move {number} of {len(moves)}")
                self.arm.move(move)

    def _attempt(self, trial: PlannedTrial) -> None:
        try:
            self.step("prepare")
            self.await_ready(self.others, self.rig.timeouts.silence)
            if not self._parked and not self.job.simulated:
                self._ask_to_park()
                self.park()
                show_paths(self, self._paths)
            self._parked = False
            self.log.begin(trial)
            self._simulate("begin_trial", None)
            self.run_trial(trial)
            self.control.show_step("score")
            self.log.receive(self.wiring.result, list(self.benchmark.processors)[-1])
            self._parked = True
            self.control.obey()
            self.control.show_step("record")  # a pause waits, so that stopping loses no result
            paused = [RigWarning.PAUSED()] if self.control.was_paused else []
            self.log.commit([*paused, *self.cautions()])
        except BaseException as error:
            self._confirmed.clear()
            self._parked = False
            self.log.set_aside(str(error) or "aborted")
            raise

    def _ask_to_park(self) -> None:
        if "arm" in self.others:
            self.control.ask(f"{self.parking_prompt} {self.arm.way_home()}")
        elif not self.rig.arm.by_hand:
            self.control.ask(self.parking_prompt)
        elif "gripper" in self.others:
            self.control.ask("Take whatever the gripper holds: it will open.")

    def _simulate(self, task: str, details: Mapping[str, Label] | None) -> None:
        if self.job.simulated:
            text = json.dumps(dict(details or {}))
            request = Stage.Request(trial=self.log.trial, task=task, details_json=text)
            self.call(self._stage, request, self.rig.timeouts.action)

    async def _on_command(self, request: Command.Request, response: Command.Response) -> None:
        name = request.command.strip().lower()
        current = self.loop.current.id if self.loop.current else ""
        try:
            if name == "correct":
                response.error = await self._forward_correction(request)
            elif name == "redo" and request.trial not in ("", current):
                self.loop.redo(request.trial)
            elif name == "outcome":
                words = [request.outcome, *([str(request.t_dropped)] if request.t_dropped else [])]
                self.control.command(name, request.prompt_id, self.benchmark.read_correction(words))
            else:
                self.control.command(name, request.prompt_id)
        except InputError as error:
            response.error = str(error)
        self.notify()

    async def _forward_correction(self, request: Command.Request) -> str:
        if not self._correct.ready():
            return "the recorder is not running"
        correction = CorrectTrial.Request(outcome=request.outcome, t_dropped=request.t_dropped)
        correction.trial = request.trial or self.loop.last
        return str((await self._correct.send(correction)).error)

    def status(self) -> RunStatus:
        """Return where the run stands."""
        control, loop, trial = self.control, self.loop, self.loop.current
        can_correct = bool(loop.done and control.commands())
        return RunStatus(
            header=self.header(),
            benchmark=self.benchmark.name,
            simulated=self.job.simulated,
            state=control.state,
            commands=[*control.commands(), *(["correct"] if can_correct else [])],
            step=control.step,
            trial=trial.id if trial else "",
            labels_json=json.dumps(dict(trial.labels) if trial else {}),
            number=loop.numbers[trial.id] if trial else 0,
            total=len(loop.trials),
            done=len(loop.done),
            time_left=encode.number(loop.time_left()),
            prompt=control.prompt if control.state == "prompt" else "",
            prompt_id=control.prompt_id,
            fault=control.fault,
            last_trial=loop.last,
        )

    def _publish_status(self) -> None:
        with self._status_lock:  # or an older status could be the one that stays latched
            status = self.status()
            self.publish(STATUS, status)
            usual = (_HINTS | {"starting": status.step}).get(status.state)
            detail = status.fault or status.prompt or usual
            summary = f"{status.state}: {detail}" if detail else status.state
            if summary != self._summary:
                self.get_logger().info(summary)
            self._summary = summary
        self.set_health(ERROR if status.fault else OK, summary)
        self.facts |= {key: getattr(status, key) for key in ("trial", "step", "done", "total")}


def wiring_of(benchmark: Benchmark) -> Wiring[Any]:
    """Return the wiring that a benchmark's runner declares."""
    return cast(type[Runner], node_class(benchmark.runner)).wiring
