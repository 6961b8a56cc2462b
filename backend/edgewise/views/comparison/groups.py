"""Every condition's own network, and a heatmap of links by condition."""

import numpy as np
from pydantic import Field

from edgewise.analysis.comparison import DELTAS, compared_side, group_on_its_own
from edgewise.core.arrays import Array
from edgewise.core.errors import InputError, LimitError
from edgewise.core.schema import Schema
from edgewise.models.compare import MODEL
from edgewise.results.kinds import Difference
from edgewise.results.network import Network
from edgewise.stats.pairs import all_pairs
from edgewise.stats.posterior import DEFAULT_DELTA
from edgewise.study.factors import baseline_first, levels_of
from edgewise.views.declarations import NoQuestion
from edgewise.views.figures import SIGNED_SCALE, Figure, figure, heatmap, names_axis, numbers

MOST_GROUPS = 60
HEATMAP_ROWS = 40
WORTH_SENDING = 0.2


class GroupLink(Schema):
    source: int
    target: int
    strength: float
    curve: list[float] = Field(description="The probability at each of `deltas`")


class Group(Schema):
    name: str
    replicates: int = Field(description="Donors or samples. With none, it has too few cells")
    links: list[GroupLink] = Field(description="Surest first. Improbable ones are left out")


class Groups(Schema):
    factor: str = Field(description="The condition, or the column that was compared by")
    deltas: list[float]
    groups: list[Group]
    heatmap: Figure


def _factor_of(network: Network) -> str:
    return network.estimate.factor if isinstance(network.estimate, Difference) else "condition"


def offline(network: Network) -> list[NoQuestion]:
    several = len(levels_of(network.prepared.samples, _factor_of(network))) > 1
    return [NoQuestion()] if several and len(network.markers) <= MODEL.max_markers else []


def groups(network: Network, asked: NoQuestion) -> Groups:
    if len(network.markers) > MODEL.max_markers:
        raise LimitError(f"Groups can be set side by side for up to {MODEL.max_markers} markers.")
    if not offline(network):
        raise InputError("This fit does not have several conditions.")
    pairs, estimate, factor = all_pairs(len(network.markers)), network.estimate, _factor_of(network)
    sides: tuple[str, ...] = ()
    if isinstance(estimate, Difference) and len(estimate.parts) == 1:
        compared = estimate.comparisons[estimate.parts[0].comparison]
        sides = compared.levels if compared.levels == compared.sides else ()
    names = list(
        dict.fromkeys([*sides, *baseline_first(levels_of(network.prepared.samples, factor))])
    )
    fitted = [
        compared_side(network, sides.index(name))
        if name in sides
        else group_on_its_own(network, factor, name, pairs)
        for name in names[:MOST_GROUPS]
    ]
    answers = []
    for name, (replicates, strength, curves) in zip(names, fitted, strict=False):
        order = np.argsort(-curves.sum(axis=0), kind="stable")
        links = [
            GroupLink(
                source=pairs[pair, 0],
                target=pairs[pair, 1],
                strength=round(strength[pair], 3),
                curve=numbers(curves[:, pair], 3),
            )
            for pair in order[curves[0, order] > WORTH_SENDING]
        ]
        answers.append(Group(name=name, replicates=replicates, links=links))
    _, strengths, probabilities = (np.array(part) for part in zip(*fitted, strict=True))
    sure = probabilities[:, DELTAS.index(DEFAULT_DELTA)].max(axis=0)
    listed = sure > 0.5
    if isinstance(estimate, Difference):
        listed |= network.table().selected.reshape(-1, len(pairs)).any(axis=0)
    chart = _heatmap(network, factor, names, pairs, strengths, listed)
    return Groups(factor=factor, deltas=DELTAS, groups=answers, heatmap=chart)


def _heatmap(
    network: Network,
    factor: str,
    names: list[str],
    pairs: Array,
    strengths: Array,
    listed: Array,
) -> Figure:
    """The listed pairs, those that differ most at the top."""
    known = strengths[np.isfinite(strengths).all(axis=1)]
    spread = np.ptp(known, axis=0) if len(known) else np.zeros(len(pairs))
    rows = np.argsort(-spread, kind="stable")
    rows = rows[listed[rows]][:HEATMAP_ROWS]
    ends = np.array(network.markers, object)[pairs[rows]].tolist()
    links = [" – ".join(pair) for pair in ends]
    reach = round(float(np.abs(known[:, rows]).max(initial=0.2)), 2)
    cells = heatmap(
        names[: len(strengths)],
        links,
        strengths[:, rows].T,
        customdata=[[pair] * len(strengths) for pair in ends],
        colorscale=SIGNED_SCALE,
        zmin=-reach,
        zmax=reach,
        texttemplate="%{z:.2f}" if len(strengths) <= 14 else "",
        hovertemplate="%{y} in %{x}: %{z}<extra></extra>",
    )
    shown = f" (the first {MOST_GROUPS} of {len(names)})" if len(names) > MOST_GROUPS else ""
    return figure(
        f"Strength of each link by {factor}{shown}",
        [cells],
        xaxis=names_axis(names[: len(strengths)], side="top", showgrid=False),
        yaxis=names_axis(links, autorange="reversed", showgrid=False),
        height=(120 if len(strengths) <= 4 else 200) + 21 * len(rows),
    )
