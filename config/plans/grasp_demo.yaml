# A short grasp benchmark for the simulated rig: 16 trials.
benchmark: grasp
objects:  # mirrored random splines, extruded as tubes with a 5 mm wall
  - {name: O1, seed: 8, wall: 0.005}
  - {name: O2, seed: 4, wall: 0.005}
hardnesses: [40, 85]  # Shore A
grippers: [FR, F4]
repeats: 2
motion:
  force: 2  # N; at the paper's 0.5 N the harder objects would hardly move
