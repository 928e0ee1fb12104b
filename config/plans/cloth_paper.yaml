# The experiment of Garcia-Camacho et al., with the properties of their Table I.
# The paper gives neither the samples' sizes nor the number of repeats.
# For your own cloths, replace the list with the path of their sheet: `cloths: my_cloths.csv`.
benchmark: cloth
repeats: 3
primitives: [lift, drag, fold, pull, push]
cloths:
  - {name: A, stiffness: 0.85, elasticity: 0.43, friction: 0.53}
  - {name: B, stiffness: 0.34, elasticity: 0.07, friction: 0.45}
  - {name: C, stiffness: 0.36, elasticity: 0.87, friction: 0.52}
  - {name: D, stiffness: 0.39, elasticity: 0.35, friction: 0.93}
  - {name: E, stiffness: 0.59, elasticity: 1.00, friction: 0.60}
  - {name: F, stiffness: 0.32, elasticity: 0.64, friction: 0.52}
