"""Puts an expression matrix on a logarithmic scale, unless it is on one."""

from dataclasses import replace

import numpy as np

from edgewise.core.arrays import Array
from edgewise.study.checks import Findings, check
from edgewise.study.plan.expression.plan import ExpressionPlan
from edgewise.study.plan.screening import LARGEST_VALUE
from edgewise.study.recipe import Scale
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
    linear = highest > HIGHEST_LOGARITHM and known.mean() > 1.2 * np.median(known) >= 0
    scale: Scale = "log" if linear and lowest >= 0 else "asinh" if linear else "none"
    reason = "The values are linear." if linear else "The values look transformed already."
    offset = 0.0
    if scale == "log" and (recipe.corrects() or recipe.transform in ("auto", "rank")):
        offset = 1.0
        if not (known % 1).any():
            values = _at_equal_depth(values)
            plan = plan.after("Read counts were scaled to equal depth.")
    if recipe.transform != "auto" and recipe.transform != "rank":
        scale, reason = recipe.transform, "You chose this transform."
    offset = offset if recipe.log_offset is None else recipe.log_offset
    if scale == "log" and lowest + offset <= 0:
        text = f"Values go down to {lowest:.4g}, which has no logarithm. Give a larger log offset."
        remedy = recipe.changed(log_offset=float(np.ceil(1 - lowest)))
        yield check("no-logarithm", "error", text, None, {"Add an offset": remedy})

    cofactor, genes = recipe.cofactor or 1, values.shape[1]
    scaled = values.copy()
    scaling = Scaling(scale, np.full(genes, cofactor), np.full(genes, max(highest, 10)), offset)
    scaling.apply(scaled)
    matrix = replace(plan.matrix, values=scaled)
    return plan.after(scaling.describe(), matrix=matrix, scale=scale, scale_reason=reason)


def _at_equal_depth(counts: Array) -> Array:
    """A deeper library has more of every gene, which would link them all.

    Depth is the median ratio to the average library (Anders and Huber 2010), which a few
    abundant genes cannot sway; the total serves where too few genes are seen in every library.
    """
    everywhere = (counts > 0).all(axis=0)
    depth = np.nansum(counts, axis=1).clip(min=1)
    if everywhere.sum() >= 20:
        logs = np.log(counts[:, everywhere])
        depth = np.exp(np.median(logs - logs.mean(axis=0), axis=1))
    return counts * (np.median(depth) / depth)[:, None]
