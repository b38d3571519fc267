import json
from pathlib import Path

from knn_desktop.engine.learning import rivals


def test_rivals_have_the_models_own_score_keys(command, monkeypatch):
    monkeypatch.setattr(rivals, "TREES", 12)
    Path("line.csv").write_text("x,y\n" + "\n".join(f"{n * n / 7},{2 * n * n / 7 + 1}" for n in range(60)))
    facts = json.loads(command("evaluate", "line.csv", "--target", "y", "--rivals", "--json")[1])
    assert list(facts["rivals"]) == ["linear", "forest"]
    linear = facts["rivals"]["linear"]
    assert linear.keys() >= {"rmse", "interval", "mae", "r2"} and linear["rmse"] < 0.1
    assert linear["winner"] == "linear" and linear["difference"] == linear["rmse"] - linear["knn"]
    assert "linear model" in command("evaluate", "line.csv", "--target", "y", "--rivals")[1]
    assert "rivals" not in json.loads(command("evaluate", "line.csv", "--target", "y", "--json")[1])
