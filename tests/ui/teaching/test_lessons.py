"""Making a lesson in the editor, and what a page can ask of the window."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QMessageBox

from knn_desktop.document.recovery import abandoned_slots
from knn_desktop.examples.lesson import read_lesson
from knn_desktop.examples.placeholders import plain_as_markdown
from knn_desktop.ui.teaching.guide import as_html
from knn_desktop.ui.teaching.lesson_setup import RowList, WeightSliders
from knn_desktop.ui.teaching.stage import Caption
from tests.ui.teaching.test_teaching import guide_of, pick

Button = QMessageBox.StandardButton


def words(text, heading="", **facts):
    document = QTextDocument()
    document.setHtml(as_html(heading, text, facts, "red"))
    return document.toPlainText().strip()


def back_to_the_window(user):
    user.window.activateWindow()
    user.qtbot.waitUntil(user.window.isActiveWindow)


def add_page(user, heading, text=""):
    user.press("Ctrl+L")
    editor = user.window.authoring.editor
    QTest.keyClicks(editor.heading, heading)
    QTest.keyClicks(editor.text, text)
    back_to_the_window(user)
    return editor


def headings(lesson):
    return [page.heading for page in lesson.pages]


def turn_to(user, lesson, number):
    pick(user, "Examples", lesson)
    for _ in range(number - 1):
        user.click_on(guide_of(user).next)
    return guide_of(user)


@pytest.mark.usefixtures("qapp")
class TestText:
    @pytest.mark.parametrize(
        "text",
        [
            "![a](picture.png)",
            "[![a](picture.png)](notes.html)",
            "![a][b]\n\n[b]: picture.png",
            "<img src=picture.png>",
            "<a href=notes.html>a</a> <style>p {}</style>",
            "| a |\n|-|\n| ![a](picture.png) |",
            '```"><img src=picture.png>\na\n```',
            "&lt;img src=picture.png&gt; <file:notes.html>",
            '![<img src=picture.png>](picture.png "{k}")',
        ],
    )
    def test_markdown_gives_no_image_link_or_tag_of_its_own(self, text):
        shown = as_html(text, text, {"k": text}, "red")
        assert "a" in words(text) or "img" in words(text)
        assert not any(tag in shown for tag in ("<img", "<a ", "<style"))

    def test_facts_and_headings_stay_text_and_other_braces_stay(self):
        assert words("*{answer}* {1, 2} }", "*a* <b>", answer="<b>**{0}&") == "*a* <b>\n<b>**{0}& {1, 2} }"
        assert "oak" not in as_html("", "{answer}", {"answer": "oak"}, "red", hides_answer=True)

    def test_markdown_is_formatted(self):
        shown = as_html("", "*a*\n\n- b\n\n|c|\n|-|\n|{k}|", {"k": "7"}, "red")
        assert all(part in shown for part in ("italic", "<li", "<table", ">7</b>"))

    @pytest.mark.parametrize(
        "text", ["x*y*z, _a_ `b` ~c~", "1. one", "- a", "# a", "> a", "[a](b) <i> &amp; \\*", "---", "|a|"]
    )
    def test_a_text_of_0_2_0_reads_as_it_did(self, text):
        old = f"    **Try: **it\n    {text}\n\n        {text} {{k}}"
        assert words(plain_as_markdown(old), k="5") == f"Try: it {text}\n{text} 5"

    @pytest.mark.parametrize("text", ["a.\n\n{}", "{}", "a.\n\n{}\nb."])
    def test_the_stage_drops_a_table_that_does_not_fit(self, qtbot, text):
        caption = Caption()
        qtbot.addWidget(caption)
        caption.resize(300, 60)
        caption.show_html(as_html("", text.format("|c|\n|-|\n" + "|d|\n" * 20), {}, "red"))
        assert caption.shown().size().height() <= 60
        assert caption.shown().toPlainText().startswith("a.") == text.startswith("a.")


class TestPages:
    def test_an_answer_is_hidden_until_asked_for_and_only_on_its_page(self, user):
        guide = turn_to(user, "1. ", 3)
        assert user.window.teaching.hide_answer.isChecked() and "⇒" not in guide.text.text()
        user.click_on(guide.reveal)
        assert "⇒ eel" in guide.text.text() and not guide.reveal.isVisible()
        user.press("H")
        user.click_on(guide.next)
        assert guide_of(user).number == 3 and not user.document.hides_answer

    def test_a_clicker_shows_the_answer_before_it_turns(self, user):
        guide = turn_to(user, "1. ", 3)
        user.press("F5", "PgDown")
        user.wait()
        shown = guide.number, user.document.hides_answer
        user.press("F5")
        assert shown == (2, False)

    def test_a_clicker_plays_a_long_run_and_then_turns(self, user):
        guide, playback = turn_to(user, "16. ", 2), user.document.playback
        user.press("F5", "PgDown")
        first = guide.number, playback.is_playing
        user.press("PgDown")
        user.wait()
        user.press("F5")
        assert first == (1, True) and (guide.number, playback.name) == (2, None)

    def test_the_last_page_leads_to_the_next_lesson(self, user):
        assert turn_to(user, "2. ", 2).next.text() == "Next Lesson"
        user.press("Ctrl+PgDown")
        user.qtbot.waitUntil(lambda: user.document.name == "3. Choosing k")
        assert guide_of(user).number == 0

    def test_a_slider_sets_a_weight_and_goes_with_the_lesson(self, user):
        guide, sliders = turn_to(user, "11. ", 1), user.window.examples.setup.extras[WeightSliders]
        QTest.keyClick(sliders.sliders[0].slider, Qt.Key.Key_Home)
        assert guide_of(user).facts["score"] == "100%" and guide.facts["weight: x"] == "0"
        QTest.keyClick(sliders.sliders[1].slider, Qt.Key.Key_Home)
        assert user.message and sliders.sliders[1].box.value() == 1
        user.press("Ctrl+Z")
        assert sliders.sliders[0].box.value() == 1
        user.click_on(guide.close_button)
        assert not sliders.isVisible()

    def test_tables_stand_in_for_the_canvas_until_another_document_opens(self, user):
        turn_to(user, "12. ", 1)
        rows = user.window.examples.setup.extras[RowList]
        assert rows.table.lines.rows[1][:2] == ("Jack", "Y") and not user.canvas.isVisible()
        user.press("Ctrl+N")
        assert user.canvas.isVisible() and not rows.isVisible()


class TestEditor:
    def test_a_lesson_is_made_reordered_saved_taught_and_edited_again(self, user, tmp_path):
        user.press("H")
        add_page(user, "Fish", "Is it a **{answer}**?")
        user.press("H")
        turn_to(user, "4. ", 1)
        editor = add_page(user, "Moons", "{rows} rows")
        QTest.keyClicks(editor.title, "Week 1")
        user.click_on(editor.buttons["Up"])
        user.click_on(editor.buttons["Save"])
        user.name_file(tmp_path / "week")
        user.wait()
        assert not editor.isWindowModified()

        user.press("Ctrl+N")
        user.window.drawer.open("Evaluation").scheme.setCurrentIndex(0)
        user.drop(path := tmp_path / "week.knnlesson")
        assert guide_of(user).facts == {"rows": "40"} and user.document.name == "Week 1"
        assert user.window.drawer.pages.currentWidget().evaluation.scheme == "hold-out"
        user.click_on(guide_of(user).next)
        assert user.document.hides_answer and guide_of(user).facts == {"answer": "sea bass"}

        user.click_on(editor.buttons["New"])
        user.click_on(editor.buttons["Open…"])
        user.name_file(path)
        user.wait()
        user.click_on(editor.buttons["Remove"])
        user.click_on(editor.buttons["Save"])
        user.wait()
        assert headings(read_lesson(path)) == ["Fish"]
        user.click_on(editor.buttons["Undo"])
        assert headings(user.window.authoring.draft.lesson) == ["Moons", "Fish"] and editor.isWindowModified()

    def test_a_shipped_page_is_shown_changed_and_taken_back_with_its_words(self, user):
        turn_to(user, "2. ", 1)
        editor, draft = user.window.authoring.show(), user.window.authoring.draft
        user.click_on(editor.buttons["Copy the Open Lesson"])
        user.wait()
        user.click_on(editor.buttons["Show the Page"])
        user.wait()
        user.click((-2, 2))
        user.click_on(editor.buttons["Replace Its View"])
        assert (len(draft.page.project.data), draft.page.heading) == (46, "Voronoi cells")
        assert draft.is_modified and not user.document.is_modified

    def test_quitting_and_a_new_lesson_ask_about_unsaved_pages(self, user):
        editor = add_page(user, "Fish")
        editor.close()
        back_to_the_window(user)
        for leave in (user.window.close, editor.buttons["New"].click):
            leave()
            user.answer(Button.Cancel)
            assert user.window.isVisible() and headings(user.window.authoring.draft.lesson) == ["Fish"]
        user.window.close()
        user.answer(Button.Discard)
        assert not user.window.isVisible() and not list(abandoned_slots())

    def test_unsaved_pages_come_back_after_a_crash(self, user):
        add_page(user, "Fish", "Kept")
        recovering, draft = user.window.files.recovering, user.window.authoring.draft
        recovering.keep_work()
        slot = recovering.lesson_autosave.slot
        slot.release()  # as when its window dies
        recovering.lesson_autosave.slot = type(slot).new()
        draft.open(type(draft.lesson)())
        assert recovering.offer()
        user.click_on(user.dialog(QMessageBox).defaultButton())
        user.wait()
        assert (draft.page.heading, draft.page.text, draft.is_modified) == ("Fish", "Kept", True)

    def test_a_file_that_has_changed_is_not_saved_over_unasked(self, user, tmp_path):
        editor, path = add_page(user, "Fish"), tmp_path / "a.knnlesson"
        user.click_on(editor.buttons["Save"])
        user.name_file(path)
        user.wait()
        path.write_text("a colleague's")
        user.click_on(editor.buttons["Save"])
        user.dialog(QFileDialog).reject()
        user.wait()
        assert path.read_text() == "a colleague's"
