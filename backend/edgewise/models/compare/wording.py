"""What a comparison says about itself: its design, its limits and its methods paragraph."""

from collections.abc import Sequence

from edgewise.core.messages import Note
from edgewise.core.phrases import counted, listing
from edgewise.models.compare.contrast import Contrast, Row
from edgewise.models.donors.replicates import grouped
from edgewise.results.changes import SMALLEST_SHIFT, Shift, selected_shifts, with_column
from edgewise.stats.mixed.hierarchy import TAIL_DEGREES_OF_FREEDOM
from edgewise.stats.mixed.mixtures import SCALES

FEW_DONORS = 3
MOST_NAMED = 8


def describe_design(contrasts: Sequence[Contrast]) -> str:
    """One sentence, with the true number of replicates."""
    first = contrasts[0]
    question, unit = first.question, first.unit
    sides: dict[str, list[Row]] = {}
    groups: dict[str, set[str]] = {}
    for contrast in contrasts:
        for level, name in enumerate(contrast.question.levels):
            sides.setdefault(name if level else with_column(question.by, name), []).extend(
                row for row in contrast.rows if row.level == level
            )
        for group, name in enumerate(contrast.question.groups):
            groups.setdefault(name, set()).update(
                r.replicate for r in contrast.rows if r.group == group
            )
    held = list(dict.fromkeys(c for each in contrasts for c in each.held if c != "batch"))
    if all(contrast.replicates == "cells" for contrast in contrasts):
        head, *others = sides
        rest = f"{'each ' * (len(others) > 1)}of {listing(others, MOST_NAMED)}"
        text = f"One sample of {head} against one {rest}, compared on their cells"
    else:
        text = _replicates(sides, unit, held)
        if len(question.levels) > 2:
            text += f", for a trend along {question.by}"
        elif len(sides) > 2:
            text += f", with {next(iter(sides))} as the control"
    if groups:
        sizes = listing(f"{name} ({counted(len(own), unit)})" for name, own in groups.items())
        text += f", asking whether the change differs between {sizes}"
    batches = {
        row.value("batch") for each in contrasts if "batch" in each.held for row in each.rows
    }
    terms = [f"{listing(held)} held fixed"] if held else []
    terms += [f"a term for the {len(batches)} batches"] if batches else []
    return text + (f", with {' and '.join(terms)}." if terms else ".")


def _replicates(sides: dict[str, list[Row]], unit: str, held: list[str]) -> str:
    own = [{row.replicate for row in rows} for rows in sides.values()]
    everywhere, anywhere = set.intersection(*own), set.union(*own)
    both = "both " if len(own) == 2 else ""
    if everywhere == anywhere:
        named = listing(sides, MOST_NAMED)
        return f"Paired design: {counted(len(anywhere), unit)}, each in {both}{named}"
    counts, each = [len(names) for names in own], ""
    # Four doses in two wells each are two replicates, not eight.
    if unit == "sample" and held and (repeats := _repeats(sides, held)):
        counts, each = repeats, f" for each {listing(held)}"
    sizes = listing(
        (
            f"{count if at else counted(count, unit)} in {name}"
            for at, (count, name) in enumerate(zip(counts, sides, strict=True))
        ),
        MOST_NAMED,
    )
    if len(anywhere) == sum(map(len, own)):
        return f"Unpaired design: {sizes}{each}"
    return (
        f"Partly paired design: {sizes}{each}, {len(everywhere)} of them in {both.strip() or 'all'}"
    )


def _repeats(sides: dict[str, list[Row]], held: list[str]) -> list[int] | None:
    """Each side's replicates at one value of the held columns, if that is the same at all."""
    counts = []
    for rows in sides.values():
        places: dict[tuple[str, ...], set[str]] = {}
        for row in rows:
            places.setdefault(tuple(map(row.value, held)), set()).add(row.replicate)
        sizes = {len(names) for names in places.values()}
        if len(sizes) != 1:
            return None
        counts.append(sizes.pop())
    return counts


def limits_of(contrast: Contrast) -> list[Note]:
    trend = len(contrast.question.levels) > 2
    sides = grouped(contrast.rows, lambda row: (row.group, row.level * (not trend))).values()
    if contrast.replicates == "cells":
        text = (
            "With one sample a side, the result describes these two samples only: cells are not "
            "replicates, and another pair of samples could differ as much by chance. Add donors "
            "to draw a general conclusion."
        )
    elif contrast.replicates == "samples":
        text = (
            "With one donor or specimen a side, its samples serve as the replicates, and the "
            "result describes these samples' donors only. Add donors to draw a general conclusion."
        )
    elif min(len({row.replicate for row in rows}) for rows in sides) < FEW_DONORS:
        text = (
            f"With fewer than {FEW_DONORS} {contrast.unit}s on a side, a pair's variation between "
            "them is judged mostly from the other pairs. Treat the changes as leads to confirm."
        )
    else:
        return list(contrast.notes)
    return [Note(level="warning", text=text), *contrast.notes]


def describe_method(
    contrasts: Sequence[Contrast], populations: list[str], sigma: float, delta: float
) -> str:
    first = contrasts[0]
    question, unit = first.question, first.unit
    within = f" within each of {listing(populations, 30)}" if len(populations) > 1 else ""
    model = (
        "Differences in Fisher's z were referred to their sampling error, allowing for heavy "
        "tails. Cells are not replicates, so the result describes these two samples only."
        if all(contrast.replicates == "cells" for contrast in contrasts)
        else f"Each {unit}'s partial correlations, as Fisher's z with its sampling error, entered "
        f"a Bayesian linear mixed model with {unit}s as the replicates. The standard deviation "
        f"between {unit}s was shared across pairs through a log-Student-t distribution "
        f"({TAIL_DEGREES_OF_FREEDOM} degrees of freedom; learned median {sigma:.3f}) and "
        "integrated numerically."
    )
    if len(question.levels) > 2:
        model += (
            f" The trend was a line over the ranks of {question.by}, with a random slope for each "
            f"{unit} that had several values; a change is the line's rise from first to last."
        )
    if question.across:
        model += f" The interaction of {question.by} and {question.across} was tested."
    sides = "{1} minus {0}" if len(contrasts) == 1 else "each minus {0}"
    sides = sides.format(*(question.groups or (question.levels[0], question.levels[-1])))
    shared = (
        " Each population's prior also drew on the others', and one false-discovery rate covered "
        "all pairs and populations."
        if within
        else ""
    )
    return (
        f"Partial correlations were compared by {question.by}{within}. "
        f"{describe_design(contrasts)} {model} Differences ({sides}) and their "
        "90% intervals are given without shrinkage. The probability that a difference exceeds "
        f"{delta:g} in size allows for the number of pairs through a prior learned from all of "
        f"them: a point mass at zero and normals with standard deviations from {SCALES[0]:g} to "
        f"{SCALES[-1]:g} (after Stephens 2017).{shared}"
    )


def describe_shifts(levels: Sequence[Shift], frequencies: Sequence[Shift], rate: float) -> str:
    outcomes = "each marker's mean, in standard deviations of the cells within a sample"
    if frequencies:
        outcomes += ", and to the log odds of each population's share of the cells"
    found = listing(
        f"{selected_shifts(shifts, rate).sum():,} of {counted(len(shifts), noun)}"
        for shifts, noun in ((levels, "level"), (frequencies, "share"))
        if shifts
    )
    return (
        f"The same model, without sharing variances, was fitted to {outcomes}. "
        f"At a false-discovery rate of {100 * rate:g}%"
        f"{' for each of the two' if frequencies else ''}, {found} shifted by more than "
        f"{SMALLEST_SHIFT:g}."
    )
