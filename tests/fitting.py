"""Fits a model to an array of cells, or to prepared ones."""

import numpy as np

from edgewise.core.progress import silent
from edgewise.models.fitting import fit_network
from edgewise.models.registry import get_model
from edgewise.study.summarise.from_cells import prepare_cells


def fit(cells, name="sparse", progress=silent, **options):
    prepared = prepare_cells(cells) if isinstance(cells, np.ndarray) else cells
    model = get_model(name)
    return fit_network(prepared, model, model.options(**options), progress)
