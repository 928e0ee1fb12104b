# A UR5e with a Robotiq 2F-85 and two RealSenses, under the names of their ROS 2 Jazzy drivers. Copy
# this file and fill it in, following docs/your-rig.md. It has not been run on hardware.
# Metres, radians and newtons. Heights count from the table. Paths start from this file's folder.
name: ur5e_realsense

arm:
  driver: trajectory_arm
  urdf:
    file: ur5e_2f85.urdf   # your cell's own, which `sograb init` saves from /robot_description
    tip_link: tool0
    tcp: [0.0, 0.0, 0.164] # the shut fingers end 174 mm out, with Robotiq's coupling; MEASURE others
    tcp_yaw_deg: 90        # robotiq_description's fingers open along x
  base: base_link
  table_height: 0.0        # MEASURE: the table's z in base_link
  controller: {action: /scaled_joint_trajectory_controller/follow_joint_trajectory}
  home: [0.0, -1.571, 1.571, -1.571, -1.571, 0.0]
  speed: 0.1               # share of the joints' limits; raise it once the paths look right
  tool_speed: 0.05         # m/s along straight lines
  fingertip: 0.01          # how far the shut fingers reach past the TCP
  table_clearance: 0.005
  workspace: {low: [0.25, -0.3, 0.0], high: [0.7, 0.3, 0.6]}
  keep_out:                # MEASURE: each camera with its mount, and any other fixture
    camera_left: {low: [0.4, 0.35, 0.0], high: [0.6, 0.55, 0.4]}
    camera_right: {low: [0.4, -0.55, 0.0], high: [0.6, -0.35, 0.4]}

gripper:
  driver: parallel_gripper_command  # gripper_command, for the driver on ROS 2 Humble
  max_width: 0.085
  forces: [20, 235]
  command:
    action: /robotiq_gripper_controller/gripper_cmd
    joint: robotiq_85_left_knuckle_joint
    open_position: 0.0
    closed_position: 0.7929

# For each: ros2 launch realsense2_camera rs_launch.py camera_name:=left serial_no:=_SERIAL
#           align_depth.enable:=true
cameras:
  camera_left:
    driver: stream_camera
    stream:
      depth: /camera/left/aligned_depth_to_color/image_raw
      colour: /camera/left/color/image_raw
    hand_eye: ur5e_realsense_camera_left.yaml  # from `sograb hand-eye`, or easy_handeye2's file
  camera_right:
    driver: stream_camera
    stream:
      depth: /camera/right/aligned_depth_to_color/image_raw
      colour: /camera/right/color/image_raw
      tf: true             # where something publishes its calibration, it needs no file
agreement: {max_gap: 0.004, max_drift: 0.002}  # wider than a Zivid's, as their depth is rougher

grasp:
  origin: [0.5, 0.0, 0.0]  # where each object stands
  workspace: {low: [0.43, -0.07, 0.004], high: [0.57, 0.07, 0.14]}  # above the table's noise

squeezers: {}
