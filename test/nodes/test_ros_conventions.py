"""Parameters, simulated time, namespaces, diagnostics and quick topics."""

from nodes.quick import until, write_job
from rclpy.parameter import Parameter
from sensor_msgs.msg import JointState

from sograb_ros.nodes.base import SograbNode
from sograb_ros.nodes.core.host import QUIET, Host, node_class
from sograb_ros.nodes.topics import DIAGNOSTICS, JOINT_STATES


def test_each_parameter_is_described_and_refuses_a_change(host):
    runner = host.add(node_class("grasp_runner"), parameters={"plan": "grasp_demo", "plan.seed": 2})
    for name in ("rig", "plan", "set", "dry_run", "plan.seed"):
        assert runner.describe_parameter(name).description
        (result,) = runner.set_parameters([Parameter(name, value="other")])
        assert not result.successful


def test_a_node_reports_with_values_while_simulated_time_stands_still(host):
    host.add(node_class("scoring"), parameters={"use_sim_time": True})
    heard = []
    host.add(SograbNode, "watcher").subscribe(DIAGNOSTICS, lambda new: heard.extend(new.status))
    status = until(lambda: next((each for each in heard if each.name == "scoring"), None))
    assert {pair.key: pair.value for pair in status.values} == {"rig": "sim"}


def test_operate_reaches_a_run_in_a_namespace(sograb, tmp_path):
    plan, rig = write_job(tmp_path)
    with Host([*QUIET, "-r", "__ns:=/cell"]) as host:
        given = {"plan": str(plan), "rig": str(rig), "dry_run": True}
        runner = host.add(node_class("grasp_runner"), parameters=given)
        until(lambda: runner.control.state == "prompt")
        until(lambda: "try --namespace /cell" in sograb("operate", "status", "--timeout", 0.5)[2])
        assert sograb("operate", "abort", "--namespace", "cell")[0] == 0
        assert runner.finished.wait(60)
    assert sograb("operate", "--namespace", "a b")[0] == 2


def test_a_drivers_flood_of_joint_states_is_sampled_and_hides_no_slow_publisher(host):
    node, heard = host.add(SograbNode, "listener", {"rig": "by_hand", "plan": "grasp_service"}), []
    node.subscribe(JOINT_STATES, heard.append)
    driver = host.add(SograbNode, "driver").create_publisher(JointState, "joint_states", 100)
    until(lambda: driver.publish(JointState(name=["hello"])) or heard)
    driver.publish(JointState(name=["knuckle_joint"]))
    for number in range(80):
        driver.publish(JointState(name=["arm"], position=[float(number)]))
    until(lambda: list(heard[-1].position) == [79.0])
    assert ["knuckle_joint"] in [state.name for state in heard]
    assert sum(state.name == ["arm"] for state in heard) < 80
