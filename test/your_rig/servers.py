"""The lab's arm and gripper behind control_msgs' real actions, and its links on real TF."""

from types import SimpleNamespace

from control_msgs.action import FollowJointTrajectory, GripperCommand, ParallelGripperCommand
from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.task import Future
from tf2_msgs.msg import TFMessage
from your_rig.lab import FOLLOW, GRIP

from sograb_ros.runs.decode import seconds


def serve(lab, parallel=False, arm=True):
    running = []

    def tend():
        for entry in list(running):
            handle, job, ended = entry
            if handle.is_cancel_requested:
                job.cancel()
            if job.outcome() is not None:
                running.remove(entry)
                ended.set_result(job.outcome())

    async def finish(handle, job):
        running.append((handle, job, ended := Future()))
        return await ended

    async def follow(handle):
        points = handle.request.trajectory.points
        assert handle.request.trajectory.joint_names == lab.joint_names
        times = [seconds(point.time_from_start) for point in points]
        error = await finish(handle, lab.follow(times, [point.positions for point in points]))
        (handle.canceled if handle.is_cancel_requested else handle.succeed)()
        return FollowJointTrajectory.Result(error_string=error)

    async def grip(handle):
        """Abort on a stall, as ros2_control does unless it is told to allow one."""
        asked = handle.request.command
        wanted = (
            (*asked.position, *asked.effort) if parallel else (asked.position, asked.max_effort)
        )
        await finish(handle, lab.command(*wanted))
        result = kind.Result(stalled=bool(abs(lab.knuckle - wanted[0]) > 0.02))
        if parallel:
            result.state.position = [float(lab.knuckle)]
        else:
            result.position = float(lab.knuckle)
        (handle.abort if result.stalled else handle.succeed)()
        return result

    kind = ParallelGripperCommand if parallel else GripperCommand
    for action in [(kind, GRIP, grip), *[(FollowJointTrajectory, FOLLOW, follow)] * arm]:
        ActionServer(
            lab,
            *action,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            callback_group=ReentrantCallbackGroup(),
        )
    lab.create_timer(0.02, tend)
    latched = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    moving = lab.create_publisher(TFMessage, "/tf", 100)
    fixed = lab.create_publisher(TFMessage, "/tf_static", latched)

    def add(message, static):
        (fixed if static else moving).publish(TFMessage(transforms=message.transforms))

    lab.trees.append(SimpleNamespace(add=add))
