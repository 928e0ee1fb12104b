# A short grasp benchmark for the simulated rig.
benchmark: grasp
objects:
  - {name: O1, seed: 1}
  - {name: O2, seed: 2}
hardnesses: [10, 40]  # Shore A
grippers: [FR, F6]
motion:
  force: 10  # N; the paper's 0.5 N hardly dents a solid object
