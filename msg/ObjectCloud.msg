# One capture, fused and filtered. Clouds are in metres, in the robot's base frame.
TrialTag tag
string phase
sensor_msgs/PointCloud2 cloud      # the object: x, y, z, view, edge, and rgb where there is colour
sensor_msgs/PointCloud2 occluders  # what the filters removed inside the workspace: x, y, z, view
geometry_msgs/Pose[] cameras       # m; a point's view is an index into this
string[] warnings
string[] warning_codes  # one for each of the warnings
bool masked  # the user's masks chose its points
geometry_msgs/Pose[] calibrated  # the cameras as they were given, before they were registered
