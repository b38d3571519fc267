import csv
import errno
import io
import json
import os
import subprocess
import sys

import numpy as np
import pytest

from knn_desktop import cli

KNN = [sys.executable, "-m", "knn_desktop.cli"]


@pytest.fixture
def knn(command, tmp_path):
    (tmp_path / "fish.csv").write_text("x,y,class\n0,0,a\n1,0,a\n5,2,鮭\n", "utf-8")
    (tmp_path / "new.csv").write_text("y,x\n2,4\n")
    return command


def test_inspect_as_json(knn):
    status, out, _ = knn("inspect", "fish.csv", "--json", "--kind", "y=ordinal", "--ignore", "x")
    facts = json.loads(out)
    assert (status, facts["rows"], facts["target"], facts["notes"]) == (0, 3, "class", [])
    assert [tuple(c.values()) for c in facts["columns"]] == [
        ("x", "numeric", 0, False),
        ("y", "ordinal", 0, True),
        ("class", "nominal", 0, True),
    ]


def test_inspect_says_how_the_file_was_read(knn):
    lines = knn("inspect", "fish.csv")[1].splitlines()
    assert lines[:3] == [
        "3 rows",
        "Target: class (2 classes)",
        "Read as: utf-8, separator comma, header, decimal point",
    ]
    assert lines[5].split() == ["x", "numeric", "attribute", "0", "0", "to", "5"]


def test_predict_to_standard_output_or_a_file(knn, tmp_path):
    expected = "y,x,prediction,p(a),p(鮭)\n2,4,鮭,0,1\n"
    assert knn("predict", "fish.csv", "new.csv", "--k", 1) == (0, expected, "")
    assert knn("predict", "fish.csv", "new.csv", "--k", 1, "-o", "out.csv") == (0, "", "")
    assert (tmp_path / "out.csv").read_text("utf-8") == expected


def test_all_rows_can_vote(knn):
    assert knn("predict", "fish.csv", "new.csv", "--k", "all")[1].splitlines()[1].startswith("2,4,a,0.666")


def test_a_degree_raises_k_unless_k_is_given(knn, tmp_path):
    (tmp_path / "curve.csv").write_text("x,y\n" + "".join(f"{x},{x**3 + 0.5}\n" for x in range(9)))
    raised, six, five = (
        knn("predict", "curve.csv", "new.csv", "--degree", 1, *more)[1]
        for more in ([], ["--k", 6], ["--k", 5])
    )
    assert raised == six != five


def test_skipped_lines_are_reported_beside_the_result(knn, tmp_path):
    (tmp_path / "new.csv").write_text("Monday\ny,x\n2,4\n")
    assert knn("predict", "fish.csv", "new.csv")[2] == "knn: note: new.csv: Skipped line 1 above the table.\n"


def test_distances_take_the_settings_by_name(knn):
    out = knn(
        "distances", "fish.csv", "--metric", "minkowski", "--p", 1, "--scaling", "none", "--weight", "y=0.25"
    )[1]
    assert out == ",1,2,3\n1,0,1,5.5\n2,1,0,4.5\n3,5.5,4.5,0\n"


def test_the_textbook_patients_by_jaccard(knn, tmp_path):
    rows = ["name,fever,cough,t1,t2,t3,t4", "Jack,Y,N,P,N,N,N", "Mary,Y,N,P,N,P,N", "Jim,Y,P,N,N,N,N"]
    (tmp_path / "patients.csv").write_text("\n".join(rows))
    header, *matrix = csv.reader(
        io.StringIO(knn("distances", "patients.csv", "--metric", "jaccard", "--target", "none")[1])
    )
    assert header == ["", "Jack", "Mary", "Jim"]
    distances = np.array([row[1:] for row in matrix], float)
    np.testing.assert_allclose(distances[np.triu_indices(3, 1)], [1 / 3, 2 / 3, 3 / 4])


@pytest.mark.parametrize(
    ("table", "words", "expected"),
    [
        ("point,a,b / x1,1,2 / x2,3,5 / x3,2,0 / x4,4,5", "", [5, 3, 6, 6, 1, 7]),
        ("x,y / 1,2 / 3,5 / 2,0 / 4,5", "", [5, 3, 6, 6, 1, 7]),
        ("id,a,b / x1,1,2 / x2,3,2 / x3,2,5 / x4,4,5", "", [2, 4, 6, 4, 4, 2]),
        (
            "name,fever,cough,t1,t2,t3,t4 / Jack,Y,N,P,N,N,N / Mary,Y,N,P,N,P,N / Jim,Y,P,N,N,N,N",
            "--metric jaccard",
            [1 / 3, 2 / 3, 3 / 4],
        ),
        # A target that is chosen, named, declared or unlike the attributes stays out.
        ("id,a,b / x1,1,2 / x2,3,5 / x3,2,0", "--target b", [2, 1, 1]),
        ("id,a,b / x1,1,2 / x2,3,5 / x3,2,0", "--kind b=nominal", [2, 1, 1]),
        ("id,a,class / x1,1,2 / x2,3,5 / x3,2,0", "", [2, 1, 1]),
        ("id,a,cC#b / x1,1,2 / x2,3,5 / x3,2,0", "", [2, 1, 1]),
        ("id,a,buys / x1,1,yes / x2,3,no / x3,2,no", "", [2, 1, 1]),
        ("a,c / 1,0 / 3,1 / 2,1", "", [2, 1, 1]),
    ],
)
def test_a_doubtful_guess_at_a_target_costs_a_textbook_matrix_no_attribute(
    knn, tmp_path, table, words, expected
):
    (tmp_path / "t.csv").write_text(table.replace(" / ", "\n"))
    out = knn("distances", "t.csv", "--scaling", "none", "--metric", "manhattan", *words.split())[1]
    distances = np.array([line.split(",")[1:] for line in out.splitlines()[1:]], float)
    np.testing.assert_allclose(distances[np.triu_indices(len(distances), 1)], expected)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "COMMAND"),
        ("guess fish.csv", "invalid choice"),
        ("inspect", "FILE"),
        ("inspect absent.csv", "no such file"),
        ("inspect fish.csv --kind x", "lacks the ="),
        ("inspect fish.csv --separator ab", "one character"),
        ("predict fish.csv new.csv --k 0", "at least 1"),
        ("predict fish.csv new.csv --k few", "nor all"),
        ("predict fish.csv new.csv --metric near", "euclidean"),
        ("predict fish.csv new.csv --weight z=2", "no column “z”"),
        ("predict fish.csv new.csv --target none", "no target"),
        ("predict fish.csv new.csv --target x", "lack the column “class”"),
        ("distances fish.csv -o absent/out.csv", "folder does not exist"),
        ("distances fish.csv --similarities", "no similarity"),
    ],
)
def test_a_refusal_is_one_line_and_status_2(knn, words, cause):
    status, out, error = knn(*words.split())
    assert (status, out, error.count("\n")) == (2, "", 1)
    assert cause in error


def test_output_is_utf_8_in_any_locale_and_needs_no_qt(knn):
    plain = os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii", "PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run([*KNN, "inspect", "fish.csv"], capture_output=True, env=plain, check=True)
    assert "鮭".encode() in done.stdout
    assert b"numpy" in done.stderr and b"PySide6" not in done.stderr


@pytest.mark.parametrize(("is_pipe", "status"), [(True, 0), (False, 2)])
def test_on_windows_an_invalid_argument_is_quiet_only_for_a_pipe(monkeypatch, tmp_path, is_pipe, status):
    def fail(_):
        raise OSError(errno.EINVAL, "Invalid argument")

    reader, writer = os.pipe()
    with open(reader), open(writer, "w") as pipe, open(tmp_path / "out", "w") as file:
        monkeypatch.setattr(cli, "parse", fail)
        monkeypatch.setattr(sys, "platform", "win32")
        monkeypatch.setattr(sys, "stdout", pipe if is_pipe else file)
        found = cli.main([])
        monkeypatch.undo()
    assert found == status


def test_a_closed_pipe_is_quiet(knn, tmp_path):
    (tmp_path / "long.csv").write_text("x\n" + "".join(f"{row}.5\n" for row in range(500)))
    with subprocess.Popen(
        [*KNN, "distances", "long.csv"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
