"""Text and tables as LaTeX that compiles with no fonts or packages beyond the standard ones."""

import unicodedata

from sograb_ros.pages.methods import Citation, Methods
from sograb_ros.pages.page import Table, format_cell

LONGEST_FLOAT = 40  # rows that fit on a page; a longer table needs the longtable package
_WIDEST_CELL = 28  # characters; a column with a longer cell wraps
_LONGEST_CELL = 2000  # characters; a row cannot break across pages
_COLUMN_CHARACTERS = 60  # that fit across one of a paper's two columns
_MATHS = r"< > | - \pm \times \cdot \le \ge \approx ^\circ ^2 ^3 \mu"
_PUNCTUATION = r"\textbackslash{} \textasciitilde{} \^{} '' -- --- ' {`} `` '' \dots{}"
_LETTERS = r"\ss{} \o{} \O{} \l{} \L{} \ae{} \AE{}"
_SIGNS = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*`"},  # else `\\` takes them as its options
    **{sign: f"${tex}$" for sign, tex in zip("<>|−±×·≤≥≈°²³µ", _MATHS.split(), strict=True)},
    **dict(zip('\\~^"–—’‘“”…', _PUNCTUATION.split(), strict=True)),
    **dict(zip("ßøØłŁæÆ", _LETTERS.split(), strict=True)),
}
_MARKS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"
_ACCENTS = dict(zip(_MARKS, "`'^~=u.\"rHvc", strict=True))
_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"


def escape(text: str) -> str:
    """Return text that prints as it reads. A character that TeX lacks prints as its code."""
    return "".join(map(_character, unicodedata.normalize("NFC", text)))


def table(block: Table, caption: str, label: str) -> str:
    """Return a float, or a `longtable` if it would not fit on a page."""
    cells = [[format_cell(v, block.decimals)[:_LONGEST_CELL] for v in row] for row in block.rows]
    widths = [
        max((len(row[index]) for row in cells if index < len(row)), default=0)
        for index in range(len(block.columns))
    ]
    wrapped = sum(width > _WIDEST_CELL for width in widths)
    columns = "".join(
        f"p{{{0.6 / wrapped:.2f}\\linewidth}}" if width > _WIDEST_CELL else "lr"[numeric]
        for width, numeric in zip(widths, block.numeric, strict=True)
    )
    heading, *rows = (
        " & ".join(map(escape, row[: len(widths)])) + r" \\" for row in [block.columns, *cells]
    )
    title = _caption(caption, f"tab:{label}")
    head = f"\\hline\n{heading}\n\\hline"
    body = "\n".join([*rows, r"\hline"])
    if len(rows) > LONGEST_FLOAT:
        heads = [title + r" \\", head, r"\endfirsthead", head, r"\endhead"]
        long = _environment("longtable", *heads, body, argument=f"{{{columns}}}")
        return f"\\begingroup\\scriptsize\\setlength{{\\tabcolsep}}{{3pt}}\n{long}\n\\endgroup\n"
    across = sum(max(w, len(c)) + 2 for w, c in zip(widths, block.columns, strict=True))
    size = r"\scriptsize" if across > 2 * _COLUMN_CHARACTERS else r"\footnotesize"
    style = rf"\centering{size}\setlength{{\tabcolsep}}{{4pt}}"
    grid = _environment("tabular", head, body, argument=f"{{{columns}}}")
    kind = "table*" if across > _COLUMN_CHARACTERS else "table"
    return _environment(kind, title, style, grid) + "\n"


def figure(file: str, caption: str, label: str) -> str:
    """Return a float that shows an image file at column width."""
    image = rf"\centering\includegraphics[width=\columnwidth]{{{file}}}"
    return _environment("figure", image, _caption(caption, f"fig:{label}")) + "\n"


def prose(methods: Methods) -> str:
    """Return the paragraphs, with each `[key]` as a citation."""
    text = "\n\n".join(map(escape, methods.text.split("\n\n")))
    for citation in methods.citations:
        text = text.replace(escape(f" [{citation.key}]"), f"~\\cite{{{citation.key}}}")
    return text + "\n"


def bibtex(citation: Citation) -> str:
    """Return an entry. An author with no comma in it is a body, not a person."""
    authors = escape(citation.authors)
    fields = {
        "author": authors if "," in authors else f"{{{authors}}}",
        "title": f"{{{escape(citation.title)}}}",
        "howpublished": escape(citation.source),
        "year": citation.year,
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@misc{{{citation.key},\n{lines}}}\n"


def _environment(name: str, *lines: str, argument: str = "") -> str:
    return "\n".join([rf"\begin{{{name}}}{argument}", *lines, rf"\end{{{name}}}"])


def _caption(text: str, label: str) -> str:
    return rf"\caption[]{{{escape(text)}}}\label{{{label}}}"


def _character(sign: str) -> str:
    if sign in _SIGNS:
        return _SIGNS[sign]
    if " " <= sign <= "~" or sign.isspace():
        return " " if sign.isspace() else sign
    if sign in _GREEK:
        name = unicodedata.name(sign).split()[-1].replace("LAMDA", "LAMBDA")
        return f"$\\{name.title() if sign.isupper() else name.lower()}$"
    letter, *accents = list(unicodedata.normalize("NFD", sign))
    if letter.isascii() and letter.isalpha() and len(accents) == 1 and accents[0] in _ACCENTS:
        return f"{{\\{_ACCENTS[accents[0]]}{{{letter}}}}}"
    return f"{{[}}U+{ord(sign):04X}{{]}}"
