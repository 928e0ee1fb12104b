# The experiment of Garcia-Camacho et al., with the properties of their Table I.
# The table's stiffnesses (0.85, 0.34, 0.36, 0.39, 0.59, 0.32) come from areas that are 658/370
# times too large, so they are given here at the plate's own scale, for a 17 x 23 cm sample.
# The weight is the paper's average. It gives neither the samples' sizes nor the number of repeats.
# For your own cloths, replace the list with the path of their sheet: `cloths: my_cloths.csv`.
benchmark: cloth
repeats: 3
primitives: [lift, drag, fold, pull, push]
cloths:
  - {name: A, stiffness: 0.37, weight_g: 10, elasticity: 0.43, friction: 0.53}
  - {name: B, stiffness: 0.08, weight_g: 10, elasticity: 0.07, friction: 0.45}
  - {name: C, stiffness: 0.09, weight_g: 10, elasticity: 0.87, friction: 0.52}
  - {name: D, stiffness: 0.11, weight_g: 10, elasticity: 0.35, friction: 0.93}
  - {name: E, stiffness: 0.22, weight_g: 10, elasticity: 1.00, friction: 0.60}
  - {name: F, stiffness: 0.07, weight_g: 10, elasticity: 0.64, friction: 0.52}
