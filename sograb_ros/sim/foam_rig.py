"""Build the simulated device that a rig names."""

from sograb_ros.arm.settings import ArmSettings
from sograb_ros.drivers.squeezer_settings import SqueezerSettings
from sograb_ros.sim.foam_2f85 import Simulated2F85
from sograb_ros.sim.foam_device import SimulatedDevice
from sograb_ros.sim.foam_press import SimulatedPress
from sograb_ros.sim.foam_rg6 import SimulatedRG6


def simulated_device(settings: SqueezerSettings, arm: ArmSettings, seed: int) -> SimulatedDevice:
    """Return a device with empty jaws, listening on its line. Close its `wire` after use."""
    if settings.uses_arm:
        return SimulatedPress(settings, seed, arm)
    grippers = {"robotiq_2f85": Simulated2F85, "onrobot_rg6": SimulatedRG6}
    device: SimulatedDevice = grippers[settings.driver](settings, seed)
    return device
