"""The methods paragraph of a paper, from what a run recorded."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from sograb_ros import __version__
from sograb_ros.pages.provenance import Origin, says_simulated
from sograb_ros.runs.folder import Run


@dataclass(frozen=True)
class Citation:
    """A source. Text cites it as `[key]`."""

    key: str
    authors: str  # as BibTeX lists them
    title: str
    source: str
    year: int | None = None


@dataclass(frozen=True)
class Methods:
    """Sentences, and the sources that they cite."""

    text: str
    citations: Sequence[Citation] = ()


SOFTWARE = Citation(
    "sograb_ros",
    "The sograb_ros developers",
    "sograb_ros: benchmarks of how a robot handles soft things",
    f"Software, version {__version__}",
)


def paragraph(
    runs: Sequence[tuple[Run, Methods]], tables: Mapping[Path, Origin], closing: Sequence[str]
) -> Methods:
    """Join each run's own methods to its rig and versions: a paragraph a source."""
    parts = [" ".join([own.text, *_circumstances(run)]) for run, own in runs]
    parts += [_of_table(path, origin) for path, origin in tables.items()]
    parts[-1] += f" The analysis is that of sograb_ros {__version__} [{SOFTWARE.key}]."
    cited = [citation for _, own in runs for citation in own.citations]
    return Methods("\n\n".join([*parts, *closing]), list(dict.fromkeys([*cited, SOFTWARE])))


def join(names: Iterable[str], word: str = "and") -> str:
    """Return `a, b and c`."""
    *first, last = names
    return f"{', '.join(first)} {word} {last}" if first else last


def count(number: int, noun: str) -> str:
    """Return `1 trial` or `2 trials`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def labels(run: Run, name: str) -> str:
    """List the values that a label takes in the finished trials."""
    found = dict.fromkeys(row.get(name) for row in run.results())
    texts = [f"{v:g}" if isinstance(v, float) else str(v) for v in found if v not in (None, "")]
    return join(texts or ["unnamed"])


def _circumstances(run: Run) -> list[str]:
    origin, plan = run.origin(), run.group("plan")
    rig, where = f"the rig “{origin['rig']}”", "read from recorded files"
    if origin["rig"]:
        where = f"simulated on {rig}, with no hardware" if run.simulated else f"made on {rig}"
    design = f", with {plan['repeats']} planned for each condition" if "repeats" in plan else ""
    sentences = [f"The trials (n = {len(run.trials()):,}) were {where}{design}."]
    if software := run.manifest.get("software"):
        versions = join(f"{name} {version}" for name, version in software.items())
        sentences.append(f"The results were computed with {versions}.")
    return [*sentences, "The tables of settings give every parameter."]


def _of_table(path: Path, origin: Origin) -> str:
    kind = "Simulated results" if says_simulated(origin) else "Results"
    rig = f", recorded on the rig “{join(origin['rig'])}”" if "rig" in origin else ""
    form = ""
    if {"metric", "alpha"} <= origin.keys():
        form = f" They use the {join(origin['metric'])} DCD with α = {join(origin['alpha'])}."
    return f"{kind} were read from {path.name}{rig}.{form}"
