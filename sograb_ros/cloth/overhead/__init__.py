"""Cloth measured on the rig, from an overhead depth camera."""
