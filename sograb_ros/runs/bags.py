"""Write and read rosbag2 files, with no ROS install."""

import functools
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from rosbags.highlevel import AnyReader
from rosbags.interfaces import (
    Connection,
    Qos,
    QosDurability,
    QosHistory,
    QosLiveliness,
    QosReliability,
    QosTime,
)
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from sograb_ros.errors import InputError
from sograb_ros.paths import MESSAGE_DEFINITIONS

_NEVER = QosTime(9223372036, 854775807)  # as rosbag2 writes an infinite duration


class Record(NamedTuple):
    """One message of a bag."""

    topic: str  # without its leading slash
    type: str  # such as sensor_msgs/msg/PointCloud2
    time: int  # ns since the epoch, when it was received
    data: bytes  # CDR

    def decode(self) -> Any:
        """Return the message, with the fields of its ROS type."""
        try:
            return typestore().deserialize_cdr(self.data, self.type)
        except Exception as error:  # rosbags raises many kinds on damaged bytes
            raise InputError(f"a message on /{self.topic} is damaged: {error}") from None


@functools.cache
def typestore() -> Typestore:
    """Return the definitions of Jazzy's common messages and of this package's."""
    store = get_typestore(Stores.ROS2_JAZZY)
    types: dict[str, Any] = {}
    for file in MESSAGE_DEFINITIONS.glob("*.msg"):
        types |= get_types_from_msg(file.read_text("utf-8"), f"sograb_ros/msg/{file.stem}")
    store.register(types)
    return store


class BagWriter:
    """A new MCAP bag, compressed in chunks as rosbag2's `zstd_fast` profile is."""

    def __init__(self, folder: Path) -> None:
        self._writer = Writer(folder, version=9, storage_plugin=StoragePlugin.MCAP)
        self._writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
        self._writer.open()
        self._connections: dict[str, Connection] = {}

    def write(self, record: Record, depth: int) -> None:
        """Add a message that was sent reliably, with a history of `depth`."""
        if record.topic not in self._connections:
            qos = Qos(
                history=QosHistory.KEEP_LAST,
                depth=depth,
                reliability=QosReliability.RELIABLE,
                durability=QosDurability.VOLATILE,
                deadline=_NEVER,
                lifespan=_NEVER,
                liveliness=QosLiveliness.AUTOMATIC,
                liveliness_lease_duration=_NEVER,
                avoid_ros_namespace_conventions=False,
            )
            self._connections[record.topic] = self._writer.add_connection(
                f"/{record.topic}", record.type, typestore=typestore(), offered_qos_profiles=[qos]
            )
        self._writer.write(self._connections[record.topic], record.time, record.data)

    def close(self) -> None:
        """Write the index and the metadata."""
        try:
            self._writer.close()
        except OSError:
            self._writer.abort()
            raise


def bag_topics(path: Path) -> dict[str, str]:
    """Return the type of each topic in a bag."""
    with _opened(path) as reader:
        return {found.topic.lstrip("/"): found.msgtype for found in reader.connections}


def read_bag(path: Path, topics: Collection[str] | None = None) -> Iterator[Record]:
    """Yield the messages of an MCAP or SQLite bag in order, by default of every topic."""
    with _opened(path) as reader:
        chosen = [c for c in reader.connections if topics is None or c.topic.lstrip("/") in topics]
        for connection, time, data in reader.messages(chosen) if chosen else ():
            yield Record(connection.topic.lstrip("/"), connection.msgtype, time, bytes(data))


@contextmanager
def _opened(path: Path) -> Iterator[AnyReader]:
    if not path.exists():
        raise InputError(f"{path}: no such bag")
    if path.suffix == ".bag":
        raise InputError(f"{path} is a ROS 1 bag; convert it with rosbags-convert")
    try:
        with AnyReader([path], default_typestore=typestore()) as reader:
            yield reader
    except Exception as error:  # rosbags passes on whatever its decoders raise
        raise InputError(f"{path}: the bag is truncated, damaged or no bag: {error}") from None
