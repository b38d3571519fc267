"""Tables as people type them, from the file to the command's output. " / " separates the lines."""

import csv
import json
from pathlib import Path

import pytest

from knn_desktop import read_table
from knn_desktop.engine.knn.metrics import METRICS


def write(name, lines):
    Path(name).write_text(lines.replace(" / ", "\n"), "utf-8")
    return name


@pytest.mark.parametrize(
    ("table", "query", "words", "expected"),
    [
        ("x,c / 1,pear / 4,quince", "x / 2", "--k 2", "pear"),
        ("x,y / 2,10 / 2,20 / 5,90", "x / 2", "--k 3 --weighting inverse", "15"),
        ("x,c / 0,a / 1,b", "x / 900", "--k 2 --weighting gaussian --width 0.1", "b"),
        ("x,y,c / 0,0,a / 3,0,b / 0,3,c", "x,y / -2,-1", "--k 1 --metric cosine", "c"),
        ("x,c / 0,a / 1,a / 5,b", "x / 4", "", "a"),
        ("x,y,c / 0,0.1,a / 1,0.1,a / 5,0.1,b", "x,y / 5,0.2", "--k 1 --scaling zscore", "b"),
        ("x,y,c / 1,1,a / 5,5,a / 3,3,b", "x,y / 2,2", "--k 3 --metric cosine --weighting inverse", "a"),
        ("len;mass;kind / 1,5;-0,25;a / 12,75;3;b", "len,mass / 11.5,2", "--k 1", "b"),
        ("x,region / 1,EU / 2,NA / 3,", "x / 2.1", "--k 1", "NA"),
        ("x,lenses / 1,soft / 2,none", "x / 2.1", "--k 1", "none"),
        ("x,c / 1,+ / 2,=1+1", "x / 2.1", "--k 1", "'=1+1"),
        ("x,due / 1,2031-05-04 / 5,2031-05-08", "x / 4", "--target due", "2031-05-06"),
    ],
)
def test_the_prediction_is_spelled_as_the_table_spells_it(command, table, query, words, expected):
    files = write("t.csv", table), write("q.csv", query)
    out = command("predict", *files, "--scaling", "none", *words.split())[1]
    assert next(csv.DictReader(out.splitlines()))["prediction"] == expected


@pytest.mark.parametrize(
    ("labels", "written"),
    [
        ("soft none", "soft none"),
        ("yes no NA", "yes no NA"),
        ("1 2 'None", "1 2 'None"),
        ("'NA 'NA", "'NA 'NA"),
    ],
)
def test_a_label_that_looks_missing_is_marked_only_where_it_could_be_misread(command, labels, written):
    write("t.csv", "x,class / " + " / ".join(f"{n}.5,{label}" for n, label in enumerate(labels.split())))
    command("convert", "t.csv", "-o", "u.csv")
    assert [line.split(",")[1] for line in Path("u.csv").read_text().split()[1:]] == written.split()
    assert read_table("u.csv")["class"].texts() == labels.replace("'", "").split()


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize(
    "table",
    [
        "x,y,class / 1,2,a / 3,5,a",
        "color,size,class / red,big,a / blue,,a",
        "x,z,y,class / 1,,2,a / 1,,2,a / 4,,4,",
    ],
)
def test_one_class_is_always_right_whatever_the_table_and_metric(command, table, metric):
    status, out, _ = command("evaluate", write("t.csv", table), "--metric", metric, "--json")
    assert (status, json.loads(out)["accuracy"], json.loads(out)["best_k"]) == (0, 1, 1)


def test_a_target_of_dates_stays_dates_through_a_csv(command):
    command(
        "convert", write("t.csv", "due,x / 2031-05-04,1 / 2031-05-08,5"), "--target", "due", "-o", "u.csv"
    )
    assert read_table("u.csv").target_column.texts() == ["2031-05-04", "2031-05-08"]
