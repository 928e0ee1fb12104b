# Where the arm holds the cloth, pointing down.
float64[3] tip   # m, base frame: the TCP or the finger tool's tip, from the measured joints
float64 ceiling  # m; all that stands higher is the arm
float64 radius   # m, of the fingers or the tool between the tip and the ceiling
