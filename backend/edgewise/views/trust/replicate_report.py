"""The replicate study's scores, as numbers, words and plots."""

from collections.abc import Callable, Mapping

import numpy as np
from pydantic import Field

from edgewise.analysis.refits import SubsetScores
from edgewise.core.phrases import counted
from edgewise.core.schema import Schema
from edgewise.models.registry import get_model
from edgewise.results.network import Network
from edgewise.views.figures import SERIES, Figure, axis, error_bars, figure, label, scatter
from edgewise.views.trust.checks import NextStep, TrustCheck, Verdict, table_of

ENOUGH = 0.8


class ReplicateRow(Schema):
    """Means over the subsets of one size, under one model."""

    model: str
    size: int
    subsets: int
    against_reference: float | None = Field(description="Average precision")
    against_full: float | None = Field(description="Average precision against the full fit's links")
    selected: float
    confirmed: float = Field(description="Selected links that the full fit has too")
    unsettled: int


class Replicates(Schema):
    rows: list[ReplicateRow]
    full_links: int
    check: TrustCheck


Scores = Mapping[tuple[str, int], list[SubsetScores]]


def report_replicates(network: Network, scores: Scores) -> Replicates:
    rows = [
        ReplicateRow(
            model=model,
            size=size,
            subsets=len(own),
            against_reference=_mean([each.against_reference for each in own]),
            against_full=_mean([each.against_full for each in own]),
            selected=float(np.mean([each.selected for each in own])),
            confirmed=float(np.mean([each.confirmed for each in own])),
            unsettled=sum(not each.settled for each in own),
        )
        for (model, size), own in scores.items()
    ]
    full, noun = next(iter(scores.values()))[0].full, network.prepared.row_noun
    verdict, answer = _conclusion(network, rows, full)
    if unsettled := sum(row.unsettled for row in rows):
        answer += f" {counted(unsettled, 'refit')} did not settle."
    measures: dict[tuple[str, str], Callable[[SubsetScores], float | None]] = {
        ("Links of the full fit that a subset finds", "Share found"): lambda each: (
            each.confirmed / full if full else None
        ),
        ("A subset's links that the full fit confirms", "Share confirmed"): lambda each: (
            each.confirmed / each.selected if each.selected else None
        ),
        ("Ranking against the full fit", "Average precision"): lambda each: each.against_full,
        ("Ranking against the reference", "Average precision"): lambda each: each.against_reference,
    }
    check = TrustCheck(
        key="replicates",
        question=f"How many {noun}s do I need?",
        verdict=verdict,
        answer=answer,
        next_step=NextStep(text=f"Measure more {noun}s before you rely on the weaker links.")
        if verdict == "caution"
        else None,
        explanation="Each subset is fitted as if it were the whole experiment. Subsets of one size "
        f"share no {noun}s, but all are part of the full fit, which flatters the largest. They say "
        "nothing about another donor or another day. Bars span the worst and the best subset.",
        figures=[
            chart
            for (title, quantity), measure in measures.items()
            if (chart := _curves(title, quantity, noun, scores, measure))
        ],
        table=table_of(
            "Means over the subsets (AP is average precision)",
            ["Model", "Size", "Subsets", "AP, reference", "AP, full fit", "Selected", "Confirmed"],
            [_cells(row) for row in rows],
        ),
    )
    return Replicates(rows=rows, full_links=full, check=check)


def _mean(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return float(np.mean(known)) if known else None


def _cells(row: ReplicateRow) -> list[str]:
    precisions = (row.against_reference, row.against_full)
    return [
        get_model(row.model).title,
        f"{row.size:,}",
        str(row.subsets),
        *("–" if value is None else f"{value:.2f}" for value in precisions),
        f"{row.selected:.1f}",
        f"{row.confirmed:.1f}",
    ]


def _conclusion(network: Network, rows: list[ReplicateRow], full: int) -> tuple[Verdict, str]:
    if not full:
        return "neutral", "The full fit has no links for the subsets to find."
    model = network.model if any(row.model == network.model for row in rows) else rows[0].model
    own, noun = [row for row in rows if row.model == model], network.prepared.row_noun
    short = [row.size for row in own if row.confirmed < ENOUGH * max(full, row.selected)]
    enough = [row for row in own if row.size > max(short, default=0)]
    row = enough[0] if enough else own[-1]
    found = (
        f'With that many, "{get_model(model).title}" selects {row.selected:.1f} links on average, '
        f"of which {row.confirmed:.1f} are among the full fit's {full:,}."
    )
    if enough:
        return "good", f"{'About' if short else 'At most'} {row.size:,} {noun}s. {found}"
    # That far smaller subsets fall short says nothing against the full fit.
    telling = row.size >= network.prepared.count / 4
    return "caution" if telling else "neutral", f"More than {row.size:,} {noun}s. {found}"


def _curves(
    title: str,
    quantity: str,
    noun: str,
    scores: Scores,
    measure: Callable[[SubsetScores], float | None],
) -> Figure | None:
    lines, models = [], dict.fromkeys(model for model, _ in scores)
    for number, model in enumerate(models):
        points = [
            (size, np.mean(values), min(values), max(values))
            for (name, size), own in scores.items()
            if name == model and (values := [v for v in map(measure, own) if v is not None])
        ]
        if points:
            sizes, means, lowest, highest = np.array(points).T
            dash = "dot" if number >= len(SERIES) else "solid"
            line = {"color": SERIES[number % len(SERIES)], "dash": dash}
            bars = error_bars(means, lowest, highest, thickness=1, width=3)
            name = label(get_model(model).title)
            lines.append(scatter("lines+markers", sizes, means, name=name, line=line, error_y=bars))
    ticks = sorted({size for _, size in scores})
    chart = figure(
        title,
        lines,
        xaxis=axis(f"{noun.capitalize()}s in a subset", type="log", tickvals=ticks),
        yaxis=axis(quantity, range=[0, 1.04]),
        showlegend=len(models) > 1,
        height=280,
    )
    return chart if lines else None
