# A squeeze has ended. With its samples, this is all that the estimator needs.
TrialTag tag
uint32 count    # samples in all
float64 area    # m^2 in contact
float64 height  # m, the sample before any squeeze
bool in_steps   # the jaws stopped and started to make a slow speed, which hides the damping
string[] warnings
string[] warning_codes  # one for each of the warnings
