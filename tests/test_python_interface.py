"""Frames and records as queries; projects and figures from Python."""

import io
import subprocess
import sys
from datetime import date, timedelta
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from knn_desktop import InputError, Model, Settings, open_project, plot, read_table, save_project
from tests.files.tables.formats.test_typed import FRAMES, random_frame

TIMES = pd.DataFrame(
    {
        "day": ["24.05.2031", "01.06.2031", "02.07.2031"],
        "lap": ["26:00:00", "1:00:00", "0:30:00"],
        "class": [*"abc"],
    }
)


@pytest.mark.parametrize("form", FRAMES)
def test_a_frame_of_queries_is_read_as_its_file_is(form, tmp_path):
    for seed in range(6):
        frame = random_frame(seed)
        frame.to_csv(tmp_path / "t.csv", index=False)
        model = Model(data := read_table(tmp_path / "t.csv"), Settings(k=3))
        queries, expected = FRAMES[form](frame[[*frame][::-1]]), read_table(tmp_path / "t.csv", like=data)
        np.testing.assert_array_equal(model.predict(queries), model.predict(expected))
        np.testing.assert_array_equal(model.neighbors(queries)[0], model.neighbors(expected)[0])
        records = frame.to_dict("records")
        np.testing.assert_array_equal(model.predict(records), model.predict(expected))


def test_text_in_a_frame_follows_the_tables_conventions():
    model = Model(read_table(TIMES).select(["day"]), Settings(k=1))
    assert model.predict(TIMES.tail(2)).tolist() == ["b", "c"]
    assert model.explain(TIMES.tail(1)).prediction == "c"
    with pytest.warns(UserWarning, match="soon"):
        assert model.predict(pd.DataFrame({"day": ["01.06.2031", "soon"]})).tolist() == ["b", ""]


def test_records_may_leave_keys_out_but_not_misspell_a_time():
    model = Model(read_table(TIMES), Settings(k=1))
    assert model.predict([{"day": date(2031, 7, 1)}, {"lap": timedelta(hours=25)}]).tolist() == ["c", "a"]
    with pytest.raises(InputError, match="“day” needs a date"):
        model.predict([{"day": "soon", "lap": None}])


def test_a_model_is_saved_as_a_project_and_drawn(tmp_path):
    frame = random_frame(0)
    model = Model(read_table(frame), Settings(k=2, metric="manhattan"))
    save_project(model, tmp_path / "a.knn")
    project = open_project(str(tmp_path / "a.knn"))
    assert project.settings == model.settings and project.data["size"].texts() == model.data["size"].texts()
    shown = Image.open(io.BytesIO(plot(project)._repr_png_()))
    assert shown.width == 800 and len(shown.getcolors(10**6)) > 20
    plot(model).save(tmp_path / "a.svg")
    with pytest.raises(InputError, match="no project"):
        open_project(tmp_path / "a.svg")
    with pytest.raises(InputError, match="no such file"):
        open_project(tmp_path / "b.knn")


def test_typed_files_need_neither_pandas_nor_polars(tmp_path):
    from tests.files.tables.formats.test_typed import WRITERS

    paths = [tmp_path / f"t.{form}" for form in ("parquet", "feather", "sav", "dta", "xpt", "json")]
    for path in paths:
        WRITERS[path.suffix[1:]](random_frame(0), path)
    program = """
import sys
class Absent:
    def find_spec(self, name, *_):
        if name in ("pandas", "polars"):
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, Absent())
from knn_desktop import read_table
print(*{len(read_table(path)) for path in sys.argv[1:]})
"""
    printed = subprocess.run([sys.executable, "-c", program, *paths], capture_output=True, text=True)
    assert printed.stdout.strip() == str(len(random_frame(0))), printed.stderr
    assert files("knn_desktop").joinpath("py.typed").is_file()
