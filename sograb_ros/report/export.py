"""A report's figures, tables and methods, as the files that a paper takes in."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from sograb_ros.errors import InputError
from sograb_ros.outputs import is_ours, may_replace, write_outputs
from sograb_ros.pages.figures import draw, figure_style
from sograb_ros.pages.methods import Methods
from sograb_ros.pages.page import Chart, Gallery, Number, Picture, Section, Table, walk
from sograb_ros.paths import safe_name
from sograb_ros.report import latex
from sograb_ros.report.column import narrow
from sograb_ros.tables import csv_bytes

_MARK = ".sograb_export"  # of a folder that an export may fill again
_PARTS = ("figures", "tables", "pictures")
_STILLS = (".png", ".jpg", ".jpeg")
_PREAMBLE = r"""% Shows everything in this folder. Compile it with: pdflatex all
\documentclass{article}
\usepackage[margin=1.5cm]{geometry}
\usepackage{graphicx,longtable}
\begin{document}
\input{methods}
\bibliographystyle{plain}\bibliography{references}
"""


def export(folder: Path, sections: Sequence[Section], methods: Methods, simulated: bool) -> None:
    """Fill `folder`, which must be new, empty or an earlier export.

    Edited methods and references stay, and the fresh ones are written beside them.
    """
    files: dict[str, bytes] = {}
    shown = [_PREAMBLE]
    for name, title, block in _named(sections):
        caption = " ".join(filter(None, [f"{title}.", block.caption, "Simulated." * simulated]))
        if isinstance(block, Table):
            files[f"tables/{name}.csv"] = _rows(block, simulated)
            files[f"tables/{name}.tex"] = latex.table(block, caption, name).encode()
            shown.append(f"\\input{{tables/{name}}}\\clearpage\n")
        elif isinstance(block, Chart):
            with figure_style():
                narrow(block.figure, "Simulated" * simulated)
            files |= {f"figures/{name}.{kind}": draw(block.figure, kind) for kind in ("pdf", "svg")}
            source = latex.figure(f"figures/{name}.pdf", caption, name)
            files[f"figures/{name}.tex"] = source.encode()
            shown.append(f"{{\\columnwidth=3.5in\\input{{figures/{name}}}}}\\clearpage\n")
        elif block.size and block.path.suffix.lower() in _STILLS:
            name = f"pictures/{name}-{safe_name(block.path.parent.name)}{block.path.suffix}"
            files[name] = block.redrawn or block.path.read_bytes()
    sources = [f"[{c.key}] {c.authors}. {c.title}. {c.source}." for c in methods.citations]
    to_edit = {
        "methods.txt": "\n".join([methods.text, "", *sources, ""]),
        "methods.tex": latex.prose(methods),
        "references.bib": "\n".join(map(latex.bibtex, methods.citations)),
    }
    for name, text in to_edit.items():
        fresh = name if may_replace(folder / name) else name.replace(".", ".new.")
        files[fresh] = text.encode(errors="replace")
    files["all.tex"] = "".join([*shown, "\\end{document}\n"]).encode()
    _write(folder, {folder / name: content for name, content in files.items()})


def _write(folder: Path, files: dict[Path, bytes]) -> None:
    """Also take away the rest of an earlier export, or a figure of other results could linger."""
    if not (folder / _MARK).is_file() and any(folder.glob("[!.]*")):
        raise InputError(f"{folder} is not empty; export to a folder of its own")
    write_outputs(files)
    (folder / _MARK).touch()
    for file in [file for part in _PARTS for file in folder.glob(f"{part}/*")]:
        if file not in files and file.is_file() and is_ours(file):
            file.unlink()


def _named(sections: Sequence[Section]) -> Iterator[tuple[str, str, Table | Chart | Picture]]:
    """Yield each block with its file's name and its title. One kind is numbered within a title."""
    counts: Counter[tuple[str, type]] = Counter()
    for section in sections:
        stem = safe_name(section.title).lower()
        for title, block in walk(section.blocks, section.title):
            for each in block.pictures if isinstance(block, Gallery) else [block]:
                if isinstance(each, Table | Chart | Picture):
                    counts[stem, type(each)] += 1
                    yield f"{stem}-{counts[stem, type(each)]}", title, each


def _rows(block: Table, simulated: bool) -> bytes:
    """Write numbers in full. A heading that repeats is numbered, so that no column is lost."""
    names = [
        f"{name} ({index + 1})" if block.columns.count(name) > 1 else name
        for index, name in enumerate(block.columns)
    ]
    label = {"simulated": True} if simulated and "Simulated" not in names else {}
    rows = (dict(zip(names, map(_plain, row), strict=False)) | label for row in block.rows)
    return csv_bytes(rows, names)


def _plain(value: object) -> object:
    if isinstance(value, Number):
        return value.value
    return value if isinstance(value, int | float | None) else str(value)
