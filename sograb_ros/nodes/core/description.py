"""The URDF that shows a rig's arm."""

import html
import importlib
from pathlib import Path
from xml.etree import ElementTree

from sograb_ros.arm.franka import URDFS
from sograb_ros.arm.settings import ArmSettings

_WHITE = '<material name="sograb_white"><color rgba="0.95 0.95 0.95 1"/></material>'


def robot_description(arm: ArmSettings) -> str:
    """Return the rig's own URDF, or Franka's where it is installed, or else the shipped one."""
    if arm.urdf is None and (own := _frankas_own(arm)):
        return own
    robot = ElementTree.parse(arm.urdf.file if arm.urdf else URDFS[arm.model]).getroot()
    for link in robot.findall("link"):
        for shape in [] if link.findall("visual") else link.findall("collision"):
            ElementTree.SubElement(link, "visual").extend([*shape, ElementTree.fromstring(_WHITE)])
    text = ElementTree.tostring(robot, encoding="unicode")
    return text if arm.urdf else text.replace(f'"{arm.model}_', '"' + html.escape(arm.named("")))


def _frankas_own(arm: ArmSettings) -> str:
    if arm.named("") != "fr3_":  # it gives any other arm's links other names than the rig does
        return ""
    try:
        xacro, index = map(importlib.import_module, ("xacro", "ament_index_python"))
        share = Path(index.get_package_share_directory("franka_description"))
    except (ImportError, KeyError, OSError):
        return ""
    file = share / "robots" / "fr3" / "fr3.urdf.xacro"
    return str(xacro.process_file(str(file), mappings={"hand": "true"}).toxml())
