"""The recorder: the one node that writes the run folder."""

import json
import shutil
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from sograb_ros import caveats
from sograb_ros.cropping import crop_view
from sograb_ros.drivers.clock import Clock
from sograb_ros.errors import InputError, RigError
from sograb_ros.msg import Capture, RunResults, Trial, TrialTag
from sograb_ros.nodes import encode
from sograb_ros.nodes.base import ERROR, OK, WORK_FAILED, SograbNode
from sograb_ros.nodes.core.processor import follow_captures
from sograb_ros.nodes.core.runner import wiring_of
from sograb_ros.nodes.topics import CAPTURE, RESULTS, TRIAL, AnyTopic, first_field, frames_of
from sograb_ros.report.write import write_run_report
from sograb_ros.runs import decode
from sograb_ros.runs.bags import BagWriter, Record
from sograb_ros.runs.job import check_room
from sograb_ros.runs.writer import RunWriter
from sograb_ros.srv import BeginTrial, CorrectTrial, FinishTrial, OpenRun
from sograb_ros.suites.registry import benchmark_named

# ns by which `trial` is dated back, and it is latched: `ros2 bag play` does not wait for its
# listeners to be discovered, and so what it sends first is lost.
_HEAD_START = 2_000_000_000
_FAULT_GRACE = 1.0  # s for the last messages of a failed attempt to come in


class _Take:
    """The bag of one attempt, while it is open."""

    def __init__(self, trial: Trial, folder: Path) -> None:
        self.trial, self.bag = trial, BagWriter(folder)
        self.counts: Counter[str] = Counter()  # a capture counts once its frames are in too
        self.result = b""  # still serialised
        self.error: Exception | None = None

    def write(self, topic: AnyTopic, data: bytes, received: int) -> None:
        received -= (topic == TRIAL) * _HEAD_START
        self.bag.write(
            Record(topic.name, topic.type_name, received, data), topic.depth, topic.latched
        )


class Recorder(SograbNode):
    """Writes each attempt's messages to a bag, and files it when the runner says it is whole."""

    default_name = "recorder"
    options = {"out": ("", "The run folder; an unfinished run resumes")}
    closing_time = 600.0  # it draws the report

    def setup(self) -> None:
        """Open the run folder, or refuse it."""
        if not self.option("out"):
            raise InputError("the recorder needs the parameter out")
        self._wiring = wiring_of(benchmark_named(self.job.plan.benchmark))
        self.writer = RunWriter.for_job(Path(self.option("out")).expanduser(), self.job)
        self._take: _Take | None = None
        self._stamps: dict[str, int] = {}  # ns, the latest of each stream
        self._writing = threading.Lock()  # held while the bag takes a message, or is changed
        self._reported = False
        # Compressing and writing get a thread, since the executor's also reports the node's health.
        self._disk = ThreadPoolExecutor(1, "disk")
        for topic in {*self._wiring.tagged} - {CAPTURE}:
            self.subscribe(topic, partial(self._queue, self._on_tagged, topic), raw=True)
        for topic in self._wiring.streams:
            self.subscribe(topic, partial(self._queue, self._on_sample, topic), raw=True)
        follow_captures(self, self.job.plan.cameras(self.rig), partial(self._queue, self._keep))
        self.serve(OpenRun, "recorder/open", self._open)
        self.serve(BeginTrial, "recorder/begin", self._begin)
        self.serve(FinishTrial, "recorder/finish", self._finish)
        self.serve(CorrectTrial, "recorder/correct", self._correct)
        self.serve(Trigger, "recorder/report", lambda *_: self._report())
        self._publish_results()

    def close(self) -> None:
        """Close the open bag, and leave the table and the report up to date."""
        super().close()
        self._disk.shutdown()
        with self.writer:
            self._set_aside("the run was stopped")
            self._report()

    def _open(self, request: OpenRun.Request, response: OpenRun.Response) -> None:
        if request.fingerprint != self.job.fingerprint():
            raise InputError("the runner and the recorder were given different plans or rigs")
        response.finished = list(self.writer.rows)

    def _begin(self, request: BeginTrial.Request, _: BeginTrial.Response) -> None:
        self._set_aside("the runner began another attempt")
        self.set_health(OK, "ready")
        check_room(self.writer.run.path, self.job, trials=1)
        folder = self.writer.incoming(request.trial.tag.trial)
        shutil.rmtree(folder, ignore_errors=True)
        with self._writing:
            self._take = _Take(request.trial, folder)

    def _finish(self, request: FinishTrial.Request, _: FinishTrial.Response) -> None:
        take = self._take
        if take is None or take.trial.tag != request.tag:
            raise RigError("it was not recording this attempt; was it restarted?")
        if request.fault:
            self._await(lambda: not self._missing(take, request), _FAULT_GRACE)
            self._set_aside(request.fault)
            return
        patience = self.rig.timeouts.processing / 2  # so the runner hears the cause, not silence
        self._await(lambda: take.error or not self._missing(take, request), patience)
        if take.error:
            raise take.error
        if missing := self._missing(take, request):
            raise RigError(f"messages on {', '.join(missing)} never arrived")
        row, files = self._wiring.stored(take.trial, take.result, caveats.of_message(request))
        try:
            self._close_bag()
            self.writer.commit(row, files)
        except OSError as error:
            self.writer.set_aside(row["trial"], str(error))
            raise
        self._publish_results(row["trial"])

    def _correct(self, request: CorrectTrial.Request, _: CorrectTrial.Response) -> None:
        self.writer.correct(type(self.job.plan), request.trial, request.outcome, request.t_dropped)
        self._publish_results()

    def _report(self) -> None:
        if not self._reported:
            self.get_logger().info(f"report: {write_run_report(self.writer.run)}")
            self._reported = True

    def _publish_results(self, trial: str = "") -> None:
        self._reported = False
        self.writer.write_table()
        show_results(self, self.writer, trial)

    def _await(self, done: Callable[[], object], timeout: float) -> None:
        Clock().wait(lambda: done() or self.closing.is_set(), timeout)

    def _missing(self, take: _Take, request: FinishTrial.Request) -> list[str]:
        counts = zip(request.topics, request.counts, strict=True)
        stamps = zip(request.streams, map(decode.nanoseconds, request.stamps), strict=True)
        return [
            *(name for name, count in counts if take.counts[name] < count),
            *(name for name, stamp in stamps if self._stamps.get(name, -1) < stamp),
        ]

    def _close_bag(self) -> None:
        with self._writing:
            take, self._take = self._take, None
        if take:
            take.bag.close()

    def _set_aside(self, cause: str) -> None:
        if take := self._take:
            with suppress(OSError):  # a full disk may be the very cause
                self._close_bag()
            self.writer.set_aside(take.trial.tag.trial, cause)

    def _queue(self, keep: Callable[[Any, Any, int], None], source: Any, message: Any) -> None:
        def work(received: int = time.time_ns()) -> None:
            with self._writing:
                try:
                    keep(source, message, received)
                except Exception as error:
                    self.set_health(ERROR, WORK_FAILED + self.explain(error))
                    if take := self._take:
                        take.error = error

        with suppress(RuntimeError):  # it is closing
            self._disk.submit(work)

    def _on_tagged(self, topic: AnyTopic, data: bytes, received: int) -> None:
        if (take := self._take) and first_field(data, TrialTag) == take.trial.tag:
            take.write(topic, data, received)
            if topic == self._wiring.result:
                take.result = data  # before it counts, since the trial may be filed at once
            take.counts[topic.name] += 1

    def _on_sample(self, topic: AnyTopic, data: bytes, received: int) -> None:
        if self._take:
            self._take.write(topic, data, received)
        self._stamps[topic.name] = decode.nanoseconds(deserialize_message(data, Header).stamp)

    def _keep(self, capture: Capture, clouds: list[PointCloud2], received: int) -> None:
        if (take := self._take) and capture.tag == take.trial.tag:
            take.write(CAPTURE, serialize_message(capture), received)
            workspace = None if self.rig.recording.full_frames else decode.workspace(capture)
            for frame, cloud in zip(capture.frames, clouds, strict=True):
                if workspace and not len(frame.mask.data):
                    view = decode.view(cloud, decode.pose(frame.pose))
                    cloud = encode.frame(cloud.header, crop_view(view, workspace))
                take.write(frames_of(frame.camera), serialize_message(cloud), received)
            take.counts[CAPTURE.name] += 1


def show_results(node: SograbNode, writer: RunWriter, trial: str = "") -> None:
    """Publish every row, and log a new trial's main figures."""
    if row := writer.rows.get(trial):
        columns = benchmark_named(writer.run.benchmark).plan.columns
        values = {name: row[name] for name in columns if row.get(name) is not None}
        shown = (f"{k} {v:.3f}" if isinstance(v, float) else f"{k} {v}" for k, v in values.items())
        node.get_logger().info(f"{trial}{' (simulated)' * row['simulated']}: {', '.join(shown)}")
    node.facts["trials"] = len(writer.rows)
    node.publish(RESULTS, RunResults(rows_json=json.dumps(list(writer.rows.values()))))


NODE = Recorder
