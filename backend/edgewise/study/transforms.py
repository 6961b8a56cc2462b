"""Puts linear values on the scale on which markers are compared."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.phrases import listing
from edgewise.stats.normal import normal_scores
from edgewise.study.recipe import Scale

LOGICLE_DECADES = 4.5
MOST_RANK_KNOTS = 20_000


@dataclass(frozen=True)
class Scaling:
    """One transform for a block of columns. Ranks are taken later, sample by sample."""

    scale: Scale
    cofactors: Array
    """(columns,) for arcsinh; for logicle, how far below zero the near-linear range reaches."""
    tops: Array
    """(columns,) the top of the logicle scale."""
    offset: float = 0
    floor_at_zero: bool = False
    """Mass cytometers' software scatters zero counts below zero; this gathers them again."""

    @property
    def cofactor(self) -> float | None:
        """The first column's, on the scales that have one."""
        return float(self.cofactors[0]) if self.scale in ("asinh", "logicle") else None

    def describe(self, names: Sequence[str] = ()) -> str:
        """For a methods section. The columns' names are needed where their cofactors differ."""
        shift = f" {'+' if self.offset > 0 else '−'} {abs(self.offset):g}" if self.offset else ""
        cofactors = f"{self.cofactors[0]:g}"
        if len(set(self.cofactors)) > 1:
            each = zip(names, self.cofactors, strict=True)
            cofactors = listing((f"{value:g} for {name}" for name, value in each), len(names))
        return {
            "none": "Values were not transformed further.",
            "log": f"Values were transformed as ln(x{shift}).",
            "asinh": f"Values were transformed as arcsinh(x / c), with cofactor c = {cofactors}.",
            "logicle": f"Values were put on a logicle scale of {LOGICLE_DECADES} decades, with the "
            f"linear range set by the reference value −r, r = {cofactors}.",
            "rank": "Within each sample, values were replaced by the normal scores of their ranks.",
        }[self.scale]

    def apply(self, values: Array) -> None:
        """Transform (cells, columns) in place. What has no logarithm becomes NaN or infinite."""
        if self.floor_at_zero:
            np.maximum(values, 0, out=values)
        if self.scale == "log":
            values += self.offset
            with np.errstate(divide="ignore", invalid="ignore"):
                np.log(values, out=values)
        elif self.scale == "asinh":
            values *= (1 / self.cofactors).astype(values.dtype)
            if self.floor_at_zero:
                # NumPy's logarithm has vector instructions on most processors, and arcsinh has not.
                root = np.square(values)
                root += 1
                values += np.sqrt(root, out=root)
                np.log(values, out=values)
            else:
                np.arcsinh(values, out=values)
        elif self.scale == "logicle":
            self._logicle(values, inverse=False)

    def undo(self, values: Array) -> Array:
        if self.scale == "log":
            return np.exp(values) - self.offset
        if self.scale == "asinh":
            return np.sinh(values) * self.cofactors
        linear = values.copy()
        if self.scale == "logicle":
            self._logicle(linear, inverse=True)
        return linear

    def _logicle(self, values: Array, inverse: bool) -> None:
        """In decades, with the width of Parks, Roederer and Moore (2006)."""
        from flowutils import transforms

        widths = (LOGICLE_DECADES - np.log10(self.tops / self.cofactors)) / 2
        for column, top, width in zip(values.T, self.tops, widths.clip(0.1, 2), strict=True):
            known = np.isfinite(column)
            given = column[known, None].astype(np.float64)
            settings = {"t": top, "m": LOGICLE_DECADES, "w": width, "a": 0}
            if not len(given):
                continue
            if inverse:
                column[known] = transforms.logicle_inverse(
                    given / LOGICLE_DECADES, [0], **settings
                )[:, 0]
            else:
                column[known] = transforms.logicle(given, [0], **settings)[:, 0] * LOGICLE_DECADES


class NormalScores:
    """The normal scores of some cells, which other cells take by interpolation."""

    def __init__(self, cells: Array) -> None:
        ordered = np.sort(cells, axis=0)
        self._knots = list(zip(ordered.T.copy(), normal_scores(ordered).T.copy(), strict=True))

    def apply(self, values: Array) -> None:
        for column, (knots, scores) in zip(values.T, self._knots, strict=True):
            # Interpolating in order is several times quicker than searching for each value.
            order = np.argsort(column)
            column[order] = np.interp(column[order], knots, scores)
