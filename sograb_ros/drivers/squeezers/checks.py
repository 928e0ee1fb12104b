"""Ask a squeezing device whether it is ready, without moving it."""

from contextlib import closing

from sograb_ros.drivers.clock import Clock
from sograb_ros.drivers.squeezers.onrobot_rg6 import OnRobotRG6
from sograb_ros.drivers.squeezers.robotiq_2f85 import Robotiq2F85
from sograb_ros.drivers.squeezers.robotiq_ft300 import FT300Stream
from sograb_ros.rig.squeezers import SqueezerSettings

GRIPPERS: dict[str, type[Robotiq2F85 | OnRobotRG6]] = {
    "robotiq_2f85": Robotiq2F85,
    "onrobot_rg6": OnRobotRG6,
}


def check_squeezer(settings: SqueezerSettings) -> str:
    """Return what was found, or raise `RigError` or `InputError` with the cause."""
    if settings.simulated:
        return f"a simulated {settings.model.title}"
    if kind := GRIPPERS.get(settings.driver):
        gripper = kind(settings, Clock())
        try:
            return gripper.describe()
        finally:
            gripper.disconnect()
    if settings.vendor or settings.wrench_topic:
        return "fed by a vendor's ROS driver, whose topics are checked when a run starts"
    with closing(FT300Stream(settings, Clock())) as stream:
        stream.start()
        force = stream.read()[-1][1]
    return f"{settings.model.title} at {settings.port} streams, with {force:.1f} N along z"
