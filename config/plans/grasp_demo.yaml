# A rigid finger (FR) and a Fin-Ray with four ribs (F4) each grasp two objects three times, at 4 N.
# The Fin-Ray can wrap round a ring on its side, but not round an upright tube.
# Its lead hangs on motion.regrip: without that, the rigid finger's force falls in the lift.
benchmark: grasp
objects:
  - {name: ring, shape: ring, wall: 0.005, height: 0.02}
  - {name: tube, seed: 8, wall: 0.005}  # a mirrored random spline, extruded
hardnesses: [85]  # Shore A
grippers: [FR, F4]
repeats: 3
motion:
  force: 4  # N; at the paper's 0.5 N the Fin-Ray would hardly bend
  regrip: true  # so that the force is the same for both fingers at the capture
