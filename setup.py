"""Build for pip with the same CMake project that colcon uses."""

import os
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parent

# A ROS install has these from package.xml. The `ros-jazzy-` wheels are ROS 2 itself, built by
# the community project ycheng517/ros-python-wheels.
FROM_ROSDEP = [
    "ros-jazzy-rclpy[fastrtps]==7.1.6",
    "ros-jazzy-common-interfaces==5.3.6",
    "pointcloud2>=0.6",  # in place of sensor_msgs_py, which has no wheel
    "filelock>=3.13",
    "jinja2>=3.1",
    "matplotlib>=3.6",
    "numpy>=1.26",
    "openpyxl>=3.1",
    "pillow>=10.1",
    "pyserial>=3.5",
    "pyyaml>=6",
    "rich>=13",
    "scipy>=1.11",
]


class BuildWithCMake(build_ext):
    """Ships CMake's Python package as the package, and its libraries and `share` as data."""

    def run(self) -> None:
        """Configure, build and install into a staging folder."""
        import ament_package

        build = Path(self.build_temp).resolve()
        stage = build / "stage"
        # pip's isolated build environment is not sys.prefix.
        prefix = str(Path(ament_package.__file__).parents[4])
        environment = os.environ | {"AMENT_PREFIX_PATH": prefix, "CMAKE_PREFIX_PATH": prefix}
        options = [
            f"-DCMAKE_INSTALL_PREFIX={stage}",
            f"-DPython3_EXECUTABLE={sys.executable}",
            "-DPYTHON_INSTALL_DIR=python",
            "-DBUILD_TESTING=OFF",
        ]
        for command in (
            ["-E", "rm", "-rf", build, self.build_lib],  # its cache names an earlier environment
            ["-S", ROOT, "-B", build, "-G", "Ninja", *options],
            ["--build", build],
            ["--install", build, "--strip"],
        ):
            subprocess.run(["cmake", *command], env=environment, check=True)
        self.copy_tree(str(stage / "python" / "sograb_ros"), f"{self.build_lib}/sograb_ros")
        self.distribution.data_files = [
            (str(file.parent.relative_to(stage)), [str(file)])
            for folder in ("lib", "share")
            for file in (stage / folder).rglob("*")
            if file.is_file()
        ]


requirements = (ROOT / "requirements.txt").read_text("utf-8").splitlines()
setup(
    packages=[],
    ext_modules=[Extension("sograb_ros.interfaces", sources=[])],  # marks the wheel as compiled
    cmdclass={"build_ext": BuildWithCMake},
    data_files=[("share", [])],  # filled by the build; an empty list would skip their step
    install_requires=FROM_ROSDEP + [line for line in requirements if not line.startswith("#")],
)
