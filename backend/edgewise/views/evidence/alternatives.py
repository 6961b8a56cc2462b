"""What else, besides biology, could make two markers look linked."""

import numpy as np

from edgewise.analysis.given import Given
from edgewise.core.phrases import listing
from edgewise.core.schema import Schema
from edgewise.models.donors.replicates import origin_of
from edgewise.models.doubts import NOTABLE, shares_of_doubt
from edgewise.results.kinds import Difference
from edgewise.results.network import Network
from edgewise.study.detect.masses import find_isotope, most_spill
from edgewise.study.prepared import CellSummary, ExpressionMatrix

NOTABLE_SPILLOVER = 0.05
NOTABLE_SIZE_CORRELATION = 0.3
NOTABLE_FLOOR_SHARE = 0.3


class Alternative(Schema):
    title: str
    concern: bool | None
    """Null where the data cannot say."""
    text: str


def alternatives(network: Network, given: Given, pair: list[int]) -> list[Alternative]:
    prepared = network.prepared
    if isinstance(prepared, ExpressionMatrix):
        return []
    findings = {
        "Spillover": _spillover(network, prepared, pair),
        "Cell size": _cell_size(prepared, pair),
        "Many zeros": _zeros(prepared, pair),
    }
    # A change is judged by its replicates, not by the strength in all samples together.
    if not isinstance(network.estimate, Difference):
        findings["One sample"] = _one_sample(given, pair, network.delta)
    return [
        Alternative(title=title, concern=concern, text=text)
        for title, (concern, text) in findings.items()
    ]


def _spillover(network: Network, prepared: CellSummary, pair: list[int]) -> tuple[bool | None, str]:
    names, spillover = [prepared.markers[marker] for marker in pair], prepared.spillover
    if doubts := shares_of_doubt(prepared, np.array([pair])):
        cause = max(doubts, key=lambda cause: doubts[cause][0])
        if doubts[cause][0] >= NOTABLE:
            return True, (
                f"The chance that {cause} made this link is {doubts[cause][0]:.0%}. "
                + ("How sure it is allows for that." if network.probability() is not None else "")
            ).strip()
    if spillover is not None and set(names) <= set(spillover.channels):
        a, b = map(spillover.channels.index, names)
        shares = np.abs(spillover.matrix[[a, b], [b, a]])
        giver = int(shares.argmax())
        if shares[giver] < NOTABLE_SPILLOVER:
            return False, f"At most {shares[giver]:.1%} of either signal reaches the other channel."
        off = prepared.recipe.compensate is False
        return off, (
            f"{shares[giver]:.0%} of the {names[giver]} signal reaches the {names[1 - giver]} "
            f"detector. {'Compensation was switched off.' if off else 'That was compensated for.'}"
        )
    channels = [prepared.channels[marker] for marker in pair] if prepared.channels else [None, None]
    if not all(map(find_isotope, channels)):
        return None, "The files give no spillover between these two channels."
    if not (most_spill(*channels) or most_spill(*channels[::-1])):
        return False, "These two metals do not usually spill into each other."
    if prepared.recipe.doubt and prepared.recipe.compensate is not False:
        return (
            False,
            "These two metals can spill into each other, but that explains no link.",
        )
    return True, "These two metals can spill into each other, which this fit did not allow for."


def _cell_size(prepared: CellSummary, pair: list[int]) -> tuple[bool | None, str]:
    if not prepared.covariates:
        return None, "No measure of size was adjusted for. Larger cells hold more of every protein."
    cells = prepared.cells
    # A few thousand cells settle a correlation to two decimals.
    step = max(1, len(cells.values) // 4_000)
    columns = np.column_stack([cells.values[::step, pair], cells.covariates[::step]])
    with np.errstate(invalid="ignore", divide="ignore"):
        shared = np.abs(np.nan_to_num(np.corrcoef(columns.T)[:2, 2:])).min(axis=0)
    text = f"Both markers were adjusted for {listing(prepared.covariates)}."
    if shared.max() < NOTABLE_SIZE_CORRELATION:
        return False, text
    return True, (
        f"{text} Both follow {prepared.covariates[shared.argmax()]} (correlation "
        f"{shared.max():.2f} or more), so size that it measures imperfectly could remain."
    )


def _zeros(prepared: CellSummary, pair: list[int]) -> tuple[bool | None, str]:
    if not prepared.floor_shares:
        return None, "Values at the floor were not counted."
    shares = {prepared.markers[marker]: prepared.floor_shares[marker] for marker in pair}
    counts = " and ".join(f"{share:.0%} for {name}" for name, share in shares.items())
    text = f"Cells at zero or at the floor: {counts}."
    if max(shares.values()) < NOTABLE_FLOOR_SHARE:
        return False, text
    return True, f"{text} The link rests on the other cells."


def _one_sample(given: Given, pair: list[int], delta: float) -> tuple[bool | None, str]:
    if len(set(map(origin_of, given.samples))) == 1:
        return None, "There is one sample, so nothing shows whether this holds in another."
    if len(given.pools) < 2:
        return None, "The samples are too small to be judged one by one."
    index = given.pair_index(pair)
    whole, without = given.partial[index], given.without_each_sample[:, index]
    driver = int((without * np.sign(whole)).argmin())
    if abs(whole) > delta and without[driver] * np.sign(whole) < abs(whole) / 2:
        return True, (
            f"Without {given.pools[driver][0]}, the strength falls from {whole:.2f} "
            f"to {without[driver]:.2f}."
        )
    return False, (
        f"Leaving out any one sample gives a strength from {without.min():.2f} "
        f"to {without.max():.2f}."
    )
