"""The frame of every report: sections of plain blocks, as one HTML file that opens offline.

Blocks hold plain text, never markup, so that whatever a user named stays text.
"""

import base64
import math
import mimetypes
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import quote

import jinja2

from sograb_ros import __version__
from sograb_ros.limits import MAX_REPORT_BYTES
from sograb_ros.outputs import write_output
from sograb_ros.pages.viewer import Viewer, viewer_scripts

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# What a page may hold. One that is still too large is written again with half of each.
_MOST_ROWS = 1000  # of a table or a list; nobody reads further
_PICTURE_BYTES = 8_000_000
_HALVINGS = 12
_LARGEST_SVG = 1_000_000  # bytes; a chart of more marks than this is smaller as pixels


@dataclass(frozen=True)
class Text:
    """A paragraph. A `lead` one states a main finding."""

    text: str
    lead: bool = False


@dataclass(frozen=True)
class Caution:
    """A boxed warning."""

    text: str


@dataclass(frozen=True)
class Bullets:
    """A list."""

    items: Sequence[str]


@dataclass(frozen=True)
class Cards:
    """A row of headline figures, each a value over its label."""

    values: Sequence[tuple[object, str]]


@dataclass(frozen=True)
class Number:
    """A table's cell with its own count of decimals. Under `floor` it shows as `< floor`."""

    value: float | None
    decimals: int = 3
    floor: float = -math.inf
    mark: str = ""  # follows it, and the caption says why


@dataclass(frozen=True)
class Link:
    """A table's cell that leads to a file."""

    text: str
    path: Path

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Table:
    """A table. Floats show `decimals` decimals, and None or NaN shows a dash."""

    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    caption: str = ""
    decimals: int = 3

    @classmethod
    def of(cls, rows: Sequence[Mapping[str, object]], caption: str = "") -> Self:
        """Make one from cells by their headings. A column of nothing but None is left out."""
        columns = [name for name in rows[0] if any(row[name] is not None for row in rows)]
        return cls(columns, [[row[name] for name in columns] for row in rows], caption)

    def folded(self, summary: str, open_up_to: int = 24) -> "Details":
        """Put it under a line that counts its rows, which starts shut if they are many."""
        return Details(f"{summary} ({len(self.rows):,})", [self], len(self.rows) <= open_up_to)

    @property
    def numeric(self) -> list[bool]:
        """Which columns hold numbers, and so are set to the right."""
        kinds = {(i, type(value)) for row in self.rows for i, value in enumerate(row)}
        found = {
            i for i, kind in kinds if issubclass(kind, int | float | Number) and kind is not bool
        }
        return [index in found for index in range(len(self.columns))]


@dataclass(frozen=True, eq=False)
class Chart:
    """A figure from `figures.new_figure`."""

    figure: "Figure"
    caption: str

    @cached_property
    def address(self) -> str:
        """The picture as a data URL."""
        from sograb_ros.pages.figures import draw  # Matplotlib loads slowly

        if len(svg := draw(self.figure, "svg", bbox_inches="tight")) <= _LARGEST_SVG:
            return _data_url("image/svg+xml", svg)
        return _data_url("image/png", draw(self.figure, "png", bbox_inches="tight"))

    @property
    def size(self) -> int:
        """The bytes that it adds to a page."""
        return len(self.address)


@dataclass(frozen=True, eq=False)
class Picture:
    """An image file, which the page takes in. A missing one leaves just its caption."""

    path: Path
    caption: str
    redrawn: bytes = b""  # shown in place of the file, and in its format

    @property
    def address(self) -> str:
        """The picture as a data URL, or "" if there is none."""
        kind = mimetypes.guess_type(self.path)[0] or "image/png"
        return _data_url(kind, self.redrawn or self.path.read_bytes()) if self.size else ""

    @property
    def size(self) -> int:
        """The bytes that it adds to a page, where base 64 makes it a third larger."""
        return (len(self.redrawn) or (self.path.is_file() and self.path.stat().st_size)) * 4 // 3


@dataclass(frozen=True)
class Gallery:
    """Small pictures or charts, side by side."""

    pictures: Sequence[Picture | Chart]


@dataclass(frozen=True)
class Details:
    """Blocks folded away under one line."""

    summary: str
    blocks: Sequence["Block"]
    open: bool = False


Block = Text | Caution | Bullets | Cards | Table | Chart | Picture | Gallery | Details | Viewer


@dataclass(frozen=True)
class Section:
    """A heading, which the page's contents list links to, and its blocks."""

    title: str
    blocks: Sequence[Block]
    verdict: Mapping[str, Any] = field(default_factory=dict)  # has a `sentence` and its `test`
    warnings: Sequence[str] = ()  # for the top of the page


def write_page(
    out: Path,
    title: str,
    sections: Sequence[Section],
    *,
    subtitle: str = "",
    simulated: bool = False,
    warnings: Sequence[str] = (),
    shelf: Path | None = None,
) -> None:
    """Replace `out` in one step. The label and the warnings stand above every result.

    The page stays under `MAX_REPORT_BYTES`, by cutting long tables and linking surplus pictures.
    """
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        cell=format_cell,
        kind=lambda block: type(block).__name__,
        relative=lambda path: quote(os.path.relpath(path.resolve(), out.parent.resolve())),
    )
    blocks = [block for section in sections for _, block in walk(section.blocks)]
    for halving in range(_HALVINGS):
        html = environment.get_template("page.html").render(
            title=title,
            subtitle=subtitle,
            sections=[section for section in sections if section.blocks],
            simulated=simulated,
            warnings=warnings,
            version=__version__,
            most_rows=_MOST_ROWS >> halving,
            embedded=_embedded(blocks, _PICTURE_BYTES >> halving),
            scripts=viewer_scripts() if any(isinstance(b, Viewer) for b in blocks) else {},
        )
        if len(page := html.encode(errors="replace")) <= MAX_REPORT_BYTES:
            break
    write_output(out, page, shelf)


def walk(blocks: Sequence[Block], title: str = "") -> Iterator[tuple[str, Block]]:
    """Yield each block and then those folded away in it, each with the title that it is under."""
    for block in blocks:
        yield title, block
        if isinstance(block, Details):
            yield from walk(block.blocks, f"{title}: {block.summary}")


def format_cell(value: object, decimals: int = 3) -> str:
    """Return a value as a table shows it."""
    if isinstance(value, Number):
        small = value.value is not None and value.value < value.floor
        text = f"< {value.floor:g}" if small else format_cell(value.value, value.decimals)
        return text + value.mark
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:z.{decimals}f}" if isinstance(value, float) else str(value)


def _embedded(blocks: Sequence[Block], room: int) -> set[Block]:
    """Return the figures that fit: lone ones first, then a spread of the galleries'."""
    lone = [block for block in blocks if isinstance(block, Chart | Picture | Viewer)]
    small = [item for block in blocks if isinstance(block, Gallery) for item in block.pictures]
    left = max(room - sum(figure.size for figure in lone), room // 4, 1)
    kept: set[Block] = set()
    for figure in [*lone, *small[:: sum(figure.size for figure in small) // left + 1]]:
        if figure.size <= room:
            room -= figure.size
            kept.add(figure)
    return kept


def _data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
