"""What was done to the cells, as sentences for a methods section."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from edgewise.core.messages import Note
from edgewise.core.phrases import counted, listing
from edgewise.study.detect.vocabulary import TWICE_REASON, WIDTH_REASON
from edgewise.study.plan.cleaning import describe_cleaning
from edgewise.study.plan.files import CONTROL_REASON
from edgewise.study.plan.panel import NOT_CHOSEN
from edgewise.study.plan.plan import Plan
from edgewise.study.plan.selection import filter_clauses
from edgewise.study.prepared import Sample
from edgewise.study.summarise.population_steps import describe_populations
from edgewise.study.summarise.subgroups import Unused

EVERY = 10_000
LOGICLE_CITATION = (
    "Parks DR, Roederer M, Moore WA (2006). A new “Logicle” display method avoids deceptive "
    "effects of logarithmic scaling for low signals and compensated data. Cytometry A 69:541–551."
)
COPULA_CITATION = (
    "Liu H, Lafferty J, Wasserman L (2009). The nonparanormal: semiparametric estimation of high "
    "dimensional undirected graphs. Journal of Machine Learning Research 10:2295-2328."
)


def describe_steps(
    plan: Plan, samples: tuple[Sample, ...], unused: Counter[Unused]
) -> tuple[str, ...]:
    cells = _cells(plan, sum(sample.count for sample in samples) + unused.total())
    populations = describe_populations(plan, unused)
    return (*plan.study.steps, *cells, *_values(plan), *populations, *_adjustments(plan))


def citations(plan: Plan, samples: tuple[Sample, ...]) -> tuple[str, ...]:
    used = {
        LOGICLE_CITATION: plan.scales.scale == "logicle",
        COPULA_CITATION: any(sample.corrections for sample in samples),
    }
    return tuple(citation for citation in used if used[citation])


def default_notes(plan: Plan) -> tuple[Note, ...]:
    """What was decided unasked, for those who never saw the set-up page."""
    texts = []
    reasons = defaultdict(list)
    for column in plan.panel.having("ignore"):
        present = any(table in column.positions for table in plan.tables)
        spare = column.reason in (NOT_CHOSEN, TWICE_REASON, WIDTH_REASON)
        if present and not (column.insisted or spare):
            reasons[column.reason].append(column.name)
    if reasons and plan.recipe.markers is None:
        each = (f"{listing(names, 3)} ({reason})" for reason, names in reasons.items())
        texts.append(f"Not used as markers: {'; '.join(each)}.")
    if plan.compensation.applied:
        texts.append(plan.compensation.reason)
    if plan.recipe.transform == "auto":
        texts.append(f"{plan.scales.reason} Edgewise chose the transform “{plan.scales.scale}”.")
    return tuple(Note(text=text) for text in texts)


def lost_cells(plan: Plan, count: int) -> str:
    logged = plan.scales.scale == "log"
    cause = "Missing values and values with no logarithm" if logged else "Missing values"
    return f"{cause} excluded {counted(count, 'cell')}."


def _cells(plan: Plan, kept: int) -> Iterator[str]:
    recipe = plan.recipe
    # Counted, not named: links carry this text, and a file's name can be a patient's.
    if controls := sum(reason == CONTROL_REASON for reason in plan.left_out.values()):
        yield f"It did not count {counted(controls, 'staining control')} among the samples."
    if others := len(plan.left_out) - controls:
        yield f"It left out {counted(others, 'file')}."
    if skipped := [
        name for name in recipe.skip if any(g.name == name for g in plan.grouping.groups)
    ]:
        yield f"It left out {counted(len(skipped), 'sample')} by choice."
    if plan.repeated:
        yield f"{counted(plan.repeated, 'cell')} that were in two files were counted once."
    yield from describe_cleaning(plan)
    clauses = filter_clauses(recipe, plan.panel)
    if recipe.gate:
        clauses.append(f"they lay in the gate “{recipe.gate}”")
    if clauses:
        read = sum(table.rows for table in plan.tables)
        yield f"Of {read:,} cells recorded, those were kept for which {listing(clauses, EVERY)}."
    if incomplete := sum(group.count for group in plan.groups) - kept:
        yield lost_cells(plan, incomplete)


def _values(plan: Plan) -> Iterator[str]:
    markers = plan.panel.markers
    scaling = plan.scales.of_markers(markers)
    if plan.compensation.applied:
        yield plan.compensation.reason
    if scaling.floor_at_zero:
        yield "Counts below zero were set to zero."
    yield scaling.describe([column.name for column in markers])


def _adjustments(plan: Plan) -> Iterator[str]:
    covariates = plan.panel.covariates
    if plan.recipe.pool and len(plan.groups) > 1:
        yield f"The {len(plan.groups):,} samples were pooled without centring them apart."
    if covariates:
        sized = all(column.key in plan.panel.size_keys for column in covariates)
        names = listing((column.name for column in covariates), EVERY)
        subject = f"cell size ({names})" if sized else names
        yield f"Markers were adjusted for {subject} by regression within each sample."
