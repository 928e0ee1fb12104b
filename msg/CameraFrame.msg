# Names one cloud on <camera>/points/xyzrgba.
string camera
std_msgs/Header header   # equal to the cloud's own
geometry_msgs/Pose pose  # m, the camera in the robot's base frame
