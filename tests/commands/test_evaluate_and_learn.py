import json
import sys

import numpy as np
import pytest

from knn_desktop import Model, Settings, read_table
from knn_desktop.cli import main


@pytest.fixture
def table(tmp_path):
    rng = np.random.default_rng(0)
    rows = [f"{rng.normal(2 * (n % 2)):.4f},{rng.normal():.4f},{('ash', 'élan')[n % 2]}" for n in range(60)]
    path = tmp_path / "trees.csv"
    path.write_text("\n".join(["height,noise,kind", *rows]), encoding="utf-8")
    return path


@pytest.fixture
def knn(capsys, table):
    def run(command, *words, status=0):
        assert main([command, str(table), *words]) == status
        out, err = capsys.readouterr()
        assert status or not err
        return err if status else json.loads(out) if "--json" in words else out

    return run


def test_evaluate_gives_the_models_own_scores(knn, table):
    facts = knn("evaluate", "--k", "3", "--json")
    expected = Model(read_table(table), Settings(3)).leave_one_out(range(1, 51)).tolist()
    assert (facts["k"], facts["accuracy"], facts["baseline"]) == (3, expected[2], 0.5)
    assert facts["by_k"] == {str(k): score for k, score in enumerate(expected, 1)}
    assert facts["best_k"] == 50 - expected[::-1].index(max(expected))
    assert np.trace(facts["confusion"]) == round(60 * facts["accuracy"])
    assert f"Best k: {facts['best_k']}" in knn("evaluate")


def test_evaluate_scores_values_widths_and_splits(knn):
    facts = knn("evaluate", "--target", "height", "--weighting", "gaussian", "--max-k", "7", "--json")
    assert facts["rmse"] == pytest.approx(facts["by_k"]["5"])
    assert len(facts["by_k"]) == 7
    assert facts["by_width"][str(facts["best_width"])] == min(facts["by_width"].values())
    assert knn("evaluate", "--folds", "4", "--json")["scheme"] == "4-fold"
    assert knn("evaluate", "--hold-out", "0.25", "--json")["rows"] == 15


def test_learn_gives_weights_or_kept_rows(knn):
    facts = knn("learn", "--method", "select", "--json")
    assert facts["weights"] == {"height": 1, "noise": 0}
    assert min(facts["before"], facts["after"]) > 0.7
    facts = knn("learn", "--method", "condense", "--json")
    assert 2 <= facts["kept"] == len(facts["kept_rows"]) < 40
    assert facts["settings"]["k"] == 1
    assert "Manhattan" in knn("learn", "--method", "tune")


@pytest.mark.parametrize(
    "words",
    [
        ("evaluate", "--folds", "1"),
        ("evaluate", "--hold-out", "nan"),
        ("evaluate", "--max-k", "0"),
        ("evaluate", "--target", "none"),
        ("learn", "--method", "edit", "--target", "height"),
        ("learn", "--method", "nca", "--seed", "-1"),
    ],
)
def test_a_refusal_is_one_line(knn, words):
    assert knn(*words, status=2).count("\n") == 1


def test_a_terminal_gets_a_progress_bar(table, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert main(["learn", str(table), "--method", "gain-ratio"]) == 0
    assert "Gain ratio:   0%" in capsys.readouterr().err


@pytest.mark.parametrize("method", ["neural", "edit"])
def test_a_saved_result_is_marked_optimistic_and_folds_give_the_honest_score(knn, tmp_path, capsys, method):
    def evaluate(*words):
        assert main(["evaluate", str(tmp_path / "learned.knn"), "--json", *words]) == 0
        return json.loads(capsys.readouterr().out)

    learned = knn("learn", "--method", method, "--json", "-o", str(tmp_path / "learned.knn"))
    assert evaluate()["optimistic"]
    honest = evaluate("--folds", "5")
    assert (honest["optimistic"], honest["accuracy"]) == (False, learned["after"])


def test_a_method_that_finds_nothing_leaves_autos_space_in_force(command, tmp_path):
    rows = [f"{a},{b},{c},{'xy'[a ^ b]}" for a in (0, 1) for b in (0, 1) for c in range(0, 120, 2)]
    (tmp_path / "xor.csv").write_text("\n".join(["a,b,c,class", *rows]))
    command("learn", "xor.csv", "--method", "auto", "--scaling", "none", "-o", "auto.knn")
    status, out, _ = command("learn", "auto.knn", "--method", "info-gain")
    assert status == 0 and "Auto's space" in out and "nothing changes" in out
