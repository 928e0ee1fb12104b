# The elastic model of the object, fitted to a grasp. A figure that could not be had is NaN.
# Every GraspScore holds one.
TrialTag tag
bool attempted          # false if the fit is turned off, or nothing was grasped
float64 mean_mm         # the surface's displacement, with the best rigid motion removed
float64 max_mm
float64 strain_rms      # through the volume
float64 energy_mj       # stored in the body
float64 stress_p99_kpa  # von Mises
float64 force_n         # of each finger
float64 squeeze_mm      # the most that two points of it came closer
float64[] uncertainty   # half-widths of those figures' 95 % intervals, in their order and units
string[] missing        # why each is NaN, or empty
string shape            # "mesh", or "scan" if it was built from the ungrasped scan
float64 seen            # 0 to 1, the share of the surface that the grasped scan shows
float64 residual_mm     # that scan's scatter about the model
float64 scale           # of the object over its mesh
string[] warnings
# The grasped surface, laid on the ungrasped scan: x, y, z and the displacement dx, dy, dz in m,
# strain, stress_kpa, seen (1, or 0 where it is inferred), and rgb for the strain.
sensor_msgs/PointCloud2 vertices
uint32[] triangles      # three vertices each
string[] warning_codes  # one for each of the warnings
