# The cameras have each taken one frame.
TrialTag tag
string phase  # such as "ungrasped" or "grasped"
CameraFrame[] frames
float64[<=6] workspace  # m, base frame: lowest x, y, z, then highest; empty for no limit
