from dataclasses import replace

import pytest

from knn_desktop import InputError
from knn_desktop.files.tables.read import read


def column_of(cells, separator="\t"):
    return f"v{separator}class / " + " / ".join(f"{cell}{separator}a" for cell in cells)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,234.5", "12"], [1234.5, 12]),
        (["1.234,5", "1.000"], [1234.5, 1000]),
        (["1\u00a0234,5", "1'234,5"], [1234.5, 1234.5]),
        (["12,34,567", "1,000"], [1234567, 1000]),
        (["$1,200.50", "-$3", "$-4", "($5)", "6"], [1200.5, -3, -4, -5, 6]),
        (["1,5 €", "2 €"], [1.5, 2]),
        (["12%", "7.5 %"], [12, 7.5]),
        (["−3", "4-", "+5", "１２", "1e3", ".5", "7."], [-3, -4, 5, 12, 1000, 0.5, 7]),
        (["12 kg", "3.5kg", "4"], [12, 3.5, 4]),
        (["1.5", "2,5", "3.5"], [1.5, 2.5, 3.5]),
    ],
)
def test_numbers_are_read_as_people_write_them(table, cells, numbers):
    assert table(column_of(cells))["v"].values.tolist() == numbers


def test_decimal_comma(table):
    data = table("len;mass;kind / 1,5;-0,25;a / 12,75;3;b")
    assert (data["len"].values.tolist(), data["mass"].values.tolist()) == ([1.5, 12.75], [-0.25, 3])


@pytest.mark.parametrize(("separator", "first", "other"), [("\t", 1234, 1.234), (";", 1.234, 1234)])
def test_an_ambiguous_comma_is_named_and_can_be_switched(saved, separator, first, other):
    path = saved(column_of(["1,234", "5,678"], separator))
    found = read(path)
    (switch,) = found.switches
    assert found.data["v"].values[0] == first
    assert "1,234" in switch.note and switch.note in found.data.notes
    assert read(path, replace(found.options, **switch.change)).data["v"].values[0] == other


def test_a_late_row_settles_the_decimal_mark_of_the_early_ones(table):
    data = table(column_of([f"{1 + row // 1000}.{row % 1000:03}" for row in range(2000)] + ["1.234,5"]))
    assert data["v"].values[[1, -1]].tolist() == [1001, 1234.5]


@pytest.mark.parametrize(
    "gap", ["", "?", "NA", "n/a", "null", "#N/A", "NaN", "None", "-", "inf", "-Infinity", "1e999"]
)
@pytest.mark.parametrize("rows", [2, 100])
def test_spellings_of_missing(table, gap, rows):
    column = table(column_of([row + 0.5 for row in range(rows)] + [gap]))["v"]
    assert (column.kind, column.missing) == ("numeric", 1)


@pytest.mark.parametrize("stray", ["about 3", "5k", "1_000", "0.5?", "2031-05-04"])
@pytest.mark.parametrize("rows", [2, 3000])
def test_a_stray_word_is_missing_and_its_line_is_named(reading, stray, rows):
    found = reading(column_of([row + 0.5 for row in range(rows)] + [stray]))
    assert (found.data["v"].kind, found.data["v"].missing) == ("numeric", 1)
    assert f"“{stray}” on line {rows + 2}" in found.warnings[0]


def test_a_column_that_only_starts_with_numbers_keeps_its_spellings(table):
    cells = [f"{row}.50" for row in range(1500)] + [f"lot {row}" for row in range(1500)]
    assert table(column_of(cells))["v"].texts() == cells


def test_a_word_among_a_few_numbers_is_a_category(table):
    assert table(column_of(["2", "3", "4", "5more"] * 9))["v"].levels == ("2", "3", "4", "5more")


@pytest.mark.parametrize("cells", [["2WD", "4WD"], ["1A", "2A"], ["5 k", "7 k"]])
def test_codes_and_multiples_are_not_numbers_with_units(table, cells):
    assert table(column_of(cells))["v"].texts() == cells


def test_postal_codes_keep_their_zeros(table):
    assert table(column_of(["08123", "90210", "08123"]))["v"].texts() == ["08123", "90210", "08123"]


def test_na_is_a_label_unless_the_numbers_spell_missing_so(saved, table):
    path = saved("x,region / 1,EU / 2,NA / 3,")
    found = read(path)
    assert (found.data.class_names, len(found.data.labeled)) == (("EU", "NA"), 2)
    (switch,) = found.switches
    assert switch.note in found.data.notes
    assert read(path, replace(found.options, **switch.change)).data.class_names == ("EU",)
    assert table("x,region / 1,EU / 2,NA / NA,None").class_names == ("EU", "None")


def test_spellings_of_one_label_are_one_class(reading):
    found = reading("x,c / 1,sea bass / 2,Sea  Bass / 3, sea bass  / 4,élan / 5,e\u0301lan")
    assert found.data.class_names == ("sea bass", "élan")
    assert "counts as “sea bass”" in found.warnings[0]


@pytest.mark.parametrize(
    ("cells", "count"), [("A a B b", 4), ("AA Aa aa", 3), ("M m F f", 2), ("EU eu US", 2)]
)
def test_case_is_kept_where_it_tells_codes_apart(table, cells, count):
    assert len(table(column_of(cells.split()))["v"].levels) == count


@pytest.mark.parametrize("pair", ["0 1", "FALSE TRUE", "no yes", "N Y", "N P"])
def test_flags_are_binary_with_absent_first(table, pair):
    column = table(column_of(pair.split()[::-1]))["v"]
    assert (column.kind, column.levels, column.values.tolist()) == ("binary", tuple(pair.split()), [1, 0])


def test_other_pairs_are_nominal(table):
    assert table(column_of(["M", "F"]))["v"].kind == "nominal"


def test_times_are_compared_in_days(table):
    column = table("when,c / 2031-05-04 7:30,a / 2031-05-04 19:30,b")["when"]
    assert (column.kind, column.values[1] - column.values[0]) == ("date", 0.5)


@pytest.mark.parametrize(
    "cell",
    [
        "2031/05/24",
        "24/05/2031",
        "5/24/2031",
        "24.05.2031",
        "5/24/31",
        "24 May 2031",
        "May 24, 2031",
        "24-May-31",
        "5/24/2031 12:00 AM",
        "2031-05-24T02:00+02:00",
    ],
)
def test_dates_are_read_as_people_write_them(reading, cell):
    found = reading(column_of([cell, "NA"]))
    assert (found.data["v"].texts(), found.switches) == (["2031-05-24", ""], ())


def test_an_unsettled_date_order_is_named_and_can_be_switched(saved):
    path = saved("when,c / 03/04/2031,a / 05/06/2031,b")
    found = read(path)
    (switch,) = found.switches
    assert (found.data["when"].texts()[0], found.options.date_order) == ("2031-03-04", "mdy")
    assert "month first" in switch.note
    assert read(path, replace(found.options, **switch.change)).data["when"].texts()[0] == "2031-04-03"


def test_kinds_can_be_chosen(table):
    text = "size,code,word,class / large,10,cat,a / small,2,cart,b / medium,10,dog,a"
    data = table(text, kinds={"size": "ordinal", "CODE": "nominal", "word": "text"})
    assert (data["size"].levels, data["code"].levels) == (("small", "medium", "large"), ("2", "10"))
    assert [column.kind for column in data.attributes] == ["ordinal", "nominal", "text"]
    for kinds, cause in [
        ({"word": "numeric"}, "“cat” is not a number"),
        ({"word": "big"}, "no kind"),
        ({"z": "id"}, "no column"),
    ]:
        with pytest.raises(InputError, match=cause):
            table(text, kinds=kinds)


def test_odd_spellings_among_thousands_of_names_are_read_as_among_a_few(table):
    odd = [
        "Ely",
        "ely",
        "ELY.",
        "Ely  Fen",
        "Ely Fen ",
        "Ｅｌｙ",
        "'=1",
        "N/A",
        "null",
        "Nan",
        "None",
        "#REF!",
        "",
    ]

    def last_labels(count):
        names = [f"town {number}" for number in range(count)] + odd
        lines = ["town,x", *(f"{name},{row % 7 or 'None'}" for row, name in enumerate(names))]
        return table("\n".join(lines), kinds={"town": "nominal"})["town"].texts()[-len(odd) - 1 :]

    expected = ["ELY.", "ELY.", "ELY.", "Ely Fen", "Ely Fen", "ELY.", "=1", "", "", "Nan", "", "", ""]
    assert last_labels(20) == ["town 19", *expected]
    assert last_labels(2000) == ["town 1999", *expected]
