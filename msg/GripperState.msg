# The gripper at one moment.
std_msgs/Header header  # stamped by the rig's clock, as are the results of MoveArm
float64 width           # m between the fingers
float64 force           # N on each finger
string force_source     # "measured", "calibrated" or "commanded"
bool holding            # whether the gripper senses something between its fingers
