import csv
import io
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from knn_desktop import InputError, Model, Settings
from knn_desktop.engine.runtime.arrays import without_noise
from knn_desktop.engine.runtime.progress import Canceled
from knn_desktop.files.options import ReadOptions
from knn_desktop.files.predictions import save_predictions, write_predictions
from knn_desktop.files.tables import queries
from knn_desktop.files.tables.read import read

TRAINING = "\ufeffid,len,color,wet,kind / 1,1.5,red,yes,eel / 2,9.5,blue,no,=cod / 3,2.5,NA,yes,eel"


@pytest.fixture
def model(table):
    return Model(table(TRAINING), Settings(k=1))


@pytest.fixture
def predict(model, saved):
    def predict(text, model=model):
        file = io.BytesIO()
        write_predictions(model, saved(text), ReadOptions(), file)
        return list(csv.reader(io.StringIO(file.getvalue().decode())))

    return predict


@pytest.mark.parametrize(
    "text",
    [
        "len,color,wet / 9,blue,no / 1,red,yes",
        "WET;extra;Color;len  / FALSE;x;BLUE;9,25 / TRUE;y;Red;1",
        "9,blue,0 / 1,red,1",
        "7,9,blue,no / 8,1,red,yes",
        "7,9,blue,no, / 8,1,red,yes,",
        "len,color,wet / 9,green,no / 1,,yes",
    ],
)
def test_columns_match_by_name_or_position(model, table, predict, text):
    data = table(text, like=model.data)
    assert model.predict(data).tolist() == ["=cod", "eel"]
    assert [data[column.name].kind for column in model.data.attributes] == ["numeric", "nominal", "binary"]
    assert [row[-3] for row in predict(text)] == ["prediction", "'=cod", "eel"]


def test_queries_have_the_training_target_or_none(model, table):
    assert table("len,color,wet,class / 1,red,no,a", like=model.data).target is None
    data = table("len,color,wet,kind / 1,NA,no,EEL / NA,red,no,pike", like=model.data)
    assert (data.target, data["kind"].texts(), data["color"].texts()) == (
        "kind",
        ["eel", "pike"],
        ["NA", "red"],
    )


@pytest.mark.parametrize(
    ("text", "cause"), [("len,wet / 1,no", "lack the column “color”"), ("1,red", "no header and 2 columns")]
)
def test_a_missing_column_is_named(model, table, text, cause):
    with pytest.raises(InputError, match=cause):
        table(text, like=model.data)


def test_queries_follow_the_training_date_order(reading, saved):
    training = reading("when,c / 25/04/2031,a / 03/04/2031,b")
    assert read(saved("when / 03/04/2031"), ReadOptions(like=training.data)).data["when"].texts() == [
        "2031-04-03"
    ]


def test_cells_are_written_as_they_were_but_for_the_escape(predict):
    assert predict("len;color;wet;prediction / -1,50;@red;yes;-1+1 / ?;;;x") == [
        ["len", "color", "wet", "prediction", "prediction (2)", "p(=cod)", "p(eel)"],
        ["-1,50", "'@red", "yes", "'-1+1", "eel", "0", "1"],
        ["?", "", "", "x", "", "", ""],
    ]


def test_values_are_predicted_without_probabilities(table, predict):
    model = Model(table("x,y / 2,10 / 2,20 / 5,90"), Settings(k=3, weighting="inverse"))
    assert predict("x / 2", model) == [["x", "prediction"], ["2", "15"]]


@pytest.mark.parametrize("k", [5, 10, 50])
@pytest.mark.parametrize("targets", ["oak elm ash", "0.1 0.2 0.7"])
def test_saved_predictions_have_no_float_noise(table, predict, tmp_path, k, targets):
    draw = np.random.default_rng(k)
    rows = "".join(f"{x},{draw.choice(targets.split())}\n" for x in draw.integers(0, 999, 300))
    model, text = (
        Model(table("x,target\n" + rows), Settings(k=k)),
        "x\n" + "\n".join(map(str, range(0, 999, 7))),
    )
    with (tmp_path / "saved.csv").open("wb") as file:
        save_predictions(model, table(text, like=model.data), file)
    for lines in (predict(text, model), csv.reader((tmp_path / "saved.csv").read_text().splitlines())):
        numbers = [cell for line in list(lines)[1:] for cell in line[1:] if cell[0].isdigit()]
        short = [f"{float(cell):.3g}" for cell in numbers]
        noisy = [a for a, b in zip(numbers, short, strict=True) if a != b and abs(float(a) - float(b)) < 1e-9]
        assert len(numbers) > 100 and not noisy


def test_only_noise_is_rounded_away():
    kept = [0, -2.5, 1e-300, 1234567890123.5, 2.0**60, np.nan, np.inf]
    noisy, clean = [0.1 + 0.2, -21.119999999999997, 2 / 3], [0.3, -21.12, 0.66666666666667]
    np.testing.assert_array_equal(without_noise(np.array(kept + noisy)), kept + clean)


@pytest.mark.usefixtures("small_blocks")
def test_the_last_part_of_the_queries_settles_how_the_first_is_read(table, predict, monkeypatch):
    monkeypatch.setattr(queries, "CELLS_AT_ONCE", 100)
    model = Model(table("when,c / 2031-04-03,april / 2031-03-04,march"), Settings(k=1))
    rows = predict("when\n" + "03/04/2031\n" * 3000 + "25/04/2031", model)
    assert [row[1] for row in rows[1:]] == ["april"] * 3001


@pytest.mark.usefixtures("small_blocks")
def test_a_late_bad_row_leaves_no_output(model, saved, monkeypatch):
    monkeypatch.setattr(queries, "CELLS_AT_ONCE", 100)
    file = io.BytesIO()
    with pytest.raises(InputError, match="Line 3002"):
        write_predictions(
            model, saved("len,color,wet\n" + "1,red,no\n" * 3000 + "1,2,red,no"), ReadOptions(), file
        )
    assert not file.getvalue()


class Sink:
    def write(self, data):
        pass


@pytest.mark.usefixtures("small_blocks")
def test_memory_does_not_grow_with_the_queries(model, saved, monkeypatch):
    monkeypatch.setattr(queries, "CELLS_AT_ONCE", 3000)
    monkeypatch.setattr("knn_desktop.files.tables.formats.text.PIECE_BYTES", 10_000)
    peaks = []
    for rows in (10, 5_000, 20_000):
        path = saved("len,color,wet,note\n" + "".join(f"{row}.5,red,no,n{row}\n" for row in range(rows)))
        tracemalloc.start()
        write_predictions(model, path, ReadOptions(), Sink())
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.2 * peaks[1]


@pytest.mark.usefixtures("small_blocks")
def test_reading_reports_progress_and_can_be_canceled(saved):
    path, fractions = saved("x,c\n" + "1.5,a\n" * 20_000), []
    read(path, progress=fractions.append)
    assert len(fractions) > 20 and fractions == sorted(fractions) and fractions[-1] == 1

    def cancel(fraction):
        if fraction > 0.5:
            raise Canceled

    with pytest.raises(Canceled):
        read(path, progress=cancel)


def test_a_preview_stops_early_and_its_options_read_the_rest(saved):
    path = saved("x;c\n" + "1,5;a\n2,5;b\n" * 2000)
    preview = read(path, ReadOptions(most_rows=50))
    chosen = preview.options
    assert (len(preview.data), chosen.separator, chosen.header, chosen.decimal, chosen.target) == (
        50,
        ";",
        True,
        ",",
        "c",
    )
    assert len(read(path, replace(chosen, most_rows=None)).data) == 4000
