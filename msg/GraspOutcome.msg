# How a grasp went, judged from the gripper's feedback and the scans.
TrialTag tag
string outcome               # "success", "partial" or "unsuccessful"
string reason
float64 t_dropped            # s from the start of the lift; NaN if nothing fell
float64 t_cycle              # s from the start of the lift to the planned placing; NaN if no lift
geometry_msgs/Pose estimate  # m, from kinematics: moves the grasped scan onto the ungrasped one
float64 force                # N, as set
float64 peak_force           # N, as reached
string force_source          # "measured", "calibrated" or "commanded"
string[] warnings
string[] warning_codes  # one for each of the warnings
bool squeezed           # whether a capture was taken in that phase, before the lift
float64 squeezed_force  # N at that capture; this and the next three are NaN if unknown
float64 squeezed_width  # m between the fingers
float64 grasped_force   # N at the grasped capture
float64 grasped_width   # m
