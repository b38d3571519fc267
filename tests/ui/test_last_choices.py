"""Leaving a table that was never saved: work brings a question, and what was only tried can be restored."""

from dataclasses import replace

import pytest
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QAbstractButton

from knn_desktop import Settings
from knn_desktop.document.edits.columns import set_group, set_target, set_time
from knn_desktop.document.edits.settings import add_panel
from tests.ui.test_lost_work import OPEN_DATES, PLAIN, is_asking, offered_name, read_day_first, save_as

UNEVEN = f"{PLAIN}6.5,6.5,1,b\n"
"""With classes to balance."""
QUERIES = "x,y,rank\n1.5,1.5,2\n"


def click(clerk, text):
    buttons = clerk.window.findChildren(QAbstractButton)
    clerk.click_on(
        next(each for each in buttons if each.isVisible() and each.text().replace("&", "") == text)
    )
    clerk.wait()


def predict(clerk, text):
    (path := clerk.folder / "new.csv").write_text(text)
    clerk.press("Ctrl+Shift+P")
    clerk.name_file(path)
    clerk.wait()
    return path


def leave_unasked(clerk):
    clerk.press("Ctrl+N")
    assert not is_asking(clerk) and not len(clerk.document.data)


def assert_is_work_until_undone(clerk):
    assert clerk.window.isWindowModified()
    clerk.press("Ctrl+N")
    clerk.reply("Cancel")
    clerk.press("Ctrl+Z")
    leave_unasked(clerk)


def test_a_corrected_reading_is_work(clerk):
    clerk.drop_text(OPEN_DATES)
    read_day_first(clerk)
    assert_is_work_until_undone(clerk)


def test_a_corrected_reading_of_the_second_file_is_work(clerk):
    clerk.drop_text("when,size,class\n2031-01-02,1.5,a\n2031-03-04,2.5,b\n2031-05-06,4.5,a\n")
    predict(clerk, "when,size\n01/02/2031,1.5\n")
    assert not clerk.window.isWindowModified()
    clerk.click_on(clerk.tab("Queries").switches[0])
    clerk.wait()
    assert_is_work_until_undone(clerk)


def test_the_best_k_of_a_table_is_work(clerk):
    clerk.drop_text(UNEVEN)
    click(clerk, "Best")
    assert_is_work_until_undone(clerk)


def test_the_best_k_of_a_saved_csv_asks_for_a_project(clerk):
    clerk.drop_text(UNEVEN)
    save_as(clerk, "saved.csv")
    click(clerk, "Best")
    clerk.press("Ctrl+S")
    assert offered_name(clerk) == "saved.knn"


def test_the_best_k_of_an_example_is_not_worth_a_question(clerk):
    click(clerk, "Best")
    assert clerk.document.project.settings.has_seen_targets
    leave_unasked(clerk)


def test_what_was_tried_brings_no_question_and_is_restored(clerk):
    document, path = clerk.document, clerk.drop_text(UNEVEN)
    predict(clerk, "x,y,rank,class\n1.5,1.5,2,a\n")
    clerk.choose(clerk.bar.target, "rank")
    clerk.wait()
    click(clerk, "Balance classes")
    add_panel(document)
    document.change_settings("Change k", k=None, metric="minkowski", p=float("inf"))
    document.show(layers=replace(document.project.layers, borders=False))
    left = document.project
    leave_unasked(clerk)
    clerk.drop(path)
    assert document.project.settings == Settings() and "target “rank”; predicting “new.csv”" in clerk.message
    click(clerk, "Restore")
    now = document.project
    assert (now.panels, now.panel, now.axes, now.layers) == (left.panels, 1, left.axes, left.layers)
    assert (now.data.class_names, len(now.queries)) == (("1", "2", "3"), 1)
    assert not clerk.window.isWindowModified()


def test_what_keeps_a_score_honest_is_restored(clerk):
    lines = (
        f"{n % 5},2031-01-{n % 28 + 1:02},{n * 7 % 11}.5,{n}.5,{3 * n}.25,{'ab'[n % 2]}" for n in range(60)
    )
    document = clerk.document
    path = clerk.drop_text("\n".join(["ward,seen,x,log price,price,class", *lines]))
    set_target(document, "price")
    clerk.wait()
    set_group(document, "ward")
    set_time(document, "seen")
    leave_unasked(clerk)
    clerk.drop(path)
    click(clerk, "Restore")
    data = document.data
    assert (data.group, data.by_time, [column.name for column in data.attributes]) == (
        "ward",
        "seen",
        ["seen", "x", "class"],
    )


def test_choices_outlast_the_window_and_hold_no_cells(clerk):
    clerk.drop_text(UNEVEN)
    click(clerk, "Balance classes")
    clerk.press("Ctrl+Q")
    (entry,) = QSettings().value("choices", [], list)
    assert not clerk.window.isVisible() and '"balance": true' in entry and "4.5" not in entry


def test_an_offer_that_is_passed_over_is_made_again_but_not_for_another_table(clerk):
    path = clerk.drop_text(UNEVEN)
    click(clerk, "Balance classes")
    for _ in range(2):
        leave_unasked(clerk)
        clerk.drop(path)
        assert "balanced classes" in clerk.message
    leave_unasked(clerk)
    clerk.drop_text(UNEVEN, "other.csv")
    assert not clerk.message


def test_a_pasted_table_has_its_choices_too(clerk):
    clerk.clipboard.setText(UNEVEN.replace(",", "\t"))
    clerk.press("Ctrl+V")
    clerk.wait()
    click(clerk, "Balance classes")
    leave_unasked(clerk)
    clerk.press("Ctrl+V")
    clerk.wait()
    click(clerk, "Restore")
    assert clerk.document.project.settings.balance


def test_restoring_names_a_target_or_second_file_that_is_gone(clerk):
    path = clerk.drop_text(UNEVEN)
    predict(clerk, QUERIES).unlink()
    leave_unasked(clerk)
    clerk.drop(path)
    click(clerk, "Restore")
    assert "new.csv" in clerk.message and clerk.window.message.is_failure
    leave_unasked(clerk)
    clerk.drop_text(UNEVEN.replace("class", "label"))
    click(clerk, "Restore")
    assert "“class”" in clerk.message and clerk.document.data.target == "label"


@pytest.mark.parametrize("loss", ["cleared", "damaged"])
def test_choices_that_were_cleared_or_damaged_are_not_offered(clerk, loss):
    path = clerk.drop_text(UNEVEN)
    click(clerk, "Balance classes")
    leave_unasked(clerk)
    if loss == "cleared":
        recent = next(each.menu() for each in clerk.window.menus["File"].actions() if each.menu())
        recent.aboutToShow.emit()
        recent.actions()[-1].trigger()
    else:
        QSettings().setValue("choices", [entry[:-9] for entry in QSettings().value("choices", [], list)])
    clerk.drop(path)
    assert len(clerk.document.data) == 7 and not clerk.message
