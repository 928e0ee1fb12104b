# The elastic model of the object's mesh, fitted to a grasp. A figure that could not be had is NaN.
# Every GraspScore holds one.
TrialTag tag
bool attempted          # false if the object's shape is not known, or nothing was grasped
float64 mean_mm         # the surface's displacement, with the best rigid motion removed
float64 max_mm
float64 strain_rms      # through the volume
float64 energy_mj       # stored in the body
float64 stress_p99_kpa  # von Mises
float64 force_n         # of each finger
float64[6] uncertainty  # half-widths of those six figures' 95 % intervals, in their order and units
string[6] missing       # why each is NaN, or empty
float64 seen            # 0 to 1, the share of the surface that the grasped scan shows
float64 residual_mm     # that scan's scatter about the model
float64 scale           # of the object over its mesh
string[] warnings
# The grasped surface, laid on the ungrasped scan: x, y, z and the displacement dx, dy, dz in m,
# strain, stress_kpa, seen (1, or 0 where it is inferred), and rgb for the strain.
sensor_msgs/PointCloud2 vertices
uint32[] triangles      # three vertices each
string[] warning_codes  # one for each of the warnings
