"""Find a bag's storage files, and make readable copies of those that are packed or cut short.

Each file names its own topics, so a bag needs no `metadata.yaml`, which a crash never writes.
"""

import io
import re
import shutil
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

import lz4.frame
import zstandard
from mcap import records
from mcap.data_stream import ReadDataStream
from mcap.exceptions import EndOfFile, McapError
from mcap.opcode import Opcode
from mcap.stream_reader import StreamReader
from mcap.writer import MCAP0_MAGIC, Writer

from sograb_ros.errors import InputError
from sograb_ros.runs.checksums import fails_checksum
from sograb_ros.settings import read_yaml

_STORAGE = re.compile(r"(?P<bag>.*?)(?:_(?P<part>\d+))?\.(?:mcap|db3|bag)(?:\.zstd?)?")
_PACKED = (".zstd", ".zst")
_RECORD_START = 9  # bytes: an opcode and a length
_ENDS = McapError, struct.error, zstandard.ZstdError, RuntimeError, UnicodeDecodeError


def is_bag(path: Path) -> bool:
    """Say whether a file is named as a bag's are."""
    return bool(_STORAGE.fullmatch(path.name)) or path.name == "metadata.yaml"


def storage_files(path: Path) -> tuple[list[Path], list[str]]:
    """Return the files of a bag's folder in order, or a lone file, and warnings of lost parts."""
    if not path.exists():
        raise InputError(f"{path}: no such bag")
    if path.name == "metadata.yaml":
        path = path.parent
    if not path.is_dir():
        if not is_bag(path):
            raise InputError(f"{path} is no bag: its name does not end in .mcap, .db3 or .bag")
        return [path], []
    # Playing a packed bag leaves an unpacked copy beside it, perhaps an unfinished one.
    found = {_unpacked_name(file.name): file for file in sorted(path.iterdir())}
    listed = _listed(path / "metadata.yaml")
    if any(name in found for name in listed):
        lost = [name for name in listed if name not in found]
        warnings = [f"the bag lacks its file {name}, so captures may be missing" for name in lost]
        return [found[name] for name in listed if name in found], warnings
    parts = [match for name in found if (match := _STORAGE.fullmatch(name))]
    if not parts:
        raise InputError(f"{path} is no bag: it holds no .mcap, .db3 or .bag file")
    if len({part["bag"] for part in parts}) > 1:
        raise InputError(f"{path} holds several bags; name one, such as {parts[0][0]}")
    return [found[part[0]] for part in sorted(parts, key=lambda p: int(p["part"] or 0))], []


def readable(file: Path, scratch: Path, warnings: list[str]) -> Path:
    """Return `file`, or a copy under `scratch` that can be read. Any damage joins `warnings`."""
    copy = scratch / _unpacked_name(file.name)
    journal = file.with_name(f"{file.name}-wal")  # holds a crashed recorder's last messages
    if file.suffix in _PACKED:
        with file.open("rb") as packed, copy.open("wb") as unpacked:
            zstandard.ZstdDecompressor().copy_stream(packed, unpacked)
        file = copy
    elif journal.is_file() and journal.stat().st_size:
        shutil.copyfile(journal, scratch / journal.name)
        file = shutil.copyfile(file, copy)
        with closing(sqlite3.connect(file)) as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    if file.suffix == ".mcap" and _is_cut(file):
        count = _copy_complete_part(file, mended := copy.with_suffix(".mended.mcap"))
        warnings.append(f"the bag is truncated, so only its first {count:,} messages were read")
        return mended
    if file.suffix == ".mcap" and fails_checksum(file):
        warnings.append(f"{file.name} fails its checksum, so it is damaged")
    return file


def unpacked(message: bytes) -> bytes:
    """Undo rosbag2's compression of single messages. CDR itself begins with a zero."""
    if not message.startswith(zstandard.FRAME_HEADER):
        return message
    return zstandard.ZstdDecompressor().decompressobj().decompress(message)


def _unpacked_name(name: str) -> str:
    return Path(name).stem if name.endswith(_PACKED) else name


def _listed(metadata: Path) -> list[str]:
    with suppress(InputError, KeyError, TypeError):
        names = read_yaml(metadata)["rosbag2_bagfile_information"]["relative_file_paths"]
        return [_unpacked_name(Path(name).name) for name in names]
    return []


def _is_cut(file: Path) -> bool:
    size = len(MCAP0_MAGIC)
    with file.open("rb") as stream:
        begins = stream.read(size) == MCAP0_MAGIC
        stream.seek(max(file.stat().st_size - size, size))
        return begins and stream.read() != MCAP0_MAGIC


def _copy_complete_part(cut: Path, mended: Path) -> int:
    schemas, channels, count = {0: 0}, {}, 0
    with mended.open("wb") as stream:
        writer = Writer(stream)
        writer.start("ros2")
        for record in _complete_records(cut):
            if isinstance(record, records.Schema) and record.id not in schemas:
                schemas[record.id] = writer.register_schema(
                    record.name, record.encoding, record.data
                )
            elif isinstance(record, records.Channel) and record.id not in channels:
                channels[record.id] = writer.register_channel(
                    record.topic, record.message_encoding, schemas[record.schema_id]
                )
            elif isinstance(record, records.Message):
                channel, count = channels[record.channel_id], count + 1
                writer.add_message(channel, record.log_time, record.data, record.publish_time)
        writer.finish()
    return count


def _complete_records(cut: Path) -> Iterator[records.McapRecord]:
    """Yield every whole record, even those of the chunk in which the file ends."""
    with cut.open("rb") as stream:
        whole = len(MCAP0_MAGIC)  # bytes that hold whole records
        with suppress(*_ENDS):
            for record in StreamReader(stream, emit_chunks=True).records:
                yield from _inside(record) if isinstance(record, records.Chunk) else [record]
                whole = stream.tell()
        stream.seek(whole)
        with suppress(*_ENDS):
            if stream.read(_RECORD_START).startswith(bytes([Opcode.CHUNK])):
                yield from _inside(records.Chunk.read(ReadDataStream(stream)))


def _inside(chunk: records.Chunk) -> Iterator[records.McapRecord]:
    """Yield the whole records of as much of a chunk as is there."""
    data = unpacked(chunk.data) if chunk.compression == "zstd" else chunk.data
    if chunk.compression == "lz4":
        data = bytes(lz4.frame.LZ4FrameDecompressor().decompress(data))
    with suppress(EndOfFile):
        yield from StreamReader(io.BytesIO(data), skip_magic=True).records
