"""The cloth benchmark, free of ROS."""
