import numpy as np
import pytest

from world.core.errors import UserError
from world.formats.models import read_model

HEADER = "discount: 1\nvalues: reward\nstates: a b c\nactions: L R\nobservations: a x\n"
PLAIN = HEADER + "T: * identity\nO: * uniform\n"


@pytest.fixture
def read(write):
    return lambda text: read_model(write(text, ".PomDP"))


def dense(model):
    """T, O and the expected R, each by action and state."""
    states, actions = len(model.states), len(model.actions)
    steps, sights = model.transitions, model.sightings
    tables = []
    for sparse, numbers, width in (
        (steps, steps.chances, states),
        (sights, sights.chances, len(model.visible) - 1),
        (steps, steps.chances * model.payoffs, states),
    ):
        table = np.zeros((states * actions, width))
        table[sparse.rows, sparse.columns] = numbers
        tables.append(table.reshape(states, actions, width).swapaxes(0, 1))
    return tables[0], tables[1], tables[2].sum(axis=2)


@pytest.mark.parametrize("seed", range(20))
def test_entries_of_every_form_overwrite_as_in_dense_arrays(read, seed):
    random = np.random.default_rng(seed)
    tables = {"T": np.tile(np.eye(3), (2, 1, 1)), "O": np.full((2, 3, 2), 0.5), "R": np.zeros((2, 3, 3, 2))}
    names = {"T": ("LR", "abc", "abc"), "O": ("LR", "abc", "ax"), "R": ("LR", "abc", "abc", "ax")}
    text = PLAIN
    for letter in random.choice(list("TORR"), 12):
        table = tables[letter]
        named = random.integers(2, 5) if letter == "R" else random.integers(1, 3)
        places = [random.integers(-1, size) for size in table.shape[:named]]
        words = [
            "*" if place < 0 else random.choice([axis[place], str(place)])
            for place, axis in zip(places, names[letter], strict=False)
        ]
        numbers = random.random(table.shape[named:])
        if letter != "R":
            numbers /= numbers.sum(axis=-1, keepdims=True)
        table[tuple(slice(None) if place < 0 else place for place in places)] = numbers
        head = f"{letter}: " + random.choice([":", " : ", "\n:\t"]).join(words)
        if letter != "R" and named == 2 and random.random() < 0.5:
            text += "".join(f"{head}:{column} {number}\n" for column, number in enumerate(numbers))
        else:
            text += f"{head} {' '.join(map(str, numbers.ravel()))} # a comment: with a colon\n"
    payoffs = np.einsum("ast,ato,asto->as", *tables.values())
    for found, expected in zip(dense(read(text)), (tables["T"], tables["O"], payoffs), strict=True):
        assert found == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    ("line", "chances"),
    [
        ("", [1 / 3] * 3),
        ("start: uniform", [1 / 3] * 3),
        ("start:\n0.2 0.8 0", [0.2, 0.8, 0]),
        ("start: 0 1 0", [0, 1, 0]),
        ("start: c", [0, 0, 1]),
        ("start: 1", [0, 1, 0]),
        ("start include: a 2", [0.5, 0, 0.5]),
        ("start exclude : a", [0, 0.5, 0.5]),
    ],
)
def test_starts_and_resets(read, line, chances):
    model = read(f"{HEADER}{line}\nT: * uniform T: R : b reset O: * : * uniform")
    assert model.start_chances == pytest.approx(chances)
    assert dense(model)[0][1] == pytest.approx(np.array([[1 / 3] * 3, chances, [1 / 3] * 3]))


def test_costs_are_negated_and_observations_have_their_own_hidden_states(read):
    model = read(PLAIN.replace("reward", "COST") + "O: * : b 1 0\nR: L : * : * : * 2")
    assert dense(model)[2].tolist() == [[-2] * 3, [0] * 3]
    assert model.hidden[:2] == (("a", "b", "c"), ("a", "c"))
    assert len(model.payoffs) == 6


def test_files_as_they_are_saved(read):
    assert read("\ufeff" + PLAIN.replace("\n", "\r\n\r\n").replace(" ", "\t").strip()) == read(PLAIN)
    assert read(PLAIN.replace("a b c", "a, b, c,").replace("states", "States")) == read(PLAIN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN + "T: L : a : b 0.5", "line 8: T: L : a: the probabilities sum to 1.5, not 1"),
        (PLAIN + "T: R\n1 0 0\n0 1 0\n0 0 0.99", "line 11: T: R : c: the probabilities sum to 0.99"),
        (PLAIN + "O: L : a 1.5 -0.5", "line 8: .* -0.5 is negative"),
        (HEADER + "T: L identity\nO: * uniform", "no entry gives the probabilities of T: R : a"),
        (PLAIN + "T: L : bb : a 1", "line 8: unknown state 'bb'; did you mean 'b'"),
        (PLAIN + "T: L : 3 : a 1", "line 8: there is no state 3"),
        (PLAIN + "T: L : a\n0,5 0,5 0", "line 9: '0,5' is not a number"),
        (PLAIN + "R: L : a : * : * nan", "line 8: 'nan' is not a number"),
        (PLAIN + "T: L : a 1 0", "line 8: 3 numbers are needed here, not 2"),
        (PLAIN + "R: L 1", "line 8: the entry should read 'R: action : state : state : observation'"),
        (PLAIN + "T: L :", "line 8: the entry should read"),
        (PLAIN + "start: 0.5 0.4 0", "line 8: start: the probabilities sum to 0.9"),
        (PLAIN + "start exclude: a b c", "no state is left"),
        (PLAIN + "states: 4", "line 8: 'states' is given twice"),
        (
            PLAIN.replace("discount", "dicsount"),
            "line 1: unknown keyword 'dicsount'; did you mean 'discount'",
        ),
        (PLAIN.replace("discount: 1", "discount: 1.1"), "line 1: the discount should be from 0 to 1"),
        (PLAIN.replace("a b c", "a b a"), "line 3: the state 'a' is listed twice"),
        (PLAIN.replace("a b c", "1000000000"), "line 3: there are more states than the limit"),
        ("a title\n" + PLAIN, "line 1: a keyword and a colon should come first"),
        ("# nothing", "there is no 'discount:' line"),
    ],
)
def test_mistakes_name_their_line(read, text, message):
    with pytest.raises(UserError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("spelling", "standard"),
    [
        ("R: L : a : * : * - 5", "R: L : a : * : * -5"),
        ("R: L : a : * : * +\n.5", "R: L : a : * : * 0.5"),
        ("R: L : a : * : *-5", "R: L : a : * : * -5"),
        ("R: L : a : * : *- 5e-1", "R: L : a : * : * -0.5"),
        ("R:L:a:*:*5", "R: L : a : * : * 5"),
        ("R: L : a : a\n- 1 - 2", "R: L : a : a\n-1 -2"),
        ("R: L : a : * : * : -5\nR: R : b : * : x : 2", "R: L : a : * : * -5\nR: R : b : * : x 2"),
        ("T: L : a : a : 0.25\nT: L : a : c : 0.75", "T: L : a\n0.25 0 0.75"),
        ("O: L : a : a : 1\nO: L : a : x : 0", "O: L : a\n1 0"),
        ("start: a c", "start: 0.5 0 0.5"),
        ("start: a b c", "start: uniform"),
    ],
)
def test_other_writers_spellings_mean_the_standard_ones(read, spelling, standard):
    model, expected = read(PLAIN + spelling), read(PLAIN + standard)
    for table, wanted in zip(dense(model), dense(expected), strict=True):
        assert np.array_equal(table, wanted)
    assert np.array_equal(model.start_chances, expected.start_chances)


def test_a_mistyped_name_in_a_list_of_starts_is_named(read):
    with pytest.raises(UserError, match="line 8: unknown state 'aa'"):
        read(PLAIN + "start: aa c")
