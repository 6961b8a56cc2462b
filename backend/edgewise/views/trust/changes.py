"""Compares the links that a network selects under different settings."""

from collections.abc import Mapping
from dataclasses import dataclass

from edgewise.analysis.selections import Pair, Selection
from edgewise.core.phrases import counted
from edgewise.results.network import Network
from edgewise.views.trust.checks import TrustTable, Verdict, link_name, listed, table_of

# Some links always lie at the threshold; more than this share is worth a warning.
FRAGILE_SHARE = 0.2


@dataclass(frozen=True)
class Changes:
    verdict: Verdict
    sentence: str
    table: TrustTable | None
    lost: list[Pair]

    @property
    def answer(self) -> str:
        """To "does it matter?", so that links held and links lost read as one finding."""
        lead = "Yes." if self.verdict == "caution" else "For a few links."
        return f"{lead if self.lost else 'Not for the links shown.'} {self.sentence}"


def compare_selections(
    network: Network, name: str, base: Selection, others: Mapping[str, Selection]
) -> Changes:
    lost = [pair for pair in base.pairs if any(pair not in o.chosen for o in others.values())]
    everywhere = dict.fromkeys(pair for other in others.values() for pair in other.pairs)
    gained = [pair for pair in everywhere if pair not in base.chosen]
    total = len(base.pairs)
    harmless = [_in_a_sentence(key) for key, other in others.items() if base.chosen <= other.chosen]
    harmful = [_in_a_sentence(key) for key, other in others.items() if base.chosen - other.chosen]
    sentences = []
    if not total:
        sentences.append("This network has no links to lose.")
    elif harmless:
        whole = "The one link" if total == 1 else f"All {total:,} links"
        sentences.append(f"{whole} held with {listed(harmless)}.")
    if lost:
        names = listed([link_name(network, pair) for pair in lost])
        sentences.append(
            f"With {' or '.join(harmful)}, {len(lost):,} of {total:,} dropped out: {names}."
        )
    if gained:
        sentences.append(f"{counted(len(gained), 'further link')} appeared in at least one.")
    rows = [
        [link_name(network, pair), *(_described(each, pair) for each in (base, *others.values()))]
        for pair in lost + gained
    ]
    caption = "Links that change" + (
        "" if base.probabilities is None else ", with their probabilities"
    )
    return Changes(
        "caution" if len(lost) > FRAGILE_SHARE * total else "good",
        " ".join(sentences),
        table_of(caption, ["Link", name, *others], rows),
        lost,
    )


def _in_a_sentence(heading: str) -> str:
    return heading[0].lower() + heading[1:]


def _described(selection: Selection, pair: Pair) -> str:
    mark = "yes" if pair in selection.chosen else "no"
    if selection.probabilities is None:
        return mark
    return f"{mark} ({selection.probability.get(pair, 0):.2f})"
