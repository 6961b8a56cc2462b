"""Options that will not do are refused in the words of a form."""

import pytest

from edgewise.core.errors import InputError
from edgewise.workflow import parse_request


@pytest.mark.parametrize(
    ("options", "sentence"),
    [
        ({"effort": 21}, '"effort" (Longest run) must be at most 20, not 21.'),
        ({"most_variable": "many"}, '"most_variable" must be a whole number, not "many".'),
        ({"most_variable": "1,5"}, '"most_variable" must be a whole number, not "1,5".'),
        ({"populations": "all"}, '"populations" must be one of auto and none, not "all".'),
        (
            {"model": "causal", "targets": [["drug"]]},
            'Entry 1 of "targets" (Expected targets) needs two values, and has fewer.',
        ),
        (
            {"columns": {"CD3": {"cofactor": 2e9}}},
            '"cofactor" in "CD3" in "columns" must be at most 1,000,000,000, not 2000000000.0.',
        ),
        (
            {"ranges": {"CD3": {"low": 2, "high": 1}}},
            '"CD3" in "ranges": low must not be above high.',
        ),
    ],
)
def test_a_refusal_names_the_option_and_what_it_takes(options, sentence):
    with pytest.raises(InputError) as refusal:
        parse_request(options)
    assert str(refusal.value) == sentence


def test_thousands_may_be_grouped():
    request = parse_request({"model": "hill-climb", "edges": "1,000", "cofactor": "6,000.5"})
    assert (request.options, request.recipe.cofactor) == ({"edges": 1000}, 6000.5)
