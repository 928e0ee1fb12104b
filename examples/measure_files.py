"""Measure a grasp from Python: python examples/measure_files.py BEFORE AFTER."""

import sys

import sograb_ros

found = sograb_ros.measure(sys.argv[1], sys.argv[2])
print(f"score {found.score:.3f}, deformation {found.deformation_mm} mm")
for warning in found.warnings:
    print(f"{warning.kind.code}: {warning}")
