"""Stage 1: each camera's depth, colour, lens and pose, from files or arrays."""
