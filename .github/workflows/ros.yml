# Follows the recipe of docs/install.md on ROS 2 from apt, and runs the tests that skip without it.
# This workflow has not been run.
name: ROS 2 Jazzy

on: [push, pull_request]

permissions:
  contents: read

jobs:
  colcon:
    runs-on: ubuntu-24.04
    container: ros:jazzy
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          path: src/sograb_ros

      # The tests' stand-in robot speaks Franka's own messages.
      - uses: actions/checkout@v4
        with:
          repository: frankarobotics/franka_ros2
          ref: v3.4.0
          sparse-checkout: franka_msgs
          path: src/franka_ros2

      - name: Install as the manual says
        run: |
          apt-get update
          rosdep update
          . /opt/ros/jazzy/setup.bash
          rosdep install -y --from-paths src/sograb_ros --ignore-src
          python3 -m venv --system-site-packages .venv && . .venv/bin/activate
          pip install -r src/sograb_ros/requirements.txt 'numpy<2'
          colcon build

      - name: Launch with apt's ros2, and test
        run: |
          . .venv/bin/activate && . install/setup.bash
          sograb doctor --rig sim
          ros2 launch sograb_ros grasp_benchmark.launch.py set:=plan.repeats=1
          cd src/sograb_ros
          python -m pytest test/hardware test/your_rig test/dashboard \
            test/nodes/test_launch.py test/nodes/test_manners.py
