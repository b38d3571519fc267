"""ARFF as Weka reads it, and Orange's flags."""

import pytest

from knn_desktop import InputError

HEAD = "@relation r / @attribute x numeric / @attribute c {a,'b c'} / @data / "


@pytest.mark.parametrize(
    "text",
    [
        HEAD + "1,a % the first, isn't it / 2,'b c'% the last",
        HEAD + "1\ta / 2\t 'b c'",
        HEAD + "1 a / 2 , 'b c' ,",
        HEAD + "{0 1}\t% sparse / {0\t2, 1 'b c'}",
        "@relation r % fish / @attribute x numeric % in cm / @attribute c {a,'b c'} % kind / @data % rows"
        " / 1,a / 2,'b c'",
        "\t@relation\tr / \t% note / \t@attribute\tx\tREAL / @attribute c{ a\t'b c' } / \t@DATA"
        " / 1,a / 2,'b c'",
    ],
)
def test_arff_comments_and_tabs_give_the_clean_table(table, described, text):
    assert described(table(text)) == described(table(HEAD + "1,a / 2,'b c'"))


@pytest.mark.parametrize("rows", ["1,a,{5} / 2,'b c'", "{0 1}, {0.5} % heavy / {0 2,1 'b c'}"])
def test_arff_weights_are_named_as_unused(reading, table, described, rows):
    found = reading(HEAD + rows)
    assert described(found.data) == described(table(HEAD + "1,a / 2,'b c'"))
    assert found.warnings == ("Rows have weights on line 5. Weights are not used: each row counts once.",)


def test_arff_values_keep_their_percent_signs_and_empty_cells(table):
    data = table(
        "@relation r / @attribute 'a % b' {'5% {2}',10%} / @attribute x real / @attribute y real / @data"
        " / '5% {2}',,1 / 10%,2, / 10%, 3, 4"
    )
    assert data["a % b"].texts() == ["5% {2}", "10%", "10%"]
    assert (data["x"].texts(), data["y"].texts()) == (["", "2", "3"], ["1", "", "4"])


def dated(pattern, cell):
    return f"@relation r / @attribute t date {pattern} / @attribute c {{a,b}} / @data / '{cell}',a / ?,b"


@pytest.mark.parametrize(
    ("pattern", "cell", "iso"),
    [
        ('"yy-MM-dd"', "20-12-31", "2020-12-31"),
        ("yy-MM-dd", "72-03-01", "1972-03-01"),
        ("dd/MM/yyyy", "03/04/2031", "2031-04-03"),
        ("MM.dd.yyyy", "03.04.2031", "2031-03-04"),
        ("yyyyMMddHHmm", "203104030730", "2031-04-03 07:30"),
        ("yyyy", "2031", "2031-01-01"),
        ("\"yyyy-dd-MM'T'HH:mmZ\"", "2031-03-04T07:30+0200", "2031-04-03 05:30"),
        ("'EEE, d MMM yy h:mm a' % local", "Thu, 3 Apr 31 12:05 AM", "2031-04-03 00:05"),
        ("", "2031-04-03T07:30:00", "2031-04-03 07:30"),
    ],
)
def test_arff_dates_follow_their_declared_format(reading, table, pattern, cell, iso):
    found = reading(dated(pattern, cell))
    assert found.data["t"].kind == "date"
    assert found.data["t"].values[0] == table(f"t,c / {iso},a")["t"].values[0]
    assert not found.switches


def test_an_arff_date_of_another_form_is_named(table):
    with pytest.raises(InputError, match=r"Line 5 has “31/12/20”.*“yy-MM-dd”"):
        table(dated("yy-MM-dd", "31/12/20"))


ROWS = "1.5,7,3,a / 2.5,8,4,b / 3.5,9,3,a"


@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize(
    "header",
    [
        "x,y,z,w / c,c,d,d / ,i,c,m",
        "x,y,z,w / continuous,continuous,discrete,discrete / ,ignore,c,m",
        "x,y,z,w / c,c,d,d / ,c i,c,c",
        "x,iC#y,cD#z,mD#w",
        "C#x,i#y,Dc#z,m#w",
    ],
)
def test_orange_flags_are_followed(table, header, separator):
    data = table(f"{header} / {ROWS}".replace(",", separator))
    assert (len(data), data.names, data.target) == (3, ["x", "y", "z", "w"], "z")
    assert ([column.name for column in data.attributes], data.class_names) == (["x"], ("3", "4"))


def test_orange_flags_need_no_target_types_or_numbers(table):
    assert [c.name for c in table("x,iC#y,mD#z,w / " + ROWS).attributes] == ["x"]
    assert table("x,y,z,w / ,,, / ,i,c,m / " + ROWS).target == "z"
    data = table("u,v,w / d,d,d / c,,i / a,p,q / b,p,r")
    assert (len(data), data.target, [c.name for c in data.attributes]) == (2, "u", ["v"])


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("cap,gill / c,d / m,c / c,d / s,n", ["cap", "gill"], 4),
        ("cap,gill / c,d / m, / c,d / s,n", ["cap", "gill"], 4),
        ("C#,C# skills,D#4 / 1,2,3", ["C#", "C# skills", "D#4"], 1),
        ("C#m,1.5 / Am,2.5 / C#m,3.5", ["column 1", "column 2"], 3),
    ],
)
def test_letters_that_only_look_like_orange_flags_are_data(table, text, names, rows):
    data = table(text)
    assert (data.names, len(data)) == (names, rows)
