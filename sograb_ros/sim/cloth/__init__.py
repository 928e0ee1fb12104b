"""A simulated cloth, and the rig that handles it."""
