"""The cloth benchmark's report: Table I, each property against each primitive, and the masks."""

from statistics import fmean
from typing import cast

from sograb_ros.cloth.properties import PROPERTIES
from sograb_ros.cloth.references import CREDIT
from sograb_ros.cloth.sets import Cloth
from sograb_ros.pages import page
from sograb_ros.pages.page import Block, Bullets, Caution, Details, Section, Text
from sograb_ros.pages.provenance import run_names
from sograb_ros.pages.statistics import Summary
from sograb_ros.runs.folder import Run
from sograb_ros.suites.cloth.plan import PICTURE, ClothPlan
from sograb_ros.suites.cloth.report.published import percentages, table_i
from sograb_ros.suites.cloth.report.relations import TestedCloth, relations_section

_PICTURED_REPEATS = 3  # of each primitive on each cloth; the rest stay in the trials' folders
_DISTINCT = 0.03  # two mean ratios closer than this are within the measurement's error


def sections(runs: list[Run]) -> list[Section]:
    """Return the sections of a report on cloth runs."""
    tested = [
        each
        for run, name in zip(runs, run_names(runs), strict=True)
        for each in _tested(run, f" ({name})" if len(runs) > 1 else "")
    ]
    if not tested:
        return [Section("Final ratios", [Text("No trial has finished yet.")])]
    primitives = list(dict.fromkeys(primitive for each in tested for primitive in each.rows))
    return [
        Section("Final ratios", [*_findings(tested, primitives), *_table(tested, primitives)]),
        relations_section(tested, primitives),
        Section("Pictures", _pictures(tested)),
    ]


def _tested(run: Run, suffix: str) -> list[TestedCloth]:
    job = run.job(ClothPlan)
    cloths = {cloth.name: cloth for cloth in cast(ClothPlan, job.plan).cloths} if job else {}
    found: dict[str, TestedCloth] = {}
    for row in run.results():
        name = str(row["cloth"])
        if name not in found:
            found[name] = TestedCloth(name + suffix, cloths.get(name) or Cloth(name=name), run)
        found[name].rows.setdefault(row["primitive"], []).append(row)
    return list(found.values())


def _findings(tested: list[TestedCloth], primitives: list[str]) -> list[Block]:
    lines, spreads = [], []
    for primitive in primitives:
        means = [(o.ratios[primitive].mean, o.label) for o in tested if primitive in o.ratios]
        (low, worst), (high, best) = min(means), max(means)
        if high - low >= _DISTINCT:
            spread = f"highest for {best} ({high:.2f}), and lowest for {worst} ({low:.2f})"
            spreads.append((high - low, f"in the {primitive}: the final ratio is {spread}"))
        else:
            spread = f"about {(high + low) / 2:.2f}" + " for every cloth" * (len(means) > 1)
        lines.append(f"{primitive.capitalize()}: {spread}.")
    meaning = "A final ratio of 1 means that the cloth kept its area, or that its halves match."
    lead = [Text(f"The cloths differ most {max(spreads)[1]}.", lead=True)] if spreads else []
    return [*lead, Text(meaning), Bullets(lines)]


def _table(tested: list[TestedCloth], primitives: list[str]) -> list[Block]:
    folds = "fold" in primitives
    rows = []
    for each in tested:
        ratios, ideals = each.ratios, [row["ideal_ratio"] for row in each.rows.get("fold", [])]
        repeats = sorted({summary.n for summary in ratios.values()})
        rows.append(
            [
                each.label,
                *percentages(each.cloth),
                *(_cell(ratios[name]) if name in ratios else None for name in primitives),
                *([fmean(ideals) if ideals else None] if folds else []),
                repeats[0] if len(repeats) == 1 else f"{repeats[0]} to {repeats[-1]}",
            ]
        )
    columns = ["cloth", *PROPERTIES, *primitives, *(["ideal fold"] if folds else []), "repeats"]
    caption = (
        "Mean ± standard deviation of the final ratio: Af/Ai, and At/Af for the fold. "
        "The ideal fold is a flat crease in the same outline."
    )
    blocks: list[Block] = [page.Table([name.capitalize() for name in columns], rows, caption, 2)]
    blocks += _folds_above_ideal(tested)
    warnings = [
        f"{each.label}, {primitive}, repeat {row['repeat']}: {row['warnings']}"
        for each in tested
        for primitive, results in each.rows.items()
        for row in results
        if row.get("warnings")
    ]
    if warnings:
        blocks.append(Caution(f"Trials with a warning, which the means include: {len(warnings)}."))
        blocks.append(Details("Warnings", [Bullets(warnings)], open=len(warnings) <= 5))
    credit = f"From {CREDIT}. The lift depends on the camera's place, so compare only its order."
    return [*blocks, Details("The paper's Table I", [table_i(credit)])]


def _folds_above_ideal(tested: list[TestedCloth]) -> list[Block]:
    """Explain each fold that seems to do better than is possible, as the table rounds it."""
    above = []
    for each in (each for each in tested if "fold" in each.rows):
        mean, ideal = each.ratios["fold"].mean, fmean(r["ideal_ratio"] for r in each.rows["fold"])
        if round(mean, 2) > round(ideal, 2):
            above.append(f"{each.label} ({mean:.2f} against {ideal:.2f})")
    reason = (
        f"The fold is above its ideal for {', '.join(above)}. The ideal is not a limit: it is "
        "what a sharp crease gives when the corner lands exactly on its target. A rounded crease "
        "stands up and hides more of the bottom half from the camera, and a corner that lands "
        "elsewhere can leave less of that half showing. It does not mean a neater fold."
    )
    return [Text(reason)] if above else []


def _pictures(tested: list[TestedCloth]) -> list[Block]:
    key = "Magenta is the cloth, cyan a fold's top half, and yellow the masked arm and weight."
    blocks: list[Block] = [Text(f"Each picture shows the table before and after. {key}")]
    for each in tested:
        pictures = [
            page.Picture(
                each.run.trial_folder(row["trial"]) / PICTURE,
                f"{primitive}, repeat {row['repeat']}: {row['final_ratio']:.2f}",
            )
            for primitive, rows in each.rows.items()
            for row in rows[:_PICTURED_REPEATS]
        ]
        blocks.append(Details(each.label, [page.Gallery(pictures)], open=len(tested) <= 2))
    return blocks


def _cell(ratio: Summary) -> str:
    return f"{ratio.mean:.2f}" + (f" ± {ratio.sd:.2f}" if ratio.n > 1 else "")
