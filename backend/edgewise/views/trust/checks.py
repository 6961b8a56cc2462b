"""The shape of one answer on the tab, and the wording that the checks share."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import Field

from edgewise.analysis.cells import MOST_MARKERS
from edgewise.core.arrays import Array
from edgewise.core.phrases import listing
from edgewise.core.schema import Schema
from edgewise.results.kinds import GraphPosterior
from edgewise.results.network import Network
from edgewise.views.figures import Figure

Verdict = Literal["good", "caution", "problem", "neutral"]
MOST_ROWS = 60
MOST_NAMED = 3


class TrustTable(Schema):
    caption: str
    columns: list[str]
    rows: list[list[str]]


class TrustFact(Schema):
    name: str
    value: str
    meaning: str


class NextStep(Schema):
    """What to do about a flagged check. With a `button`, one of the later fields does it."""

    text: str
    button: str | None = None
    refit: dict[str, Any] | None = Field(
        None, description="Options to change. With a `model`, they replace this fit's"
    )
    pair: list[str] | None = Field(None, description="Two markers whose evidence to open")
    threshold: float | None = Field(None, description="The probability to ask of a link")
    set_up: bool = False


class TrustCheck(Schema):
    key: str
    question: str
    verdict: Verdict
    answer: str
    next_step: NextStep | None = Field(None, description="For a caution or a problem")
    explanation: str = ""
    facts: list[TrustFact] = []
    figures: list[Figure] = []
    gallery: list[Figure] = Field([], description="Figures to choose from, the most telling first")
    table: TrustTable | None = None


def table_of(caption: str, columns: list[str], rows: list[list[str]]) -> TrustTable | None:
    if len(rows) > MOST_ROWS:
        caption += f" (the first {MOST_ROWS} of {len(rows):,})"
    return TrustTable(caption=caption, columns=columns, rows=rows[:MOST_ROWS]) if rows else None


def link_name(network: Network, pair: Array | Sequence[int]) -> str:
    """Only a posterior over graphs weighs each direction. One graph's arc may be reversible."""
    joint = " → " if isinstance(network.estimate, GraphPosterior) else " – "
    return joint.join(network.markers[marker] for marker in pair)


def look_at(names: Sequence[str], text: str) -> NextStep:
    return NextStep(text=text, button=f"Open {' – '.join(names)}", pair=list(names))


def change_set_up(text: str) -> NextStep:
    return NextStep(text=text, button="Open the set-up", set_up=True)


def listed(names: Sequence[str]) -> str:
    return listing(names, MOST_NAMED)


def scope(network: Network) -> str:
    wide = len(network.markers) > MOST_MARKERS
    return f" Only the {MOST_MARKERS} with most links were checked." if wide else ""
