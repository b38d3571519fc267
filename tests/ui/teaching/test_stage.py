import threading

import pytest

from tests.ui.teaching.test_teaching import pick


@pytest.fixture
def stage(user):
    """The stage, on a screen of 1280 × 720."""
    user.press("F5")
    assert user.window.isFullScreen()
    user.window.setGeometry(0, 0, 1280, 720)
    user.qtbot.waitUntil(lambda: user.window.width() == 1280)
    user.qtbot.wait(5)
    return user.window.stage


def caption(stage):
    return stage.panel.caption.shown().toPlainText()


def test_it_shows_only_the_plot_k_the_verdict_and_a_caption_until_escape(user, window, stage):
    assert not any(
        part.isVisible() for part in (window.menuBar(), window.right, window.legend, window.status)
    )
    assert stage.panel.k.slider.width() > 350 and "88% right" in caption(stage)
    assert [name for name, _ in window.panels.key.entries[:3]] == ["salmon", "sea bass", "eel"]
    stage.panel.k.slider.setValue(0)
    user.drag((54, 60), (54, 55), (52, 50))
    user.wait()
    assert (stage.panel.verdict.text(), stage.panel.verdict.support) == ("salmon", "1 of 1")
    user.press("H")
    assert stage.panel.verdict.text() == "" and user.canvas.callouts["verdict"] is None
    user.press("Ctrl+A", "Esc")
    assert stage.is_on and not len(user.document.selection)
    user.press("Esc")
    assert not window.isFullScreen() and window.right.isVisible() and not stage.panel.isVisible()


def test_two_compared_maps_are_each_500_pixels_wide(user, window, stage):
    user.press("C")
    user.wait()
    user.qtbot.waitUntil(lambda: [each.frame.width >= 500 for each in window.panels.canvases] == [True, True])
    assert window.size().toTuple() == (1280, 720)


def test_a_clicker_turns_pages_and_the_caption_follows(user, window, stage):
    pick(user, "Examples", "1. ")
    guide, first = window.examples.guide, caption(stage)
    for key, number in (("PgDown", 1), ("Left", 0), ("Right", 1), ("PgUp", 0)):
        user.press(key)
        user.wait()
        assert guide.number == number and not guide.isVisible()
        assert (caption(stage)[:8] == first[:8]) == (number == 0)
    user.press("F5")
    assert guide.isVisible()


def test_without_a_lesson_a_clicker_steps_through_the_prediction(user, stage):
    for _ in range(2):
        user.press("PgDown")
        user.wait()
    assert user.document.playback.index == 1


def test_leaving_puts_the_window_back_where_it_was(user, window):
    window.move(40, 60)
    before = window.geometry(), window.right.width()
    user.press("F5")
    user.press("Esc")
    user.qtbot.waitUntil(lambda: (window.geometry(), window.right.width()) == before)


def test_the_verdict_appears_when_a_stepped_prediction_votes(user, stage):
    for frame, verdict in ((5, ""), (6, "sea bass")):
        user.document.playback.open("prediction", frame)
        user.wait()
        assert stage.panel.verdict.text() == verdict


def test_a_clickers_blank_key_hides_everything_and_picks_no_tool(user, window, stage):
    tool = user.document.tool
    for key, is_shown in (("B", False), ("B", True), ("B", False), ("F5", True)):
        user.press(key)
        assert (user.canvas.isVisible(), user.document.tool) == (is_shown, tool)


def test_the_blank_key_works_after_the_menu_bar_has_overflowed(user, window):
    window.menuBar().setMaximumWidth(60)
    user.qtbot.wait(5)
    user.press("F5")
    user.press("B")
    assert not user.canvas.isVisible()


def test_a_page_of_tables_has_its_whole_text_and_its_number(user, window, stage):
    pick(user, "Examples", "13. ")
    user.qtbot.waitUntil(lambda: stage.panel.is_column and "the order is gone" in caption(stage))
    assert stage.panel.counter.text().endswith("1 of 3")


def test_an_export_tells_its_progress(user, stage, tmp_path):
    release = threading.Event()

    def write(progress):
        progress(0.4)
        release.wait(10)

    user.document.writes.start("Exporting", tmp_path / "run.gif", write, lambda: None)
    try:
        user.qtbot.waitUntil(lambda: user.message == "Exporting run.gif… 40%")
    finally:
        release.set()
