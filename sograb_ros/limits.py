"""The largest inputs accepted, each well above real use."""

from pathlib import Path

from sograb_ros.errors import InputError, naming

MAX_POINTS = 30_000_000  # a cloud; a Zivid frame has 5 million
MAX_PIXELS = 120_000_000  # a photo; phones give 12 to 108 million
MAX_ROWS = 2_000_000  # a table; an hour at 100 Hz is 360,000
MAX_COLUMNS = 1_000  # a table
MAX_CELLS = 12_000_000  # a table
MAX_TABLE_BYTES = 200_000_000
MAX_TRIALS = 20_000  # a plan or sheet; the paper ran 900
MAX_GRIPPERS = 40  # a report, which compares every pair; the paper had 4
MAX_SETTINGS_BYTES = 1_000_000
MAX_SETTINGS_VALUES = 100_000  # counted after YAML aliases are expanded
MAX_MESH_BYTES = 100_000_000  # an object to print or simulate
FURTHEST_CAMERA = 20.0  # m from the base frame; beyond this the numbers are millimetres
MAX_REPORT_BYTES = 15_000_000  # small enough to send by e-mail


def check_limit(count: int, limit: int, things: str = "bytes") -> None:
    """Refuse a count that is past its limit."""
    if count > limit:
        more = "larger" if things == "bytes" else "more"
        raise InputError(f"{more} than the limit of {limit:,} {things}")


def read_limited(path: Path, limit: int) -> bytes:
    """Return the bytes of a file, or refuse one that has more than `limit`."""
    with naming(path), path.open("rb") as file:
        check_limit(size := path.stat().st_size, limit)
        content = file.read(-1 if size else limit + 1)  # a pipe has no size until it is read
        check_limit(len(content), limit)
    return content
