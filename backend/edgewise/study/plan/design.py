"""Whether the markers, cells and samples that are left can give a network."""

from dataclasses import replace

from edgewise.core.phrases import counted, listing, percent
from edgewise.study.checks import Findings, check
from edgewise.study.detect.vocabulary import DEPTH_NAME, TWICE_REASON, WIDTH_REASON
from edgewise.study.plan.group import LABEL_ROLES
from edgewise.study.plan.grouping import ignoring_each
from edgewise.study.plan.plan import Plan

MOST_MARKERS = 1_000
FEWEST_CELLS = 5
MOST_CELLS_LOST = 0.1


def require_markers(plan: Plan) -> Findings[Plan]:
    markers = plan.panel.markers
    if len(markers) > MOST_MARKERS:
        yield check(
            "limit",
            "error",
            f"{plan.files} has {len(markers):,} markers, and a table of cells may have "
            f"{MOST_MARKERS:,}. Choose fewer, or read it as an expression matrix.",
            remedies={"Its columns are genes": plan.recipe.changed(layout="genes-in-columns")},
        )
    if len(markers) > 1:
        return plan
    found = f"only one, {markers[0].name}" if markers else "none"
    others = [
        f"{c.name} ({c.reason})"
        for c in plan.panel
        if c.reason not in (TWICE_REASON, WIDTH_REASON) and c.role != "marker"
    ]
    rest = f" The other columns are {listing(others, 12)}." if others else ""
    yield check(
        "too-few-markers",
        "error",
        f"A network needs at least two markers, and {plan.files} gives {found}.{rest} "
        "Choose the markers yourself, or give a file with more.",
    )
    return plan


def drop_tiny_samples(plan: Plan) -> Findings[Plan]:
    total = sum(group.count for group in plan.groups)
    tiny = [g for g in plan.groups if g.count < plan.fewest_cells and not plan.recipe.pool]
    lost = sum(group.count for group in tiny)
    remedies = ignoring_each(plan.recipe, plan.panel.having(*LABEL_ROLES, "design", "indicator"))
    usable = total if lost > total / 2 else total - lost
    if usable < max(FEWEST_CELLS, plan.fewest_cells + 2):
        text = (
            f"Only {counted(usable, 'cell')} of {plan.files} can be used, too few to judge any "
            "link. Give a table with a row for each cell, or widen the filters."
        )
        yield check("too-few-cells", "error", text)
    elif lost > total / 2:
        text = (
            f"{percent(lost / total)} of the rows of {plan.files} are nearly alone in their "
            "sample, so they cannot be centred. Ignore the column that divides them."
        )
        yield check("tiny-samples", "error", text, remedies=remedies)
    elif tiny:
        plan = replace(plan, groups=[g for g in plan.groups if g.count >= plan.fewest_cells])
        yield check(
            "tiny-samples",
            "warning" if lost > MOST_CELLS_LOST * total else "info",
            f"There are too few cells to centre in {listing((g.name for g in tiny), 3)}.",
            f"This leaves out {counted(lost, 'cell')}.",
            remedies,
        )
    return plan


def report_size(plan: Plan) -> Findings[Plan]:
    recipe, panel = plan.recipe, plan.panel
    cells, markers = sum(plan.kept().values()), len(panel.markers)
    if cells - len(plan.groups) - len(panel.covariates) < markers:
        yield check(
            "few-cells",
            "warning",
            f"There are {'fewer cells than markers' if cells < markers else 'few cells'}: "
            f"{cells:,} for {markers}. Only very strong links can show, and the prior weighs "
            "heavily. Add cells, or choose fewer markers.",
        )
    if sized := [column.name for column in panel.covariates if column.key in panel.size_keys]:
        each = "gene" if sized == [DEPTH_NAME] else "protein"
        yield check(
            "cell-size",
            "info",
            f"Larger cells have more of every {each}, which would link them all.",
            f"Markers were adjusted for cell size, using {listing(sized)}.",
            {"Do not adjust": recipe.changed(adjust_size=False)},
        )
    return plan


def report_centring(plan: Plan) -> Findings[Plan]:
    if len(plan.groups) == 1:
        return plan
    # A column of populations cuts each sample into several groups.
    recipe, tubes = plan.recipe, len({group.origin for group in plan.groups})
    parts = f"{tubes:,} samples" if tubes > 1 else f"{len(plan.groups):,} groups"
    if recipe.pool:
        text = (
            f"The {parts} were pooled without centring, so differences between them will look "
            "like links."
        )
        remedy = {"Centre within each sample": recipe.changed(pool=False)}
        yield check("pooled", "warning", text, remedies=remedy)
        return plan
    conditions = list(dict.fromkeys(filter(None, (g.label("condition") for g in plan.groups))))
    text, remedies = f"The cells come from {parts}.", {}
    if len(conditions) > 1:
        text = f"The cells come from {len(conditions)} conditions: {listing(conditions, 4)}."
        only = recipe.changed(where=recipe.where | {"condition": conditions[:1]})
        remedies[f"Use only {conditions[0]}"] = only
    applied = (
        f"Values were centred within each of the {parts}, so that differences "
        "between them make no links."
    )
    yield check("centred", "info", text, applied, remedies)
    return plan
