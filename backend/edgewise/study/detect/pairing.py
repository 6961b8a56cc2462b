"""Finds the column of a sample sheet that pairs the samples, whatever it is called."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

# Two sexes or two days also meet each condition once in a study of four samples.
FEWEST_DONORS = 3


def pairing_column(columns: Mapping[str, Sequence[str]], conditions: Sequence[str]) -> str | None:
    """Most of its values come with several conditions, and with each no more than once."""
    for header, values in columns.items():
        met: dict[str, Counter[str]] = defaultdict(Counter)
        for value, condition in zip(values, conditions, strict=True):
            met[value][condition] += 1
        paired = sum(len(own) > 1 for own in met.values())
        once = all(max(own.values()) == 1 for own in met.values())
        if "" not in met and once and paired >= max(FEWEST_DONORS, len(met) / 2):
            return header
    return None
