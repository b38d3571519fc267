"""Parquet, Feather, SPSS, Stata, SAS, JSON, compressed files and frames."""

import bz2
import gzip
import json
import lzma
import random
import zipfile
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from knn_desktop import InputError, Model, read_table
from knn_desktop.engine.runtime import limits
from knn_desktop.engine.runtime.progress import Canceled
from knn_desktop.files.options import ReadOptions
from knn_desktop.files.predictions import write_predictions
from knn_desktop.files.tables.read import read, stem_of


def zipped(frame, path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("README.txt", "About the table")
        archive.writestr("__MACOSX/._t.csv", "")
        archive.writestr("folder/t.csv", frame.to_csv(index=False))


def as_stream(frame, path):
    table = pa.table(frame)
    with pa.ipc.new_stream(str(path), table.schema) as stream:
        stream.write_table(table, 7)


def packed(compress):
    return lambda frame, path: path.write_bytes(compress(frame.to_csv(index=False).encode()))


def as_json(**options):
    return lambda frame, path: frame.to_json(path, date_format="iso", double_precision=15, **options)


WRITERS = {
    "parquet": lambda frame, path: frame.to_parquet(path, row_group_size=17),
    "feather": lambda frame, path: frame.to_feather(path),
    "arrow": as_stream,
    "sav": pyreadstat.write_sav,
    "zsav": lambda frame, path: pyreadstat.write_sav(frame, path, compress=True),
    "dta": pyreadstat.write_dta,
    "old.dta": lambda frame, path: frame.to_stata(path, write_index=False, version=114),
    "xpt": pyreadstat.write_xport,
    "json": as_json(orient="records"),
    "columns.json": as_json(),
    "split.json": as_json(orient="split"),
    "table.json": as_json(orient="table", index=False),
    "jsonl": as_json(orient="records", lines=True),
    "jsonl.gz": as_json(orient="records", lines=True),
    "csv.gz": packed(gzip.compress),
    "csv.bz2": packed(bz2.compress),
    "csv.xz": packed(lzma.compress),
    "zip": zipped,
}
FRAMES = {"pandas": lambda frame: frame, "polars": pl.from_pandas, "pyarrow": pa.table}


def random_frame(seed):
    draw = random.Random(seed)
    rows = draw.choice([4, 15, 70])
    cells = {
        "size": lambda: round(draw.gauss(5, 3), 3),
        "count": lambda: draw.randint(0, 6),
        "flag": lambda: draw.randint(0, 1),
        "color": lambda: draw.choice(["red", "sea green", "grün", 'a "b", c']),
        "seen": lambda: datetime(2031, 1, 1) + timedelta(days=draw.randint(0, 400)),
        "at": lambda: datetime(2031, 1, 1) + timedelta(seconds=draw.randint(0, 10**6)),
        "id": lambda: draw.randint(10**11, 10**12),
    }
    columns = {
        name: [cells[name]() if row < 2 or draw.random() < 0.9 else None for row in range(rows)]
        for name in ["size", *draw.sample([*cells][1:], 4)]
    }
    targets = draw.choice([["oak", "elm"], [1, 2, 3], np.linspace(0.5, 9.5, 10).tolist()])
    return pd.DataFrame(columns | {"last": draw.choices(targets, k=rows)})


def predictions(model, path):
    file = BytesIO()
    write_predictions(model, path, ReadOptions(), file)
    return pd.read_csv(BytesIO(file.getvalue()))["prediction"].tolist()


@pytest.mark.parametrize("form", [*WRITERS, *FRAMES])
def test_each_format_gives_the_same_table_as_its_csv(form, tmp_path, described):
    for seed in range(6):
        frame, csv, source = random_frame(seed), tmp_path / "t.csv", tmp_path / f"t.{form}"
        frame.to_csv(csv, index=False)
        if form in WRITERS:
            WRITERS[form](frame, source)
        else:
            source = FRAMES[form](frame)
        expected = read_table(csv)
        assert described(read_table(source)) == described(expected), seed
        assert described(read_table(source, like=expected)) == described(read_table(csv, like=expected)), seed
        if form in WRITERS:
            assert predictions(Model(expected), source) == predictions(Model(expected), csv), seed


def columns_of(data):
    return {c.name: (c.kind, c.texts()) for c in data.columns}


def test_types_are_believed(tmp_path):
    table = pa.table(
        {
            "code": ["10", "20", "10"],
            "single": pa.array([5.1, None, 0.3], pa.float32()),
            "price": [Decimal("1.10"), Decimal("2.35"), None],
            "ok": [True, None, False],
            "day": [date(2031, 5, 4), None, date(1850, 1, 2)],
            "zoned": pa.array([0, 3600 * 10**9 + 1, None], pa.timestamp("ns", "Asia/Tokyo")),
            "clock": [time(7, 30), None, time(0, 1, 2)],
            "lap": [timedelta(hours=26), timedelta(seconds=61.5), None],
            "id": [2**62 + 1, 2**62 + 2, 2**62 + 3],
            "place": [{"x": 1.5}, {"x": 2.5}, None],
            "tags{}": [["a"], [], None],
            "class": pa.array(["NA", "null", None]).dictionary_encode(),
        }
    )
    pq.write_table(table, tmp_path / "a.parquet")
    for source in (table, tmp_path / "a.parquet", pl.from_arrow(table)):
        data = read_table(source)
        assert columns_of(data) == {
            "code": ("nominal", ["10", "20", "10"]),
            "single": ("numeric", ["5.1", "", "0.3"]),
            "price": ("numeric", ["1.1", "2.35", ""]),
            "ok": ("binary", ["True", "", "False"]),
            "day": ("date", ["2031-05-04", "", "1850-01-02"]),
            "zoned": ("date", ["1970-01-01", "1970-01-01 01:00:00", ""]),
            "clock": ("duration", ["7:30:00", "", "0:01:02"]),
            "lap": ("duration", ["26:00:00", "0:01:01.5", ""]),
            "id": ("id", [str(2**62 + n) for n in (1, 2, 3)]),
            "place.x": ("numeric", ["1.5", "2.5", ""]),
            "class": ("nominal", ["NA", "null", ""]),
        }
        assert "Skipped, as lists or binary data: “tags{}”." in data.notes


def test_ordered_categories_keep_their_order_and_their_empty_levels(tmp_path):
    levels, cells = ["high", "unused", "low", "3"], ["low", "high", None, "3"]
    frame = pd.DataFrame({"grade": pd.Categorical(cells, levels, ordered=True), "class": [*"abab"]})
    frame.to_parquet(tmp_path / "a.parquet")
    enum = pl.DataFrame({"grade": pl.Series(cells, dtype=pl.Enum(levels)), "class": [*"abab"]})
    for source in (frame, enum, tmp_path / "a.parquet"):
        grade = read_table(source)["grade"]
        assert (grade.kind, grade.levels, grade.texts()) == ("ordinal", (*levels,), ["low", "high", "", "3"])


def test_what_only_pandas_has(tmp_path):
    frame = pd.DataFrame(
        {
            "bin": pd.cut([1, 7, 2], [0, 5, 10]),
            "month": pd.period_range("2031-01", periods=3, freq="M"),
            "mixed": [1.5, "?", 4],
            "nullable": pd.array([1, None, 3], "Int64"),
            7: [True, False, True],
        },
        index=["ann", "bob", "cy"],
    )
    data = read_table(frame, target="7")
    assert columns_of(data) == {
        "row names": ("id", ["ann", "bob", "cy"]),
        "bin": ("ordinal", ["(0, 5]", "(5, 10]", "(0, 5]"]),
        "month": ("date", ["2031-01-01", "2031-02-01", "2031-03-01"]),
        "mixed": ("numeric", ["1.5", "", "4"]),
        "nullable": ("numeric", ["1", "", "3"]),
        "7": ("binary", ["True", "False", "True"]),
    }
    assert Model(data).classes == [False, True]
    assert read_table(frame[["mixed", "mixed"]].reset_index(drop=True)).names == ["mixed", "mixed (2)"]
    random_frame(1).iloc[[3, 0, 2]].to_parquet(tmp_path / "some.parquet")
    assert read_table(tmp_path / "some.parquet").names == [*random_frame(1)]


def test_an_empty_row_of_a_frame_stays_in_its_place():
    assert read_table(pd.DataFrame({"x": [1.5, None, 3]}))["x"].texts() == ["1.5", "", "3"]


def test_stored_numbers_ignore_the_decimal_mark_of_texts():
    data = read_table(pd.DataFrame({"a": [1.125, 2.5], "b": ["1,125", "2,500"]}), decimal=",", target=None)
    assert data["a"].texts() == data["b"].texts() == ["1.125", "2.5"]


def test_spss_labels_missing_codes_and_levels(tmp_path):
    frame = pd.DataFrame(
        {
            "age": [20, 35, 98, 41],
            "agree": [1, 3, 9, 4],
            "region": [2, 1, 7, 2],
            "zone": [10, 20, 10, 30],
            "town": ["a", "b", "x", "a"],
            "score": [1, 2, 1, 2],
        }
    )
    pyreadstat.write_sav(
        frame,
        tmp_path / "a.sav",
        variable_value_labels={
            "age": {20: "20 or under", 98: "refused"},
            "agree": {1: "yes", 2: "rather", 3: "hardly", 4: "no", 9: "refused"},
            "region": {1: "north", 2: "south"},
            "town": {"a": "Ayr"},
        },
        missing_ranges={"age": [{"lo": 97, "hi": 99}], "agree": [9], "town": ["x"]},
        variable_measure=dict(zip(frame, ["scale", "ordinal", *["nominal"] * 3, "scale"], strict=True)),
    )
    data = read_table(tmp_path / "a.sav", target="score")
    assert columns_of(data) == {
        "age": ("numeric", ["20", "35", "", "41"]),
        "agree": ("ordinal", ["yes", "hardly", "", "no"]),
        "region": ("nominal", ["south", "north", "7", "south"]),
        "zone": ("nominal", ["10", "20", "10", "30"]),
        "town": ("nominal", ["Ayr", "b", "", "Ayr"]),
        "score": ("numeric", ["1", "2", "1", "2"]),
    }
    assert data["agree"].levels == ("yes", "rather", "hardly", "no")


def test_stata_labels_tagged_gaps_and_single_precision(tmp_path):
    frame = pd.DataFrame({"x": [1.5, "a", 2.5], "class": [1, 2, 3]})
    labels = {"class": {1: "oak", 2: "other", 3: "other"}}
    pyreadstat.write_dta(
        frame, tmp_path / "a.dta", variable_value_labels=labels, missing_user_values={"x": ["a"]}
    )
    assert columns_of(read_table(tmp_path / "a.dta")) == {
        "x": ("numeric", ["1.5", "", "2.5"]),
        "class": ("nominal", ["oak", "other (2)", "other (3)"]),
    }
    pd.DataFrame({"x": np.float32([5.1, 0.3])}).to_stata(tmp_path / "b.dta", write_index=False)
    assert read_table(tmp_path / "b.dta")["x"].texts() == ["5.1", "0.3"]


def test_an_spss_portable_file(tmp_path):
    pyreadstat.write_por(pd.DataFrame({"X": [1.5, 2.5], "CLASS": ["a", "b"]}), tmp_path / "a.por")
    assert read_table(tmp_path / "a.por").class_names == ("a", "b")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_records_may_differ_and_nest(saved, encoding):
    records = [{"x": "1", "at": {"y": 2.5}, "class": "é"}, {"class": "b", "x": 2, "late": True}]
    content = json.dumps({"count": 2, "results": records}, ensure_ascii=False, indent=2).encode(encoding)
    assert columns_of(read_table(saved(content))) == {
        "x": ("numeric", ["1", "2"]),
        "at.y": ("numeric", ["2.5", ""]),
        "class": ("nominal", ["é", "b"]),
        "late": ("binary", ["", "True"]),
    }


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"x": 1}\n{"x": 2,}\n', "damaged on line 2"),
        ('[{"x": 1}, 2]', "not a table"),
        ('{"name": "a", "scripts": {"test": "b"}}', "not a table"),
        ('[{"x": [1]}]', "no column of numbers"),
        ('{"x":' * 5000, "not a table"),
        (b'[{"x": "\xe9"}]', "not utf-8"),
    ],
    ids=range(6),
)
def test_other_json_is_refused(saved, content, cause):
    with pytest.raises(InputError, match=cause):
        read_table(saved(content))


def as_sas_sample(_, path):
    with zipfile.ZipFile(Path(__file__).with_name("sas.zip")) as archive:
        path.write_bytes(archive.read("t.sas7bdat"))


def as_portable(frame, path):
    pyreadstat.write_por(frame.select_dtypes("number"), path)


@pytest.mark.parametrize("form", [*WRITERS, "sas7bdat", "por"])
def test_mangled_bytes_give_a_table_or_a_refusal(form, tmp_path):
    path = tmp_path / f"t.{form}"
    (WRITERS | {"sas7bdat": as_sas_sample, "por": as_portable})[form](random_frame(1), path)
    original = path.read_bytes()
    for seed in range(15):
        draw, content = random.Random(seed), bytearray(original)
        for _ in range(draw.randint(1, 4)):
            content[draw.randrange(len(content))] = draw.choice([0, 255, draw.randrange(256), *b'"[{:,1'])
        path.write_bytes(content)
        try:
            data = read_table(path)
        except InputError as error:
            assert len(str(error).splitlines()) == 1, seed
        else:
            assert {len(column.texts()) for column in data.columns} == {len(data)}, seed


@pytest.mark.parametrize("form", WRITERS)
def test_a_file_cut_short_gets_one_line(form, tmp_path):
    path = tmp_path / f"t.{form}"
    WRITERS[form](pd.concat([random_frame(0)] * 3, ignore_index=True), path)
    whole = path.read_bytes()
    for share in (0.3, 0.6, 0.9):
        path.write_bytes(whole[: int(share * len(whole)) | 1])
        with pytest.raises(InputError, match=r"\ACannot read .* damaged .*\Z"):
            read_table(path)


@pytest.mark.parametrize("form", ["csv.gz", "csv.xz", "zip", "parquet", "feather"])
def test_the_size_limit_is_on_what_is_unpacked(form, tmp_path, monkeypatch):
    frame = pd.DataFrame({"x": [f"{n}{'a' * 5000}" for n in range(17)]})
    WRITERS[form](frame, path := tmp_path / f"t.{form}")
    monkeypatch.setattr(limits, "FILE_BYTES", replace(limits.FILE_BYTES, most=50_000))
    with pytest.raises(InputError, match=r"The unpacked \w+ is past the limit"):
        read_table(path)


def test_an_archive_of_several_tables_names_them(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("train.csv", "x\n1\n")
        archive.writestr("test.csv", "x\n1\n")
    with pytest.raises(InputError, match=r"train\.csv.*test\.csv"):
        read_table(tmp_path / "a.zip")
    assert stem_of("a.b.csv.gz") == "a.b"


@pytest.mark.parametrize("form", ["sav", "parquet", "jsonl", "csv.gz"])
def test_canceling_is_not_taken_for_damage(form, tmp_path):
    def cancel(_):
        raise Canceled

    WRITERS[form](random_frame(0), path := tmp_path / f"t.{form}")
    with pytest.raises(Canceled):
        read(path, progress=cancel)


@pytest.mark.parametrize("form", ["```json\n{}\n```\n", "// exported today\n{}", "/* a\nb */ {} # end"])
def test_json_may_stand_in_a_fence_or_among_comments(saved, form):
    records = json.dumps([{"x": 1.5, "class": "a"}, {"x": 2, "class": "b"}], indent=1)
    assert read_table(saved(form.format(records)))["x"].texts() == ["1.5", "2"]


def test_a_time_out_of_range_is_refused():
    with pytest.raises(InputError, match="out of bounds"):
        read_table(pa.table({"at": pa.array([2**62], pa.timestamp("s"))}))


def test_a_sas_table_takes_its_labels_from_the_catalog_beside_it(tmp_path):
    """pyreadstat cannot write these files. ReadStat's own writer made them, from the cells below."""
    with zipfile.ZipFile(Path(__file__).with_name("sas.zip")) as archive:
        archive.extractall(tmp_path)
    path = tmp_path / "t.sas7bdat"
    assert columns_of(read_table(path)) == {
        "height": ("numeric", ["21.5", "", "9.25"]),
        "planted": ("date", ["1970-01-01", "1970-01-02", ""]),
        "bark": ("nominal", ["rough", "smooth", "rough"]),
        "kind": ("nominal", ["oak", "fir", "oak"]),
    }
    (tmp_path / "formats.sas7bcat").unlink()
    assert read_table(path)["kind"].texts() == ["1", "2", "1"]
    path.write_bytes(path.read_bytes()[:70_000])
    with pytest.raises(InputError, match="SAS file is damaged"):
        read_table(path)
