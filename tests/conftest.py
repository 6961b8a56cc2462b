from pathlib import Path

import pandas as pd
import pytest
from hypothesis import settings

from edgewise.study.summarise.from_cells import prepare_cells

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared():
    if not SHARED_DATA.exists():
        pytest.skip("the real data in ../shared/data is not here")
    return SHARED_DATA


@pytest.fixture(scope="session")
def sachs_table(shared):
    """All 7466 cells as ln(x + 10), with nine condition indicators."""
    return shared / "sachs" / "sachs.2005.continuous.discrete.experimental.mixed.maximum.2.txt"


@pytest.fixture(scope="session")
def sachs_consensus(shared):
    return shared / "sachs" / "sachs.2005.ground.truth.graph.txt"


@pytest.fixture(scope="session")
def sachs_baseline(sachs_table):
    """The 853 baseline cells, prepared."""
    cells = pd.read_csv(sachs_table, sep="\t").iloc[:853, :11]
    return prepare_cells(cells.to_numpy(), list(cells.columns))
