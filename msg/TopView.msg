# What the overhead camera sees along its ray through each cell of a grid on the table.
# Rows run along the base frame's x, and columns along its y.
float64[2] origin           # m, x and y of the first cell's centre
float64 cell                # m, the side of a cell
float64[3] eye              # m, the camera's position in the base frame
sensor_msgs/Image colours   # rgba8; alpha is 0 outside the camera's frame
sensor_msgs/Image heights   # 32FC1, m, z of what the ray hit; NaN where unknown
