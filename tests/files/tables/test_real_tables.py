import csv
import io
import json

import pytest

from knn_desktop import Model, read_table
from knn_desktop.files.options import ReadOptions
from knn_desktop.files.predictions import write_predictions
from knn_desktop.files.tables.read import read
from knn_desktop.files.tables.write import write_table

# Rows, attributes, the target and its number of classes.
TABLES = {
    "Fish.csv": (159, 6, "Species", 7),
    "adult.data": (3000, 14, "column 15", 2),
    "airquality-write.csv2.csv": (153, 5, "Temp", 0),
    "auto-mpg.data": (398, 7, "column 8", 3),
    "esl-mixture-lattice.csv": (6831, 3, "marginal", 0),
    "esl-mixture-train.csv": (200, 2, "y", 2),
    "heart_disease.tab": (303, 13, "diameter narrowing", 2),
    "iris.arff": (150, 4, "class", 3),
    "iris.data": (150, 4, "column 5", 3),
    "labor.arff": (57, 16, "class", 2),
    "mcycle.csv": (133, 1, "accel", 0),
    "mtcars-write.csv2.csv": (32, 10, "mpg", 0),
    "penguins-raw.csv": (344, 13, "Species", 3),
    "penguins.csv": (344, 7, "species", 3),
    "seeds_dataset.txt": (210, 7, "column 8", 3),
    "soybean.arff": (683, 35, "class", 19),
    "titanic-test.csv": (418, 6, "Embarked", 3),
    "titanic-train.csv": (891, 7, "Survived", 2),
    "vote.arff": (435, 16, "Class", 2),
    "weather.nominal.arff": (14, 4, "play", 2),
    "wine.data": (178, 13, "column 1", 3),
    "winequality-red.csv": (1599, 11, "quality", 6),
    "zoo.data": (101, 16, "column 18", 7),
    "zoo.tab": (101, 16, "type", 7),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_real_table_opens_sensibly_and_survives_saving(real, tmp_path, described, name):
    found = read(real / name)
    data = found.data
    assert (len(data), len(data.attributes), data.target, len(data.class_names)) == TABLES[name]
    assert not found.warnings
    assert described(read(real / name, found.options).data) == described(data)
    write_table(data, tmp_path / "saved.csv")
    again = read_table(tmp_path / "saved.csv")
    assert (again.target, again.has_classes) == (data.target, data.has_classes)
    assert {c.name: c.texts() for c in again.columns} == {c.name: c.texts() for c in data.columns}


def test_the_summary_counts_rows_and_missing_values(real):
    assert read(real / "penguins.csv").summary == "344 rows; 19 missing values"


def test_nothing_that_names_a_passenger_leaks(real):
    attributes = read_table(real / "titanic-train.csv").attributes
    assert [c.name for c in attributes] == ["Pclass", "Sex", "Age", "SibSp", "Parch", "Fare", "Embarked"]


def predicted(model, path, **options):
    file = io.BytesIO()
    write_predictions(model, path, ReadOptions(**options), file)
    return list(csv.DictReader(io.StringIO(file.getvalue().decode(), newline="")))


def test_the_titanic_training_file_predicts_the_test_file(real):
    model = Model(read_table(real / "titanic-train.csv"))
    rows = predicted(model, real / "titanic-test.csv")
    with (real / "titanic-test.csv").open(newline="") as file:
        assert all(
            written.items() <= row.items() for written, row in zip(csv.DictReader(file), rows, strict=True)
        )
    whole = read_table(real / "titanic-test.csv", like=model.data)
    assert [row["prediction"] for row in rows] == model.predict(whole).tolist()
    assert sum((row["prediction"] == "1") == (row["Sex"] == "female") for row in rows) > 0.75 * 418


def test_the_csv_spectrum_cells_come_back_as_written(real, table):
    paths = sorted((real / "csv-spectrum" / "csvs").iterdir())
    assert len(paths) == 11
    for path in paths:
        expected = json.loads((path.parent.parent / "json" / f"{path.stem}.json").read_text("utf-8"))
        model = Model(table(f"{next(iter(expected[0]))},class / 1,p / 2,q"))
        assert [{name: row[name] for name in expected[0]} for row in predicted(model, path)] == expected
