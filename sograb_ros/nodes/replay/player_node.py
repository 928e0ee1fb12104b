"""Plays recorded trials to the processing nodes, and writes their results as a new run."""

import time
from functools import partial
from pathlib import Path

from rclpy.duration import Duration
from rclpy.serialization import deserialize_message, serialize_message

from sograb_ros import caveats
from sograb_ros.errors import InputError, SograbError, TrialError
from sograb_ros.msg import RunStatus, Trial, TrialTag
from sograb_ros.nodes import topics
from sograb_ros.nodes.core.commander import Commander
from sograb_ros.nodes.core.runner import wiring_of
from sograb_ros.nodes.recorder_node import show_results
from sograb_ros.nodes.replay.recording import Replay
from sograb_ros.nodes.topics import TRIAL, TRIAL_FAULT, AnyTopic
from sograb_ros.report.write import write_run_report
from sograb_ros.runs.bags import BagWriter, Record
from sograb_ros.runs.folder import EXPECTED, RIG_WARNINGS
from sograb_ros.runs.writer import RunWriter

_BURST = 200  # messages sent before waiting for the subscribers to acknowledge them


class Player(Commander):
    """Sends a trial as fast as it is taken, and the next only once its result is in."""

    default_name = "player"
    moves_devices = False
    options = {
        "source": ("", "A run folder, a trial's bag, or another program's bag"),
        "out": ("", "A new run folder"),
        "nodes": (None, "The nodes that run, with those after them; unset: all"),
        "dashboard": (False, "Wait for the dashboard too"),
    }
    setting_groups = ("settings", "bag")

    def setup(self) -> None:
        """Open the recording and the new run folder."""
        super().setup()
        if not (self.option("source") and self.option("out")):
            raise InputError("the player needs the parameters source and out")
        source, out = Path(self.option("source")), Path(self.option("out"))
        nodes, dashboard = self.option("nodes") or (), self.option("dashboard")
        self.replay = Replay.prepare(source, nodes, self.overrides, dashboard)
        self.failed: dict[str, SograbError] = {}
        recording = self.replay.recording
        self._wiring = wiring_of(recording.benchmark)
        cameras = map(topics.frames_of, recording.cameras)
        self._topics = {t.name: t for t in (*self._wiring.tagged, *self._wiring.streams, *cameras)}
        kinds = self.replay.processors.values()
        self._made = {TRIAL_FAULT, *(topic for kind in kinds for topic in kind.outputs)}
        self._tag, self._heard = TrialTag(), list[Record]()
        self.advertise(topics.STATUS)
        self.advertise(topics.RESULTS)
        for topic in self._topics.values():
            if topic in self._made:
                self.subscribe(topic, partial(self._on_output, topic), raw=True)
            else:
                self.advertise(topic)
        settings = self.replay.settings.model_dump(mode="json")
        manifest = recording.manifest | {"source": str(source.resolve()), "settings": settings}
        self.writer = RunWriter(out, manifest | {EXPECTED: len(recording.trials)})

    def start(self) -> None:
        """Play on the worker."""
        self.on_worker(self._run)

    def _run(self) -> None:
        try:
            with self.writer:
                self._play_all()
        except Exception as error:
            self.finish(error)
        self.finish()

    def _play_all(self) -> None:
        dashboard = ["dashboard"] if self.replay.dashboard else []
        self.await_ready([*self.replay.processors, *dashboard], self.rig.timeouts.startup)
        for trial, read in self.replay.recording.trials.items():
            self._show("running", trial)
            try:
                self._play(list(read()))
            except (InputError, TrialError) as error:
                self.failed[trial] = error
        self.get_logger().info(f"report: {write_run_report(self.writer.run)}")
        self._show("finished")
        if self.failed:
            trial, cause = next(iter(self.failed.items()))
            kind = InputError if isinstance(cause, InputError) else SograbError
            raise kind(f"{len(self.failed)} trial(s) got no result; {trial}: {cause}")

    def _play(self, recorded: list[Record]) -> None:
        starts = [record for record in recorded if record.topic == TRIAL.name]
        if len(starts) != 1:
            raise InputError(f"its bag has {len(starts)} messages on /trial, not one")
        for topic in self._wiring.needs(self.replay.settings):
            if not any(record.topic == topic.name for record in recorded):
                raise InputError(f"these settings need /{topic.name}, which its bag lacks")
        trial = deserialize_message(starts[0].data, TRIAL.type)
        trial.settings_json = self.replay.settings.model_dump_json()
        played = [starts[0]._replace(data=serialize_message(trial))]
        skipped = {TRIAL.name, *(topic.name for topic in self._made)}
        played += [r for r in recorded if r.topic in self._topics and r.topic not in skipped]

        self._tag, self._heard = trial.tag, []
        patience = self.rig.timeouts.processing
        for number, record in enumerate(played, 1):
            self.check_interrupt()
            (publisher := self.advertise(self._topics[record.topic])).publish(record.data)
            if number % _BURST == 0:
                publisher.wait_for_all_acked(Duration(seconds=patience))

        def result() -> Record | None:
            for record in [*self._heard, *played]:
                if record.topic == TRIAL_FAULT.name:
                    fault = record.decode()
                    raise TrialError(f"{fault.node}: {fault.message}")
                if record.topic == self._wiring.result.name:
                    return record
            return None

        failure = f"nothing came on {self._wiring.result.name}"
        self._file(trial, played, self.wait(result, patience, failure))

    def _file(self, trial: Trial, played: list[Record], result: Record) -> None:
        name, recording = trial.tag.trial, self.replay.recording
        run, plan = recording.run, recording.benchmark.plan
        doubts = caveats.of_row(run.result(name), RIG_WARNINGS) if run else []
        bag = BagWriter(self.writer.incoming(name))
        end = max(record.time for record in played) or time.time_ns()
        for record in [*played, *self._heard]:
            topic = self._topics[record.topic]
            bag.write(record._replace(time=record.time or end), topic.depth, topic.latched)
        bag.close()
        self.writer.commit(*self._wiring.stored(trial, result.data, doubts))
        for correction in run.corrections(name)[-1:] if run else ():
            values = correction["values"]
            self.writer.correct(plan, name, values["outcome"], values.get("t_dropped") or 0.0)
        show_results(self, self.writer, name)

    def _show(self, state: str, trial: str = "") -> None:
        recording, done = self.replay.recording, len(self.writer.rows)
        status = RunStatus(
            header=self.header(),
            benchmark=recording.benchmark.name,
            simulated=recording.manifest["simulated"],
            state=state,
            step="replay",
            trial=trial,
            labels_json="{}",
            number=done + len(self.failed) + bool(trial),
            total=len(recording.trials),
            done=done,
            time_left=float("nan"),
        )
        self.publish(topics.STATUS, status)

    def _on_output(self, topic: AnyTopic, data: bytes) -> None:
        if topics.first_field(data, TrialTag) == self._tag:
            self._heard.append(Record(topic.name, topic.type_name, 0, data))
            self.notify()


NODE = Player
