"""Write docs/columns.md and docs/warnings.md from their declarations. Run it after a change."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from string import Formatter

from sograb_ros.caveats import FAMILIES
from sograb_ros.cloth import figures as cloth
from sograb_ros.figures import SHARED, Figure
from sograb_ros.foam import figures as foam
from sograb_ros.grasp import figures as grasp

DOCS = Path(__file__).parents[1] / "docs"
COLUMNS = {
    "Every benchmark": SHARED,
    "Grasp": (*grasp.LABELS, *grasp.FIGURES),
    "Cloth": (*cloth.LABELS, *cloth.FIGURES),
    "Foam": (*foam.LABELS, *foam.FIGURES),
}
GENERATED = "`python scripts/results_reference.py` writes this page from the source.\n"
COLUMNS_INTRODUCTION = """\
# The columns of `results.csv`

Use this page to look up a column of a run's `results.csv`. The table has a row for each finished
trial. An empty cell is a figure that could not be had, and a column that no trial has is left out.
A figure marked ± has its margin, half of its 95 % interval, in a second column whose name ends in
`_uncertainty`.
"""
WARNINGS_INTRODUCTION = """\
# Warnings

Use this page to learn what a warning means for a result, and what to do about it. A warning has
the same words from every command, from Python and in a live run. Its code stands in
`warning_codes`, in `--json`, in `results.csv` and in the ROS messages. Codes never change, so let
your programs test those and not the words. In a sentence, … stands for a value or a name.

Under a grasp report's verdict is a count of the trials that are doubtful or missing. It includes
those whose whole-body fit warns of its mesh, of its fit or of how little it saw. Doubtful trials
stay in the verdict, and that line gives the one without them, if it differs.
`sograb calibrate` does leave doubtful controls out.
"""


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Return a section of Markdown that holds one table."""
    lines = (" | ".join(cell.replace("|", r"\|") for cell in row) for row in (header, *rows))
    first, *others = (f"| {line} |" for line in lines)
    return "\n".join([f"## {title}\n", first, "|---" * len(header) + "|", *others, ""])


def blanked(sentence: str) -> str:
    """Return a sentence with … for each of its fields."""
    return "".join(text + "…" * bool(field) for text, field, *_ in Formatter().parse(sentence))


def column_rows(figures: Sequence[Figure]) -> Iterator[Sequence[str]]:
    """Yield a row for each figure. The column of its margin is only a mark on that row."""
    margins = {figure.name for figure in figures} & {f"{f.name}_uncertainty" for f in figures}
    for name, unit, meaning in figures:
        if name not in margins:
            yield f"`{name}`" + " ±" * (f"{name}_uncertainty" in margins), unit, meaning


def pages() -> dict[Path, str]:
    """Return the text of both pages."""
    columns = (
        table(title, ("Column", "Unit", "Meaning"), column_rows(figures))
        for title, figures in COLUMNS.items()
    )
    warnings = (
        table(
            str(family.__doc__).partition(".")[0],
            ("Code", "It says", "Doubtful", "Remedy"),
            (
                (f"`{k.code}`", blanked(k.sentence), "yes" if k.doubtful else "no", k.remedy)
                for k in family
            ),
        )
        for family in FAMILIES
    )
    return {
        DOCS / "columns.md": "\n".join([COLUMNS_INTRODUCTION, GENERATED, *columns]),
        DOCS / "warnings.md": "\n".join([WARNINGS_INTRODUCTION, GENERATED, *warnings]),
    }


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text, encoding="utf-8")
