"""Write the report of run folders, or of tables of grasp scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from sograb_ros.errors import InputError
from sograb_ros.pages import provenance
from sograb_ros.pages.methods import paragraph
from sograb_ros.pages.page import Picture, Section, Text, walk, write_page
from sograb_ros.runs.folder import FILM, MANIFEST, Run
from sograb_ros.suites.benchmark import Benchmark
from sograb_ros.suites.registry import BENCHMARKS, DEFAULT, benchmark_named

_FILMED = "The simulator's own view of these trials, and not what the cameras measured."
_MOST_NAMED = 5
_RUNS_ONLY = set(BENCHMARKS) - {DEFAULT.name}  # their reports draw on more than a table holds


@dataclass(frozen=True)
class Report:
    """All that a report says, ready for its page and for export."""

    benchmark: Benchmark
    runs: list[Run]
    origins: dict[Path, provenance.Origin]  # of each table
    sections: list[Section]
    simulated: bool
    warnings: list[str]

    @classmethod
    def of(cls, sources: Sequence[Path], encoding: str = "utf-8") -> Self:
        """Analyse run folders and tables together."""
        from sograb_ros.pages.figures import figure_style  # Matplotlib loads slowly

        given = [path.parent if path.name == MANIFEST else path for path in sources]
        paths = list({path.resolve(): path for path in given}.values())
        runs = [Run.open(path) for path in paths if path.is_dir()]
        origins = {p: provenance.table_origin(p, encoding) for p in paths if not p.is_dir()}
        benchmark = benchmark_named(_one_benchmark(runs, origins), paths[0])
        with figure_style():
            sections = benchmark.sections(runs, list(origins), encoding)
        settings = provenance.settings_section(runs, benchmark.plan, origins)
        # A run's own table has that run's label, even if it has no rows to say so.
        homes = [table.parent for table in origins if table.name == "results.csv"]
        labels = [Run.open(home).simulated for home in homes if (home / MANIFEST).is_file()]
        labels += [run.simulated for run in runs]
        simulated = any(labels) or any(map(provenance.says_simulated, origins.values()))
        warnings = [
            *provenance.unlike_warning(runs, benchmark.plan),
            *(gap for run in runs for gap in gaps_in(run)),
            *provenance.table_warnings(runs, list(origins.values())),
            *(warning for section in sections for warning in section.warnings),
        ]
        films = [Picture(r.path / FILM, _FILMED) for r in runs if (r.path / FILM).is_file()]
        sections = [Section("Film", films[:1]), *sections, settings]
        return cls(benchmark, runs, origins, sections, simulated, warnings)

    @property
    def finding(self) -> str:
        """The first of its main findings, or "" if it has none."""
        blocks = (block for section in self.sections for _, block in walk(section.blocks))
        return next((b.text for b in blocks if isinstance(b, Text) and b.lead), "")

    @property
    def verdict(self) -> Mapping[str, Any]:
        """What it concludes, for programs. Only a grasp report has one."""
        return next((section.verdict for section in self.sections if section.verdict), {})

    def write(self, out: Path) -> None:
        """Write the HTML page."""
        if out.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"{out}: name a file that ends in .html")
        write_page(
            out,
            f"{self.benchmark.name.title()} benchmark",
            self.sections,
            subtitle=", ".join([*provenance.run_names(self.runs), *(t.name for t in self.origins)]),
            simulated=self.simulated,
            warnings=self.warnings,
            shelf=self.runs[0].shelf_for(out) if self.runs else None,
        )

    def export(self, folder: Path) -> None:
        """Write the figures, the tables and the methods for a paper. This narrows the figures."""
        from sograb_ros.report.export import export

        stated = [(run, self.benchmark.methods(run)) for run in self.runs]
        analysis = [self.verdict[key] for key in ("test", "sentence") if self.verdict.get(key)]
        methods = paragraph(stated, self.origins, [*analysis, *self.warnings])
        export(folder, self.sections, methods, self.simulated)


def write_report(sources: Sequence[Path], out: Path) -> list[str]:
    """Write one HTML file, and return the warnings that stand at its top."""
    report = Report.of(sources)
    report.write(out)
    return report.warnings


def write_run_report(run: Run) -> Path:
    """Derive a run folder's own `report.html`, and return it."""
    write_report([run.path], run.path / "report.html")
    return run.path / "report.html"


def gaps_in(run: Run) -> list[str]:
    """Say whether a run is unfinished, and name the trials that cannot be read."""
    damaged, done = list(run.damaged().values()), len(run.trials())
    gaps = [f"Left out: {cause}" for cause in damaged[:_MOST_NAMED]]
    if len(damaged) > _MOST_NAMED:
        gaps.append(f"Left out: {len(damaged) - _MOST_NAMED} more damaged trials")
    planned = run.planned(benchmark_named(run.benchmark, run.path).plan)
    if planned and done + len(damaged) < planned:
        gaps.append(f"{run.path.resolve().name} is unfinished: {done:,} of {planned:,} trials")
    return gaps


def _one_benchmark(runs: Sequence[Run], origins: Mapping[Path, provenance.Origin]) -> str:
    for table, origin in origins.items():
        if others := {name.lower() for name in origin.get("benchmark", ())} & _RUNS_ONLY:
            raise InputError(f"{table}: a {min(others)} report needs the run's folder")
    names = sorted({run.benchmark for run in runs} | {DEFAULT.name for _ in origins})
    if len(names) != 1:
        raise InputError(f"a report covers one benchmark, not {' and '.join(names) or 'none'}")
    return names[0]
