# Names one cloud on <camera>/points/xyzrgba.
string camera
std_msgs/Header header   # equal to the cloud's own
geometry_msgs/Pose pose  # m, the camera in the robot's base frame
sensor_msgs/Image mask   # mono8, not 0 on the object; empty if the object is to be searched for
