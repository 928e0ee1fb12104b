# The eight objects and five speeds of the CTU Prague study. The last side is the one squeezed.
# Each `simulated` modulus is invented, in the order that the study found; a real rig ignores it.
benchmark: foam

samples:
  - {name: Blue Die, size_mm: [90, 90, 90], simulated: {modulus_kpa: 20, damping_time: 0.3}}
  - {name: Kinova Cube, size_mm: [56, 56, 56], simulated: {modulus_kpa: 90, damping_time: 0.1}}
  - {name: NF2140, size_mm: [105, 100, 50], simulated: {modulus_kpa: 30, damping_time: 0.1}}
  - {name: RL5045, size_mm: [118, 118, 39], simulated: {modulus_kpa: 52, damping_time: 0.08}}
  - {name: RP1725, size_mm: [118, 120, 41], simulated: {modulus_kpa: 24, damping_time: 0.12}}
  - {name: RP30048, size_mm: [123, 121, 39], simulated: {modulus_kpa: 35, damping_time: 0.15}}
  - {name: RP50080, size_mm: [121, 118, 39], simulated: {modulus_kpa: 62, damping_time: 0.15}}
  - {name: V4515, size_mm: [118, 120, 40], simulated: {modulus_kpa: 40, damping_time: 0.35}}

squeezers:
  robotiq_2f85: {skip: [Blue Die]}  # it opens 85 mm
  onrobot_rg6: {speeds_mm_s: [], max_force: 100}  # it has no speed to set
  robotiq_ft300: {}

speeds_mm_s: [1.6, 10, 30, 50, 80]
cycles: 4
max_strain: 0.72
max_force: 60  # the 2F-85's formula was fitted up to 63 N
