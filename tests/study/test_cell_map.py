import numpy as np
from scipy.spatial import cKDTree

from edgewise.stats.clustering.embedding import hexagons
from edgewise.study.cell_map import map_cells
from edgewise.study.recipe import Recipe
from edgewise.study.study import open_study
from tests.study.test_populations import blood, prepared


def test_each_point_goes_to_the_nearest_hexagon():
    places = np.random.default_rng(0).random((5000, 2))
    centres, bins = hexagons(places, 0.1)
    assert (cKDTree(centres).query(places)[1] == bins).all()
    assert np.allclose(cKDTree(centres).query(centres, 2)[0][:, 1], 0.1)


def test_the_map_parts_the_types_and_shows_no_single_cell():
    mapped = map_cells(open_study(blood(400)[0]), Recipe())
    counts = [sum(each.samples.values()) for each in mapped.bins]
    assert min(counts) >= 5
    assert sum(counts) > 350
    bright = [each.levels[mapped.markers.index("CD19")] > 50 for each in mapped.bins]
    assert any(bright)
    assert bright == [each.population == "B cells" for each in mapped.bins]


def test_type_markers_that_are_adjusted_for_still_tell_the_types_apart():
    summary = prepared(blood()[0], adjust=["CD3", "CD4", "CD8", "CD19"])
    assert {each.name for each in summary.populations} == {"B cells", "CD4 T cells", "CD8 T cells"}
