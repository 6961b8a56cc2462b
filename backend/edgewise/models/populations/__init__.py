"""A network for each population, and one for all of them that averages no link out of sight."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from threading import Lock

import numpy as np

from edgewise.core.errors import InputError
from edgewise.core.messages import Note
from edgewise.core.parts import map_parts
from edgewise.core.phrases import listing
from edgewise.core.progress import Progress, Relay, offer_preview
from edgewise.models.donors.replicates import fewest_to_regress
from edgewise.models.populations.lone_links import with_lone_links
from edgewise.models.populations.posteriors import with_own_lines, with_own_links
from edgewise.results.kinds import AnyEstimate, GraphPosterior, LinkPosterior
from edgewise.results.populations import PopulationFit, of_population
from edgewise.study.prepared import Prepared

Fit = Callable[[Prepared, Progress], AnyEstimate]

KEPT_NUMBERS = 300_000
"""The joint draws of all populations together, unless that leaves a chain under `FEWEST_DRAWS`."""
FEWEST_DRAWS = 25


def fit_within_populations(
    prepared: Prepared, fit: Fit, delta: float, progress: Progress, *, threads: bool
) -> tuple[AnyEstimate, tuple[PopulationFit, ...]]:
    """The populations are in falling order of size. There are none where the cells are of one."""
    sizes: Counter[str] = Counter()
    for sample in prepared.samples:
        if sample.population:
            sizes[sample.population] += sample.count
    if len(sizes) < 2:
        return fit(prepared, progress), ()
    names = [name for name, _ in sizes.most_common()]
    report = _shared_progress(progress, len(names) + 1)
    pooled = together = fit(prepared, Relay(report(0), progress))
    offer_preview(progress, lambda: together)

    def fit_own(part: int) -> AnyEstimate | str:
        own = of_population(prepared, names[part - 1])
        if own.degrees_of_freedom < fewest_to_regress(len(own.markers)):
            return "There are too few cells."
        try:
            return fit(own, report(part))
        except InputError as error:
            return str(error)

    parts = range(1, len(names) + 1)
    fits = map_parts(fit_own, parts, AnyEstimate | str, sizes) if threads else map(fit_own, parts)
    outcomes = dict(zip(names, fits, strict=True))
    found = [PopulationFit(name, own) for name, own in outcomes.items() if not isinstance(own, str)]
    notes = [
        Note(text=f"No network is given for {listing(_with(outcomes, reason))} alone. {reason}")
        for reason in dict.fromkeys(own for own in outcomes.values() if isinstance(own, str))
    ]
    if found and isinstance(pooled, LinkPosterior):
        pooled = with_own_links(pooled, found, delta)
    elif found and isinstance(pooled, GraphPosterior):
        pooled = with_own_lines(pooled, found)
    elif found:
        pooled = with_lone_links(pooled, found, prepared)
    kept = tuple(_thinned(population, len(found)) for population in found)
    return replace(pooled, notes=(*pooled.notes, *notes)), kept


def _with(outcomes: dict[str, AnyEstimate | str], reason: str) -> list[str]:
    return [name for name, own in outcomes.items() if isinstance(own, str) and own == reason]


def _shared_progress(progress: Progress, parts: int) -> Callable[[int], Progress]:
    done, lock = np.zeros(parts), Lock()

    def of_part(part: int) -> Progress:
        def report(stage: str, fraction: float | None = None) -> None:
            with lock:
                done[part] = max(done[part], fraction or 0)
                progress("Fitting each population" if part else stage, float(done.mean()))

        return report

    return of_part


def _thinned(population: PopulationFit, count: int) -> PopulationFit:
    """Probabilities come from the quantiles, so fewer draws cost only smoothness in a plot."""
    estimate = population.estimate
    if not isinstance(estimate, LinkPosterior):
        return population
    draws = estimate.posterior.draws
    chains, length, pairs = draws.shape
    kept = min(length, max(FEWEST_DRAWS, KEPT_NUMBERS // (count * chains * pairs)))
    posterior = replace(estimate.posterior, draws=draws[:, np.arange(kept) * length // kept])
    return replace(population, estimate=replace(estimate, posterior=posterior))
