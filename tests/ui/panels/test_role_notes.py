"""The group, leaks and the scheme by time, in the window."""

import pytest

from knn_desktop.ui.tabs.evaluation import EvaluationTab
from tests.files.tables.test_scoring_roles import LOANS, MONTHS, VISITS


def click(clerk, label):
    clerk.click_on(clerk.bar.role_notes.buttons[label])
    clerk.wait()


def evaluation(clerk):
    clerk.press(clerk.window.drawer.tabs["Evaluation"].shortcut().toString())
    clerk.wait()
    return clerk.window.findChild(EvaluationTab)


def choose(clerk, box, label):
    clerk.choose(box, label)
    clerk.wait()


def predicted(clerk, tab):
    clerk.wait()
    clerk.qtbot.waitUntil(lambda: tab.evaluation.is_current)
    return tab.evaluation.predictions.score


def verdict(clerk):
    return clerk.document.analysis.scores.text


def test_one_click_reverses_the_group_and_another_restores_it(clerk):
    clerk.drop_text(VISITS)
    assert clerk.bar.role_notes.texts[0].startswith("“Subject” is the group")
    assert "with each Subject left out" in verdict(clerk)
    click(clerk, "No group")
    assert [column.name for column in clerk.document.data.attributes] == ["size", "pace", "Subject"]
    assert "Subject" not in verdict(clerk)
    click(clerk, "Make it the group")
    assert clerk.document.data.group == "Subject"
    clerk.press("Ctrl+Z")
    assert clerk.document.data.group is None


def test_leaks_are_dropped_and_used_with_one_click(clerk):
    clerk.drop_text(LOANS)
    click(clerk, "Drop it")
    assert [column.name for column in clerk.document.data.attributes] == ["size", "pace"]
    click(clerk, "Use it")
    assert clerk.bar.role_notes.texts[0].startswith("“sub_grade” alone gives “grade” away")


def test_another_target_gets_its_own_guesses_but_a_choice_stays(clerk):
    clerk.drop_text(LOANS)
    choose(clerk, clerk.bar.target, "pace")
    assert clerk.document.data["sub_grade"].used
    choose(clerk, clerk.bar.target, "grade")
    assert not clerk.document.data["sub_grade"].used
    clerk.document.history.clear()
    clerk.drop_text(VISITS, "visits.csv")
    click(clerk, "No group")
    choose(clerk, clerk.bar.target, "pace")
    assert clerk.document.data.group is None


def test_evaluation_chooses_the_group_and_names_the_scheme(clerk):
    clerk.drop_text(VISITS)
    controls = evaluation(clerk).schemes
    assert (controls.scheme.currentText(), controls.group.currentText()) == (
        "Leave one Subject out",
        "Subject",
    )
    assert controls.scheme.findText("Earlier predicts later") == -1
    choose(clerk, controls.group, "none")
    assert (clerk.document.data.group, controls.scheme.currentText()) == (None, "Leave-one-out")


def test_earlier_predicts_later_holds_in_every_view_and_undoes(clerk):
    clerk.drop_text(MONTHS)
    tab, flattered = evaluation(clerk), clerk.document.analysis.scores.whole.value
    assert not tab.schemes.group.isVisible()
    click(clerk, "Earlier predicts later")
    score = clerk.document.analysis.scores.whole
    assert score.value > 2 * flattered and "earlier rows predicting later ones" in verdict(clerk)
    assert predicted(clerk, tab).value == pytest.approx(score.value)
    assert (tab.scheme.currentText(), clerk.bar.role_notes.texts) == ("Earlier predicts later", [])
    choose(clerk, tab.scheme, "5-fold")
    assert (clerk.document.data.by_time, predicted(clerk, tab).rows) == (None, 96)
    clerk.press("Ctrl+Z")
    assert (tab.scheme.currentText(), predicted(clerk, tab).rows) == ("Earlier predicts later", 80)
