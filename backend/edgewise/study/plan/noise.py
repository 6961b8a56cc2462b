"""Which of the instrument's noise and common factors the estimate allows for."""

from dataclasses import replace

import numpy as np
import pandas as pd

from edgewise.stats.common_factor import Factor
from edgewise.stats.scatter import MOST_ROBUST_COLUMNS
from edgewise.study.checks import Check, Findings, check
from edgewise.study.plan.plan import Plan
from edgewise.study.prepared import ScaledNoise
from edgewise.study.recipe import Recipe


def _noise_of(plan: Plan) -> ScaledNoise | None:
    scales, recipe, columns = plan.scales, plan.recipe, plan.panel.measured
    correct = recipe.corrects(recipe.correct_noise)
    counted = [at for at, column in enumerate(columns) if column.key in scales.counted]
    sizes = [
        at
        for at, column in enumerate(columns)
        if correct and column.role == "adjust" and column.key in plan.panel.size_keys
    ]
    if not (scales.robust and (counted or sizes)):
        return None
    return ScaledNoise(
        counted=np.array(counted, int),
        background=np.array([scales.background(columns[at]) for at in counted]),
        counting=scales.counting,
        depth=scales.depth,
        shared=None,
        sizes=np.array(sizes, int),
        scaling=scales.of_markers([columns[at] for at in counted]),
    )


def allow_for_noise(plan: Plan) -> Findings[Plan]:
    scales, recipe = plan.scales, plan.recipe
    if not scales.robust and (recipe.correct_noise or recipe.depth == "remove"):
        yield check(
            "counting-noise",
            "error",
            "Noise and depth are corrected as part of the robust estimate, which is off.",
            remedies={"Switch it on": recipe.changed(robust=True)},
        )
    if scales.counts:
        text = "The values are counts, whose noise can hide some links and make others."
        applied = "Links were corrected for counting noise." if scales.counting else None
        label, choice = ("Do not correct", False) if applied else ("Correct for it", None)
        remedy = {label: recipe.changed(correct_noise=choice)}
        yield check("counting-noise", "info", text, applied, remedy)
    if scales.depth or scales.sequenced:
        yield depth_check(recipe, "cell", removed=scales.depth)
    noise = _noise_of(plan)
    return replace(plan, noise=noise and replace(noise, shared=_shared_factor(plan, noise)))


def _shared_factor(plan: Plan, noise: ScaledNoise) -> Factor | None:
    """A small sample cannot tell depth or size from links, but many of them together can."""
    columns = plan.panel.measured
    keys = [plan.subset.group, *([plan.cell_types.subset] if plan.cell_types else [])]
    samples = pd.Series(plan.subset.group).groupby(keys).ngroups
    if samples < 2 or plan.scales.scale == "rank" or len(columns) > MOST_ROBUST_COLUMNS:
        return None
    values = plan.subset.of(columns).astype(np.float64)
    for at, column in enumerate(columns):
        plan.scales.of(column).apply(values[:, at : at + 1])
    values[~np.isfinite(values)] = np.nan
    frame = pd.DataFrame(np.hstack([values, noise.log_counts(values)]))
    centred = (frame - frame.groupby(keys).transform("mean")).fillna(0).to_numpy()
    own, logs = np.hsplit(centred, [len(columns)])
    factor = noise.factor(own.T @ own, logs.std(axis=0).clip(min=0.1), max(2, len(own) - samples))
    # Every sample makes the same error, so it does not average out.
    return factor and replace(factor, doubt=samples * factor.doubt)


def depth_check(recipe: Recipe, row: str, *, removed: bool) -> Check:
    text = f"A {row} that was measured more deeply has more of everything, which links it all."
    if not removed:
        return check("depth", "info", text, None, {"Remove depth": recipe.changed(depth=None)})
    remedy = {"Keep depth in": recipe.changed(depth="keep")}
    return check("depth", "info", text, "Depth was removed.", remedy)
