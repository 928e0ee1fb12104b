"""Write rosbag2 files, and read them and ROS 1 bags, with no ROS install."""

import functools
import weakref
from collections.abc import Collection, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from rosbags import interfaces
from rosbags.interfaces import Connection, MessageDefinitionFormat
from rosbags.rosbag1 import Reader as Ros1Reader
from rosbags.rosbag2 import CompressionFormat, CompressionMode, Reader, StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from sograb_ros.errors import InputError, naming
from sograb_ros.paths import MESSAGE_DEFINITIONS
from sograb_ros.runs import migrations
from sograb_ros.runs.bag_files import readable, storage_files, unpacked
from sograb_ros.runs.checksums import write_checksums

_NEVER = interfaces.QosTime(9223372036, 854775807)  # as rosbag2 writes an infinite duration
_UNREADABLE = "the bag is truncated, damaged or no bag"  # rosbags passes on any decoder's error


class Record(NamedTuple):
    """One message of a bag."""

    topic: str  # without its leading slash
    type: str  # such as sensor_msgs/msg/PointCloud2
    time: int  # ns since the epoch, when it was received
    data: bytes  # CDR

    def decode(self, types: Typestore | None = None) -> Any:
        """Return the message, with the fields of its ROS type, by default today's."""
        read = (types or typestore()).deserialize_cdr
        with naming(f"a message on /{self.topic} is damaged", catching=Exception):
            with suppress(Exception):
                return read(self.data, self.type)
            # rclpy leaves room to align an empty array of doubles, which rosbags takes for damage.
            return read(memoryview(self.data)[:-4], self.type)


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

    def write(self, record: Record, depth: int, latched: bool = False) -> None:
        """Add a message that was sent reliably, with a history of `depth`."""
        if record.topic not in self._connections:
            qos = interfaces.Qos(
                history=interfaces.QosHistory.KEEP_LAST,
                depth=depth,
                reliability=interfaces.QosReliability.RELIABLE,
                durability=interfaces.QosDurability["TRANSIENT_LOCAL" if latched else "VOLATILE"],
                deadline=_NEVER,
                lifespan=_NEVER,
                liveliness=interfaces.QosLiveliness.AUTOMATIC,
                liveliness_lease_duration=_NEVER,
                avoid_ros_namespace_conventions=False,
            )
            self._connections[record.topic] = self._writer.add_connection(
                f"/{record.topic}", record.type, typestore=typestore(), offered_qos_profiles=[qos]
            )
        self._writer.write(self._connections[record.topic], record.time, record.data)

    def close(self) -> None:
        """Write the index, the metadata and the checksums."""
        try:
            self._writer.close()
        except OSError:
            self._writer.abort()
            raise
        for file in self._writer.path.glob("*.mcap"):
            write_checksums(file)


class Bag:
    """A ROS 2 bag (a folder, or a lone MCAP or SQLite file) or a ROS 1 bag, to read.

    Of one that is cut short, it reads the complete part. `warnings` tells of any damage.
    """

    def __init__(self, path: Path) -> None:
        self.path, self._open = path, ExitStack()
        weakref.finalize(self, self._open.close)
        self._readers: list[Reader | Ros1Reader] = []
        files, self.warnings = storage_files(path)
        with naming(f"{self.path}: {_UNREADABLE}", catching=Exception):
            scratch = Path(self._open.enter_context(TemporaryDirectory(prefix="sograb_bag_")))
            for file in files:
                copy = readable(file, scratch, self.warnings)
                reader = Ros1Reader(copy) if copy.suffix == ".bag" else Reader(copy)
                reader.open()
                self._open.callback(reader.close)
                self._readers.append(reader)
        links = [link for reader in self._readers for link in reader.connections]
        self.topics = {_topic(link): _type(link) for link in links}  # the type of each
        self.start = min(reader.start_time for reader in self._readers)  # ns since the epoch
        self.end = max(reader.end_time for reader in self._readers)

    def records(
        self, topics: Collection[str] | None = None, at: int | None = None
    ) -> Iterator[Record]:
        """Yield messages in order: by default all, or those of `topics` received `at` one time.

        Those that an earlier release defined have today's fields.
        """
        with naming(f"{self.path}: {_UNREADABLE}", catching=Exception):
            for reader in self._readers:
                links = [c for c in reader.connections if topics is None or _topic(c) in topics]
                old = {c.id: (types, self._beside(c)) for c in links if (types := _old_types(c))}
                for link, time, data in reader.messages(links, at, at and at + 1) if links else ():
                    if isinstance(reader, Ros1Reader):
                        data = bytes(typestore().ros1_to_cdr(_standard(link, data), _type(link)))
                    record = Record(_topic(link), _type(link), time, unpacked(bytes(data)))
                    yield _migrated(record, *old[link.id]) if link.id in old else record

    def topics_of(self, *types: str) -> list[str]:
        """Return the topics that have any of some types."""
        return [topic for topic, kind in self.topics.items() if kind in types]

    def __str__(self) -> str:
        """Name the bag for an error, with whatever it has lost."""
        return f"{self.path}: {'; '.join(self.warnings)}" if self.warnings else str(self.path)

    def _beside(self, link: Connection) -> list[Any]:
        """Read the other messages from which an old one is completed."""
        topics = self.topics_of(*migrations.NEEDS.get(link.msgtype, ()))
        return [record.decode() for record in self.records(topics)]


def read_bag(path: Path, topics: Collection[str] | None = None) -> Iterator[Record]:
    """Yield the messages of a bag that must be whole, by default of every topic."""
    if (bag := Bag(path)).warnings:
        raise InputError(f"{bag}: a whole bag is needed")
    return bag.records(topics)


def messages_in(path: Path, *topics: str) -> list[list[Any]]:
    """Return the decoded messages on each topic of a bag that must be whole."""
    records = list(read_bag(path, topics))
    return [[record.decode() for record in records if record.topic == topic] for topic in topics]


def _migrated(record: Record, types: Typestore, beside: list[Any]) -> Record:
    message = migrations.message(record.decode(types), typestore(), beside)
    return record._replace(data=bytes(typestore().serialize_cdr(message, record.type)))


def _old_types(link: Connection) -> Typestore | None:
    text = link.msgdef.data if link.msgdef.format == MessageDefinitionFormat.MSG else ""
    return migrations.old_types(link.msgtype, text, typestore())


def _standard(link: Connection, data: bytes) -> bytes:
    """Drop the float that librealsense adds to an image whose `frame_id` it has set to 1."""
    is_longer = link.topic.endswith("/image/data") and data[12:17] == b"\1\0\0\0" + b"1"
    return data[:-4] if is_longer else data


def _topic(link: Connection) -> str:
    return link.topic.lstrip("/")


def _type(link: Connection) -> str:
    # ROS 1's first tf library sent the same message under another name.
    return "tf2_msgs/msg/TFMessage" if link.msgtype == "tf/msg/tfMessage" else link.msgtype
