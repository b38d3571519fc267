import csv
import io
import random

import pytest

from knn_desktop.files.grid import Block
from knn_desktop.files.simple_cells import cut_simple_cells
from knn_desktop.files.spans import Spans

PIECES = ["a", "é", "1", " ", ",", ",", "\n", "\r\n", "\r", '"', '"b"', ',"c,d",', '""', "\0"]


def cut(text):
    if found := cut_simple_cells(text, ","):
        return [row.cells for row in Block(*found, lines=found[1], done=1).rows()]
    return None


def test_the_cells_are_those_of_the_csv_module():
    draw, answered = random.Random(1), 0
    for _ in range(6000):
        text = "".join(draw.choices(PIECES, k=draw.randint(1, 9)))
        if (rows := cut(text)) is not None:
            expected = csv.reader(io.StringIO(text, newline=""), strict=True, skipinitialspace=True)
            assert rows == [row or [""] for row in expected], text
            answered += 1
    assert answered > 2000


@pytest.mark.parametrize("text", ['"a""b",c', '"a\nb",c', '5" nail,c', '"a" ,b', '"a,b'])
def test_other_quotes_are_left_to_the_csv_module(text):
    assert cut(text) is None


@pytest.mark.parametrize("texts", [[], [""], ["a", "", "鮭"], ["one\ntwo", "é\n", "\0"]])
def test_spans_give_their_texts_back(texts):
    assert Spans.of(texts).texts() == texts
    assert Spans.of(texts)[::-1].texts() == texts[::-1]
