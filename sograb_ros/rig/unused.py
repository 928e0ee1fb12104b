"""The keys of a rig file that can change no result of a run, and so may change during it.

A key that is not listed counts. A `*` stands for any name.
"""

from collections.abc import Collection

from sograb_ros.rig.settings import Rig

_GRIPPERS = ("gripper", "grippers.*")
_NEVER_COUNT = ("name", "attended", "timeouts", "recording", "sim.max_pace")
_ADVISED = (  # after a fault; they change how a force is neared, and each trial records its peak
    *(f"{owner}.{key}" for owner in _GRIPPERS for key in ("max_step", "max_excess_force")),
    "cameras.*.stream.settle",
)
_ONLY_FOR = {
    "grasp": ("grasp", "sim.fingers", "sim.rigid_objects", "sim.cells"),
    "cloth": ("cloth",),
    "foam": ("squeezers",),
}
_ONLY_SIMULATED = ("sim", *(f"cameras.*.{key}" for key in ("width", "height", "fov")))
_ONLY_REAL = (
    "agreement",
    "arm.franka",
    "arm.controller",
    *(f"gripper.{key}" for key in ("force_sensor", "namespace", "stale_after", "answer_timeout")),
    *(f"cameras.*.{key}" for key in ("serial_number", "file_camera", "settings_file")),
)
_ADDRESSES = (  # a cable in another socket reaches the same device
    "arm.franka.robot_ip",
    "cameras.*.connect_timeout",
    *(f"{owner}.modbus.{key}" for owner in _GRIPPERS for key in ("port", "host")),
    *(f"squeezers.*.{key}" for key in ("port", "host", "tcp_port")),
)


def unused_keys(
    rig: Rig, benchmark: str, simulated: bool, cameras: Collection[str], squeezers: Collection[str]
) -> list[str]:
    """Return them for a plan of `benchmark` that uses some of the cameras and squeezers."""
    keys = [*_NEVER_COUNT, *_ADVISED, *_ADDRESSES, *(_ONLY_REAL if simulated else _ONLY_SIMULATED)]
    keys += [key for other, own in _ONLY_FOR.items() if other != benchmark for key in own]
    keys += [f"squeezers.{name}" for name in rig.squeezers if name not in squeezers]
    for name, camera in rig.cameras.items():
        if name not in cameras:
            keys.append(f"cameras.{name}")
        elif camera.hand_eye:
            keys += [f"cameras.{name}.position", f"cameras.{name}.target"]
    if squeezers:
        uses_arm = any(rig.squeezers[name].uses_arm for name in squeezers)
        keys += ["agreement"] if uses_arm else ["agreement", "arm", "gripper", "grippers"]
    return keys
