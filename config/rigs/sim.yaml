# The simulated rig. It serves all three benchmarks. Metres and radians, in the arm's base frame.
name: sim

arm: {speed: 0.4}  # twice a real rig's default, which shortens the demos
gripper: {max_step: 0.002}  # simulated fingers stop within a step, so the steps can be long

cameras:
  camera_left: {position: [0.5, 0.45, 0.35], target: [0.5, 0.0, 0.04], fov: 0.4}
  camera_right: {position: [0.5, -0.45, 0.35], target: [0.5, 0.0, 0.04], fov: 0.4}
  # Off the vertical, towards the cloth's bottom-right corner, since from
  # straight above the hand hides a lifted cloth.
  camera_overhead:
    {position: [0.9, 0.4, 1.3], target: [0.48, -0.07, 0.0], width: 640, height: 640, fov: 0.6}

sim:
  sensor: {calibration_error: 0.0003, calibration_error_deg: 0.1}  # as a good real rig has
  exact_cameras: [camera_overhead]  # from so far, that turn would move a cloth by up to 2.4 mm
  table_colour: [176, 132, 88]  # wood, under the grasp
  table_grain: 0.2

# Physics waits for the nodes, so a busy machine must not look like a dead one.
timeouts: {startup: 120, heartbeat: 30, silence: 30, action: 300, capture: 120, processing: 300}
