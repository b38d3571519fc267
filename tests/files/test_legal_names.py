import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from knn_desktop.files.atomic import legal_name


@pytest.mark.parametrize(
    ("name", "legal"),
    [
        ("1. Which fish?.knn", "1. Which fish.knn"),
        ('Units: "kg" <b> a/b\\c|d*.csv', "Units - kg b a-b-c-d.csv"),
        ("two\r\nlines.knn", "two lines.knn"),
        ("con.knn", "_con.knn"),
        ("LPT1 .v2.csv", "_LPT1 .v2.csv"),
        ("And so on....knn", "And so on.knn"),
        ("ends. ", "ends"),
        (".hidden.csv", "hidden.csv"),
        ("???.knn", "Untitled.knn"),
        ("bad \udcff byte.csv", "bad  byte.csv"),
    ],
)
def test_an_illegal_name_is_mended(name, legal):
    assert legal_name(name) == legal


@pytest.mark.parametrize("name", ["hw.v2 (final), #3 & 4.knn", "größe 鱼.csv", "console.csv", "con map.png"])
def test_a_legal_name_stays(name):
    assert legal_name(name) == name


def test_a_long_name_keeps_its_start_and_its_end(tmp_path):
    name = legal_name("鱼" * 200 + " report.html")
    (tmp_path / name).touch()
    assert name.startswith("鱼鱼") and name.endswith("鱼 report.html")


@given(st.text('ab. ?:/\\"\n\0鱼', max_size=300))
def test_any_title_gives_a_legal_name_with_its_ending(title):
    name = legal_name(f"{title}.knn")
    assert re.fullmatch(r'[^. ][^\0-\x1f<>:"/\\|?*]*\.knn', name) and len(name.encode()) < 130
