# The SoGraB paper's 900 grasps: 15 objects, 3 hardnesses, 4 grippers and 5 repeats, at 0.5 N.
#
# A real rig runs this as it is. To print or simulate the twelve EGAD objects, download EGAD's
# evaluation set (https://dougsm.github.io/egad/), and put its meshes in egad/ beside a copy of
# this file. The paper does not give its own three splines, so O1 to O3 are made the same way
# from seeds, and their scores are not comparable with the published ones.
benchmark: grasp
objects:
  - {name: B1, mesh: egad/B1.obj, width: 0.055}
  - {name: B3, mesh: egad/B3.obj, width: 0.055}
  - {name: B5, mesh: egad/B5.obj, width: 0.055}
  - {name: C2, mesh: egad/C2.obj, width: 0.055}
  - {name: D0, mesh: egad/D0.obj, width: 0.055}
  - {name: D1, mesh: egad/D1.obj, width: 0.055}
  - {name: D3, mesh: egad/D3.obj, width: 0.055}
  - {name: D5, mesh: egad/D5.obj, width: 0.055}
  - {name: E3, mesh: egad/E3.obj, width: 0.055}
  - {name: F1, mesh: egad/F1.obj, width: 0.055}
  - {name: F3, mesh: egad/F3.obj, width: 0.055}
  - {name: F5, mesh: egad/F5.obj, width: 0.055}
  - {name: O1, seed: 8, wall: 0.005}
  - {name: O2, seed: 4, wall: 0.005}
  - {name: O3, seed: 11, wall: 0.005}
hardnesses: [40, 60, 85]  # Shore A
grippers: [FR, F4, F6, F8]  # a rigid finger, and Fin-Rays with 4, 6 and 8 ribs
repeats: 5
by_gripper: true  # so that fingers are changed only three times
motion:
  force: 0.5  # N
  closing_speed: 0.1  # m/s
