"""A report's figures, tables and methods, as the files that a paper takes in."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from sograb_ros.errors import InputError
from sograb_ros.pages.figures import draw, figure_style
from sograb_ros.pages.methods import Methods
from sograb_ros.pages.page import Chart, Gallery, Number, Picture, Section, Table, walk
from sograb_ros.paths import safe_name
from sograb_ros.report import latex
from sograb_ros.report.column import narrow
from sograb_ros.tables import write_csv

_RECORD = ".sograb_export"  # lists the files of the last export, which the next one may replace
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
    """Fill `folder`, which must be new, empty or an earlier export."""
    _clear(folder)
    written: list[str] = []

    def path(name: str) -> Path:
        written.append(name)
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / _RECORD).write_text("\n".join(written), "utf-8")
        return folder / name

    shown = [_PREAMBLE]
    for name, title, block in _named(sections):
        caption = " ".join(filter(None, [f"{title}.", block.caption, "Simulated." * simulated]))
        if isinstance(block, Table):
            _write_rows(path(f"tables/{name}.csv"), block, simulated)
            path(f"tables/{name}.tex").write_text(latex.table(block, caption, name), "ascii")
            shown.append(f"\\input{{tables/{name}}}\\clearpage\n")
        elif isinstance(block, Chart):
            with figure_style():
                narrow(block.figure, "Simulated" * simulated)
            for kind in "pdf", "svg":
                path(f"figures/{name}.{kind}").write_bytes(draw(block.figure, kind))
            source = latex.figure(f"figures/{name}.pdf", caption, name)
            path(f"figures/{name}.tex").write_text(source, "ascii")
            shown.append(f"{{\\columnwidth=3.5in\\input{{figures/{name}}}}}\\clearpage\n")
        elif block.size and block.path.suffix.lower() in _STILLS:
            name = f"pictures/{name}-{safe_name(block.path.parent.name)}{block.path.suffix}"
            path(name).write_bytes(block.redrawn or block.path.read_bytes())
    sources = [f"[{c.key}] {c.authors}. {c.title}. {c.source}." for c in methods.citations]
    path("methods.txt").write_text("\n".join([methods.text, "", *sources, ""]), "utf-8", "replace")
    path("methods.tex").write_text(latex.prose(methods), "ascii")
    path("references.bib").write_text("\n".join(map(latex.bibtex, methods.citations)), "ascii")
    path("all.tex").write_text("".join([*shown, "\\end{document}\n"]), "ascii")


def _clear(folder: Path) -> None:
    """Take away what an earlier export wrote, or a figure of other results could linger."""
    record = folder / _RECORD
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, not a folder")
    if not record.is_file() and any(folder.glob("[!.]*")):
        raise InputError(f"{folder} is not empty; export to a folder of its own")
    folder.mkdir(parents=True, exist_ok=True)
    earlier = set(record.read_text("utf-8").splitlines() if record.is_file() else ())
    for file in [*folder.glob("*/*")]:
        if file.relative_to(folder).as_posix() in earlier:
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


def _write_rows(path: Path, block: Table, simulated: bool) -> None:
    """Write numbers in full. A heading that repeats is numbered, so that no column is lost."""
    names = [
        f"{name} ({index + 1})" if block.columns.count(name) > 1 else name
        for index, name in enumerate(block.columns)
    ]
    label = {"simulated": True} if simulated and "Simulated" not in names else {}
    rows = (dict(zip(names, map(_plain, row), strict=False)) | label for row in block.rows)
    write_csv(path, rows, names)


def _plain(value: object) -> object:
    if isinstance(value, Number):
        return value.value
    return value if isinstance(value, int | float | None) else str(value)
