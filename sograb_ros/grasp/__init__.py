"""The SoGraB grasp benchmark, free of ROS."""

import os

# By default the k-d tree's idle threads spin, which nearly doubles a score's time on a machine
# that also runs the other nodes. OpenMP reads this once, as the tree's library loads.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
