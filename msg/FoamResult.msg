# A squeeze's result, from the cycle that is quoted. A figure that could not be had is NaN.
TrialTag tag
uint32 cycle            # from 1; 0 if the squeeze gave no figures, and a warning says why
float64 linear_modulus  # Pa
float64 stress_40       # Pa, at 40 % strain
float64 energy_return   # unloading work over loading work
float64 viscosity       # Pa*s, Hunt-Crossley's B for stress and strain
float64 peak_strain
float64 speed           # m/s, the mean of the loading
string force_source     # "measured", "calibrated" or "commanded"
string[] warnings
string fit_json         # every cycle, as `sograb foam fit --json` gives it, and thinned curves
string log_csv          # every sample
string[] warning_codes  # one for each of the warnings
