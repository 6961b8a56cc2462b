from edgewise.study.summarise.from_cells import prepare_cells
from tests.fitting import fit


def fitted(cells, model="sparse", **preparation):
    return fit(prepare_cells(cells, **preparation), model)
