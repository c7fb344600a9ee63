import pytest
from hypothesis import given
from hypothesis import strategies as st

from tourney import InputError
from tourney.entrants.spec import Spec, parse_spec

PIECES = [*":,=\"'[] \\/\n", "::", "a", "b-c", "x.py", "label", "1", "C:"]


@pytest.mark.parametrize(
    ("text", "spec"),
    [
        ("most-tiles", Spec("most-tiles")),
        ("high-first: joker = 5, x=a", Spec("high-first", None, {"joker": "5", "x": "a"})),
        ("my dir/é.py", Spec(None, "my dir/é.py")),
        (r"C:\mine\a.py::b:c=1", Spec("b", r"C:\mine\a.py", {"c": "1"})),
        ("a:model=b.py", Spec("a", None, {"model": "b.py"})),
        ('a:label="x, y",n=[1,2]', Spec("a", None, {"label": "x, y", "n": "[1,2]"})),
        ("a:label==1+1", Spec("a", None, {"label": "=1+1"})),
    ],
)
def test_specs(text, spec):
    assert parse_spec(text) == spec


@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_any_text_is_a_spec_that_prints_back_or_a_clear_error(text):
    try:
        spec = parse_spec(text)
    except InputError:
        return
    assert parse_spec(str(spec)) == spec


@given(st.text(max_size=50))
def test_any_value_prints_back(value):
    spec = Spec("a", None, {"key": value, "other": "1"})
    assert parse_spec(str(spec)) == spec
