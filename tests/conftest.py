from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers

from edgewise.examples.sachs import EXAMPLE as SACHS
from edgewise.study.summarise.from_cells import prepare_cells

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")
# Hypothesis also draws on the literals of whichever modules a worker happens to have imported.
providers._get_local_constants = lambda: providers._local_constants

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared():
    if not SHARED_DATA.exists():
        pytest.skip("the real data in ../shared/data is not here")
    return SHARED_DATA


@pytest.fixture(scope="session")
def sachs_table(tmp_path_factory):
    """The bundled example as published: 7466 cells as ln(x + 10), and nine condition indicators."""
    folder = tmp_path_factory.mktemp("sachs")
    cells = pd.read_csv(*SACHS.write(folder))
    conditions = cells.pop("condition")
    names = [condition.split("+")[-1] for condition in conditions.unique()]
    table = np.log(cells + 10).round(4).join(conditions.str.get_dummies("+")[names])
    table.to_csv(folder / "sachs.txt", sep="\t", index=False)
    return folder / "sachs.txt"


@pytest.fixture(scope="session")
def sachs_consensus():
    """Its (source, target) arcs."""
    return SACHS.reference.pairs


@pytest.fixture(scope="session")
def sachs_baseline(sachs_table):
    """The 853 baseline cells, prepared."""
    cells = pd.read_csv(sachs_table, sep="\t").iloc[:853, :11]
    return prepare_cells(cells.to_numpy(), list(cells.columns))
