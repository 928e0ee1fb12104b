# All five primitives on two made-up cloths. The simulator builds each from its properties.
benchmark: cloth
cloths:
  - {name: jersey, short_cm: 17, long_cm: 23, weight_g: 6, colour: crimson,
     stiffness: 0.32, elasticity: 0.64, friction: 0.9}
  - {name: denim, short_cm: 17, long_cm: 23, weight_g: 12, colour: steel blue,
     stiffness: 0.7, elasticity: 0.04, friction: 0.45}
motion:
  settle: 0  # the simulator settles its cloth by itself; real cloth needs the default
