"""Build the simulated device that a rig names."""

from sograb_ros.arm.settings import ArmSettings
from sograb_ros.rig.squeezers import SqueezerSettings
from sograb_ros.sim.foam.device import SimulatedDevice
from sograb_ros.sim.foam.grippers import Simulated2F85, SimulatedRG6
from sograb_ros.sim.foam.press import SimulatedPress


def simulated_device(settings: SqueezerSettings, arm: ArmSettings, seed: int) -> SimulatedDevice:
    """Return a device with empty jaws, listening on its line. Close its `wire` after use."""
    if settings.uses_arm:
        return SimulatedPress(settings, seed, arm)
    gripper = Simulated2F85 if settings.driver == "robotiq_2f85" else SimulatedRG6
    return gripper(settings, seed)
