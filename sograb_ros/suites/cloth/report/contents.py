"""The cloth benchmark's report: Table I, each property against each primitive, and the masks."""

from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean
from typing import cast

import numpy as np
from matplotlib.figure import Figure
from scipy import stats

from sograb_ros.cloth.properties import PROPERTIES
from sograb_ros.cloth.references import CREDIT, TABLE_I
from sograb_ros.cloth.sets import Cloth
from sograb_ros.pages import page
from sograb_ros.pages.figures import COLOURS, LEGEND_BELOW, new_figure
from sograb_ros.pages.page import Block, Bullets, Caution, Chart, Details, Section, Table, Text
from sograb_ros.pages.provenance import run_names
from sograb_ros.pages.statistics import Summary
from sograb_ros.runs.folder import Row, Run
from sograb_ros.suites.cloth.plan import PICTURE, ClothPlan
from sograb_ros.suites.cloth.report.set_comparison import percentages, table_i

_PICTURED_REPEATS = 3  # of each primitive on each cloth; the rest stay in the trials' folders
_DISTINCT = 0.03  # two mean ratios closer than this are within the measurement's error
_MIN_CLOTHS = 4  # fewer fall into perfect order by chance one time in three, or more
_CAMERA_BOUND = "lift"  # a hanging cloth's area depends on where the camera stands
_MIN_SPREAD = 0.02  # of the final ratio; the order of means any closer is noise


@dataclass
class TestedCloth:
    """One cloth of one run, with its results by primitive."""

    label: str
    cloth: Cloth
    run: Run
    rows: dict[str, list[Row]] = field(default_factory=dict)

    @cached_property
    def ratios(self) -> dict[str, Summary]:
        """The final ratios of each primitive."""
        return {key: Summary.of([r["final_ratio"] for r in self.rows[key]]) for key in self.rows}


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
        Section("Properties and primitives", _relations(tested, primitives)),
        Section("Pictures", _pictures(tested)),
    ]


def _tested(run: Run, suffix: str) -> list[TestedCloth]:
    job = run.job(ClothPlan)
    cloths = {cloth.name: cloth for cloth in cast(ClothPlan, job.plan).cloths} if job else {}
    found: dict[str, TestedCloth] = {}
    for row in run.results():
        name = str(row["cloth"])
        new = TestedCloth(name + suffix, cloths.get(name) or Cloth(name=name), run)
        found.setdefault(name, new).rows.setdefault(row["primitive"], []).append(row)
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
    rows, above, has_fold = [], [], "fold" in primitives
    for each in tested:
        ratios, folds = each.ratios, each.rows.get("fold")
        ideal = fmean(row["ideal_ratio"] for row in folds) if folds else None
        if ideal and round(mean := ratios["fold"].mean, 2) > round(ideal, 2):  # as the table shows
            above.append(f"{each.label} ({mean:.2f} against {ideal:.2f})")
        least, most = (pick(ratio.n for ratio in ratios.values()) for pick in (min, max))
        cells = [*percentages(each.cloth), *(_cell(ratios.get(name)) for name in primitives)]
        repeats = least if least == most else f"{least} to {most}"
        rows.append([each.label, *cells, *[ideal] * has_fold, repeats])
    columns = ["cloth", *PROPERTIES, *primitives, *["ideal fold"] * has_fold, "repeats"]
    caption = (
        "Mean ± standard deviation of the final ratio: Af/Ai, and At/Af for the fold. "
        "The ideal fold is a flat crease in the same outline."
    )
    blocks: list[Block] = [Table([name.capitalize() for name in columns], rows, caption, 2)]
    reason = (
        f"The fold is above its ideal for {', '.join(above)}. That is no neater fold: a rounded "
        "crease, or a corner that misses its target, can hide more of the bottom half."
    )
    blocks += [Text(reason)] * bool(above)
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


def _relations(tested: list[TestedCloth], primitives: list[str]) -> list[Block]:
    """Return a chart of every pair, and rank correlations where the cloths are enough."""
    if not any(getattr(each.cloth, name) is not None for each in tested for name in PROPERTIES):
        return [Text("Give each cloth's stiffness, elasticity and friction in the plan for this.")]
    caption = "Mean final ratio against each property. Grey rings are the paper's six samples."
    if _CAMERA_BOUND in primitives:
        caption += " Its lifts are left out, because a camera in another place measured them."
    blocks: list[Block] = [Chart(_chart(tested, primitives), caption)]
    if len(tested) < _MIN_CLOTHS:
        return [*blocks, Text(f"A correlation needs {_MIN_CLOTHS} cloths or more.")]
    rows = [
        [name.capitalize(), *(_correlation(tested, name, each) for each in primitives)]
        for name in PROPERTIES
    ]
    caption = (
        "Spearman's rank correlation over the cloths' means, with its permutation p-value, "
        "uncorrected. A dash means too few cloths, or ratios that barely differ. Properties "
        "vary together, so a correlation does not name the cause."
    )
    columns = ["Property", *(primitive.capitalize() for primitive in primitives)]
    return [*blocks, Table(columns, rows, caption)]


def _correlation(tested: list[TestedCloth], name: str, primitive: str) -> str | None:
    known = [e for e in tested if getattr(e.cloth, name) is not None and primitive in e.ratios]
    values = [getattr(each.cloth, name) for each in known]
    means = [each.ratios[primitive].mean for each in known]
    if len(known) < _MIN_CLOTHS or np.ptp(values) == 0 or np.ptp(means) < _MIN_SPREAD:
        return None
    ranks = stats.rankdata([values, means], axis=1)
    test = stats.pearsonr(*ranks, method=stats.PermutationMethod(random_state=0))
    return f"{test.statistic:+z.2f} (p {test.pvalue:.3f})"


def _chart(tested: list[TestedCloth], primitives: list[str]) -> Figure:
    figure, shape, handles = new_figure(height=6.0), (len(PROPERTIES), len(primitives)), {}
    grid = figure.subplots(*shape, sharex="row", sharey=True, squeeze=False)
    for (row, column), axes in np.ndenumerate(grid):
        name, primitive = PROPERTIES[row], primitives[column]
        axes.set(xlabel=f"{name} (%)", ylabel="final ratio" * (not column))
        axes.set_title(primitive.capitalize() * (not row))
        for sample in TABLE_I:
            if primitive in sample.final_ratios and primitive != _CAMERA_BOUND:
                x, y = 100 * getattr(sample, name), sample.final_ratios[primitive][0]
                axes.plot(x, y, "o", color="#9aa3ad", fillstyle="none", markersize=4)
        for index, each in enumerate(tested):
            lap, colour = divmod(index, len(COLOURS))
            value, ratio = getattr(each.cloth, name), each.ratios.get(primitive)
            if value is not None and ratio:
                style = {"color": COLOURS[colour], "marker": "os^vD"[lap % 5], "ls": "none"}
                sd = np.nan_to_num(ratio.sd)
                handles[each.label] = axes.errorbar(100 * value, ratio.mean, sd, **style)
    grid[0, 0].set_ylim(bottom=0)
    labels = [f" {label:.24}" for label in handles]  # a leading underscore would hide one
    figure.legend(handles.values(), labels, ncols=min(6, len(labels)), **LEGEND_BELOW)
    return figure


def _pictures(tested: list[TestedCloth]) -> list[Block]:
    key = "Magenta is the cloth, cyan a fold's top half, and yellow the masked arm and weight."
    blocks: list[Block] = [Text(f"Each picture shows the table before and after. {key}")]
    for each in tested:
        shown = [row for rows in each.rows.values() for row in rows[:_PICTURED_REPEATS]]
        caption = "{primitive}, repeat {repeat}: {final_ratio:.2f}".format_map
        folder = each.run.trial_folder
        pictures = [page.Picture(folder(row["trial"]) / PICTURE, caption(row)) for row in shown]
        blocks.append(Details(each.label, [page.Gallery(pictures)], open=len(tested) <= 2))
    return blocks


def _cell(ratio: Summary | None) -> str | None:
    return f"{ratio.mean:.2f}" + f" ± {ratio.sd:.2f}" * (ratio.n > 1) if ratio else None
