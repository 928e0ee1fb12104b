"""Text and tables as LaTeX that compiles with no fonts or packages beyond the standard ones."""

import re
import unicodedata

from sograb_ros.pages.methods import Citation, Methods
from sograb_ros.pages.page import Table, format_cell

LONGEST_FLOAT = 40  # rows that fit on a page; a longer table needs the longtable package
_WIDEST_CELL = 28  # characters; a column with a longer cell wraps
_LONGEST_CELL = 2000  # characters; a row cannot break across pages
_COLUMN_CHARACTERS = 60  # that fit across one of a paper's two columns
_SIGNS = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*`"},  # else `\\` takes them as its options
    **{sign: f"${sign}$" for sign in "<>|"},
    **dict(zip("\\~^", (r"\textbackslash{}", r"\textasciitilde{}", r"\^{}"), strict=True)),
    **dict(zip('"–—’‘“”…', ("''", "--", "---", "'", "{`}", "``", "''", r"\dots{}"), strict=True)),
    **dict(
        zip(
            "−±×·≤≥≈",
            map("${}$".format, [r"-", r"\pm", r"\times", r"\cdot", r"\le", r"\ge", r"\approx"]),
            strict=True,
        )
    ),
    **dict(zip("°²³µ", (r"$^\circ$", "$^2$", "$^3$", r"$\mu$"), strict=True)),
    **dict(
        zip("ßøØłŁæÆ", map("\\{}{{}}".format, ["ss", "o", "O", "l", "L", "ae", "AE"]), strict=True)
    ),
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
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
    title = rf"\caption[]{{{escape(caption)}}}\label{{tab:{label}}}"
    head, body = [r"\hline", heading, r"\hline"], [*rows, r"\hline"]
    if len(rows) > LONGEST_FLOAT:
        top = [
            r"\begingroup\scriptsize\setlength{\tabcolsep}{3pt}",
            rf"\begin{{longtable}}{{{columns}}}",
        ]
        heads = [title + r" \\", *head, r"\endfirsthead", *head, r"\endhead"]
        lines = [*top, *heads, *body, r"\end{longtable}", r"\endgroup"]
    else:
        across = sum(max(w, len(c)) + 2 for w, c in zip(widths, block.columns, strict=True))
        kind = "table*" if across > _COLUMN_CHARACTERS else "table"
        size = r"\scriptsize" if across > 2 * _COLUMN_CHARACTERS else r"\footnotesize"
        top = [rf"\begin{{{kind}}}", title, rf"\centering{size}\setlength{{\tabcolsep}}{{4pt}}"]
        lines = [
            *top,
            rf"\begin{{tabular}}{{{columns}}}",
            *head,
            *body,
            r"\end{tabular}",
            rf"\end{{{kind}}}",
        ]
    return "\n".join(lines) + "\n"


def figure(file: str, caption: str, label: str) -> str:
    """Return a float that shows an image file at column width."""
    return (
        f"\\begin{{figure}}\n\\centering\\includegraphics[width=\\columnwidth]{{{file}}}\n"
        f"\\caption[]{{{escape(caption)}}}\\label{{fig:{label}}}\n\\end{{figure}}\n"
    )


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


def _character(sign: str) -> str:
    if sign in _SIGNS:
        return _SIGNS[sign]
    if " " <= sign <= "~" or sign.isspace():
        return re.sub(r"\s", " ", sign)
    if sign in _GREEK:
        name = unicodedata.name(sign).split()[-1].replace("LAMDA", "LAMBDA")
        return f"$\\{name.title() if sign.isupper() else name.lower()}$"
    letter, *accents = list(unicodedata.normalize("NFD", sign))
    if letter.isascii() and letter.isalpha() and len(accents) == 1 and accents[0] in _ACCENTS:
        return f"{{\\{_ACCENTS[accents[0]]}{{{letter}}}}}"
    return f"{{[}}U+{ord(sign):04X}{{]}}"
