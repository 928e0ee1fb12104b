"""The foam benchmark, free of ROS."""
