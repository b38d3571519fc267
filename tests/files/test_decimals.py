import random
import re

import numpy as np
import pytest

from knn_desktop.files.decimals import parse_decimals
from knn_desktop.files.spans import Spans


def parsed(texts, mark="."):
    return parse_decimals(Spans.of([*map(str, texts)]), mark)[0]


@pytest.mark.parametrize("most_digits", [6, 15, 18, 19])
def test_decimals_are_the_floats_that_python_gives(most_digits):
    draw, texts = random.Random(most_digits), []
    for _ in range(30_000):
        digits = "".join(draw.choices("0123456789", k=draw.randint(most_digits - 3, most_digits)))
        at = draw.randint(0, len(digits))
        texts.append(draw.choice(["", "-"]) + digits[:at] + "." + digits[at:])
    numbers, expected = parsed(texts), np.array([*map(float, texts)])
    called = ~np.isnan(numbers)
    assert called.mean() > 0.98
    assert numbers[called].tobytes() == expected[called].tobytes()


def test_a_tie_between_two_floats_is_left_to_python():
    assert np.isnan(parsed([2**53 + 1, f"{2**52}.5"])).all()


def test_anything_but_a_plain_decimal_is_nan():
    draw = random.Random(1)
    texts = ["".join(draw.choices("019-,.e é", k=draw.randint(0, 4))) for _ in range(5000)] + ["9" * 30]
    plain = re.compile(r"-?(\d{1,9},?\d{0,9}|,\d+)")
    expected = [float(text.replace(",", ".")) if plain.fullmatch(text) else np.nan for text in texts]
    np.testing.assert_array_equal(parsed(texts, ","), expected)
    assert np.isnan(parsed(["", "NA"])).all()


@pytest.mark.parametrize("spelling", ["{:.18e}", "{:.16e}", "{:.6E}", "{!r}"])
def test_exponents_as_programs_print_them_give_the_floats_that_python_gives(spelling):
    draw = random.Random(3)
    texts = [spelling.format(draw.gauss(0, 1) * 10.0 ** draw.randint(-9, 9)) for _ in range(30_000)]
    numbers, expected = parsed(texts), np.array([*map(float, texts)])
    called = ~np.isnan(numbers)
    assert called.mean() > 0.6
    assert numbers[called].tobytes() == expected[called].tobytes()


def test_what_only_looks_like_an_exponent_is_nan():
    assert np.isnan(parsed(["e-05", "1e-5x", "1e+-5", "1e005", "-e+01", "1e-01e-01", "1e-99", "eel 1"])).all()
