"""Have your own program's grasp measured. First start the plan grasp_service on your rig."""

import rclpy
from sograb_ros.srv import Measure

rclpy.init()
node = rclpy.create_node("my_grasps")
client = node.create_client(Measure, "grasp/measure")
if not client.wait_for_service(timeout_sec=120):
    raise SystemExit("nothing offers grasp/measure")


def call(step: str, **fields: object) -> Measure.Response:
    """Take one step, and stop if it fails."""
    future = client.call_async(Measure.Request(step=step, **fields))
    rclpy.spin_until_future_complete(node, future)
    if future.result().error:
        raise SystemExit(future.result().error)
    return future.result()


call("before", object="example", gripper="mine", hardness="40A")
# Grasp and lift the object here, and hold it still inside the rig's grasp.workspace.
call("during")
# Carry it, and put it down.
answer = call("result", outcome="success")
print(f"{answer.trial}: score {answer.result.score:.3f}", *answer.result.warnings, sep="\n")
rclpy.shutdown()
