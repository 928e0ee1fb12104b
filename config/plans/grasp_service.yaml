# Measures the grasps that a program of your own makes, through the service grasp/measure.
# Only the cameras are started, and nothing moves.
benchmark: grasp
served: true
objects:  # a call that names one of these also gets the whole body's figures
  - {name: example, seed: 1}  # on a simulated rig, the first one stands at the station
