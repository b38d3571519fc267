import numpy as np
import pytest

from knn_desktop import InputError
from knn_desktop.engine.data.column import Column
from knn_desktop.files.options import ReadOptions
from knn_desktop.files.tables.values.kinds import converted


def convert(labels, kind, was="nominal"):
    return converted(Column.of_labels("c", labels, was), kind, ReadOptions())


@pytest.mark.parametrize(
    ("labels", "kind", "expected"),
    [
        (["4 May 2031", "May 5, 2031", ""], "date", ["2031-05-04", "2031-05-05", ""]),
        (["03.04.2031", "25.04.2031"], "date", ["2031-04-03", "2031-04-25"]),
        (["20310504", "1999"], "date", ["2031-05-04", "1999-01-01"]),
        (["1,5", "1.250,25", "1.250", "n/a"], "numeric", ["1.5", "1250.25", "1250", ""]),
        (["$1,200", "$3.50"], "numeric", ["1200", "3.5"]),
        (["5 kg", "7 kg"], "numeric", ["5", "7"]),
        (["007", "012"], "numeric", ["7", "12"]),
    ],
)
def test_text_becomes_what_it_spells(labels, kind, expected):
    column, remark = convert(labels, kind)
    assert (column.kind, column.texts(), remark) == (kind, expected, "")


def test_a_guess_or_a_loss_is_stated():
    assert "month first" in convert(["03/04/2031", "05/06/2031"], "date")[1]
    column, remark = convert(["2", "3", "4", "5more"], "numeric")
    assert (column.missing, remark) == (1, "In “c”, 1 cell that is no number counts as missing: “5more”.")
    with pytest.raises(InputError, match="not a date"):
        convert(["soon", "later"], "date")
    assert "2 cells that are no dates" in convert(["soon", "later", "2031-05-04"], "date")[1]


def test_flags_become_0_and_1_and_ranks_take_their_natural_order():
    assert convert(["yes", "no"], "numeric", "binary")[0].values.tolist() == [1, 0]
    assert convert(["high", "low", "medium"], "ordinal")[0].levels == ("low", "medium", "high")


def test_a_date_survives_a_turn_as_an_id():
    dates = Column("c", "date", np.array([22403.5, 22500, np.nan]))
    as_id = converted(dates, "id", ReadOptions())[0]
    assert converted(as_id, "date", ReadOptions())[0].texts() == dates.texts()


def test_numbers_become_ranks_in_their_own_order():
    column, _ = converted(Column("size", "numeric", np.array([10.0, 2, 7])), "ordinal", ReadOptions())
    assert (column.levels, column.values.tolist()) == (("2", "7", "10"), [2, 0, 1])
