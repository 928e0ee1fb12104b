# Trials in which nothing deforms. `sograb calibrate` turns their run into the rig's noise floor.
# On a real rig, print these in a rigid plastic (`sograb objects --plan grasp_controls`), and use
# the fingers and the force of the benchmark that the floor is for.
benchmark: grasp
objects:
  - {name: O1, seed: 8, wall: 0.005}
  - {name: O2, seed: 4, wall: 0.005}
hardnesses: [100]  # Shore 100A stands for rigid
grippers: [FR]
repeats: 3
motion:
  force: 2  # N
  rescan: true  # each object is also scanned twice untouched
