"""How a benchmark's topics become its stored results."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic

from rclpy.serialization import deserialize_message

from sograb_ros import caveats
from sograb_ros.caveats import Caveat
from sograb_ros.msg import Trial
from sograb_ros.nodes.base import SograbNode
from sograb_ros.nodes.core.display import Panel
from sograb_ros.nodes.topics import CAPTURE, TRIAL, TRIAL_FAULT, AnyTopic, Message, Topic
from sograb_ros.runs.bags import Bag, Record
from sograb_ros.runs.folder import RIG_WARNINGS, Row

Files = Mapping[str, bytes]  # by name
# Another program's bag: its cameras, what gives each trial's messages as a runner would have sent
# them, and the settings for processing where the defaults do not suit it.
ImportedBag = tuple[tuple[str, ...], Mapping[str, Callable[[], list[Record]]], Mapping[str, object]]


@dataclass(frozen=True)
class Wiring(Generic[Message]):
    """What the runner, the recorder and a replay need to know of a benchmark."""

    topics: tuple[AnyTopic, ...]  # the benchmark's own tagged topics, the result among them
    streams: tuple[AnyTopic, ...]  # untagged and recorded; each message begins with a header
    result: Topic[Message]  # one message a trial
    values: Callable[[Message], Row]  # of that message, for result.json
    files: Callable[[Message], Files]  # of that message, kept beside it
    panel: Callable[[SograbNode], Panel] | None = None  # what it adds to the dashboard
    # Makes trials of another program's bag, given the user's settings for it.
    importer: Callable[[Bag, Mapping[str, object]], ImportedBag] | None = None
    # The topics without which a trial cannot be processed under some settings.
    needs: Callable[[Any], tuple[AnyTopic, ...]] = lambda _: ()

    @property
    def tagged(self) -> tuple[AnyTopic, ...]:
        """Every topic whose messages begin with a trial's tag."""
        return (TRIAL, CAPTURE, TRIAL_FAULT, *self.topics)

    def stored(self, trial: Trial, data: bytes, of_rig: list[Caveat]) -> tuple[Row, Files]:
        """Return a trial's row and files, from its serialised result and the rig's warnings."""
        result = deserialize_message(data, self.result.type)
        row = {"trial": trial.tag.trial, **json.loads(trial.labels_json), **self.values(result)}
        row |= caveats.columns([*caveats.of_message(result), *of_rig])
        row |= {"simulated": trial.simulated}
        row |= {RIG_WARNINGS: caveats.fields(of_rig)} if of_rig else {}
        return row, self.files(result)
