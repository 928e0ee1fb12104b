"""The grasp benchmark's own topics."""

from sograb_ros import msg
from sograb_ros.nodes.topics import Topic
from sograb_ros.suites.grasp.recorded import EMPTY_TOPIC

OBJECT_CLOUD = Topic("grasp/object_cloud", msg.ObjectCloud)
EMPTY_SCENE = Topic(EMPTY_TOPIC, msg.ObjectCloud)
BODY = Topic("grasp/body", msg.GraspBody)
OUTCOME = Topic("grasp/outcome", msg.GraspOutcome)
SCORE = Topic("grasp/score", msg.GraspScore)
