"""Puts an expression matrix on a logarithmic scale, unless it is on one."""

from dataclasses import dataclass

import numpy as np

from edgewise.core.arrays import Array
from edgewise.study.checks import Findings, check
from edgewise.study.plan.screening import LARGEST_VALUE
from edgewise.study.recipe import Recipe, Scale
from edgewise.study.transforms import Scaling, logarithm

# Two to this power is more than any count or intensity.
HIGHEST_LOGARITHM = 40


@dataclass(frozen=True)
class Rescaled:
    values: Array
    scale: Scale
    reason: str
    step: str


def rescale(values: Array, recipe: Recipe) -> Findings[Rescaled]:
    """Ranks are left for later, so that genes are still chosen by their variance."""
    known = values[np.isfinite(values)]
    lowest, highest = known.min(initial=np.inf), known.max(initial=-np.inf)
    if max(highest, -lowest) > LARGEST_VALUE:
        text = "Some values are too large to be measurements. Correct the file."
        yield check("huge-values", "error", text)
    linear = highest > HIGHEST_LOGARITHM and known.mean() > 1.2 * np.median(known) >= 0
    scale: Scale = "log" if linear and lowest >= 0 else "asinh" if linear else "none"
    reason = "The values are linear." if linear else "The values look transformed already."
    offset, before = 0.0, ""
    if scale == "log" and (recipe.corrects() or recipe.transform in ("auto", "rank")):
        offset = 1.0
        if not (known % 1).any():
            values, before = _at_equal_depth(values), "Read counts were scaled to equal depth. "
    if recipe.transform != "auto" and recipe.transform != "rank":
        scale, reason = recipe.transform, "You chose this transform."
    offset = offset if recipe.log_offset is None else recipe.log_offset
    if scale == "log" and lowest + offset <= 0:
        text = f"Values go down to {lowest:.4g}, which has no logarithm. Give a larger log offset."
        remedy = recipe.changed(log_offset=float(np.ceil(1 - lowest)))
        yield check("no-logarithm", "error", text, None, {"Add an offset": remedy})

    cofactor, genes = recipe.cofactor or 1, values.shape[1]
    scaled = values.copy()
    Scaling(scale, np.full(genes, cofactor), np.full(genes, max(highest, 10)), offset).apply(scaled)
    step = {
        "none": "Values were not transformed further.",
        "log": f"Values were transformed as {logarithm(offset)}.",
        "asinh": f"Values were transformed as arcsinh(x / {cofactor:g}).",
        "logicle": "Values were put on a logicle scale.",
    }[scale]
    return Rescaled(scaled, scale, reason, before + step)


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
