"""Tables as other programs write them give the network of the clean table, or one question."""

import numpy as np
import pandas as pd
import pytest

import edgewise
from edgewise.study.detect.file_names import guess_labels
from tests.study.making import cells, check, inspected, prepared, roles, saved

MARKERS = ["CD3", "CD4", "pERK", "pAKT"]
SAMPLES = [f"{group}_{number}" for group in ("ctrl", "drug") for number in range(1, 6)]
GENES = [f"ENSG{number:011}" for number in range(120)]
WORDS = ["glucose", "lactate", "urea", "alanine", "citrate", "taurine", "creatinine", "serine"]


def counts(seed=0):
    random = np.random.default_rng(seed)
    levels = np.exp(random.normal(6, 1.5, (len(GENES), 1)) + random.normal(0, 0.3, (120, 10)))
    return pd.DataFrame(levels.round() + 1, pd.Index(GENES, name="gene"), SAMPLES)


def intensities(seed=0):
    return np.exp(cells(200, MARKERS, seed) + 5)


def either_way_round():
    tissues = ["liver", "heart", "brain", "kidney", "lung", "spleen"]
    return pd.DataFrame(np.random.default_rng(0).normal(5, 1, (8, 6)), WORDS, tissues)


def assert_same(data, clean, **recipe):
    found, expected = prepared(data, **recipe), prepared(clean)
    assert found.markers == expected.markers
    np.testing.assert_allclose(found.correlation(), expected.correlation(), atol=1e-6)


@pytest.mark.parametrize(
    "beside",
    [
        lambda c: (c / c.sum() * 1e6).div(np.arange(1, 121), axis=0).add_suffix("_fpkm"),
        lambda c: (counts(1) % 20).add_prefix("Peptides "),
        lambda c: (1 / counts(1)).add_suffix(".Detection Pval"),
        lambda c: pd.DataFrame({"baseMean": c.mean(axis=1), "padj": 1 / counts(1)["ctrl_1"]}),
        lambda c: pd.DataFrame({"Anything": np.arange(120) * 7919 % 1000 + 500.0}, c.index),
    ],
    ids=["second unit", "peptides", "p-values", "test results", "unnamed annotation"],
)
def test_annotation_is_not_taken_for_samples(beside):
    assert_same(pd.concat([counts(), beside(counts())], axis=1), counts())


def test_conditions_are_not_taken_for_units():
    assert inspected(counts()).kept == 10
    assert not {"measure", "question"} & {each.kind for each in inspected(counts()).checks}


def test_two_measures_that_disagree_need_an_answer():
    both = pd.concat([counts().add_prefix("Intensity "), counts(1).add_prefix("LFQ ")], axis=1)
    with pytest.raises(edgewise.InputError, match="--measure Intensity or --measure LFQ"):
        edgewise.fit(both)
    _, second = check(inspected(both), "question").remedies
    assert second.recipe.measure == "LFQ"
    assert second.preview[0] == ["", "ctrl_1", "ctrl_2", "ctrl_3"]
    assert_same(both, counts(1), measure="lfq")
    assert inspected(both, measure="all").kept == 20
    assert "Intensity, LFQ" in check(inspected(both, measure="TPM"), "unknown-measure").text


@pytest.mark.parametrize("scale", [lambda c: c * 1e4, lambda c: np.log2(c) + 20])
def test_zeros_far_below_all_other_values_are_missing(scale):
    gaps = np.random.default_rng(0).random((120, 10)) < 0.02
    assert_same(scale(counts()).mask(gaps, 0), scale(counts()).mask(gaps))


def test_zero_counts_are_measured():
    kinds = [each.kind for each in inspected(counts() // 50).checks]
    assert "zeros" not in kinds


def test_tables_the_other_way_round():
    assert_same(counts().reset_index()[[*SAMPLES, "gene"]], counts())
    assert_same(intensities().T.add_prefix("x"), intensities())
    numbered = counts().set_axis(pd.Index(np.arange(120) * 37 + 11, name="id"))
    assert inspected(numbered).markers[:2] == ["11", "48"]
    short = counts().head(12).set_axis([f"P0{number}637" for number in range(12)])
    assert len(inspected(short.rename_axis("Protein")).markers) == 12


def test_a_frames_unnamed_index_may_hold_numeric_gene_ids():
    ids = np.arange(1, 121) * 977
    assert inspected(counts().set_axis(ids)).markers == list(map(str, ids))
    drawn = intensities().set_axis(np.arange(200) * 977)
    assert_same(drawn, intensities())


def test_samples_whose_genes_have_no_names_need_an_answer():
    nameless = counts().reset_index(drop=True)
    with pytest.raises(edgewise.InputError, match="either way round"):
        prepared(nameless)
    assert len(inspected(nameless, layout="genes-in-rows").markers) == len(GENES)


def test_an_axis_named_twice_is_a_position():
    places = np.random.default_rng(0).uniform(0, 999, (200, 2))
    placed = intensities().join(pd.DataFrame(places, columns=["x:x", "y:y"]))
    assert inspected(placed).markers == MARKERS


def test_small_counts_are_not_taken_for_transformed_values():
    sparse = pd.DataFrame(np.random.default_rng(0).poisson(0.5, (300, 4)), columns=MARKERS)
    assert {column.scale for column in inspected(sparse).panel} == {"asinh"}


def test_a_table_that_reads_either_way_needs_an_answer():
    table = either_way_round()
    with pytest.raises(edgewise.InputError, match=r"--layout cells .* or --layout genes-in-rows"):
        edgewise.fit(table)
    columns, rows = check(inspected(table), "question").remedies
    assert edgewise.inspect(table, recipe=columns.recipe).markers == list(table.columns)
    assert edgewise.inspect(table, recipe=rows.recipe).markers == WORDS
    assert rows.preview[0][1:] == WORDS[:3]


@pytest.mark.parametrize(
    "header", ["{part}: {marker} {statistic}", "{part}_Intensity_{statistic}Intensity_{marker}"]
)
def test_one_statistic_of_each_marker_is_used(header):
    kinds = [(part, word) for part in ("Cell", "Nucleus") for word in ("Mean", "Max", "Std")]
    table = pd.concat(
        [
            intensities(seed).set_axis(
                [header.format(part=part, statistic=word, marker=m) for m in MARKERS], axis=1
            )
            for seed, (part, word) in enumerate(kinds)
        ],
        axis=1,
    ).join(cells(200, ["Centroid X µm", "Centroid Y µm", "Solidity", "Some texture"], 9))
    assert_same(table, intensities())


def test_the_nucleus_or_the_cytoplasm_needs_an_answer():
    table = intensities().add_suffix("_nuc_mean").join(intensities(1).add_suffix("_cyto_mean"))
    assert [r.label for r in check(inspected(table), "question").remedies] == [
        "nuc mean",
        "cyto mean",
    ]
    assert_same(table, intensities(1), measure="cyto mean")


def test_total_protein_is_a_marker_of_its_own():
    names = ["ERK", "AKT", "total ERK", "total AKT"]
    assert inspected(cells(200, names)).markers == names


def test_one_image_is_one_sample_and_its_dapi_is_dna():
    image = intensities().join(cells(200, ["X_centroid", "Y_centroid", "DAPI"], 1))
    image.loc[100:, MARKERS] *= 20
    inspection = inspected(image, populations="none")
    assert len(inspection.samples) == 1
    assert roles(inspection)["DAPI"] == "adjust"


def test_an_images_other_tables_are_joined_or_left_out(tmp_path):
    objects = pd.DataFrame({"Object": np.arange(1, 201)})
    folders = {
        "intensities": objects.join(intensities()),
        "regionprops": objects.join(np.exp(cells(200, ["area", "eccentricity"], 1))),
        "neighbors": pd.concat([objects] * 5).assign(Neighbor=np.arange(1000) % 97, Distance=2.5),
    }
    for folder, frame in folders.items():
        (tmp_path / folder).mkdir()
        saved(tmp_path / folder, image=frame)
    inspection = inspected(tmp_path)
    assert (inspection.markers, inspection.size_columns) == (MARKERS, ["area"])


@pytest.mark.parametrize("header", [False, True])
def test_a_count_file_for_each_sample(tmp_path, header):
    for number, (sample, own) in enumerate(counts().items()):
        (tmp_path / sample).mkdir()
        lengths = np.arange(500, 620)
        frame = pd.DataFrame({"Length": lengths, "TPM": own / lengths / (number + 1), "Reads": own})
        (frame if header else own).to_csv(tmp_path / sample / "quant.sf", sep="\t", header=header)
    assert_same(tmp_path, counts())
    assert inspected(tmp_path, skip=["drug_1"]).kept == 9


@pytest.mark.parametrize("names", [("Sample", "Assay", "NPX"), ("who", "what", "x")])
def test_a_long_table(names):
    wide = intensities().set_axis([f"S{number}" for number in range(200)])
    long = wide.stack().rename_axis(names[:2]).rename(names[2]).reset_index()
    assert_same(long, intensities())


def test_a_long_tables_other_columns_may_have_gaps():
    long = intensities().rename_axis("Sample").melt(ignore_index=False, var_name="Assay")
    limits = long["Assay"].map(dict(zip(MARKERS, [0.1, 0.2, 0.3, 0.4], strict=True)))
    assert_same(long.assign(Floor=np.r_[np.nan, limits[1:]]), intensities())


def test_counts_with_points_between_thousands_are_not_taken_for_decimals(tmp_path):
    grouped = counts().map(lambda count: f"{count:,.0f}".replace(",", "."))
    grouped.to_csv(tmp_path / "counts.csv")
    with pytest.raises(edgewise.InputError, match="decimal or a number in the thousands"):
        edgewise.inspect(tmp_path)


def test_samples_in_conditions_are_no_long_table():
    design = pd.MultiIndex.from_product([list("abcdefgh"), WORDS], names=["donor", "stimulus"])
    found = roles(inspected(intensities().head(64).set_axis(design)))
    assert list(found) == ["donor", "stimulus", *MARKERS]


def test_the_panel_sheet_outranks_the_channels_names():
    table = np.exp(cells(200, ["7-AAD", "FITC-A", "PE-A", "APC-A", "BV421-A"]))
    panel = pd.DataFrame({"channel": table.columns, "marker": ["CD69", "a", "b", "NA", "Hoechst"]})
    inspection = inspected(table, {"panel": panel})
    assert (inspection.markers, inspection.size_columns) == (["CD69", "a", "b"], ["Hoechst"])


@pytest.mark.parametrize(
    "typed",
    [
        lambda rows: ["file,condition,donor", *rows, rows[-1]],
        lambda rows: ["file,condition,donor", *(r[:-2] if "stim" in r else r for r in rows)],
        lambda rows: ["File,Design,", ",condition,donor", *rows],
        lambda rows: ["file,condition,Buffy", *rows],
        lambda rows: ["Acquisition,condition,donor", *(r.replace(".csv", "") for r in rows)],
    ],
    ids=["repeated row", "blank below", "two headers", "donor by values", "files by values"],
)
def test_sample_sheets_as_typed(tmp_path, typed):
    saved(tmp_path, **{f"tube{number}": intensities(number) for number in range(6)})
    rows = [f"tube{n}.csv,{('ref', 'stim')[n % 2]},H{n // 2}" for n in range(6)]
    (tmp_path / "sheet.csv").write_text("\n".join(typed(rows)))
    found = [f"{row.file},{row.condition},{row.donor}" for row in inspected(tmp_path).sheet]
    assert found == rows


def test_a_side_file_that_could_be_either_needs_an_answer(tmp_path):
    saved(tmp_path, cells=intensities())
    (tmp_path / "side.csv").write_text("old,new\nCD3,T\nCD4,Th\npERK,MAPK1\npAKT,AKT1")
    with pytest.raises(edgewise.InputError, match=r"--side-files side\.csv=panel"):
        edgewise.fit(tmp_path)
    panel, _, unused = check(inspected(tmp_path), "question").remedies
    assert edgewise.inspect(tmp_path, recipe=panel.recipe).markers == ["T", "Th", "MAPK1", "AKT1"]
    assert edgewise.inspect(tmp_path, recipe=unused.recipe).markers == MARKERS


@pytest.mark.parametrize("odd", ["rerun of tube 7.fcs", "test_x.fcs"])
@pytest.mark.parametrize("donor", ["donor", "HC"])
def test_one_oddly_named_file_spoils_no_other(odd, donor):
    files = [f"{donor}{n}_{condition}.fcs" for n in (1, 2, 3) for condition in ("ref", "stim")]
    *guesses, last = guess_labels([*files, odd])
    assert guesses == guess_labels(files)
    assert (guesses[1]["donor"], guesses[1]["condition"]) == (f"{donor}1", "stim")
    assert "donor" not in last
