"""Point cloud files: PLY and PCD."""
