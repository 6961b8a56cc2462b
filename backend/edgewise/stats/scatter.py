"""Turns one sample's cells, chunk by chunk, into its scatter matrix."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from edgewise.core.arrays import Array
from edgewise.stats.common_factor import Factor, depth_factor, size_factor

# Fewer cells say nothing about the shape of a distribution, and are used as they are.
FEWEST_ROBUST_CELLS = 12
MOST_ROBUST_COLUMNS = 400
BLOCK_CELLS = 2048
FEWEST_FOR_OWN_FACTOR = 500

Correction = Literal["copula", "floors", "damping", "wild values", "counting", "depth", "size"]


@dataclass(frozen=True)
class Noise:
    """What the instrument added to the columns. Only the robust estimate allows for it."""

    counted: Array
    """Indices of the columns that are counts."""
    background: Array
    """(counted,) the variance where there is nothing to count."""
    counting: bool
    """Whether to correct the counted columns for Poisson noise."""
    depth: bool
    """Whether they share each cell's depth of sequencing."""
    sizes: Array
    """Indices of the covariates that measure cell size with error."""
    shared: Factor | None
    """Depth or size over all samples, for those too small to tell their own."""

    def factor(self, scatter: Array, log_spread: Array, cells: float) -> Factor | None:
        """Depth, or else the size that is left after regression. Its weights span all columns."""
        weights = np.zeros(len(scatter))
        if self.depth:
            factor = depth_factor(scatter[np.ix_(self.counted, self.counted)], log_spread, cells)
            weights[self.counted] = factor.weights
        elif len(sizes := self.sizes):
            own = np.setdiff1d(np.arange(len(scatter)), sizes)
            cross = scatter[np.ix_(sizes, own)]
            slopes = np.linalg.lstsq(scatter[np.ix_(sizes, sizes)], cross)[0]
            explained = cross.T @ slopes
            factor = size_factor(scatter[np.ix_(own, own)] - explained, explained, cells)
            weights[own], weights[sizes] = factor.weights, -slopes @ factor.weights
        else:
            return None
        return replace(factor, weights=weights)

    def log_counts(self, cells: Array) -> Array:
        """(cells, counted) from all columns."""
        return np.log1p(self.to_counts(cells[:, self.counted]).clip(min=0))

    def to_counts(self, values: Array) -> Array:
        """From (cells, counted columns) as the accumulator gets them."""
        return values


@dataclass(frozen=True)
class Moments:
    count: int
    degrees_of_freedom: float
    mean: Array
    scatter: Array
    """The covariance times `degrees_of_freedom`."""
    set_aside: int = 0
    """Outliers that count in `count` and `mean` but not in `scatter`."""
    corrections: tuple[Correction, ...] = ()
    """Those that these cells needed."""


def combined(parts: Sequence[Any]) -> Moments:
    """From the moments of groups of cells, each of which keeps its own centre."""
    counts = [part.count for part in parts]
    return Moments(
        count=sum(counts),
        degrees_of_freedom=sum(part.degrees_of_freedom for part in parts),
        mean=np.dot(counts, [part.mean for part in parts]) / sum(counts),
        scatter=np.add.reduce([part.scatter for part in parts]),
        set_aside=sum(part.set_aside for part in parts),
        corrections=tuple(dict.fromkeys(name for part in parts for name in part.corrections)),
    )


class Accumulator:
    """Columns are the transformed markers, then the covariates to adjust them for.

    `pilot` is a random subset of the sample's cells, or all of them when they are few.
    """

    def __init__(
        self, pilot: Array, markers: int, *, robust: bool, noise: Noise | None = None
    ) -> None:
        self._markers, self._noise = markers, noise if robust else None
        self._factor: Factor | None = None
        possible = len(pilot) >= FEWEST_ROBUST_CELLS and pilot.shape[1] <= MOST_ROBUST_COLUMNS
        self._sums = _RobustSums(pilot, noise) if robust and possible else _PlainSums(pilot, noise)

    def add(self, cells: Array) -> None:
        self._sums.add(cells)

    def add_apart(self, cells: Array, part: Array) -> Array:
        """In place of `add`: all cells at once, each `part` centred apart. Says which are kept."""
        assert isinstance(self._sums, _RobustSums)
        return self._sums.add_apart(cells, part)

    def moments(self) -> Moments:
        sums, markers = self._sums, self._markers
        scatter, inflation = sums.corrected_scatter()
        corrections = sums.corrections()
        self._factor = self._common_factor(scatter, (sums.kept - 1) / inflation)
        if self._factor and self._noise:
            scatter = scatter - self._factor.covariance(scatter)
            inflation += sums.kept * self._factor.doubt
            corrections += ("depth",) if self._noise.depth else ("size",)
        slopes, rank = self._slopes(scatter)
        residual = scatter[:markers, :markers] - scatter[:markers, markers:] @ slopes
        return Moments(
            count=sums.count,
            degrees_of_freedom=(sums.kept - 1 - rank) / inflation,
            mean=sums.mean()[:markers],
            scatter=(residual + residual.T) / (2 * inflation),
            set_aside=sums.count - sums.kept,
            corrections=corrections,
        )

    def centre(self, cells: Array) -> Array:
        """(cells, markers) as they entered the scatter matrix. Call after `moments`.

        The row of a cell that was set aside repeats one that was kept.
        """
        centred, markers = self._sums.centre(cells), self._markers
        scatter = self._sums.scatter()
        if self._factor:
            centred = centred - self._factor.in_cells(centred, scatter)
            scatter = scatter - self._factor.covariance(scatter)
        if centred.shape[1] == markers:
            return centred
        return centred[:, :markers] - centred[:, markers:] @ self._slopes(scatter)[0]

    def _common_factor(self, scatter: Array, cells: float) -> Factor | None:
        noise = self._noise
        if noise is None or self._markers < 2:
            return None
        if noise.shared and self._sums.count < FEWEST_FOR_OWN_FACTOR:
            factor: Factor | None = noise.shared
        else:
            factor = noise.factor(scatter, self._sums.log_spread, max(cells, 2))
        return factor if factor and factor.matters else None

    def _slopes(self, scatter: Array) -> tuple[Array, int]:
        markers = self._markers
        slopes, _, rank, _ = np.linalg.lstsq(
            scatter[markers:, markers:], scatter[markers:, :markers]
        )
        return slopes, int(rank)


class _PlainSums:
    def __init__(self, pilot: Array, noise: Noise | None) -> None:
        logs = noise.log_counts(pilot) if noise else pilot[:, :0]
        self.log_spread = logs.std(axis=0).clip(min=0.1)
        # Sums about a value near the mean lose no digits.
        self._origin = pilot.mean(axis=0, dtype=np.float64)
        self.count = self.kept = 0
        self._sums = np.zeros_like(self._origin)
        self._products = np.zeros((pilot.shape[1], pilot.shape[1]))

    def add(self, cells: Array) -> None:
        for block in _blocks(cells):
            shifted = block - self._origin
            self._sums += np.ones(len(block)) @ shifted
            self._products += shifted.T @ shifted
        self.count = self.kept = self.count + len(cells)

    def mean(self) -> Array:
        return self._origin + self._sums / self.count

    def scatter(self) -> Array:
        return self._products - np.outer(self._sums, self._sums) / self.count

    def corrected_scatter(self) -> tuple[Array, float]:
        return self.scatter(), 1

    def corrections(self) -> tuple[Correction, ...]:
        return ()

    def centre(self, cells: Array) -> Array:
        return cells - self.mean()


class _RobustSums:
    """Correlations come from the scores; the columns keep their own means and spreads."""

    def __init__(self, pilot: Array, noise: Noise | None) -> None:
        # It needs numba, which reading and inspecting files should not wait for.
        from edgewise.stats.copula.robust import RobustEstimator

        self._robust = RobustEstimator(pilot)
        self.log_spread = np.empty(0)
        if noise and len(noise.counted):
            model = self._robust.model_counts(noise.counted, noise.to_counts, noise.background)
            self.log_spread = model.log_spread
            if noise.counting:
                self._robust.allow_for(noise.counted, model)
        self.count = self.kept = 0
        self._sums, self._squares, self._score_sums = np.zeros((3, pilot.shape[1]))
        self._products = np.zeros((pilot.shape[1], pilot.shape[1]))

    def add(self, cells: Array) -> None:
        for block in _blocks(cells):
            shifted = self._robust.shift(block)
            scores, kept = self._robust.kept_scores(shifted)
            ones = np.ones(len(block), np.float32)
            self.count += len(block)
            self.kept += int(np.count_nonzero(kept))
            self._sums += shifted @ ones
            self._squares += np.vecdot(shifted, shifted)
            self._score_sums += scores @ ones
            self._products += scores @ scores.T

    def add_apart(self, cells: Array, part: Array) -> Array:
        self.add(cells)
        overall = np.diag(self._score_scatter()).clip(min=1e-9)
        scores, kept = self._robust.kept_scores(self._robust.shift(cells))
        centred = (scores.T - part_means(scores.T, part, kept)[part])[kept]
        self._products, self._score_sums = centred.T @ centred, np.zeros(len(scores))
        within = self.kept - len(np.unique(part[kept])) + 1
        self._robust.spread *= np.sqrt(np.diag(self._products) / overall * self.kept / within)
        self.kept = within
        return kept

    def mean(self) -> Array:
        return self._robust.origin + self._sums / self.count

    def scatter(self) -> Array:
        return self._score_scatter() * np.outer(self._stretch(), self._stretch())

    def corrected_scatter(self) -> tuple[Array, float]:
        latent, inflation = self._robust.correlation(self._score_scatter(), self.kept)
        return latent * np.outer(self._spread(), self._spread()) * (self.kept - 1), inflation

    def corrections(self) -> tuple[Correction, ...]:
        return self._robust.corrections(self.kept)

    def centre(self, cells: Array) -> Array:
        scores = self._robust.stand_in_scores(self._robust.shift(cells))
        return (scores.T - self._score_sums / self.kept) * self._stretch()

    def _score_scatter(self) -> Array:
        return self._products - np.outer(self._score_sums, self._score_sums) / self.kept

    def _spread(self) -> Array:
        """The pilot can miss every positive cell of a nearly empty column."""
        overall = (self._squares - self._sums**2 / self.count).clip(min=0) / (self.count - 1)
        return np.where(self._robust.spread > 0, self._robust.spread, np.sqrt(overall))

    def _stretch(self) -> Array:
        """(columns,) from scores to the columns' own scales."""
        variance = np.diag(self._score_scatter()) / (self.kept - 1)
        return self._spread() / np.sqrt(variance.clip(min=1e-9))


def part_means(cells: Array, part: Array, kept: Array) -> Array:
    """(parts, columns) over the `kept` cells."""
    sums = np.column_stack([np.bincount(part, column * kept) for column in cells.T])
    return sums / np.bincount(part, kept).clip(min=1)[:, None]


def _blocks(cells: Array) -> Iterator[Array]:
    return (cells[start : start + BLOCK_CELLS] for start in range(0, len(cells), BLOCK_CELLS))
