"""Runs a foam plan."""

import time
from dataclasses import asdict, replace
from functools import partial

from sograb_ros import caveats
from sograb_ros.action import Squeeze as SqueezeAction
from sograb_ros.action import SqueezeAndHold
from sograb_ros.caveats import FoamWarning
from sograb_ros.errors import RigError
from sograb_ros.foam.squeeze import Squeeze
from sograb_ros.msg import FoamSqueeze, SqueezeSamples
from sograb_ros.nodes.clients import Action
from sograb_ros.nodes.core.runner import Runner
from sograb_ros.nodes.foam.topics import SAMPLES, SQUEEZE, action_of
from sograb_ros.nodes.foam.wiring import WIRING
from sograb_ros.runs.plan import PlannedTrial
from sograb_ros.suites.foam.benchmark import FOAM
from sograb_ros.suites.foam.plan import FoamPlan

_LAST_SAMPLES = 0.5  # s for those of a failed squeeze to reach the recorder


class FoamRunner(Runner):
    """Has each sample put between the jaws, and squeezed at each speed."""

    benchmark, wiring = FOAM, WIRING
    sends = (SQUEEZE,)
    parking_prompt = (
        "Take out any sample that is free, and stand clear: a gripper may activate, which closes "
        "it fully, and a press will go home."
    )

    def setup(self) -> None:
        """Connect to the squeezers."""
        super().setup()
        self._plan = self.plan_as(FoamPlan)
        names = self._plan.squeezers
        presses = [name for name in names if self.rig.squeezers[name].uses_arm]
        self._squeezers = {name: Action(self, SqueezeAction, action_of(name)) for name in names}
        self._holders = {n: Action(self, SqueezeAndHold, action_of(n, True)) for n in presses}
        self._loaded: tuple[str, str] | None = None  # the squeezer, and the sample that it holds
        self._released = 0.0
        self._count = 0  # samples heard in this attempt
        self.subscribe(SAMPLES, self._on_samples)

    def park(self) -> None:
        """Note that the jaws are empty. The next trial activates and opens them."""
        self._loaded = None

    def run_trial(self, trial: PlannedTrial) -> None:
        """Load the sample or let it rest, squeeze it, and say when that is done."""
        name, sample = str(trial.labels["squeezer"]), str(trial.labels["sample"])
        device, squeeze = self.rig.squeezers[name], self._plan.squeeze(trial.labels, self.rig)
        if self._loaded != (name, sample) or self.job.simulated:
            self._load(name, sample, squeeze)
        else:
            self.step("rest")
            until = self._released + self._plan.rest
            self.wait(lambda: time.monotonic() >= until, self._plan.rest + 1, "no rest")

        self.step("squeeze it with your own controller" if device.vendor else "squeeze")
        specimen = self._plan.sample_named(sample).specimen(device)
        model, cautions = device.model, []
        if in_steps := squeeze.speed < model.slowest:
            slowest = model.slowest * 1e3
            cautions.append(FoamWarning.SQUEEZED_IN_STEPS(device=model.title, speed=slowest))
        if device.uses_arm and squeeze.closed_width < device.press.min_width:
            cautions.append(FoamWarning.PRESS_DEPTH_LIMIT())
        done = partial(FoamSqueeze, **specimen.model_dump(), in_steps=in_steps)
        self._count = 0
        try:
            count = self._act(name, squeeze)
        except RigError as error:
            # With this, the failed attempt's bag can still be replayed and fitted.
            self.closing.wait(_LAST_SAMPLES)
            cautions.insert(0, FoamWarning.SQUEEZE_CUT_SHORT(cause=error))
            self.log.publish(SQUEEZE, done(count=self._count, **caveats.fields(cautions)))
            raise
        self._released = time.monotonic()
        if count:  # the recorder is told to expect what the runner has heard
            self.log.receive(SAMPLES, name, lambda m: m.first + len(m.samples) == count)
        self.log.publish(SQUEEZE, done(count=count, **caveats.fields(cautions)))

    def _on_samples(self, batch: SqueezeSamples) -> None:
        if batch.tag == self.log.trial.tag:
            self._count += len(batch.samples)

    def _load(self, name: str, sample: str, squeeze: Squeeze) -> None:
        if self._loaded and self._loaded != (name, sample):
            held = "Take {1} out of {0}".format(*self._loaded)
            self.request("remove_sample", f"{held}, and stand clear of {name}")
        self.step("open")
        self._act(name, replace(squeeze, cycles=0, hold=0))
        placing = f"Place {sample} in the middle of {name}, and stand clear"
        self.ensure("place_sample", placing, {"squeezer": name, "sample": sample})
        self._loaded = name, sample

    def _act(self, name: str, squeeze: Squeeze) -> int:
        """Carry out a squeeze, and return how many samples it published."""
        tag, fields = self.log.trial.tag, asdict(squeeze)
        stroke = squeeze.open_width - squeeze.closed_width
        # The device's node ends a stalled or silent squeeze long before this does.
        cycle = 4 * stroke / squeeze.speed + 10 if squeeze.speed else 3600
        timeout = self.rig.timeouts.action + squeeze.cycles * (cycle + squeeze.hold)
        if squeeze.hold:
            holding = SqueezeAndHold.Goal(tag=tag, **fields)
            return self.act(self._holders[name], holding, timeout).count
        del fields["hold"]
        return self.act(self._squeezers[name], SqueezeAction.Goal(tag=tag, **fields), timeout).count


NODE = FoamRunner
