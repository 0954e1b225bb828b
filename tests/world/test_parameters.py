import pytest

from world.core.errors import UserError
from world.parameters import Parameter, check_values, show

DECLARED = [
    Parameter("a.number", 1.0, "", "m", 0, 2),
    Parameter("a.whole", 1, "", "", 0, 9),
    Parameter("a.switch", True, ""),
    Parameter("a.choice", "left", "", choices=("left", "right")),
    Parameter("a.list", (), "", "", -5, 5),
    Parameter("a.period", 0.1, "", "s", 0.1, 2, step=0.1),
]


@pytest.mark.parametrize(
    ("key", "given", "expected"),
    [
        ("a.number", " .5", 0.5),
        ("a.number", 2, 2.0),
        ("a.whole", "3.0", 3),
        ("a.switch", "False", False),
        ("a.choice", "RIGHT", "right"),
        ("a.list", "[1, -2.5]", (1.0, -2.5)),
        ("a.list", 3, (3.0,)),
        ("a.list", [], ()),
        ("a.period", 0.3, 0.3),
    ],
)
def test_values_are_taken_as_typed_and_shown_so(key, given, expected):
    value = check_values({key: given}, DECLARED)[key]
    assert value == expected and type(value) is type(expected)
    assert check_values({key: show(value)}, DECLARED)[key] == expected


@pytest.mark.parametrize(
    ("key", "given", "message"),
    [
        ("a.numbr", 1, "unknown key 'a.numbr'; did you mean 'a.number'"),
        ("whole", 1, "did you mean 'a.whole'"),
        ("a.number", float("nan"), "a.number: should be a finite number"),
        ("a.number", 2.5, r"2.5 is out of range \(0 to 2 m\)"),
        ("a.number", True, "should be a number"),
        ("a.number", "1,5", "should be a number"),
        ("a.whole", 1.5, "should be a whole number"),
        ("a.switch", "maybe", "should be true or false"),
        ("a.choice", "lfet", "did you mean 'left'"),
        ("a.list", [1, 6], "6 is out of range"),
        ("a.period", 0.25, "not a multiple of 0.1 s"),
    ],
)
def test_bad_values_are_refused(key, given, message):
    with pytest.raises(UserError, match=message):
        check_values({key: given}, DECLARED)
