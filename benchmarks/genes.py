"""Gene networks against their peers, on one thread. `--full` grows forests for every gene."""

import argparse
import os
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import edgewise
from benchmarks.compendia import Compendium, load, ranking_precision
from benchmarks.harness import ONE_THREAD, find_r, report, run_r, timed
from edgewise.core.arrays import Array
from edgewise.models.fitting import fit_network
from edgewise.models.hill_climb.climber import Climber
from edgewise.models.hill_climb.dag import fit_dag
from edgewise.models.hill_climb.learning import HillClimbOptions, rules_for
from edgewise.models.hub_glasso import hub_lasso
from edgewise.models.penalised.solver import Solution, graphical_lasso
from edgewise.models.registry import get_model
from edgewise.results.network import Network

HUB_PENALTIES = 0.4, 0.3, 1.5
FOREST_TREES, FOREST_SHARE = 100, 8
TARGET_PRECISION = 0.081


def fit(compendium: Compendium, name: str, **options: object) -> Network:
    model = get_model(name)
    return fit_network(compendium.prepared, model, model.options(**options))


def time_in_r(package: str, matrix: Array, call: str, result: str) -> tuple[float, Array]:
    """Time `f <- call` on the matrix `x`, and return the numbers of `result`."""
    with TemporaryDirectory() as folder:
        given, answer = Path(folder, "given"), Path(folder, "answer")
        matrix.T.tofile(given)
        script = (
            "a <- commandArgs(TRUE); "
            f"x <- matrix(readBin(a[1], 'double', {matrix.size}), {len(matrix)}); "
            f"t <- system.time(f <- {call})[3]; writeBin(as.double({result}), a[2]); cat('', t)"
        )
        return float(run_r(package, script, given, answer).split()[-1]), np.fromfile(answer)


def compare(job: str, ours: float, theirs: float, accuracy: str, equal: bool, goal: int) -> None:
    measured = f"{theirs / ours:,.1f}x ({ours:.3g} s against {theirs:.3g} s); {accuracy}"
    report(job, measured, f"{goal:,}x", equal and theirs / ours >= goal)


def lasso(correlation: Array, penalty: float, peer: str, goal: int) -> None:
    job = f"`glasso`, 1683 genes, λ = {penalty}, against {peer}"
    if not find_r(peer):
        return report(job, f"{peer} is not installed")

    def objective(precision: Array) -> float:
        fitness = np.linalg.slogdet(precision)[1] - (correlation * precision).sum()
        return fitness - penalty * np.abs(precision).sum()

    call, result = {
        "glassoFast": (f"glassoFast(x, {penalty})", "f$wi"),
        "huge": (f"huge(x, {penalty}, method='glasso', verbose=FALSE)", "as.matrix(f$icov[[1]])"),
    }[peer]
    theirs, matrix = time_in_r(peer, (correlation + correlation.T) / 2, call, result)
    ours, solution = timed(lambda: graphical_lasso(correlation, penalty), 3)
    lead = objective(solution.precision.dense()) - objective(matrix.reshape(correlation.shape))
    accuracy = f"{solution.edges:,} edges, objective {lead:+.1g} on theirs"
    return compare(job, ours, theirs, accuracy, lead > -1e-4, goal)


def whole_call(values: pd.DataFrame, penalty: float) -> None:
    job = f"`glasso` from a data frame of {values.shape[1]} genes, λ = {penalty}, against huge"
    if not find_r("huge"):
        return report(job, "huge is not installed")
    call = f"huge(x, {penalty}, method='glasso', verbose=FALSE)"
    theirs, (edges,) = time_in_r("huge", values.to_numpy(), call, "sum(f$path[[1]] != 0) / 2")
    ours, network = timed(lambda: edgewise.fit(values, model="glasso", penalty=penalty), 3)
    found = len(network.selected_pairs())
    accuracy = f"{found:,} edges against {edges:,.0f}"
    return compare(job, ours, theirs, accuracy, abs(found - edges) <= 0.01 * edges, 20)


def compare_climbs(
    job: str,
    compendium: Compendium,
    ours: tuple[float, Array],
    theirs: tuple[float, Array],
    goal: int,
) -> None:
    correlation, count = compendium.prepared.correlation(), len(compendium.values)

    def bic(arcs: Array) -> float:
        variances = fit_dag(correlation, arcs[np.argsort(arcs[:, 1])]).variances
        return count * np.log(variances).sum() + len(arcs) * np.log(count)

    lead = bic(theirs[1]) - bic(ours[1])
    compare(job, ours[0], theirs[0], f"BIC better by {lead:.1f}", lead > -0.01, goal)


def bnlearn_climb(compendium: Compendium, steps: str) -> tuple[float, Array]:
    call = f"hc(as.data.frame(x), max.iter={steps})"
    seconds, arcs = time_in_r(
        "bnlearn", compendium.values.to_numpy(), call, "sub('V', '', arcs(f))"
    )
    return seconds, arcs.reshape(2, -1).T.astype(int) - 1


def pybnesian_climb(compendium: Compendium) -> tuple[float, Array]:
    import pybnesian

    table = pd.DataFrame(compendium.values.to_numpy()).rename(columns=str)
    kind = pybnesian.GaussianNetworkType()
    seconds, dag = timed(lambda: pybnesian.hc(table, bn_type=kind, score="bic", operators=["arcs"]))
    return seconds, np.array(dag.arcs(), int)


def hill_climbing(few: Compendium, many: Compendium) -> None:
    job = "`hill-climb`, 100 genes, to the end, against"
    ours = timed(lambda: fit(few, "hill-climb").estimate.pairs, 5)
    if find_spec("pybnesian"):
        compare_climbs(f"{job} PyBNesian", few, ours, pybnesian_climb(few), 100)
    else:
        report(f"{job} PyBNesian", "PyBNesian is not installed")
    if not find_r("bnlearn"):
        return report("`hill-climb` against bnlearn", "bnlearn is not installed")
    compare_climbs(f"{job} bnlearn", few, ours, bnlearn_climb(few, "Inf"), 100)

    def first_steps() -> Array:
        rules = rules_for(many.prepared, HillClimbOptions(gamma=0))
        climber = Climber(many.prepared.correlation(), len(many.values), rules)
        climber.step(200)
        return climber.arcs

    job = "`hill-climb`, 1683 genes, 200 steps, against bnlearn"
    return compare_climbs(job, many, timed(first_steps, 3), bnlearn_climb(many, "200"), 1000)


def hub_objective(correlation: Array, solution: Solution) -> float:
    """hglasso's objective, with Ω split into Z + V + V' as the solution's hub weights say."""
    plain, on_edges, on_hubs = HUB_PENALTIES
    precision, weights = solution.precision.dense(), np.zeros(len(correlation))
    for block in solution.blocks:
        weights[block.members] = block.hub
    sizes, both = np.abs(precision - np.diag(np.diag(precision))), weights + weights[:, None]
    through_hubs = np.minimum(sizes, (plain - on_edges / 2) * both)
    v = through_hubs * weights / np.maximum(both, 1e-300)
    penalty = plain * (sizes - through_hubs).sum() + on_edges * v.sum()
    penalty += on_hubs * np.linalg.norm(v, axis=0).sum()
    return (correlation * precision).sum() - np.linalg.slogdet(precision)[1] + penalty


def hubs(correlation: Array) -> None:
    few = np.ascontiguousarray((correlation + correlation.T)[:300, :300] / 2)
    ours, solution = timed(lambda: hub_lasso(few, HUB_PENALTIES), 2)
    job = f"`hub-glasso`, 300 genes, λ = {HUB_PENALTIES}, against hglasso"
    if find_r("hglasso"):
        call = "hglasso(x, {}, {}, {})".format(*HUB_PENALTIES)
        theirs, (objective,) = time_in_r("hglasso", few, call, "f$objective")
        lead = objective - hub_objective(few, solution)
        compare(job, ours, theirs, f"objective better by {lead:.1g}", lead > -1e-3, 5)
    else:
        report(job, f"{ours:.3g} s; hglasso is not installed")
    seconds, solution = timed(lambda: hub_lasso(correlation, HUB_PENALTIES))
    measured = f"{seconds:.1f} s, {solution.edges:,} edges"
    report("`hub-glasso`, 1683 genes, the same λ", measured, "finishes", solution.converged)


def forests(m3d: Compendium, share: int) -> None:
    """As GENIE3 does, rank each gene's regulators by their importance in a random forest."""
    from sklearn.ensemble import RandomForestRegressor

    values, regulators = m3d.values.to_numpy() / m3d.values.to_numpy().std(axis=0), m3d.regulators
    genes = values.shape[1]
    targets, importance = np.arange(0, genes, share), np.zeros((genes, genes))

    def grow() -> None:
        for target in targets:
            own = regulators[regulators != target]
            forest = RandomForestRegressor(FOREST_TREES, max_features="sqrt", random_state=0)
            importance[own, target] = forest.fit(
                values[:, own], values[:, target]
            ).feature_importances_

    theirs = timed(grow)[0] * genes / len(targets)
    ours, network = timed(lambda: fit(m3d, "nodewise", regulators=m3d.regulator_names), 2)
    own = ranking_precision(m3d, network.estimate.pairs, network.estimate.score)
    job = "`nodewise`, M3D regulators, against random forests"
    if share > 1:
        job += f" (timed on {len(targets)} of {genes:,} genes)"
        accuracy = f"average precision {own:.3f}; `--full` measures the forests' too"
        return compare(job, ours, theirs, accuracy, own >= TARGET_PRECISION, 100)
    pairs = m3d.regulator_pairs
    peer = ranking_precision(m3d, pairs, np.maximum(importance, importance.T)[tuple(pairs.T)])
    accuracy = f"average precision {own:.4f} against {peer:.4f}"
    return compare(job, ours, theirs, accuracy, own >= max(peer, TARGET_PRECISION), 100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true")
    full = parser.parse_known_args()[0].full
    os.environ.update(ONE_THREAD)
    many = load("precise", 1683)
    with threadpool_limits(1):
        correlation = many.prepared.correlation()
        lasso(correlation, 0.76, "glassoFast", 3)
        lasso(correlation, 0.48, "glassoFast", 3)
        lasso(correlation, 0.76, "huge", 20)
        whole_call(load("precise", 1500).values, 0.76)
        hill_climbing(load("precise", 100), many)
        hubs(correlation)
        forests(load("m3d"), 1 if full else FOREST_SHARE)


if __name__ == "__main__":
    main()
