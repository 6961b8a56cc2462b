"""From moments to the probability of every arrow and every target."""

from dataclasses import dataclass

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.progress import Progress, silent
from edgewise.core.threads import map_on_threads
from edgewise.models.causal.environments import Moments
from edgewise.models.causal.exact import exact_posterior
from edgewise.models.causal.sampler import Sampler
from edgewise.models.causal.scores import Priors, Splits, parent_sets, score_family
from edgewise.stats.linear import correlation_of
from edgewise.stats.mcmc.diagnostics import Convergence, standard_error
from edgewise.stats.pairs import precision_of

EXACT_UP_TO = 14
CANDIDATES = 10
"""The possible parents of each marker, beyond the exact limit."""
CONSIDERED = 0.05
LINKED = 0.5


@dataclass(frozen=True)
class Effort:
    chains: int
    starts: int
    sweeps: int
    rounds: int


THOROUGH = Effort(chains=4, starts=4, sweeps=100, rounds=48)
QUICK = Effort(chains=1, starts=3, sweeps=40, rounds=1)


@dataclass(frozen=True)
class Beliefs:
    arcs: Array
    """(markers, markers) probability, by parent and child."""
    perturbed: Array
    """(environments, markers) probability of an own mechanism."""
    candidates: Array
    splits: list[Splits]
    convergence: Convergence

    @property
    def links(self) -> Array:
        return np.minimum(self.arcs + self.arcs.T, 1)

    @property
    def linked(self) -> Array:
        return self.links > LINKED


def average_graphs(
    moments: Moments,
    priors: Priors,
    candidates: Array,
    random: np.random.Generator,
    effort: Effort | None,
    splits: list[Splits] | None = None,
    progress: Progress = silent,
) -> Beliefs:
    """Exactly, or by MCMC if an `effort` is given."""
    markers = len(candidates)
    families = []
    for marker in range(markers):
        progress("Scoring possible parents", marker / markers)
        own = None if splits is None else splits[marker]
        families.append(score_family(moments, priors, marker, candidates[marker], own))
    log_weights = np.array([family.log_weights for family in families])
    if effort is None:
        posterior, convergence = exact_posterior(log_weights, candidates), Convergence(settled=True)
    else:
        sampler = Sampler(log_weights, candidates, _dependence(moments) ** 2)
        posterior, convergence = _sample(sampler, candidates, random, effort, progress)
    perturbed = [row @ family.perturbed for row, family in zip(posterior, families, strict=True)]
    return Beliefs(
        arcs=_arcs(posterior, candidates),
        perturbed=np.clip(perturbed, 0, 1).T,
        candidates=candidates,
        splits=[family.splits for family in families],
        convergence=convergence,
    )


def find_beliefs(
    moments: Moments, priors: Priors, random: np.random.Generator, progress: Progress
) -> Beliefs:
    markers = moments.mean.shape[1]
    if markers <= EXACT_UP_TO:
        candidates = _best(np.zeros((markers, markers)), priors, markers - 1)
        return average_graphs(moments, priors, candidates, random, None, progress=progress)
    candidates = _best(_dependence(moments), priors, CANDIDATES)
    draft = average_graphs(moments, priors, candidates, random, QUICK, progress=progress)
    candidates = _best(_promise(moments, draft), priors, CANDIDATES)
    return average_graphs(moments, priors, candidates, random, THOROUGH, progress=progress)


def shortlist(moments: Moments, priors: Priors, beliefs: Beliefs) -> Array:
    """Fewer candidates, for refits: every link worth considering, and one to spare."""
    needed = (beliefs.links > CONSIDERED).sum(axis=1).max() + 1
    return _best(_promise(moments, beliefs), priors, min(needed, beliefs.candidates.shape[1]))


def _arcs(posterior: Array, candidates: Array) -> Array:
    arcs = np.zeros((len(candidates), len(candidates)))
    np.put_along_axis(arcs, candidates, posterior @ parent_sets(candidates.shape[1]), axis=1)
    return arcs.T.clip(0, 1)


def _best(promise: Array, priors: Priors, count: int) -> Array:
    """(markers, count) each marker's candidate parents."""
    promise = promise + 100 * priors.required.T - 10 * ~priors.allowed.T
    np.fill_diagonal(promise, -np.inf)
    count = max(count, priors.required.sum(axis=0).max())
    return np.argsort(-promise, axis=1, kind="stable")[:, :count]


def _dependence(moments: Moments) -> Array:
    """A child in common can cancel a partial correlation, so the plain one counts too."""
    scatter = moments.scatter.sum(axis=0)
    return np.abs(correlation_of(precision_of(scatter))) + np.abs(correlation_of(scatter)) / 4


def _promise(moments: Moments, beliefs: Beliefs) -> Array:
    """The links found, then the dependence that they leave unexplained."""
    correlation = correlation_of(moments.scatter.sum(axis=0))
    residuals = np.eye(len(correlation))
    for marker, parents in enumerate(beliefs.arcs.T > 0.5):
        among = correlation[np.ix_(parents, parents)]
        residuals[marker, parents] = -np.linalg.lstsq(among, correlation[parents, marker])[0]
    left = residuals @ correlation @ residuals.T + 1e-9 * np.eye(len(correlation))
    return beliefs.links + np.abs(correlation_of(left)) + _dependence(moments) / 4


def _sample(
    sampler: Sampler,
    candidates: Array,
    random: np.random.Generator,
    effort: Effort,
    progress: Progress,
) -> tuple[Array, Convergence]:
    chains = [sampler.start(own, effort.starts) for own in random.spawn(effort.chains)]
    for chain in chains:
        sampler.advance(chain, effort.sweeps // 4, record=False)
    for done in range(1, effort.rounds + 1):
        progress("Averaging over pathways", (done - 1) / effort.rounds)
        map_on_threads(lambda chain: sampler.advance(chain, effort.sweeps), chains)
        posteriors = [sampler.posterior(chain) for chain in chains]
        error = standard_error(np.array([_arcs(own, candidates) for own in posteriors]))
        draws = done * effort.sweeps * len(chains)
        convergence = Convergence.of_chains(error, chains=len(chains), draws=draws)
        if convergence.shortfall() <= 1:
            break
    return np.mean(posteriors, axis=0), convergence
