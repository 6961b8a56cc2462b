"""Works a recipe out on a study of cells: every decision, and no pass over all the cells."""

from collections.abc import Callable
from dataclasses import replace

from edgewise.study.arrange.stages import arrange
from edgewise.study.checks import Check, Findings, run_stages
from edgewise.study.detect.columns import study_columns
from edgewise.study.plan import design, screening, selection
from edgewise.study.plan.background import report_background
from edgewise.study.plan.cleaning import clean_events
from edgewise.study.plan.compensation import choose_compensation
from edgewise.study.plan.copies import drop_copied_samples
from edgewise.study.plan.files import CONTROL_REASON, choose_files, report_reading
from edgewise.study.plan.grouping import group_cells
from edgewise.study.plan.noise import allow_for_noise
from edgewise.study.plan.overlap import count_cells_once
from edgewise.study.plan.panel import choose_roles, shared_columns
from edgewise.study.plan.plan import Plan
from edgewise.study.plan.populations.stage import find_populations
from edgewise.study.plan.scales import Scales
from edgewise.study.plan.subset import draw_subset
from edgewise.study.plan.unknown_spillover import allow_for_spillover
from edgewise.study.recipe import Recipe
from edgewise.study.study import Study


def survey(study: Study, recipe: Recipe) -> Findings[Plan]:
    """What the files and columns are. It goes on past errors, for the page to show them all."""
    study = yield from arrange(study, recipe)
    yield from report_reading(study)
    panel = yield from choose_roles(
        study_columns(study), study.reading.panel, recipe, study.reading.samples
    )
    left_out = yield from choose_files(study, recipe, panel)
    tables = [table for table in study.tables if table not in left_out]
    panel = yield from shared_columns(panel, tables, recipe)
    controls = tuple(table for table in left_out if left_out[table] == CONTROL_REASON)
    compensation = yield from choose_compensation(study, recipe, panel, tables, controls)
    grouping = yield from group_cells(study, recipe, panel, tables)
    scales = Scales(recipe, panel, compensation, tables)
    return Plan(study, recipe, tables, left_out, panel, compensation, grouping, scales)


def _draw_subset(plan: Plan) -> Findings[Plan]:
    yield from ()
    return replace(plan, subset=draw_subset(plan.groups, plan.panel.measured, plan.compensation))


STAGES = (
    # Which cells.
    selection.choose_samples,
    selection.filter_by_labels,
    count_cells_once,
    drop_copied_samples,
    clean_events,
    selection.filter_by_ranges,
    selection.filter_by_gate,
    selection.require_cells,
    design.drop_tiny_samples,
    # Which columns, judged on a random subset of those cells.
    _draw_subset,
    screening.drop_missing,
    screening.refuse_unusable,
    screening.drop_constant,
    screening.drop_empty,
    screening.drop_redundant,
    allow_for_spillover,
    report_background,
    find_populations,
    screening.report_dim,
    screening.report_saturated,
    design.report_size,
    allow_for_noise,
    design.report_centring,
)


def plan_cells(
    study: Study, recipe: Recipe, last: Callable[[Plan], Findings[Plan]] = STAGES[-1]
) -> tuple[Plan, list[Check]]:
    wanted = STAGES[: STAGES.index(last) + 1]
    # Any stage may leave out columns, and every stage may count on two markers.
    stages = (each for stage in wanted for each in (design.require_markers, stage))
    return run_stages(survey(study, recipe), stages)
