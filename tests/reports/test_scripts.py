"""Runs the exported scripts. With KNN_RSCRIPT=Rscript in the environment, the R scripts run too."""

import contextlib
import csv
import io
import os
import random
import runpy
import subprocess
import sys
from dataclasses import fields, replace
from datetime import date, timedelta
from unittest.mock import patch

import numpy as np
import pytest

from knn_desktop import Dataset, InputError, Model, Settings, learn, read_table
from knn_desktop.cli import main
from knn_desktop.engine.data.column import Column
from knn_desktop.engine.knn.metrics import METRICS
from knn_desktop.engine.knn.scalings import SCALINGS
from knn_desktop.engine.knn.weightings import WEIGHTINGS
from knn_desktop.files.options import ReadOptions
from knn_desktop.files.tables.read import read
from knn_desktop.files.tables.values.escape import unescape
from knn_desktop.reports.scripts import expressible, write_script

RSCRIPT = os.environ.get("KNN_RSCRIPT")


@pytest.fixture(
    params=["py", pytest.param("R", marks=pytest.mark.skipif(not RSCRIPT, reason="needs KNN_RSCRIPT"))]
)
def script(request, tmp_path):
    return tmp_path / f"my model.{request.param}"


def run(script, queries):
    if script.suffix == ".R":
        done = subprocess.run([RSCRIPT, script, queries], capture_output=True)
        if done.returncode:
            raise ValueError(done.stderr.decode())
        printed = done.stdout
    else:
        stream = io.TextIOWrapper(io.BytesIO())
        with patch.object(sys, "argv", [str(script), str(queries)]), contextlib.redirect_stdout(stream):
            runpy.run_path(str(script))
        stream.flush()
        printed = stream.buffer.getvalue()
    return [row["prediction"] for row in csv.DictReader(io.StringIO(printed.decode()))]


def has_tie(model, query):
    vote = model.explain(query)
    totals = sorted(vote.totals.values())[-2:] if model.data.has_classes else [0]
    return any(voter.share < 1 for voter in vote) or (len(totals) == 2 and np.isclose(*totals, rtol=1e-6))


def compared(model, script, path):
    """Returns, for each query, whether the script agrees, and whether ours has a tie."""
    queries = read_table(path, like=model.data)
    ours, theirs = model.predict(queries), run(script, path)
    if model.data.has_classes:
        agrees = ours == np.array([*map(unescape, theirs)])
    else:
        agrees = np.isclose(ours, [float(text or "nan") for text in theirs], rtol=1e-6, equal_nan=True)
    return agrees, np.array([has_tie(model, queries.take(slice(n, n + 1))) for n in range(len(queries))])


def assert_agrees(model, script, path):
    agrees, tied = compared(model, script, path)
    assert agrees.all() if script.suffix == ".R" else (agrees | tied).all(), script.read_text()
    return (~tied).sum()


def mixed_files(folder, seed, is_values=False, comma=False, date_format="%Y-%m-%d", title="", **options):
    """Writes a table of every kind with gaps, and queries for it."""
    draw = random.Random(seed)

    def number(value):
        return f"{value:.4f}".replace(".", "," if comma else ".")

    cells = {
        "size": lambda: number(draw.lognormvariate(0, 1)),
        "debt": lambda: number(draw.choice([0, 1, 1, -1]) * draw.lognormvariate(2, 2)),
        "color": lambda: draw.choice(["red", "sea, green", "blü"]),
        "grade": lambda: draw.choice(["low", "medium", "high"]),
        "ok": lambda: draw.choice(["yes", "no"]),
        "rash": lambda: draw.choice("001"),
        "seen": lambda: (date(2031, 1, 1) + timedelta(draw.randint(0, 300))).strftime(date_format),
        "lap": lambda: f"{draw.randint(0, 2)}:{draw.randint(10, 59)}:{draw.randint(10, 59)}",
        "same": lambda: "7",
    }
    for name, count in (("table.csv", 50), ("queries.csv", 25)):
        rows = [
            [cell() if draw.random() < 0.9 else draw.choice(["", "NA"]) for cell in cells.values()]
            for _ in range(count)
        ]
        for row in rows:
            row.append(
                number(draw.uniform(1, 99)) if is_values else draw.choice(["oak", "oak", "elm", "yew"])
            )
        rows[0][-1] = ""
        if name == "queries.csv":
            rows[4][2] = "RED"
            rows[1][2], rows[2][:-1], rows[3][-2] = "unseen", [""] * len(cells), "9"
        with (folder / name).open("w", newline="", encoding=options.get("encoding", "utf-8")) as file:
            file.write(title)
            csv.writer(file, delimiter=options.get("separator", ",")).writerows([[*cells, "y"], *rows])
    kinds = {"grade": "ordinal", "rash": "asymmetric"}
    return read(folder / "table.csv", ReadOptions(target="y", kinds=kinds))


@pytest.mark.parametrize("metric", METRICS)
def test_every_setting_predicts_as_we_do(script, tmp_path, metric):
    untied = 0
    for seed, weighting in enumerate(WEIGHTINGS):
        draw = random.Random(f"{seed}{metric}")
        is_values = seed % 2 == 1
        reading = mixed_files(tmp_path, seed, is_values)
        logs = draw.sample(["size", "lap", "size" if metric == "cosine" else "debt", *["y"] * is_values], 2)
        data = reading.data.with_logs(logs)
        if metric == "mahalanobis":
            data = data.select(["size", "debt", "grade", "seen", "same"])
        settings = Settings(
            k=draw.choice([1, 4, 7]) if seed != 3 else None,
            metric=metric,
            p=3,
            weighting=weighting,
            width=0.7,
            scaling=[*SCALINGS][(seed + len(metric)) % len(SCALINGS)],
            weights=draw.choice([None, {"size": 2.5, "color": 3, "grade": 0}])
            if metric != "mahalanobis"
            else None,
            one_hot=metric not in expressible.BY_TERMS and draw.random() < 0.5,
            balance=seed == 2,
            threshold=0.3 if seed in (2, 4) else None,
        )
        model = Model(data, settings)
        assert write_script(model, script, tmp_path / "table.csv", reading.options) == []
        untied += assert_agrees(model, script, tmp_path / "queries.csv")
    assert untied >= 25


@pytest.mark.parametrize(
    "dialect",
    [
        {"comma": True, "separator": ";", "date_format": "%d.%m.%Y", "encoding": "cp1252"},
        {"separator": "\t", "date_format": "%m/%d/%y", "encoding": "utf-16"},
        {"title": "Survey, 2031\n\n", "date_format": "%d %b %Y", "encoding": "utf-8-sig"},
        {"comma": True, "separator": "|", "date_format": "%d/%m/%Y %H:%M"},
    ],
    ids=range(4),
)
def test_files_as_people_save_them(script, tmp_path, dialect):
    reading = mixed_files(tmp_path, 0, True, **dialect)
    assert write_script(model := Model(reading.data), script, tmp_path / "table.csv", reading.options) == []
    assert assert_agrees(model, script, tmp_path / "queries.csv") > 20
    # After an edit, the script gets a copy of the table, and still reads such queries.
    model = Model(reading.data.without_rows(np.arange(9)))
    assert "my model table.csv" in write_script(model, script, tmp_path / "table.csv", reading.options)[0]
    assert assert_agrees(model, script, tmp_path / "queries.csv") > 20


@pytest.mark.parametrize(
    ("table", "queries", "expected"),
    [
        ('x,class\n"$1,200",a\n$900,A \n$30,b\n$20,a\n-999,b', 'x\n"$1,100"\n$31', ["a", "b"]),
        ("x;class\n1.200,5 kg;a\n30 kg;b\nTotal;\n\nSource: us", "class;x\n;1.000,5 kg\n;2,5 kg", ["a", "b"]),
        ("1.5, 2, a\n8.5, 9, b\n", "8, 8\n1, ?", ["b", "a"]),
        ('1.5   2\t"a a"\n8.5  9\tb\n', "8 8 ?\n1  1 ?", ["b", "a a"]),
        ('x,class\n1.5,5" disk\n8.5,b\n9.5,b', "x\n1\n9", ['5" disk', "b"]),
        ("@relation r\n@attribute x numeric\n@attribute c {a,b}\n@data\n1.5,a\n8,b", "x\n1\n9", ["a", "b"]),
    ],
    ids=["units", "footer", "no header", "aligned", "stray quote", "arff"],
)
def test_the_command(script, tmp_path, table, queries, expected):
    (tmp_path / "t.csv").write_text(table)
    (tmp_path / "q.csv").write_text(queries)
    assert main(["script", str(tmp_path / "t.csv"), "--k", "1", "-o", str(script)]) == 0
    assert run(script, tmp_path / "q.csv") == expected


def test_names_and_labels_stay_text(script, tmp_path):
    odd = ['"""); quit(3) #', "a\\", "=1+1", "{{ 7 * 7 }}", "`é😀'", "NA", "%s, \u202e"]
    columns = [Column(name, "numeric", np.arange(7.0) * 1.5) for name in odd[:-1]]
    columns.append(Column(odd[-1], "ordinal", np.arange(7.0), (*odd,)))
    model = Model(
        Dataset((*columns, Column.of_labels('$(y)"', odd)), '$(y)"'), Settings(k=1, weights={odd[4]: 2})
    )
    write_script(model, script)
    assert run(script, tmp_path / "my model table.csv") == [*odd[:2], "'=1+1", *odd[3:]]


def test_a_query_that_cannot_be_read_stops_the_script(script, tmp_path):
    write_script(Model(Dataset.from_arrays([[1.5], [2.5]], [*"ab"], ["x"])), script)
    for text in ("x\n1\nabout 2\n", "z\n1\n", "x\nrow,1\n"):
        (tmp_path / "q.csv").write_text(text)
        with pytest.raises((ValueError, SystemExit)):
            run(script, tmp_path / "q.csv")


def test_the_copy_of_the_table_replaces_no_other_file(tmp_path):
    (tmp_path / "a table.csv").write_text("mine")
    for _ in range(2):
        write_script(Model(Dataset.from_arrays([[1.5], [2.5]], [*"ab"])), tmp_path / "a.py")
    assert {path.name for path in tmp_path.iterdir()} == {"a.py", "a table.csv", "a table 2.csv"}
    assert (tmp_path / "a table.csv").read_text() == "mine"


def test_what_cannot_be_expressed_is_refused_by_name(tmp_path):
    data = mixed_files(tmp_path, 0, True).data
    points = np.random.default_rng(0).normal(size=(40, 3))
    plain = Dataset.from_arrays(points, points[:, 0] > 0)
    for model, name in [
        (Model(data, Settings(degree=1)), "degree 1"),
        (Model(data, Settings(metric="mahalanobis")), "Mahalanobis distance with categories"),
        (Model(data, Settings(metric="gower", one_hot=True)), "one-hot categories with Gower"),
        (Model(data.with_column("color", replace(data["color"], kind="text"))), "edit distance, in “color”"),
        (Model(replace(data, target="lap")), "a target of durations"),
        (Model(replace(data, target="debt").with_logs("debt")), "logarithmic target"),
        (Model(plain, learn(plain, "condense")), "dropped rows"),
        (Model(plain, learn(plain, "nca")), "learned space"),
    ]:
        with pytest.raises(InputError, match=name):
            write_script(model, tmp_path / "a.py")
    (tmp_path / "t.csv").write_text("at,class\n07:30,a\n12:15,b\n21:40,b")
    reading = read(tmp_path / "t.csv")
    with pytest.raises(InputError, match="how “at” is spelled"):
        write_script(Model(reading.data), tmp_path / "a.py", tmp_path / "t.csv", reading.options)
    assert not [*tmp_path.glob("a*")]


def test_a_new_setting_or_role_must_be_expressed_or_refused():
    handled = [*expressible.EXPRESSED, *expressible.REFUSED, *expressible.WITHOUT_EFFECT]
    assert sorted(handled) == sorted(field.name for field in fields(Settings))
    assert {field.name for field in fields(Column)} == {"name", "kind", "values", "levels", "used", "log"}
    # A group is no attribute, and like the order of time it changes only scores.
    roles = {field.name for field in fields(Dataset)} - {
        "columns",
        "notes",
        "ids",
        "labels",
        "recipe",
        "conventions",
    }
    assert roles == {"target", "group", "by_time"}


def test_a_setting_is_refused_once_it_is_listed_so(monkeypatch):
    monkeypatch.setattr(expressible, "EXPRESSED", tuple({*expressible.EXPRESSED} - {"balance"}))
    monkeypatch.setitem(expressible.REFUSED, "balance", "balanced classes")
    model = Model(Dataset.from_arrays([[1.0], [2.0], [4.0]], ["a", "a", "b"]), Settings(balance=True))
    assert [*expressible.obstacles_in(model)] == ["balanced classes"]


def test_a_script_gets_a_copy_of_a_table_whose_labels_were_filled_down(script, tmp_path):
    table, queries = tmp_path / "table.csv", tmp_path / "queries.csv"
    table.write_text("class,x\na,1.5\n,2.5\n,3.1\nb,7.5\n,8.2\n,9.9\n")
    queries.write_text("x\n2.9\n8.8\n")
    model = Model(read_table(table), Settings(k=1))
    assert "my model table.csv" in write_script(model, script, table)[0]
    assert run(script, queries) == ["a", "b"]
