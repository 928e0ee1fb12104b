"""The simulated foam rig: the real drivers, on devices that speak the real protocols."""

import json
import math
from functools import partial

from sograb_ros.devices import Jaws
from sograb_ros.errors import RigError
from sograb_ros.nodes import encode
from sograb_ros.nodes.foam.squeezer import SqueezerBase
from sograb_ros.nodes.topics import JOINT_STATES
from sograb_ros.sim.foam.device import SimulatedDevice
from sograb_ros.sim.foam.material import Block
from sograb_ros.sim.foam.press import SimulatedPress
from sograb_ros.sim.foam_rig import simulated_device
from sograb_ros.srv import Stage
from sograb_ros.suites.foam.plan import FoamPlan


class SimFoam(SqueezerBase):
    """Serves every squeezer of the plan. Each trial gets a new device, made from its seed."""

    default_name = "sim"

    def setup(self) -> None:
        """Offer the squeezers' actions, and `sim/stage`."""
        self._plan = self.plan_as(FoamPlan)
        self._device: SimulatedDevice | None = None
        self._jaws: dict[str, Jaws] = {}
        for name in self._plan.squeezers:
            self.serve_squeezer(name, partial(self._jaws_of, name))
        self.serve(Stage, "sim/stage", self._stage)
        self.advertise(JOINT_STATES)
        self._show_arm()
        self.create_timer(0.1, self._show_arm)

    def close(self) -> None:
        """Finish the squeeze in hand, and close the device's line."""
        super().close()
        self._unplug()

    def _jaws_of(self, name: str) -> Jaws:
        if name not in self._jaws:
            raise RigError(f"no trial with {name} has begun")
        return self._jaws[name]

    def _stage(self, request: Stage.Request, _: object) -> None:
        labels = json.loads(request.trial.labels_json)
        settings = self.rig.squeezers[labels["squeezer"]]
        if request.task == "begin_trial":
            self._unplug()
            device = simulated_device(settings, self.rig.arm, request.trial.seed)
            device.time += math.ceil(self._device.time) if self._device else 0  # the run's clock
            self._device, self._jaws = device, {labels["squeezer"]: device.driver()}
        elif request.task == "place_sample" and self._device:
            sample = self._plan.sample_named(labels["sample"])
            specimen = sample.specimen(settings)
            self._device.block = Block(sample.simulated, specimen.height, specimen.area)

    def _unplug(self) -> None:
        for jaws in self._jaws.values():
            jaws.disconnect()
        if self._device:
            self._device.wire.close()

    def _show_arm(self) -> None:
        arm, device = self.rig.arm, self._device
        joints = device.joints if isinstance(device, SimulatedPress) else arm.home
        if (now := encode.stamp(device.time if device else 0.0)) != self.sim_time or not device:
            self.set_sim_time(now)
        self.publish(JOINT_STATES, encode.joint_state(self.header(), arm, joints, 0.0))


NODE = SimFoam
