"""Franka kinematics, trajectories and limits."""
