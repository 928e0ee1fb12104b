"""The foam benchmark's recorded topics, and its row of results."""

from sograb_ros import msg
from sograb_ros.foam.figures import result_row
from sograb_ros.nodes.core.wiring import Wiring
from sograb_ros.nodes.foam.topics import RESULT, SAMPLES, SQUEEZE


def _files(result: msg.FoamResult) -> dict[str, bytes]:
    texts = {"samples.csv": result.log_csv, "fit.json": result.fit_json}
    return {name: text.encode() for name, text in texts.items() if text}


WIRING = Wiring(
    topics=(SAMPLES, SQUEEZE, RESULT), streams=(), result=RESULT, values=result_row, files=_files
)
