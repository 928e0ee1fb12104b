"""Point cloud files: PLY, PCD, columns of numbers and NumPy arrays."""
