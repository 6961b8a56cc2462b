"""Studies of several donors, whose networks differ a little from donor to donor."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from edgewise.core.arrays import Array
from edgewise.simulation.truth import Truth

SMALLEST_EIGENVALUE = 0.03


def with_strengths(markers: Sequence[str], strengths: Array) -> Truth:
    """The network with these (pairs,) partial correlations, weakened alike if it is impossible."""
    partial = np.zeros((len(markers), len(markers)))
    partial[np.triu_indices(len(markers), 1)] = strengths
    partial += partial.T
    partial /= max(1, np.linalg.eigvalsh(partial)[-1] / (1 - SMALLEST_EIGENVALUE))
    return Truth(tuple(markers), np.eye(len(markers)) - partial)


def simulate_donors(
    conditions: Mapping[str, Truth],
    donors: int,
    seed: int | np.random.Generator,
    *,
    cells: tuple[int, int] = (500, 3000),
    donor_sd: float = 0.04,
    sample_sd: float = 0.03,
    paired: bool = True,
) -> pd.DataFrame:
    """A table of cells, with `donor` and `condition` columns and `donors` donors a condition.

    On Fisher's z scale, each pair departs from its condition's network by a donor's own amount
    and by a sample's own amount. Some pairs vary more than others: the two standard deviations
    are those of the median pair.
    """
    rng = np.random.default_rng(seed)
    first = next(iter(conditions.values()))
    restlessness = rng.lognormal(0, 0.35, len(first.partial_correlations))
    own: dict[str, Array] = {}
    tables = []
    for position, (condition, truth) in enumerate(conditions.items()):
        for number in range(1, donors + 1):
            donor = f"D{number if paired else number + position * donors}"
            own.setdefault(donor, rng.normal(0, donor_sd * restlessness))
            z = np.arctanh(truth.partial_correlations) + own[donor]
            network = with_strengths(
                truth.markers, np.tanh(rng.normal(z, sample_sd * restlessness))
            )
            values = network.draw(int(rng.integers(*cells, endpoint=True)), rng)
            table = pd.DataFrame(values, columns=list(truth.markers))
            tables.append(table.assign(donor=donor, condition=condition))
    return pd.concat(tables, ignore_index=True)
