import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surrobench.errors import InputError
from surrobench.inputs.limit import Limit, parse_limits


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("stress<=350", Limit("stress", 350, True)),
        (" life >= 1e5 ", Limit("life", 1e5, False)),
        ("max stress (MPa) ≤ -2.5", Limit("max stress (MPa)", -2.5, True)),
        ("P(x>1)<0.1", Limit("P(x>1)", 0.1, True)),
    ],
)
def test_reading(text, limit):
    assert parse_limits(text) == parse_limits([text, limit]) == (limit,)


def test_the_margin_is_negative_where_it_fails():
    upper, lower = parse_limits(["y<=2", "y>=2"])
    assert upper.margin(np.array([1, 3])).tolist() == [1, -1]
    assert lower.margin(np.array([1, 3])).tolist() == [-1, 1]


@settings(derandomize=True, max_examples=50)
@given(st.decimals(-1e6, 1e6, places=6), st.booleans())
def test_it_reads_what_it_writes(bound, is_upper):
    limit = Limit("a b", float(bound), is_upper)
    assert parse_limits(str(limit)) == (limit,)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("stress", "what must hold"),
        ("stress=350", "what must hold"),
        ("stress=<350", "what must hold"),
        ("<=350", "what must hold"),
        ("stress<=high", "end in a number, not 'high'"),
        ("stress<=nan", "end in a number"),
        ("stres<=350", "did you mean 'stress'"),
        ("1<stress<=350", "two limits"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=message):
        parse_limits(text, ["stress"])
