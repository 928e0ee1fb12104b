"""The cloth benchmark's own topics."""

from sograb_ros import msg
from sograb_ros.nodes.topics import Topic

VIEWS = Topic("cloth/views", msg.ClothViews, depth=4)
SCORE = Topic("cloth/score", msg.ClothScore)
