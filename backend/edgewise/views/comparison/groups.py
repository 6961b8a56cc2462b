"""Every condition's or population's own network, and a heatmap of links by group."""

import numpy as np
from pydantic import Field

from edgewise.core.arrays import Array
from edgewise.core.errors import InputError, LimitError
from edgewise.core.schema import Schema
from edgewise.models.compare import MODEL
from edgewise.models.compare.changes import link_sizes
from edgewise.models.compare.contrast import FACTORS, levels_of
from edgewise.models.donors.replicates import Pool, donor_of, grouped, own_strengths
from edgewise.results.kinds import Difference, Factor
from edgewise.results.network import Network
from edgewise.stats.mixed.hierarchy import Design, fit_hierarchy
from edgewise.stats.mixed.mixtures import Mixture, beyond
from edgewise.stats.pairs import all_pairs
from edgewise.stats.posterior import DEFAULT_DELTA
from edgewise.views.comparison.pooling import difference_of
from edgewise.views.comparison.ticks import names_axis
from edgewise.views.figures import SIGNED_SCALE, Figure, figure, label, numbers

DELTAS = [0.02, 0.05, DEFAULT_DELTA, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5]
MOST_GROUPS = 60
HEATMAP_ROWS = 40
WORTH_SENDING = 0.2


class GroupsQuestion(Schema):
    factor: Factor = "condition"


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
    deltas: list[float]
    groups: list[Group]
    heatmap: Figure


def offline(network: Network) -> list[GroupsQuestion]:
    if len(network.markers) > MODEL.max_markers:
        return []
    counts = {factor: len(levels_of(network.prepared, factor)) for factor in FACTORS}
    return [GroupsQuestion(factor=factor) for factor in FACTORS if counts[factor] > 1]


def groups(network: Network, asked: GroupsQuestion) -> Groups:
    if len(network.markers) > MODEL.max_markers:
        raise LimitError(f"Groups can be set side by side for up to {MODEL.max_markers} markers.")
    if asked not in offline(network):
        raise InputError(f"This fit does not have several {asked.factor}s.")
    pairs = all_pairs(len(network.markers))
    estimate = network.estimate
    same = isinstance(estimate, Difference) and estimate.factor == asked.factor
    compared = difference_of(network).groups if same else ()
    names = list(dict.fromkeys([*compared, *levels_of(network.prepared, asked.factor)]))
    fitted = [
        _compared(network, compared.index(name))
        if name in compared
        else _on_its_own(network, asked.factor, name, pairs)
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
    if compared:
        listed |= network.table().selected
    heatmap = _heatmap(network, asked.factor, names, pairs, strengths, listed)
    return Groups(deltas=DELTAS, groups=answers, heatmap=heatmap)


def _compared(network: Network, side: int) -> tuple[int, Array, Array]:
    """The replicates, the (pairs,) strengths and the (DELTAS, pairs) probabilities."""
    estimate = difference_of(network)
    replicates, sides = len({name for name, own in estimate.rows if own == side}), estimate.sides
    curves = beyond(sides.inclusion[side], sides.sizes[side], DELTAS)
    return replicates, sides.strength[side], curves


def _on_its_own(
    network: Network, factor: Factor, name: str, pairs: Array
) -> tuple[int, Array, Array]:
    samples = [s for s in network.prepared.samples if getattr(s, factor) == name and s.freedom > 0]
    pools = [Pool.of(own) for own in grouped(samples, donor_of).values()]
    pools = [pool for pool in pools if pool.usable]
    if sum(pool.freedom for pool in pools) < len(network.markers) + 10:
        return 0, np.full(len(pairs), np.nan), np.zeros((len(DELTAS), len(pairs)))
    values, variance = own_strengths(pools, pairs)
    strength = (
        fit_hierarchy(Design.of_mean(variance), values).mixture([1])
        if len(pools) > 1
        else Mixture(np.ones_like(values.T), values.T, np.full_like(values.T, variance[0]))
    )
    return len(pools), np.tanh(strength.mean), beyond(*link_sizes(strength), DELTAS)


def _heatmap(
    network: Network,
    factor: Factor,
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
    cells = {
        "type": "heatmap",
        "x": [label(name) for name in names[: len(strengths)]],
        "y": [label(link) for link in links],
        "z": numbers(strengths[:, rows].T, 2),
        "customdata": [[pair] * len(strengths) for pair in ends],
        "colorscale": SIGNED_SCALE,
        "zmin": -reach,
        "zmax": reach,
        "xgap": 2,
        "ygap": 2,
        "texttemplate": "%{z:.2f}" if len(strengths) <= 14 else "",
        "hovertemplate": "%{y} in %{x}: %{z}<extra></extra>",
        "colorbar": {"thickness": 10, "lenmode": "pixels", "len": 140, "outlinewidth": 0},
    }
    shown = f" (the first {MOST_GROUPS} of {len(names)})" if len(names) > MOST_GROUPS else ""
    return figure(
        f"Strength of each link by {factor}{shown}",
        [cells],
        xaxis=names_axis(names[: len(strengths)], side="top", showgrid=False),
        yaxis=names_axis(links, autorange="reversed", showgrid=False),
        height=(120 if len(strengths) <= 4 else 200) + 21 * len(rows),
    )
