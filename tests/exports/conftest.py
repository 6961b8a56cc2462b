import pytest

import edgewise
from edgewise.examples import blood
from tests.page_vectors import FITS, fitted


@pytest.fixture(scope="session")
def pathway():
    return fitted(*FITS["graph posterior"])


@pytest.fixture(scope="session")
def populations():
    cells = blood.simulate().rename(columns={"type": "population"})
    return edgewise.fit(cells.drop(columns=list(blood.SURFACE)))
