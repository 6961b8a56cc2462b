"""Which of the instrument's noise and common factors the estimate allows for."""

import numpy as np

from edgewise.study.checks import Check, Findings, check
from edgewise.study.plan.plan import Plan
from edgewise.study.prepared import ScaledNoise
from edgewise.study.recipe import Recipe


def noise_of(plan: Plan) -> ScaledNoise | None:
    scales, recipe, columns = plan.scales, plan.recipe, plan.panel.measured
    correct = recipe.corrects(recipe.correct_noise)
    counted = [at for at, column in enumerate(columns) if column.key in scales.counted]
    sizes = [
        at
        for at, column in enumerate(columns)
        if correct and column.role == "adjust" and column.key in plan.panel.size_keys
    ]
    if not (counted or sizes):
        return None
    return ScaledNoise(
        counted=np.array(counted, int),
        background=np.array([scales.background(columns[at]) for at in counted]),
        counting=scales.counting,
        depth=scales.depth,
        sizes=np.array(sizes, int),
        scaling=scales.of_markers([columns[at] for at in counted]),
    )


def report_noise(plan: Plan) -> Findings[Plan]:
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
    return plan


def depth_check(recipe: Recipe, row: str, *, removed: bool) -> Check:
    text = f"A {row} that was measured more deeply has more of everything, which links it all."
    if not removed:
        return check("depth", "info", text, None, {"Remove depth": recipe.changed(depth=None)})
    remedy = {"Keep depth in": recipe.changed(depth="keep")}
    return check("depth", "info", text, "Depth was removed.", remedy)
