"""Designs as users' tables and sample sheets state them."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import edgewise
from edgewise.core.errors import InputError
from edgewise.study.factors import in_order
from edgewise.study.study import open_study
from edgewise.workflow import parse_request, state_design
from tests.comparison.studies import MARKERS, cells_with

PLAIN = {"robust": False}


def table_of(strength, count=400, **columns):
    """A sample for each combination of the columns. `strength` gives a-b from its labels."""
    rng, tables = np.random.default_rng(0), []
    for values in product(*columns.values()):
        labels = dict(zip(columns, values, strict=True))
        cells = cells_with([strength(**labels)], count, rng, 0.01)
        tables.append(pd.DataFrame(cells, columns=list(MARKERS)).assign(**labels))
    return pd.concat(tables, ignore_index=True)


def found(network):
    return network.edges().query("selected").eval("source + target").tolist()


def stated(table, **options):
    request = parse_request({"model": "compare", **PLAIN, **options})
    return [note.text for note in state_design(open_study([table]), request)]


@pytest.fixture(scope="module")
def doses():
    """The link follows the dose, under the drug only."""
    return table_of(
        lambda treatment, dose, donor: 0.12 * np.log10(10 * dose or 1) * (treatment == "drug"),
        treatment=["vehicle", "drug"],
        dose=[100, 0, 1, 10],
        donor=list("wxyz"),
    )


def test_any_column_is_compared_by_with_the_others_held_fixed(doses):
    network = edgewise.compare(doses, between=(0, 100), **PLAIN)
    assert network.estimate.design == (
        "Paired design: 4 donors, each in both dose 0 and 100, with treatment held fixed."
    )
    assert stated(doses, between=(0, 100)) == [network.estimate.design]
    assert network.edges().loc[0, "difference"] == pytest.approx(0.18, abs=0.05)
    within = edgewise.compare(doses, ("0", "100"), by="Dose", where={"treatment": "drug"}, **PLAIN)
    assert within.edges().loc[0, "strength_100"] == pytest.approx(0.36, abs=0.05)


def test_a_trend_follows_the_amounts_and_draws_each_donor(doses):
    network = edgewise.compare(doses, along="dose", where={"treatment": "drug"}, **PLAIN)
    assert found(network) == ["ab"]
    assert network.edges().loc[0, "difference"] == pytest.approx(0.36, abs=0.06)
    change = edgewise.view(network, "change", source="a", target="b")
    assert change.figure.layout["xaxis"]["ticktext"] == ["0", "1", "10", "100"]
    assert change.agreeing == 4


def test_donors_with_slopes_of_their_own_make_no_trend():
    slopes = dict(zip("wxyz", (0.06, 0.05, -0.04, 0.01), strict=True))
    table = table_of(lambda day, donor: slopes[donor] * day, 1500, day=range(8), donor=slopes)
    assert found(edgewise.compare(table, along="day", **PLAIN)) == []


def test_several_values_are_set_against_one_control(doses):
    network = edgewise.compare(doses, control=0, where={"treatment": "drug"}, **PLAIN)
    rows = network.edges().query("source == 'a' and target == 'b'").set_index("comparison")
    assert rows["difference"].to_dict() == pytest.approx(
        {"from dose 0 to 1": 0.12, "from dose 0 to 10": 0.24, "from dose 0 to 100": 0.36}, abs=0.08
    )
    assert len(network.edges()) == 45
    assert "each in dose 0, 1, 10 and 100, with dose 0 as the control" in network.estimate.design


@pytest.mark.parametrize(("in_healthy", "expected"), [(0, ["ab"]), (0.3, [])])
def test_a_change_may_differ_between_groups(in_healthy, expected):
    table = table_of(
        lambda condition, donor: (condition == "stim") * (0.3 if donor < "e" else in_healthy),
        800,
        condition=["ctrl", "stim"],
        donor=list("abcdefgh"),
    )
    table["status"] = np.where(table["donor"] < "e", "patient", "healthy")
    network = edgewise.compare(table, across="status", **PLAIN)
    assert found(network) == expected
    assert "between healthy (4 donors) and patient (4 donors)" in network.estimate.design
    sides = network.pair_table().loc[0, ["change_healthy", "change_patient"]]
    assert sides.tolist() == pytest.approx([in_healthy, 0.3], abs=0.07)


@pytest.mark.parametrize("own_wells", [False, True])
def test_four_doses_in_two_wells_are_two_replicates(own_wells):
    table = table_of(lambda **_: 0, 60, condition=["A", "B"], dose=[0, 1, 10, 100], well=[1, 2])
    if own_wells:
        table["well"] = table.groupby(["condition", "dose", "well"]).ngroup()
    assert "2 samples in A and 2 in B for each dose" in stated(table)[0]


def test_a_barcode_is_no_condition():
    table = table_of(lambda **_: 0, 100, barcode=["x", "y"], dose=[0, 10])
    table["a"] += 2 * (table["barcode"] == "x")
    inspection = edgewise.inspect(table)
    assert inspection.conditions == ["0", "10"]
    assert {column.name: column.role for column in inspection.panel}["barcode"] == "sample"


def test_a_sheets_columns_are_kept_and_take_roles(tmp_path):
    rng, rows = np.random.default_rng(0), []
    for number in range(12):
        sex, treated = "FM"[number % 3 == 0], number < 6
        cells = cells_with([0.3 * (sex == "M")], 500, rng)
        pd.DataFrame(cells, columns=list(MARKERS)).to_csv(tmp_path / f"{number}.csv", index=False)
        rows.append([f"{number}.csv", "BA"[treated], sex, 20 + 3 * number, f"n{number}"])
    sheet = pd.DataFrame(rows, columns=["file", "condition", "Sex", "Age", "Notes"])
    options = {"samples": sheet, **PLAIN}
    assert edgewise.inspect(tmp_path, **options).sheet_roles == {
        "condition": "condition", "Sex": "design", "Age": "ignore", "Notes": "ignore",
    }  # fmt: skip
    assert found(edgewise.compare(tmp_path, ("F", "M"), **options)) == ["ab"]
    assert "along Age" in edgewise.compare(tmp_path, along="age", **options).estimate.design
    assert "Sex" not in edgewise.compare(tmp_path, ignore=["sex"], **options).estimate.design
    batched = edgewise.compare(tmp_path, columns={"Sex": {"role": "batch"}}, **options)
    assert "the 2 batches" in batched.estimate.design


def test_cells_with_no_condition_do_not_make_its_column_ambiguous():
    table = table_of(lambda **_: 0, 60, treatment=["A", "B", None], donor=list("xyz"))
    assert stated(table, between=("A", "B")) == ["Paired design: 3 donors, each in both A and B."]


def test_a_column_that_goes_with_the_comparison_is_named():
    table = table_of(lambda **_: 0, 60, condition=["A", "B"], donor=list("xyz"))
    table["tissue"] = table["condition"].map({"A": "blood", "B": "marrow"})
    assert "tissue changes together with condition" in stated(table)[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"between": (0, 1)}, "dose and day each hold"),
        ({"along": "drug"}, "have no plain order"),
        ({"along": "drug", "order": ["x", "q"]}, "drug is x, y and z"),
        ({"by": "drug"}, "Name two values with between, or the control"),
        ({"by": "dosage"}, "no column “dosage”"),
        ({"by": "genotype"}, "no column “genotype”"),
        ({"by": "dose", "across": "dose"}, "compared already"),
        ({"along": "dose", "between": (0, 1)}, "along goes without"),
    ],
)
def test_a_question_that_the_study_cannot_settle_is_explained(options, message):
    table = table_of(lambda **_: 0, 30, drug=list("xyz"), dose=[0, 1], day=[0, 1])
    with pytest.raises(InputError, match=message):
        stated(table, **options)


@pytest.mark.parametrize(
    "levels",
    [
        ["0", "0.5", "2", "10"],
        ["DMSO", "10 nM", "100nM", "1 µM"],
        ["0", "30 min", "2 h", "1 day"],
        ["D0", "D7", "D14"],
        ["Baseline", "Week 2", "Week 12"],
        ["none", "Low", "mid", "high"],
    ],
)
def test_amounts_are_put_in_order(levels):
    assert in_order(levels[::-1]) == levels
