"""Stage 2: the points of a capture that are the object."""
