# The experiment of Garcia-Camacho et al., on the six samples of their Table I.
# Their stiffnesses (0.85, 0.34, 0.36, 0.39, 0.59, 0.32) rest on a scale that was taken below the
# plate. Those here would give such readings in their set-up: see docs/cloth-primitives.md.
# The weight is the paper's average. It gives neither the sizes nor the number of repeats.
# For your own cloths, replace the list with the path of their sheet: `cloths: my_cloths.csv`.
benchmark: cloth
repeats: 3
primitives: [lift, drag, fold, pull, push]
cloths:
  - {name: A, weight_g: 10, stiffness: 0.59, elasticity: 0.43, friction: 0.53}
  - {name: B, weight_g: 10, stiffness: 0.16, elasticity: 0.07, friction: 0.45}
  - {name: C, weight_g: 10, stiffness: 0.18, elasticity: 0.87, friction: 0.52}
  - {name: D, weight_g: 10, stiffness: 0.21, elasticity: 0.35, friction: 0.93}
  - {name: E, weight_g: 10, stiffness: 0.39, elasticity: 1.00, friction: 0.60}
  - {name: F, weight_g: 10, stiffness: 0.13, elasticity: 0.64, friction: 0.52}
