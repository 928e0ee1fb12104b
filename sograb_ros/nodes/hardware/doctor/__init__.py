"""`sograb doctor`: look at a rig, and move nothing."""
