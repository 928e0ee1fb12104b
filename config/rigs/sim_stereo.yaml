# The simulated grasp rig, with two active stereo cameras like a RealSense D415, an ordinary
# calibration and a wooden table. Metres and radians, in the arm's base frame.
name: sim_stereo

arm: {speed: 0.4}
gripper: {max_step: 0.002}

# Each is 0.45 m away, and gives the middle of a frame whose focal length is 900 pixels.
cameras:
  camera_left:
    {position: [0.5, 0.37, 0.3], target: [0.5, 0.0, 0.04], width: 640, height: 480, fov: 0.683}
  camera_right:
    {position: [0.5, -0.37, 0.3], target: [0.5, 0.0, 0.04], width: 640, height: 480, fov: 0.683}

grasp:
  workspace: {low: [0.43, -0.07, 0.004], high: [0.57, 0.07, 0.14]}  # above the table's noise

sim:
  table_colour: [176, 132, 88]
  table_grain: 0.2
  sensor:
    stereo_baseline: 0.055
    grazing_angle_deg: 90  # the matching loses steep surfaces by itself
    dropout: 0.001
    depth_noise: 0.0002
    distortion: 0.0005
    depth_step: 0.001
    flying_pixels: 0.2
    colour_offset_px: [3, -1]
    calibration_error: 0.0015
    calibration_error_deg: 0.5

# Physics waits for the nodes, so a busy machine must not look like a dead one.
timeouts: {startup: 120, heartbeat: 30, silence: 30, action: 300, capture: 120, processing: 300}
