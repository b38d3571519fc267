import pytest

from knn_desktop import InputError
from knn_desktop.files.options import Pasted
from knn_desktop.files.tables.formats import delimited
from knn_desktop.files.tables.read import read

CLEAN = "len,mass,kind / 1.5,20,eel / 2.5,30,sea bass / 3.5,45,eel"
ROWS = "1.5,20,eel / 2.5,30,sea bass / 3.5,45,eel"

pytestmark = pytest.mark.usefixtures("small_blocks")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(" / ", "\r"),
        CLEAN.replace(" / ", "\r\n\r\n"),
        CLEAN.replace(" / ", ", / ") + ",",
        "len,mass,kind / 1.5,20,eel, / 2.5,30,sea bass, / 3.5,45,eel,",
        ",len,,mass,kind / ,1.5,,20,eel / ,,,, / ,2.5,,30,sea bass / ,3.5,,45,eel / ,,,,",
        '"len" , "mass" , "kind" / "1.5" , "20" , "eel" / 2.5,30,"sea bass"  / 3.5,45,eel',
        "len  mass  kind / 1.5    20  eel / 2.5    30  sea bass / 3.5    45  eel",
        'len mass kind / 1.5 20 eel / 2.5 30 "sea bass" / 3.5 45 eel',
        '# len mass kind / 1.5 20 eel / 2.5 30 "sea bass" / 3.5 45 eel',
        "len\tmass\t\tkind / 1.5\t\t\t20\teel / 2.5\t30\tsea bass / 3.5\t45\teel",
        "| len | mass | kind | / |---|---:|---| / | " + ROWS.replace(",", " | ").replace("/", "| / |") + " |",
        "# " + CLEAN,
        "sep=; / " + CLEAN.replace(",", ";"),
    ],
)
def test_dialects_give_the_clean_table(table, described, text):
    assert described(table(text)) == described(table(CLEAN))


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("The catch /  / " + CLEAN, "line 1"),
        ("The catch,, / ,, / " + CLEAN, "line 1"),
        ("The catch, 2031 / " + CLEAN, "line 1"),
        ("# made by a scale, on Monday / # in grams / " + CLEAN, "lines 1, 2"),
        ("Exported:,2031-05-04 / Rows:,3 /  / " + CLEAN, "lines 1, 2"),
        ("Exported,2031-05-04, / By,Ann, / ,, / " + CLEAN, "lines 1, 2"),
        ("Size,,Other / " + CLEAN, "line 1"),
        ("len,mass,kind / cm,g, / " + ROWS, "line 2"),
        ("len,mass,kind / -,-, / " + ROWS, "line 2"),
        ("len,mass,kind / (cm),(g),(name) / " + ROWS, "line 2"),
        (CLEAN + " /  / Source: the harbor", "line 6"),
        (CLEAN + " / Weighed wet,, / * by hand,,", "lines 5, 6"),
        (CLEAN + " / Total,95,", "line 5"),
        (CLEAN + " / 7.5,95,Total", "line 5"),
        ("```csv / " + CLEAN + " / ```", "line 6"),
        ("len,mass,kind / 1.5,20,eel / len,mass,kind / 2.5,30,sea bass / 3.5,45,eel", "line 3"),
        ("len,mass,kind / 1.5,20,eel / # next day / 2.5,30,sea bass / 3.5,45,eel", "line 3"),
    ],
)
def test_what_is_not_data_is_skipped_and_named(reading, table, described, text, lines):
    found = reading(text)
    assert described(found.data) == described(table(CLEAN))
    assert any(lines in note for note in found.warnings)


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        (ROWS, ["column 1", "column 2", "column 3"], 3),
        ("1,2,3 / 4,5,6", ["column 1", "column 2", "column 3"], 2),
        ("?,,eel / " + ROWS, ["column 1", "column 2", "column 3"], 4),
        ("oops,20,eel / " + ROWS, ["column 1", "column 2", "column 3"], 4),
        ("red,big / red,small / blue,big", ["column 1", "column 2"], 3),
        ("color,size / red,small / blue,big", ["color", "size"], 2),
        ("land,2019,2020 / Peru,1.5,2.5 / Chad,3.5,4.5", ["land", "2019", "2020"], 2),
        ("0,1,class / 1.5,2.5,a / 3.5,4.5,b", ["0", "1", "class"], 2),
        ("0,1,2 / " + "0.5,1.5,2.25 / " * 5, ["0", "1", "2"], 5),
        ("a,a,,a (2) / 1,2,3,4", ["a", "a (3)", "column 3", "a (2)"], 1),
        (",x / 0,1.5 / 1,2.5", ["column 1", "x"], 2),
        ('"x" "y" / "1" 1.5 2 / "2" 2.5 3', ["column 1", "x", "y"], 2),
        ("len / 1,5 / 2,5", ["len"], 2),
        ("kind / sea bass / eel / salmon", ["kind"], 3),
        ("when / 2031-05-04 7:30 / 2031-05-05 8:30", ["when"], 2),
        ("1.5 / 2.5", ["column 1"], 2),
        ("x,loss / 1,none / 2,partial / 9,total", ["x", "loss"], 3),
        ("room / Room 12 / Room 14 / Room 12", ["room"], 3),
        ("#,x,y / 1,2.5,3 / 2,3.5,4", ["#", "x", "y"], 2),
        ("x y class / 1,5 2 a / 2,5 3 b", ["x", "y", "class"], 2),
        ("x,c / oops,a / 1,b / 2,a", ["x", "c"], 3),
        ("name,x,y / Ann,, / Bo,1,2 / Cy,3,4 / Di,,", ["name", "x", "y"], 4),
        ("color,x / #ff0000,1 / #00ff00,2", ["color", "x"], 2),
        ("#1001,1.5,a / #1002,2.5,b", ["column 1", "column 2", "column 3"], 2),
    ],
)
def test_the_header_is_told_from_the_data(table, text, names, rows):
    data = table(text)
    assert (data.names, len(data)) == (names, rows)


def test_the_header_can_be_chosen(table):
    assert len(table(CLEAN, header=False)) == 4
    assert table(ROWS, header=True).names == ["1.5", "20", "eel"]


def test_aligned_text_keeps_empty_cells_in_place(table):
    data = table("len   mass  kind / 1.5     20  eel / 2.5         sea bass /         45  eel")
    assert [c.texts() for c in data.columns] == [
        ["1.5", "2.5", ""],
        ["20", "", "45"],
        ["eel", "sea bass", "eel"],
    ]


def test_a_row_without_its_label_is_a_query(reading):
    found = reading("x,y,class / 1,2,a / 3,4 / 5,6,b")
    assert found.data["class"].texts() == ["a", "", "b"]
    assert "line 3" in found.warnings[0]


def test_pasted_cells_read_like_a_file(table, described):
    pasted = read(Pasted(CLEAN.replace(",", "\t").replace(" / ", "\r\n")))
    assert described(pasted.data) == described(table(CLEAN))
    assert pasted.options.encoding is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_encodings_give_the_same_text(saved, encoding):
    text = "größe,art / 1,Bär / 2,Möwe / 3,Kröte / 4,Bär"
    assert read(saved(text, encoding=encoding)).data["art"].levels == ("Bär", "Kröte", "Möwe")


def test_an_accent_far_down_a_file_decides_the_encoding(table):
    assert table("x,c\n" + f"1,{'a' * 500}\n" * 3000 + "2,鮭\n").class_names[-1] == "鮭"


def test_quoted_cells_can_span_blocks(table):
    data = table("x,c\n" + "".join(f'{row}.5,"one\ntwo, ""{row % 2}"""\n' for row in range(3000)))
    assert (len(data), data.class_names) == (3000, ('one two, "0"', 'one two, "1"'))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (" \n\n,,\n", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "binary"),
        (b"\x1f\x8b\x08\0", "compressed"),
        (b"PK\x03\x04 cut short", "damaged"),
        ("[[1, 2]]", "JSON"),
        ("<!DOCTYPE html> / <p>Not found</p>", "web page"),
        ("x,y,class", "no rows"),
        ('x,c / 1,a / 2,"b / 3,c', "Line 3 opens a quote"),
        ('x,c / 1,"a / 2,b / 3,"c" / 4,d', "Line 2 opens a quote"),
        ('x,y,c / 1,2,"a / 2,3,b / 3,4,c" / 4,5,d', "Line 2 opens a quote"),
        ("x,y,c / 1,2,a / 3,4,5,b / 6,7,a", "Line 3 has 4 cells, but the header has 3"),
        ("x,y,c / 1,2,a / 3,b / 6,7,a", "Line 3 has 2 cells"),
        ("x,y,z / 1,2,3 / 4,5,6 / 7,8", "Line 4 has 2 cells"),
        ("1,2,3 / 4,5 / 7,8,9", "Line 2 has 2 cells"),
        ("1,2 / 4,5,6 / 7,8,9", "Line 1 has 2 cells"),
        ("x y z / 1 2 3 / 4 5 / 7 8 9", "Line 3 has 2 cells"),
        ("x,y,c / 1,5,2,5,a / 3,5,4,5,b", "Line 2 has 5 cells, but the header has 3"),
        ("x,y / 1,2,3 / 4,5,6", "Line 2 has 3 cells"),
        ("x,y\n" + "1,2\n" * 5000 + "1,2,3\n" + "1,2\n" * 99, "Line 5002 has 3 cells"),
        ("1," * 20_000 + "1", "20,000 columns"),
        ("x\n" + "1\n" * 10_000_001, "10 million rows"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_is_refused_with_its_cause(reading, content, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        reading(content)
    assert "table.csv" in str(refusal.value)
    assert "\n" not in str(refusal.value)


def test_a_wrong_encoding_names_the_line(saved, reading):
    with pytest.raises(InputError, match="Line 3 is not utf-8"):
        reading(b"x,c\n1,a\n2,\xe9\n", encoding="utf-8")
    with pytest.raises(InputError, match="no encoding"):
        reading(CLEAN, encoding="hex")


def test_what_is_no_file_or_too_large_is_refused(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(2**31 + 1)
    for name, cause in [("absent.csv", "no such file"), (".", "folder"), ("huge.csv", "2 GiB")]:
        with pytest.raises(InputError, match=cause):
            read(tmp_path / name)
    (tmp_path / "huge.csv").unlink()


def test_a_nul_among_two_likely_separators_is_no_crash(table):
    assert len(table("a,b;c\n1,2;x\0\n3,4;y\n".encode("utf-16"))) == 2


def test_a_byte_of_another_encoding_is_named_by_its_line(table):
    with pytest.raises(InputError, match="Line 9002 is not utf-8"):
        table(b"x,c\n" + b"1,a\n" * 9000 + b"2,\xe9\n3,a\n", encoding="utf-8")


def test_a_named_total_below_a_long_table_is_no_row(table):
    rows = "".join(f"{row % 7},{row}.5,fish {row % 3}\n" for row in range(100))
    assert len(table(f"n,mass,kind\n{rows},5000,Total\n")) == 100


def test_too_many_columns_are_refused_from_the_first_lines(reading, monkeypatch):
    cut, pieces = delimited.split_cells, []
    monkeypatch.setattr(delimited, "split_cells", lambda *given: pieces.append(1) or cut(*given))
    with pytest.raises(InputError, match="20,000 columns"):
        reading(("1," * 150_000 + "1\n") * 12)
    assert len(pieces) == 1
