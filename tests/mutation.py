"""Hypothesis strategies that damage a valid text a little, and the test of what may come of it."""

import re
from contextlib import contextmanager

from hypothesis import strategies as st

from world.core.errors import UserError

NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
TOKEN = re.compile(rf"{NUMBER.pattern}|\w+|.", re.DOTALL)

NUMBERS = ["0", "1", "2", "-1", "7", "0.5", "0.01", "1e-9", "1e-320", "1e7", "1e308", "9" * 400, "nan", "inf"]
WORDS = ["true", "é", "İ", "x" * 300, "a.b", "*", "²", "٣", "\\n", "\\u0000", "\\ud800"]
MARKS = [*"\n\t ,;:.=-+*/#\"'[]{}()<|\\\0\x1b\x0c\xa0\u2028"]
VALUES = ["[]", "{}", '""', "[[]]", "[1]", '"1"', "null", "false", "1979-05-27", "{ a = 1 }"]


@st.composite
def mutated(draw, sample):
    """One to three edits. Most keep the syntax, so as to get past the first checks."""
    text = sample
    # Hypothesis favours the first of a range, and these should fall anywhere.
    random = draw(st.randoms(use_true_random=True))
    for _ in range(random.choice([1, 1, 2, 3])):
        text = random.choice(EDITS)(text or " ", random)
    return text


def _replace(pattern, text, random, choices):
    found = random.choice([*re.finditer(pattern, text)] or [TOKEN.match(text)])
    return text[: found.start()] + random.choice(choices) + text[found.end() :]


def _change_number(text, random):
    return _replace(NUMBER, text, random, random.choice([NUMBERS, NUMBER.findall(text) or NUMBERS]))


def _change_word(text, random):
    word = r"[A-Za-z]\w*"
    return _replace(word, text, random, random.choice([WORDS, re.findall(word, text) or WORDS]))


def _change_value(text, random):
    return _replace(r'\[[^\[\]]*\]|\{[^{}]*\}|"[^"]*"|\d[\d.]*', text, random, VALUES)


def _change_token(text, random):
    return _replace(TOKEN, text, random, random.choice([[""], MARKS, TOKEN.findall(text)]))


def _insert(text, random):
    at = random.randint(0, len(text))
    return text[:at] + random.choice(random.choice([MARKS, WORDS, NUMBERS])) + text[at:]


def _change_lines(text, random):
    lines = text.splitlines(keepends=True)
    line = lines.pop(random.randrange(len(lines)))
    for _ in range(random.choice([0, 0, 1, 2])):
        lines.insert(random.randint(0, len(lines)), line)
    return "".join(lines)


def _cut_short(text, random):
    return text[: random.randrange(len(text))]


EDITS = [
    *[_change_number] * 4,
    *[_change_word, _change_lines] * 2,
    _change_value,
    _change_token,
    _insert,
    _cut_short,
]


@contextmanager
def only_clear_errors(*names):
    """What is inside either works or raises a UserError of one line, which holds one of `names`."""
    try:
        yield
    except UserError as error:
        message = str(error)
        assert message.isprintable(), message
        assert any(str(name) in message for name in names), message
