# Three simulated foams and a mystery one, squeezed by all three devices.
benchmark: foam

# Each reference is the simulated material's own: its loading slope to 60 % strain at 30 mm/s,
# and its modulus times its damping time.
samples:
  - name: soft
    size_mm: [80, 80, 40]
    simulated: {modulus_kpa: 30, exponent: 1.2, damping_time: 0.08}
    reference_modulus_kpa: 29.4
    reference_viscosity_kpa_s: 2.4
  - name: medium
    size_mm: [80, 80, 40]
    simulated: {modulus_kpa: 42, exponent: 1.2, damping_time: 0.3}
    reference_modulus_kpa: 47.5
    reference_viscosity_kpa_s: 12.6
  - name: firm
    size_mm: [80, 80, 40]
    simulated: {modulus_kpa: 66, exponent: 1.2, damping_time: 0.1}
    reference_modulus_kpa: 65.5
    reference_viscosity_kpa_s: 6.6
  - name: mystery
    size_mm: [60, 60, 40]
    simulated: {modulus_kpa: 36, exponent: 1.2, damping_time: 0.28}
    unknown: true

squeezers:
  robotiq_2f85: {}
  onrobot_rg6: {speeds_mm_s: [], max_force: 90}  # it has no speed to set
  robotiq_ft300: {max_force: 110}

speeds_mm_s: [30, 50]
cycles: 2
max_strain: 0.6
max_force: 65
