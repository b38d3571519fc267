from knn_desktop import Dataset
from knn_desktop.engine.learning import rivals
from knn_desktop.project import Project
from tests.engine.learning.test_rivals import one_of_many
from tests.ui.tabs.test_evaluation_and_learning import open_tab


def test_rivals_are_fitted_once_when_shown_and_the_page_says_who_wins(user, qtbot, monkeypatch):
    fits, fit = [], rivals._held_out_outputs
    monkeypatch.setattr(rivals, "TREES", 12)
    monkeypatch.setattr(rivals, "_held_out_outputs", lambda *given: fits.append(1) or fit(*given))
    user.open(Project.of(Dataset.from_arrays(*one_of_many())))
    tab = open_tab(user, "Evaluation")
    assert not fits
    page = tab.open("Rivals")
    qtbot.waitUntil(lambda: "beat kNN" in page.verdict.text(), timeout=30_000)
    before = page.table.lines.rows
    assert [row[0] for row in before[1:]] == ["kNN", "Linear model", "Random forest"]
    user.document.change_settings("Change k", k=1)
    qtbot.waitUntil(lambda: page.table.lines.rows[1] != before[1], timeout=30_000)
    assert page.table.lines.rows[2][1] == before[2][1] and len(fits) == 1
