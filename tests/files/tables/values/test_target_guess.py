import pytest

from knn_desktop import InputError, read_table
from knn_desktop.cli import main
from knn_desktop.files.tables.read import read
from knn_desktop.files.tables.write import write_table
from tests.files.tables.values.test_roles import MEASURES, PETS, text_of

FLAGS = ["no", "yes"] * 6
FILLER = {f"m{place}": MEASURES for place in range(6)}


@pytest.mark.parametrize(
    ("file", "columns", "target", "is_question"),
    [
        ("HR-Turnover", {"a": MEASURES, "Turnover": FLAGS, "b": MEASURES}, "Turnover", False),
        ("staff", {"a": MEASURES, "Attrition": FLAGS, "b": MEASURES}, "Attrition", False),
        ("winequality-red", {"a": MEASURES, "quality": MEASURES, "b": MEASURES}, "quality", False),
        ("rain_by_region", {"rain": MEASURES, "region": PETS, "b": MEASURES}, "rain", False),
        ("auto", {"mpg": MEASURES, **FILLER, "origin": [1, 2, 3] * 4}, "mpg", False),
        ("ames", {"MS_SubClass": PETS, "Sale_Price": MEASURES, "Latitude": MEASURES}, "Sale_Price", False),
        ("credit", {"Status": FLAGS, **FILLER, "Price": MEASURES}, "Status", False),
        ("pay", {"a": MEASURES, "status": FLAGS, "salary": MEASURES, "b": MEASURES}, "salary", False),
        ("bank", {"default": FLAGS, **FILLER, "y": FLAGS}, "y", False),
        ("height", {"height": MEASURES, "a": MEASURES, "b": MEASURES, "sex": PETS}, "sex", True),
        ("shop", {"price": MEASURES, "a": MEASURES, "b": MEASURES, "buys": FLAGS}, "buys", True),
        ("train", {"a": MEASURES, "train": FLAGS, "b": MEASURES}, "b", True),
        ("mass", {"mass": MEASURES, "species": PETS, "b": MEASURES}, "species", False),
    ],
)
def test_the_files_name_and_telling_words_count(saved, file, columns, target, is_question):
    found = read(saved(text_of(**columns), f"{file}.csv"))
    assert (found.data.target, found.is_target_by_place) == (target, is_question)


def test_a_saved_table_keeps_its_target_under_the_name_of_another_column(table, tmp_path):
    write_table(table(text_of(mass=MEASURES, a=MEASURES, b=MEASURES)), tmp_path / "mass.csv")
    assert read_table(tmp_path / "mass.csv").target == "b"


@pytest.mark.parametrize("command", ["inspect", "evaluate"])
def test_knn_asks_about_a_target_guessed_from_its_place(saved, capsys, command):
    path = str(saved(text_of(a=MEASURES, b=MEASURES, c=MEASURES)))
    assert main([command, path]) == 0
    assert "Is “c” the target?" in "".join(capsys.readouterr())
    assert main([command, path, "--target", "c"]) == 0
    assert "the target?" not in "".join(capsys.readouterr())


@pytest.mark.parametrize("rows", [1001, 3003])
@pytest.mark.parametrize("header", ["x,y,class", "class,x,y"])
def test_too_many_labels_under_class_name_the_limit(table, rows, header):
    cells = {"x": "{0}.5", "y": "{0}.25", "class": "c{1}"}
    line = ",".join(cells[name] for name in header.split(","))
    text = " / ".join([header, *(line.format(row, row % 1001) for row in range(rows))])
    with pytest.raises(InputError, match="“class” is past the limit of 1,000 classes"):
        table(text)
    assert table(text, target="y").target == "y"


@pytest.mark.parametrize(("name", "label"), [("town", "c{}"), ("class", "{}")])
def test_the_limit_is_noted_where_the_table_can_still_be_read(reading, name, label):
    rows = (f"{row}.5,{row}.25,{label.format(row % 1001)}" for row in range(3003))
    assert "1,000 classes" in reading(" / ".join([f"x,z,{name}", *rows])).warnings[0]


def test_long_sample_numbers_without_a_header_are_ids(table):
    def first_kind(numbers, second=MEASURES):
        return table(" / ".join(f"{n},{m},2" for n, m in zip(numbers, second, strict=True))).columns[0].kind

    samples = [1000025 + 1237 * row for row in (0, 1, 2, 3, 3, 4, 5, 6, 7, 7, 8, 9)]
    assert first_kind(samples) == "id"
    assert first_kind([1000000 + 25000 * row for row in range(12)]) == "numeric"
    assert first_kind(samples, samples[::-1]) == "numeric"


def test_a_spreadsheets_serial_dates_are_no_row_numbers(table):
    assert table(text_of(date=[*range(47970, 47982)], a=MEASURES, species=PETS))["date"].kind == "numeric"
