"""The report on cloth sets: how varied each is, each cloth's card, and how cloths differ."""

from collections.abc import Mapping, Sequence
from itertools import combinations, cycle
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from sograb_ros.cloth import references
from sograb_ros.cloth.overlay import jpeg
from sograb_ros.cloth.photo import fit, load_photo
from sograb_ros.cloth.properties import PROPERTIES
from sograb_ros.cloth.references import AXES, CREDIT, PUBLISHED_SETS, TABLE_I
from sograb_ros.cloth.sets import Cloth, diversity
from sograb_ros.cloth.sheet import Sample
from sograb_ros.errors import InputError
from sograb_ros.pages import page
from sograb_ros.pages.figures import COLOURS, LEGEND_RIGHT, figure_style, new_figure
from sograb_ros.pages.page import Block, Caution, Details, Section, Table, Text
from sograb_ros.pages.statistics import ALPHA, Summary, holm, mean_difference

Spans = Mapping[str, float | None]

_OPEN_CARDS = 12  # a larger set's cards start folded away
_FIGURES = "size (cm)", "weight (g)", *PROPERTIES
_PUBLISHED = [(f"{name} (published)", spans) for name, spans in PUBLISHED_SETS.items()]
_REFERENCES: list[Block] = [
    Text(
        "The Elastic (EOS), Household Cloth (HCOS) and Dressing (DOS) Object Sets and the table "
        f"below were measured by {CREDIT}."
    ),
    Caution(
        "The EOS photos took their scale from markers on the table, below the plate. The published "
        "EOS stiffness is therefore higher than the plate's own scale gives."
    ),
]


def sets_sections(
    sets: Mapping[str, Sequence[Sample]], differences: Sequence[Mapping[str, object]]
) -> list[Section]:
    """Return the sections that compare these sets with each other and the published ones."""
    own = [(name, diversity([each.cloth for each in samples])) for name, samples in sets.items()]
    caption = "The first less the second, with its 95 % margin. P has Holm's correction."
    rows = [{key.capitalize(): value for key, value in row.items()} for row in differences]
    pairs = [Table.of(rows, caption).folded("Pairs of cloths with repeats")] if rows else []
    caption = (
        "How much each set varies: the largest value less the smallest, or the number of kinds. "
        "Each label gives the value at the rim. A gap is a property that was not measured."
    )
    with figure_style():
        chart = page.Chart(radar_chart(own), caption)
    variety = Section("Variety", [chart, variety_table([*own, *_PUBLISHED])])
    published = [*_REFERENCES, table_i("The paper's Table I: six EOS samples and their ratios.")]
    last = Section("Differences", pairs), Section("Published references", published)
    return [variety, *map(_set_section, sets, sets.values()), *last]


def summaries(sample: Sample) -> dict[str, Summary]:
    """Return the properties that were measured more than once."""
    values, entry = {name: sample.repeats(name) for name in PROPERTIES}, sample.entry
    found = {name: Summary.of(each) for name, each in values.items() if len(each) > 1}
    if len(values["stiffness"]) == 1 and entry.repeats and entry.stiffness_sd is not None:
        found["stiffness"] = Summary(entry.repeats, values["stiffness"][0], entry.stiffness_sd)
    return {name: summary for name, summary in found.items() if summary.n > 1}


def described(sample: Sample) -> dict[str, Any]:
    """Return a cloth's JSON, with its intervals and the readings behind it."""
    repeated = summaries(sample).items()
    test = sample.entry.drape_test() if sample.entry.draped_area_cm2 else None
    return sample.cloth.model_dump(mode="json") | {
        "intervals": {key: {"n": s.n, "sd": s.sd, "margin": s.margin} for key, s in repeated},
        "draped_size_cm": test and [round(100 * edge, 2) for edge in test.size],
        "readings": [row.model_dump(mode="json", exclude_none=True) for row in sample.rows],
    }


def differences(sets: Mapping[str, Sequence[Sample]]) -> list[dict[str, Any]]:
    """Compare each pair of cloths that have repeats, with Holm's correction in each property."""
    cloths = {
        sample.entry.name + f" ({name})" * (len(sets) > 1): summaries(sample)
        for name, own in sets.items()
        for sample in own
    }
    rows = []
    for name in PROPERTIES:
        pairs = list(combinations([label for label in cloths if name in cloths[label]], 2))
        gaps = [mean_difference([(cloths[a][name], cloths[b][name])]) for a, b in pairs]
        rows += [
            {"property": name, "first": a, "second": b, "difference": gap.value}
            | {"margin": gap.margin(), "p": p, "differ": p < ALPHA}
            for (a, b), gap, p in zip(pairs, gaps, holm([g.p for g in gaps]).tolist(), strict=True)
        ]
    return rows


def variety_table(sets: Sequence[tuple[str, Spans]]) -> Table:
    """Return each set's range or count on each axis, in whole numbers."""
    rows = [
        [f"{name} ({unit})", *(v if (v := spans[name]) is None else round(v) for _, spans in sets)]
        for name, unit, _ in AXES
    ]
    return Table(["Range or count", *(name for name, _ in sets)], rows)


def radar_chart(own: Sequence[tuple[str, Spans]]) -> Figure:
    """Draw each set's range or count. An axis grows if a set exceeds the paper's full scale."""
    sets = [*own, *_PUBLISHED]
    values = np.array([[spans[axis.name] for axis in AXES] for _, spans in sets], float)
    full = np.fmax(np.nanmax(values, axis=0), [axis.full_scale for axis in AXES])
    angles = np.linspace(0, 2 * np.pi, len(AXES), endpoint=False)
    figure = new_figure(8, 5.6)
    chart = figure.add_subplot(projection="polar", theta_offset=np.pi / 2, theta_direction=-1)
    closed = [*range(len(AXES)), 0]
    lines: list[Line2D] = []
    for index, (shares, colour) in enumerate(zip(values / full, cycle(COLOURS))):
        style = "-o" if index < len(own) or not own else "--"
        lines += chart.plot(angles[closed], shares[closed], style, color=colour, markersize=4)
        if style == "-o" and np.isfinite(shares).all():
            chart.fill(angles, shares, color=colour, alpha=0.15)
    labels = [f"{a.name}\n{top:.0f} {a.unit}" for a, top in zip(AXES, full, strict=True)]
    chart.set_xticks(angles, labels)
    chart.set_yticks([0.25, 0.5, 0.75, 1], [])
    chart.set_ylim(0, 1)
    chart.tick_params(pad=14)
    names = [name if len(name) <= 32 else f"{name[:31]}…" for name, _ in sets]
    figure.legend(lines, names, **LEGEND_RIGHT)
    return figure


def _set_section(name: str, samples: Sequence[Sample]) -> Section:
    columns = ["Cloth", *map(str.capitalize, _FIGURES)]
    rows = [[each.entry.name, *_figures(each)] for each in samples]
    cards = [Details(each.entry.name, _card(each), len(samples) <= _OPEN_CARDS) for each in samples]
    caption = "With repeats, a property is their mean ± the margin of its 95 % interval."
    return Section(name, [Table(columns, rows, caption), *cards])


def _card(sample: Sample) -> list[Block]:
    cloth = sample.entry
    blocks: list[Block] = [page.Cards(list(zip(_figures(sample), _FIGURES, strict=True)))]
    terms = {key: getattr(cloth, key) for key in ("shape", "colour", "material", "construction")}
    sentences = [f"{key.capitalize()}: {value}." for key, value in terms.items() if value]
    by_line = enumerate(cloth.elasticity_by_line, start=1)
    if lines := [f"line {n}, {100 * value:.0f} %" for n, value in by_line if value is not None]:
        sentences.append(f"Elasticity along {'; '.join(lines)}.")
    if size := described(sample)["draped_size_cm"]:
        areas = ", ".join(f"{area:g}" for area in sample.repeats("draped_area_cm2"))
        plate = f"over a plate of {cloth.plate_cm:g} cm"
        sentences.append(f"Draped at {size[0]:g} × {size[1]:g} cm {plate}, it covered {areas} cm².")
    for row in sample.rows:
        pulls = zip(row.rest_cm, row.stretched_cm, strict=False)
        sentences += [f"Pulled from {rest:g} to {long:g} cm." for rest, long in pulls if long]
        if row.incline_height_cm:
            sentences.append(f"Slid at {row.incline_height_cm:g} in {row.incline_length_cm:g} cm.")
    if sentences:
        blocks.append(Text(" ".join(sentences)))
    if cloth.photo:
        try:
            thumbnail = jpeg(fit(load_photo(cloth.photo).rgb, 320))
            blocks += [page.Picture(cloth.photo.with_suffix(".jpg"), cloth.photo.name, thumbnail)]
        except InputError as error:
            blocks.append(Caution(str(error)))
    return blocks


def _figures(sample: Sample) -> list[str | None]:
    cloth, means = sample.entry, dict(zip(PROPERTIES, percentages(sample.entry), strict=True))
    for name, each in summaries(sample).items():
        means[name] = f"{100 * each.mean:.1f} ± {100 * each.margin:.1f} %"
    size = " × ".join(f"{edge:g}" for edge in (cloth.short_cm, cloth.long_cm) if edge)
    return [size or None, f"{cloth.weight_g:g}" if cloth.weight_g else None, *means.values()]


def table_i(caption: str) -> Table:
    """Return the six samples with their final ratios."""
    columns = [name.capitalize() for name in ("sample", *PROPERTIES, *TABLE_I[0].final_ratios)]
    rows = [
        [s.name, *percentages(s), *(f"{m:.2f} ± {sd:.2f}" for m, sd in s.final_ratios.values())]
        for s in TABLE_I
    ]
    return Table(columns, rows, caption)


def percentages(cloth: Cloth | references.Sample) -> list[str | None]:
    """Return the stiffness, elasticity and friction, with None for any that was not measured."""
    fractions = (getattr(cloth, name) for name in PROPERTIES)
    return [None if fraction is None else f"{100 * fraction:.0f} %" for fraction in fractions]
