# One reading of any device that squeezes a foam.
builtin_interfaces/Time stamp
float64 width        # m between the jaws, or between the plate and the base
float64 signal       # as the device gave it: A for a current, else N
float64 force        # N, compression positive
string force_source  # "measured", "calibrated" or "commanded"
