# A primitive's result. An area is that of the table which the cloth covers, seen from the camera.
TrialTag tag
float64 final_ratio   # Af/Ai, or At/Af for a fold
float64 ideal_ratio   # 1, except for a fold whose halves cannot match
float64 initial_area  # m^2, Ai
float64 final_area    # m^2, Af
float64 hidden_area   # m^2, the part of Af that is inferred behind the arm
string[] warnings
sensor_msgs/CompressedImage picture  # before and after, with the masks
string[] warning_codes  # one for each of the warnings
