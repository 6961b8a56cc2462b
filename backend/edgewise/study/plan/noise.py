"""Which of the instrument's noise and common factors the estimate allows for."""

import numpy as np

from edgewise.study.checks import Findings, check
from edgewise.study.plan.plan import Plan
from edgewise.study.prepared import ScaledNoise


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
    if scales.counting:
        yield check(
            "counting-noise",
            "info",
            f"The values are {'ion counts' if scales.mass else 'counts'}, whose noise would hide "
            "some links and make others.",
            "Links were corrected for counting noise.",
            {"Do not correct": recipe.changed(correct_noise=False)},
        )
    if scales.depth:
        yield check(
            "depth",
            "info",
            "A cell that was sequenced more deeply has more of every count.",
            "Depth was removed.",
            {"Keep depth in": recipe.changed(depth="keep")},
        )
    return plan
