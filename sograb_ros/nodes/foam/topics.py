"""The foam benchmark's own topics."""

from sograb_ros import msg
from sograb_ros.nodes.topics import STREAM_DEPTH, Topic

SAMPLES = Topic("foam/samples", msg.SqueezeSamples, depth=STREAM_DEPTH)
SQUEEZE = Topic("foam/squeeze", msg.FoamSqueeze)
RESULT = Topic("foam/result", msg.FoamResult)


def action_of(squeezer: str, hold: bool = False) -> str:
    """Return the name of a squeezer's action, or of the one that holds."""
    return f"{squeezer}/squeeze" + "_and_hold" * hold
