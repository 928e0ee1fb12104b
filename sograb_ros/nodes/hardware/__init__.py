"""Nodes for a real rig. The vendors' packages are imported only where they are used."""
