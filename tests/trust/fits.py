from edgewise.study.summarise.from_cells import prepare_cells, prepare_matrix
from tests.fitting import fit


def fitted(cells, model="sparse", expression=False, **preparation):
    return fit((prepare_matrix if expression else prepare_cells)(cells, **preparation), model)
