"""Small problems for the gene-network tests."""

import numpy as np

from edgewise.study.summarise.from_cells import prepare_matrix
from tests import fitting


def fit(data, model, **options):
    """`data` is prepared, or a (samples, genes) array whose genes become m1, m2, ..."""
    prepared = prepare_matrix(data) if isinstance(data, np.ndarray) else data
    return fitting.fit(prepared, model, **options)


def regulated(samples, genes, seed, parents=2):
    """Draws from a random DAG whose early genes tend to be hubs."""
    generator = np.random.default_rng(seed)
    values = generator.normal(size=(samples, genes))
    for gene in range(1, genes):
        for parent in (gene * generator.random(parents) ** 3).astype(int):
            values[:, gene] += generator.uniform(-0.9, 0.9) * values[:, parent]
        values[:, gene] /= values[:, gene].std()
    return values


def correlation(samples, genes, seed):
    return prepare_matrix(regulated(samples, genes, seed)).correlation()
