# A grasp's result. A figure that could not be had is NaN.
TrialTag tag
GraspOutcome grasp
float64 score                  # 0 to 1, SoGraB's equation 1
float64 dcd                    # 0 to 1
float64 dcd_corrected          # with the rig's floor taken out
float64 deformation_mean_mm    # of absolute distances along the normal
float64 deformation_p95_mm
float64 deformation_max_mm
float64 coverage               # 0 to 1, the share of the surface that both captures saw
float64 overlap                # 0 to 1, the share of the smaller scan that the alignment matched
uint8 detection                # whether the deformation is above what the rig can detect
uint8 UNKNOWN=0
uint8 BELOW=1
uint8 ABOVE=2
string alignment               # "icp", "axes" or "none"
geometry_msgs/Pose transform   # m, moves the grasped scan onto the ungrasped one
string[] warnings
sensor_msgs/PointCloud2 deformation  # x, y, z and signed deformation in m, and rgb
float64 colour_range_mm        # the colours run from minus this to plus this
sensor_msgs/CompressedImage picture
string[] warning_codes  # one for each of the warnings
float64 noise_mm               # the noisier scan's scatter about its own surface
GraspBody body                 # the whole body; its warnings are among those above
float64 camera_error_mm        # the most that a camera was off the first, at the object
float64 camera_error_deg
