import pytest

from knn_desktop import InputError

MEASURES = [1.5 * row + 0.25 for row in range(12)]
COUNTING = list(range(1, 13))
WORDS = [f"{letter}{letter}x" for letter in "abcdefghijkl"]
PETS = ["cat", "dog"] * 6


def text_of(**columns):
    return " / ".join(",".join(map(str, row)) for row in [columns, *zip(*columns.values(), strict=True)])


@pytest.mark.parametrize(
    ("columns", "target", "has_classes"),
    [
        ({"a": PETS, "Species": PETS, "b": PETS}, "Species", True),
        ({"survived": [0, 1] * 6, "class": PETS, "fare": MEASURES}, "survived", True),
        ({"species": PETS, "a": MEASURES, "class": PETS}, "class", True),
        ({"a": PETS, "b": MEASURES, "c": [1, 2, 3] * 4}, "c", True),
        ({"a": [1, 2, 3] * 4, "b": MEASURES, "c": MEASURES}, "a", True),
        ({"id": COUNTING, "a": PETS, "b": MEASURES}, "a", True),
        ({"a": MEASURES, "b": MEASURES, "c": [n * n for n in COUNTING]}, "c", False),
        ({"a": MEASURES, "target": MEASURES, "c": PETS}, "target", False),
        ({"y": MEASURES, "x1": MEASURES, "x2": MEASURES}, "y", False),
        ({"x": [1, 2, 3] * 4, "y": MEASURES}, "y", False),
        ({"a": MEASURES, "b": MEASURES, "year": [2030, 2031] * 6}, "b", False),
        ({"x": [0, 1, 2] * 4, "y": [0, 1] * 6, "c": WORDS}, "c", True),
        ({"x": COUNTING, "y": MEASURES, "label": COUNTING}, "label", True),
        ({"x": [2, 2, 5], "t": [10, 20, 90]}, "t", False),
        ({"x": MEASURES, "y": MEASURES, "class": [""] * 12}, "class", True),
        ({"a": MEASURES}, None, False),
        ({"name": WORDS, "height": MEASURES}, None, False),
    ],
)
def test_the_target_is_what_a_person_would_choose(table, columns, target, has_classes):
    data = table(text_of(**columns))
    assert (data.target, data.has_classes) == (target, has_classes)
    assert data.attributes


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("n", COUNTING, "id"),
        ("n", COUNTING[::-1], "id"),
        ("n", WORDS, "id"),
        ("userID", [7, 9, 30] * 4, "id"),
        ("Sample Number", [1, 2, 3] * 4, "id"),
        ("Unnamed: 0", [n * n for n in COUNTING], "id"),
        ("Comments", PETS, "id"),
        ("mass", [n * n for n in COUNTING], "numeric"),
        ("atomic number", [n * n for n in COUNTING], "numeric"),
        ("ID", MEASURES, "numeric"),
        ("island name", PETS, "nominal"),
    ],
)
def test_ids_are_told_from_attributes(table, name, cells, kind):
    assert table(text_of(a=MEASURES, **{name: cells}, b=MEASURES, species=PETS))[name].kind == kind


@pytest.mark.parametrize(("cells", "kind"), [(COUNTING, "numeric"), (WORDS, "text")])
def test_the_only_attribute_is_no_id(table, cells, kind):
    assert [column.kind for column in table(text_of(a=cells, species=PETS)).attributes] == [kind]


def test_the_target_and_ignored_columns_can_be_chosen(table):
    text = text_of(a=MEASURES, b=[1, 2, 3] * 4, species=PETS)
    assert table(text, target=None).target is table(text, target="none").target is None
    assert table(text, target="B").class_names == ("1", "2", "3")
    assert table(text, target="b", kinds={"b": "numeric"}).has_values
    data = table(text, ignore=("species",))
    assert (data.target, data["species"].used) == ("b", False)
    with pytest.raises(InputError, match="no column “c”"):
        table(text, target="c")


def test_a_single_class_gains_no_partner(table):
    assert table("x,class / 1.5,1 / 2.5,1").class_names == ("1",)
