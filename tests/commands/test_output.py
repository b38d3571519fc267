import json
import os
import shutil
import tempfile
from pathlib import Path

import pytest

TABLE = "Monday's catch\nx,y,class\n" + "".join(f"{n}.5,{n * 7 % 5}.5,{'ab'[n > 5]}\n" for n in range(12))


@pytest.fixture(autouse=True)
def files(command):
    Path("t.csv").write_text(TABLE)
    Path("q.csv").write_text("x,y\n1,2\n")
    assert command("convert", "t.csv", "-o", "t.knn")[0] == 0


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("predict t.csv q.csv -o t.csv", "overwrite the input “t.csv”"),
        ("predict t.csv q.csv -o ./q.csv", "overwrite the input “q.csv”"),
        ("evaluate t.knn --test t.csv --rows t.csv", "overwrite the input “t.csv”"),
        ("distances t.csv -o link.csv", "overwrite the input “t.csv”"),
        ("convert t.csv -o t.csv", "overwrite the input “t.csv”"),
        ("predict t.knn q.csv -o t.knn", "is CSV"),
        ("distances t.csv -o t.knn", "is CSV"),
        ("predict t.csv q.csv -o new.XLS", "is CSV"),
        ("learn t.csv --method edit -o new.csv", "must end in .knn."),
        ("predict t.csv t.knn", "not a project"),
        ("inspect t.csv --k 0", "at least 1"),
    ],
)
def test_a_refusal_leaves_every_file_as_it_was(command, words, cause):
    Path("link.csv").hardlink_to("t.csv")
    before = contents()
    status, out, error = command(*words.split())
    assert (status, out, error.count("\n"), contents()) == (2, "", 1, before)
    assert cause in error


def test_a_project_can_be_updated_in_place(command):
    assert command("convert", "t.knn", "-o", "t.knn", "--k", 3) == (0, "", "")
    assert json.loads(command("evaluate", "t.knn", "--json")[1])["k"] == 3


@pytest.mark.parametrize(
    ("words", "note"),
    [
        ("evaluate t.knn --p 1", "--p has no effect without --metric minkowski."),
        ("evaluate t.knn --width 2", "--width has no effect"),
        ("evaluate t.knn --degree 1", "--degree has no effect"),
        ("evaluate t.knn --target y --balance", "--balance has no effect"),
        ("evaluate t.knn --weight class=2", "The weight of “class” has no effect"),
        ("distances t.csv", "“class” is taken as the target and left out"),
        ("convert t.csv -o u.csv --ignore y --k 3", "keeps which columns are ignored and the settings."),
        ("convert t.csv -o u.csv --target none --kind x=ordinal", "no target and the columns' kinds."),
    ],
)
def test_a_note_tells_of_a_choice_that_is_not_followed(command, words, note):
    status, out, error = command(*words.split())
    assert status == 0 and note in error
    assert "degree" not in out and "balanced" not in out


@pytest.mark.parametrize(
    "words",
    [
        "evaluate t.knn --p 1 --metric minkowski --width 1",
        "distances t.knn",
        "convert q.csv -o u.csv --target y",
    ],
)
def test_there_is_no_note_without_cause(command, words):
    assert command(*words.split())[::2] == (0, "")


def test_what_was_learned_is_never_set_aside_or_flattered_in_silence(command):
    command("learn", "t.knn", "--method", "nca", "-o", "t.knn")
    assert "learned space is set aside" in command("predict", "t.knn", "q.csv", "--ignore", "y")[2]
    assert "The scores below are optimistic" in command("evaluate", "t.knn", "--folds", 2)[1]
    facts = json.loads(command("evaluate", "t.knn", "--folds", 2, "--json")[1])
    assert (facts["optimistic"], facts["curves_optimistic"]) == (False, True)


@pytest.fixture
def unprivileged(monkeypatch):
    """In a folder that anyone can reach, as a user whom its permissions bind."""
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.chdir(shutil.copytree(".", folder, dirs_exist_ok=True))
        Path("kept").mkdir()
        Path("kept/old.csv").write_text("old")
        Path("closed").mkdir(0)
        for name, mode in {".": 0o777, "t.knn": 0o444, "kept/old.csv": 0o666, "kept": 0o555}.items():
            os.chmod(name, mode)
        user = os.geteuid()
        os.seteuid(user or 65534)
        yield
        os.seteuid(user)


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
@pytest.mark.parametrize("output", ["kept/new.knn", "kept/old.csv", "closed/new.csv", "t.knn"])
def test_a_read_only_place_is_refused_by_name_and_left_as_it_was(command, unprivileged, output):
    project = Path("t.knn").read_bytes()
    status, _, error = command("convert", "t.csv", "-o", output, "--k", 3)
    assert status == 2 and f"Cannot write “{output}”: it or its folder is read-only" in error
    assert [path.read_text() for path in Path("kept").iterdir()] == ["old"]
    assert Path("t.knn").read_bytes() == project


def test_an_undefined_interval_is_null_in_json(command):
    Path("only a.csv").write_text("x,y,class\n1,2,a\n2,1,a\n")
    out = command("evaluate", "t.csv", "--test", "only a.csv", "--positive", "b", "--json")[1]
    assert json.loads(out, parse_constant=pytest.fail)["scores"]["auc"]["interval"] == [None, None]
