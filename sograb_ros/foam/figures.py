"""The foam benchmark's own columns of `results.csv`. The figures are the quoted cycle's."""

from sograb_ros.figures import Figure

LABELS = (
    Figure("squeezer", "", "The device's name in the rig."),
    Figure("sample", "", "The sample's name in the plan."),
    Figure("speed_mm_s", "mm/s", "The speed asked for, or `own` if the device sets its own."),
)
FIGURES = (
    Figure("linear_modulus_kpa", "kPa", "The slope of stress against strain over the loading."),
    Figure("stress_40_kpa", "kPa", "The stress on loading at 40 % strain."),
    Figure("energy_return", "", "The unloading's work over the loading's; a hold's loss counts."),
    Figure("viscosity_kpa_s", "kPa·s", "Hunt-Crossley's damping `B`, for stress and strain."),
    Figure("stress_25_kpa", "kPa", "The stress on loading at 25 % strain."),
    Figure("stress_50_kpa", "kPa", "The stress on loading at 50 % strain."),
    Figure("stress_65_kpa", "kPa", "The stress on loading at 65 % strain."),
    Figure("support_factor", "", "The stress at 65 % strain over that at 25 %."),
    Figure("absorbed_energy_kj_m3", "kJ/m³", "The loading's work for each unit of volume."),
    Figure("densification_strain", "", "The plateau's end, where work over stress is greatest."),
    Figure("equilibrium_modulus_kpa", "kPa", "The modulus that is left once a hold has relaxed."),
    Figure("peak_strain", "", "The depth of the squeeze over the sample's height."),
    Figure("measured_speed_mm_s", "mm/s", "The loading's mean speed."),
    Figure("cycle", "", "The cycle that the figures are from, counted from 1."),
    Figure("force_source", "", "Whether the force is `measured`, `calibrated` or `commanded`."),
)
