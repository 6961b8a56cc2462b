"""Puts an expression matrix on a logarithmic scale, unless it is on one."""

from dataclasses import replace

import numpy as np

from edgewise.study.checks import Findings, check
from edgewise.study.detect.counts import no_fractions
from edgewise.study.plan.expression.depth import (
    FEWEST_TO_SCALE,
    SPARSE,
    depth_of,
    without_common_factor,
    without_trend,
)
from edgewise.study.plan.expression.plan import ExpressionPlan
from edgewise.study.plan.noise import depth_check
from edgewise.study.plan.screening import LARGEST_VALUE
from edgewise.study.recipe import Depth, Scale
from edgewise.study.transforms import Scaling

# Two to this power is more than any count or intensity.
HIGHEST_LOGARITHM = 40


def rescale(plan: ExpressionPlan) -> Findings[ExpressionPlan]:
    """Ranks are left for later, so that genes are still chosen by their variance."""
    recipe, values = plan.recipe, plan.matrix.values
    known = values[np.isfinite(values)]
    lowest, highest = known.min(initial=np.inf), known.max(initial=-np.inf)
    if max(highest, -lowest) > LARGEST_VALUE:
        text = "Some values are too large to be measurements. Correct the file."
        yield check("huge-values", "error", text)
    asked: Depth = recipe.depth or ("remove" if recipe.corrects() else "keep")
    whole, genes = no_fractions(known), values.shape[1]
    sparse = asked == "remove" and lowest == 0 and (known == 0).mean() > SPARSE
    large = highest > HIGHEST_LOGARITHM or (sparse and whole)
    linear = large and known.mean() > 1.2 * np.median(known) >= 0
    scale: Scale = "log" if linear and lowest >= 0 else "asinh" if linear else "none"
    reason = "The values are linear." if linear else "The values look transformed already."
    offset = 0.0
    if scale == "log" and (recipe.corrects() or recipe.transform in ("auto", "rank")):
        offset = 1.0
    deep = scale == "log" and (asked == "remove" or (asked == "whole-genes" and whole))
    few = asked == "remove" and genes < FEWEST_TO_SCALE
    if scale == "log" and (deep or recipe.corrects()):
        yield depth_check(recipe, "sample", removed=deep)
    if deep and not few:
        depth = depth_of(values)
        values = values / depth[:, None]
        plan = plan.after(f"{'Read counts' if whole else 'Values'} were scaled to equal depth.")
    if recipe.transform != "auto" and recipe.transform != "rank":
        scale, reason = recipe.transform, "You chose this transform."
    offset = offset if recipe.log_offset is None else recipe.log_offset
    if scale == "log" and lowest + offset <= 0:
        text = f"Values go down to {lowest:.4g}, which has no logarithm. Give a larger log offset."
        remedy = {"Add an offset": recipe.changed(log_offset=float(np.ceil(1 - lowest)))}
        yield check("no-logarithm", "error", text, None, remedy)
        return plan

    cofactor = recipe.cofactor or 1
    scaled = values.copy()
    scaling = Scaling(scale, np.full(genes, cofactor), np.full(genes, max(highest, 10)), offset)
    scaling.apply(scaled)
    plan = plan.after(scaling.describe(), scale=scale, scale_reason=reason, depth=asked)
    if deep and few:
        scaled = without_common_factor(scaled)
        plan = plan.after("Depth was removed as a factor common to all genes.")
    elif deep and sparse:
        scaled = without_trend(scaled, depth)
        plan = plan.after("Each gene's remaining trend with depth was removed by regression.")
    return replace(plan, matrix=replace(plan.matrix, values=scaled))
