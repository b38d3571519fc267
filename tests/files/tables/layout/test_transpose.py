"""Files with a column for each row."""

from dataclasses import replace

import pytest

from knn_desktop import InputError
from knn_desktop.cli import main
from knn_desktop.files.tables.read import read

pytestmark = pytest.mark.usefixtures("small_blocks")

CLEAN = "sample,class,400,410 / S1,olive,0.3,0.25 / S2,rape,0.7,0.5 / S3,olive,0.2, / S4,rape,0.8,0.75"


def turned(text):
    return " / ".join(map(",".join, zip(*(line.split(",") for line in text.split(" / ")), strict=True)))


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("olive", "0").replace("rape", "1"),
        CLEAN.replace("class", "pressing"),
        "name,age,sex,height / Ann,30,f,160 / Bo,41,m,181 / Cy,25,m,170 / Di,52,f,166",
        " / ".join(
            ",".join([name, *(f"{n}.{len(name)}" for n in range(300)), label])
            for name, label in [("id", "class"), ("a", "x"), ("bbb", "y"), ("cccc", "x"), ("ddddd", "y")]
        ),
    ],
    ids=range(5),
)
def test_a_transposed_table_gets_a_note_and_one_click(saved, table, described, text):
    clean = described(table(text))
    path = saved(turned(text))
    found = read(path)
    switch = found.switches[0]
    assert (switch.label, switch.note in found.warnings) == ("Transpose", True)
    again = read(path, replace(found.options, **switch.change))
    assert described(again.data) == clean
    assert switch not in again.switches


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "t,a,b,c,d / s,cm,cm,g,g / 1,2,3,4,5 / 2,3,4,5,7",
        "name,a,b,c,d / unit,cm,cm,g,g / Ann,2,3,4,5 / Bo,3,4,5,7",
        "word,a,b,c,d / class,1,7,3,3 / room,2,3,4,5",
    ],
)
def test_an_upright_table_gets_no_offer(reading, text):
    assert not reading(text).switches


@pytest.mark.parametrize(
    "form", ["Oils /  / {} / Source: the lab", "Oils,,,, / # dry / {} / ,,,, / By Ann,,,,"]
)
def test_titles_and_notes_are_not_transposed(reading, table, described, form):
    found = reading(form.format(turned(CLEAN)), transpose=True)
    assert described(found.data) == described(table(CLEAN))
    assert "lines 1, " in found.warnings[0]


def test_a_preview_of_a_transposed_table_has_all_its_columns(table):
    data = table(turned(CLEAN), transpose=True, most_rows=2)
    assert (data.names, len(data)) == (["sample", "class", "400", "410"], 2)


def test_what_cannot_be_transposed_is_refused(table):
    with pytest.raises(InputError, match="Line 3 has 3 cells, but the other lines have 4"):
        table("id,a,b,c / x,1,2,3 / y,1,2 / z,1,2,3", transpose=True)
    with pytest.raises(InputError, match="20,000 columns"):
        table("1,2\n" * 50_000, transpose=True)
    with pytest.raises(InputError, match="declares its columns"):
        table("@relation r / @attribute x real / @data / 1", transpose=True)


@pytest.mark.parametrize("is_table_turned", [True, False])
@pytest.mark.parametrize("are_queries_turned", [True, False])
def test_queries_are_read_whichever_way_their_names_run(saved, capsys, is_table_turned, are_queries_turned):
    queries = "sample,410,400 / Q1,0.26,0.31 / Q2,0.7,0.79 / Q3,0.24,0.3"
    train = saved(turned(CLEAN) if is_table_turned else CLEAN)
    second = saved(turned(queries) if are_queries_turned else queries, "queries.csv")
    assert main(["predict", str(train), str(second), "--k", "1", *["--transpose"] * is_table_turned]) == 0
    rows = [line.split(",") for line in capsys.readouterr().out.splitlines()]
    assert [(row[0], row[3]) for row in rows[1:]] == [("Q1", "olive"), ("Q2", "rape"), ("Q3", "olive")]
