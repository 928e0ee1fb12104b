"""The base of each squeezing device's node: one action in, one kind of sample out."""

import math
import time
from collections.abc import Callable
from typing import Any

from sograb_ros.action import Squeeze as SqueezeAction
from sograb_ros.action import SqueezeAndHold
from sograb_ros.devices import Jaws, Sample
from sograb_ros.drivers.clock import Clock
from sograb_ros.drivers.squeezers.checks import GRIPPERS
from sograb_ros.drivers.squeezers.press import Press
from sograb_ros.errors import InputError
from sograb_ros.foam.squeeze import MAX_HOLD, Squeeze, follow, run_squeeze
from sograb_ros.msg import SqueezeSample, SqueezeSamples
from sograb_ros.nodes import encode
from sograb_ros.nodes.base import WARN
from sograb_ros.nodes.device import DeviceNode, Goal
from sograb_ros.nodes.foam.topics import SAMPLES, action_of
from sograb_ros.rig.squeezers import SqueezerSettings

_Goal = Goal[Any, Any]  # of either action, which differ only in `hold`
_BATCH_PERIOD = 0.1  # s; one message a sample would cost more than the driver itself
_UNKNOWN_DELAY = (
    "the sensor feels too little of the plate's inertia to show its delay, so the energy return "
    "may read high; weight the plate, or set press.latency"
)


class Batches:
    """Publishes a goal's samples in order, at least every tenth of a second."""

    def __init__(self, goal: _Goal, publish: Callable[[SqueezeSamples], None]) -> None:
        self._goal, self._publish = goal, publish
        self._samples: list[SqueezeSample] = []
        self._due = 0.0

    def add(self, sample: Sample) -> None:
        """Queue a sample."""
        message = SqueezeSample(stamp=encode.stamp(sample.time), force_source=sample.force_source)
        message.width, message.signal = float(sample.width), float(sample.signal)
        message.force = float(sample.force)
        self._samples.append(message)

    def check(self) -> None:
        """Publish if it is time, and raise if the goal must stop."""
        if time.monotonic() >= self._due:
            self.flush()
        self._goal.check()

    def flush(self) -> None:
        """Publish what is queued."""
        if self._samples:
            result, tag = self._goal.result, self._goal.request.tag
            self._publish(SqueezeSamples(tag=tag, first=result.count, samples=self._samples))
            result.count += len(self._samples)
            kind = SqueezeAndHold if isinstance(result, SqueezeAndHold.Result) else SqueezeAction
            self._goal.feedback(kind.Feedback(count=result.count))
            self._samples, self._due = [], time.monotonic() + _BATCH_PERIOD


class SqueezerBase(DeviceNode):
    """Serves `<squeezer>/squeeze`, and publishes on `foam/samples`."""

    def serve_squeezer(self, name: str, jaws: Callable[[], Jaws]) -> None:
        """Offer the action of the rig's squeezer `name`."""
        publisher, settings = self.advertise(SAMPLES), self.rig.squeezers[name]

        def carry_out(goal: _Goal) -> None:
            squeeze, batches = _checked(goal.request, settings), Batches(goal, publisher.publish)
            try:
                if squeeze.cycles:
                    run_squeeze(jaws(), squeeze, batches.add, batches.check)
                else:
                    follow(jaws().prepare(squeeze.open_width), lambda _: None, goal.check)
                    if isinstance(press := jaws(), Press) and not (press.mass or press.latency):
                        self.set_health(WARN, _UNKNOWN_DELAY)
            finally:
                batches.flush()  # a cut connection keeps all that was read

        self.serve_action(SqueezeAction, action_of(name), carry_out, name)
        if settings.uses_arm:
            self.serve_action(SqueezeAndHold, action_of(name, hold=True), carry_out, name)


class SqueezerNode(SqueezerBase):
    """One real device. The node's name is the device's under the rig's `squeezers`."""

    def setup(self) -> None:
        """Find the device in the rig. Nothing connects or moves before the first goal."""
        name = self.get_name()
        settings = self.rig.squeezers.get(name)
        if settings is None or settings.simulated or settings.driver != self.default_name:
            wanted = f"real squeezer {name} with driver {self.default_name}"
            raise InputError(f"rig {self.rig.name} has no {wanted}")
        self._jaws = self.make_jaws(settings)
        self.serve_squeezer(name, lambda: self._jaws)

    def make_jaws(self, settings: SqueezerSettings) -> Jaws:
        """Return the driver, by default a gripper's."""
        return GRIPPERS[settings.driver](settings, Clock())

    def close(self) -> None:
        """Stop the squeeze in hand, and let go of the port."""
        super().close()
        self._jaws.disconnect()


def _checked(goal: SqueezeAction.Goal | SqueezeAndHold.Goal, settings: SqueezerSettings) -> Squeeze:
    """Refuse a goal that another client typed wrongly, before anything moves."""
    hold = goal.hold if isinstance(goal, SqueezeAndHold.Goal) else 0.0
    widths = goal.open_width, goal.closed_width
    squeeze = Squeeze(*widths, goal.max_force, goal.speed, goal.cycles, hold)
    if not 0 <= hold <= MAX_HOLD:
        raise InputError(f"hold must be from 0 to {MAX_HOLD:g} s")
    model = settings.model
    if not (0 < squeeze.open_width < math.inf):
        raise InputError("open_width must be above zero")
    if squeeze.cycles:
        if not 0 < squeeze.closed_width < squeeze.open_width:
            raise InputError("closed_width must be between zero and open_width")
        if not 0 < squeeze.max_force <= model.max_force:
            raise InputError(f"max_force must be above zero and at most {model.max_force:g} N")
        if model.top_speed and not 0.001 <= squeeze.speed <= model.top_speed:
            raise InputError(f"the {model.title} does 0.001 to {model.top_speed:g} m/s")
    return squeeze
