import pytest
from PIL import Image
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from knn_desktop.engine.runtime.progress import no_progress
from knn_desktop.figures.drawing import Labels
from knn_desktop.runs import RUNS
from knn_desktop.ui.dialogs.export import ExportDialog


def name(user):
    user.wait()
    return user.window.steps.name.text()


def labels(drawing):
    return [text for part in drawing if isinstance(part, Labels) for text in part.texts]


def type_position(clerk, axis, text):
    field = clerk.window.right.vote.position.fields[axis]
    clerk.click_on(field)
    field.selectAll()
    clerk.type(text)


def test_step_goes_through_a_prediction_and_changes_nothing(user):
    project, steps = user.document.project, user.window.steps
    assert not steps.isVisible()
    user.click_on(user.window.right.settings.k.step)
    names = [name(user)]
    for _ in range(8):
        user.press(".")
        names.append(name(user))
    assert names[1:7] == [
        "1. Measure",
        "1. Measure",
        "2. Sort",
        "3. Take k = 5",
        "4. Weigh",
        "5. Vote: sea bass",
    ]
    assert names[-2:] == ["Everywhere"] * 2
    user.click_on(steps.buttons[steps.back])
    assert name(user) == "5. Vote: sea bass" and user.canvas.picture.map is None
    user.click_on(steps.buttons[steps.stop])
    assert not steps.isVisible() and user.canvas.picture.map is not None
    assert user.document.project is project and not user.document.history.canUndo()


def test_a_run_follows_edits_and_its_close_up_holds_still_under_a_drag(user):
    user.document.playback.open("prediction", 6)
    user.document.change_settings("Change k", k=3)
    assert (
        name(user) == "5. Vote: sea bass" and user.window.steps.sentence.text() == "sea bass: 1 + 1 + 1 = 3"
    )
    user.drag((54, 60), (52, 57), (50, 54), (48, 51))
    assert user.document.project.probe == pytest.approx((48, 51), abs=0.2)
    assert name(user) == "5. Vote: salmon"
    user.press("+")
    user.wait()
    assert user.canvas.picture.view == user.document.project.view


def test_playing_stops_at_the_end(user, monkeypatch):
    monkeypatch.setattr(RUNS["folds"], "seconds", 0.001)
    user.press(".")
    user.choose(user.window.steps.choice, "Folds")
    user.press("R")
    user.qtbot.waitUntil(lambda: name(user).startswith("5-fold"))
    assert not user.document.playback.is_playing and user.window.steps.count.text() == "11 / 11"


def test_a_run_that_does_not_suit_the_table_says_why_and_another_table_closes_it(clerk):
    clerk.drop_text("x,y\n1,2.5\n2,3.5\n3,1.25\n4,7.75\n5,6.5\n")
    clerk.document.playback.open("condense")
    assert name(clerk) == "Condensing" and "needs classes" in clerk.window.steps.sentence.text()
    clerk.drop_text("x,y,c\n1,2,a\n2,3,b\n")
    assert not clerk.window.steps.isVisible()


def test_with_the_answer_hidden_a_run_reveals_it_step_by_step(user):
    user.press("H", ".", ".", ".")
    assert name(user) == "1. Measure" and labels(user.canvas.picture.over)
    assert not user.window.right.vote.isVisible()


def test_a_run_is_exported_as_a_gif_and_as_frames_that_ask_before_replacing(clerk):
    clerk.drop_text("x,y,c\n1,2,a\n2,3,b\n")
    clerk.document.playback.open("k")
    clerk.wait()
    (old := clerk.folder / "k-2.svg").write_text("mine")
    for label, file in (("GIF", "k"), ("One SVG for each frame", "k.svg")):
        clerk.click_on(clerk.window.steps.export)
        dialog = clerk.dialog(ExportDialog)
        clerk.choose(dialog.kind, label)
        clerk.qtbot.waitUntil(lambda dialog=dialog: dialog.preview.image is not None, timeout=30_000)
        clerk.click_on(dialog.export_button)
        clerk.name_file(clerk.folder / file)
        clerk.wait()
    with Image.open(clerk.folder / "k.gif") as gif:
        assert gif.n_frames == 2
    assert old.read_text() == "mine"
    clerk.reply("Replace")
    assert "<svg" in old.read_text("utf-8") and clerk.message == "Exported k-1.svg to k-2.svg."


def test_on_the_grid_points_and_the_probe_snap(user):
    user.press("G")
    assert user.canvas.picture.grid.steps == (10, 10)
    user.click((21.5, 78))
    data = user.document.data
    assert (data["lightness"].values[-1], data["length"].values[-1]) == (20, 80)
    user.drag((20, 80), (22, 85), (27, 97))
    data = user.document.data
    assert (data["lightness"].values[-1], data["length"].values[-1]) == (30, 100)
    user.drag((54, 60), (60, 50), (68, 42))
    assert user.document.project.probe == (70, 40)
    user.press("Up", "Left", "H")
    assert user.document.project.probe == (60, 50) and len(user.canvas.picture.under) == 2


def test_the_probe_is_typed_and_a_word_is_refused(clerk):
    type_position(clerk, 0, "40.125")
    type_position(clerk, 1, "50")
    assert clerk.document.project.probe == (40.125, 50) and clerk.window.right.vote.verdict.text() == "salmon"
    type_position(clerk, 1, "far")
    assert "“far” is not a number" in clerk.message
    assert [field.text() for field in clerk.window.right.vote.position.fields] == ["40.125", "50"]


def test_a_pair_in_the_matrix_and_a_neighbor_in_the_list_are_joined(clerk):
    neighbors = clerk.window.right.vote.neighbors
    spot = neighbors.visualRect(neighbors.model().index(0, 0)).center()
    for each in (spot + QPoint(1, 1), spot):
        QTest.mouseMove(clerk.window.windowHandle(), neighbors.viewport().mapTo(clerk.window, each))
    assert labels(clerk.canvas.overlay) == ["4.2", "3.2", "d = 5.28"]
    clerk.drop_text("name,a,b,class\nx1,1,2,p\nx2,3,5,q\nx3,2,0,p\n")
    clerk.document.change_settings("Metric", metric="manhattan", scaling="none")
    clerk.click_cell(clerk.tab("Distances").grid, 1, 0)
    assert labels(clerk.canvas.picture.over)[-3:] == ["2", "3", "d = 5"]


def test_the_working_has_z_scores_and_cosines_dot_product(clerk):
    clerk.drop_text("name,a,b,class\nx1,3,4,p\nx2,5,12,q\n")
    tab = clerk.tab("Distances")
    clerk.click_cell(tab.grid, 0, 1)
    assert clerk.line(tab.breakdown.grid, 1) == ["b", "4", "12", "2", "4", "50%", "8", "4", "−1", "1"]
    clerk.document.change_settings("Metric", metric="cosine", scaling="none")
    clerk.wait()
    assert clerk.line(tab.breakdown.grid, 1) == ["b", "4", "12", "48", "16", "144"]
    assert tab.breakdown.formula.text() == "d = 1 − 63 / (√25 × √169) = 0.03077"


def test_the_file_menu_writes_a_key(clerk):
    next(each for each in clerk.window.menus["File"].actions() if "Key" in each.text()).trigger()
    clerk.name_file(clerk.folder / "key.html")
    clerk.wait()
    page = (clerk.folder / "key.html").read_text("utf-8")
    assert "lightness 54 and length 60" in page and "Answer: sea bass." in page


@pytest.mark.parametrize("is_hidden", [False, True])
def test_a_comparison_carries_its_scores_and_keeps_a_hidden_answer(clerk, is_hidden):
    clerk.press("C", *["H"] * is_hidden)
    clerk.wait()
    clerk.press("Ctrl+E")
    dialog = clerk.dialog(ExportDialog)
    clerk.click_on(dialog.verdict)
    first = dialog.picture(no_progress).scenes[0]
    assert first.headline == ("accuracy 88%" if is_hidden else "sea bass, 3 of 5\naccuracy 88%")


def test_the_sidebar_keeps_the_answer_back_until_the_vote(user):
    vote, seen = user.window.right.vote, []
    for _ in range(8):
        user.press(".")
        seen.append((name(user), vote.isVisible()))
    assert [step for step, is_told in seen if is_told] == ["5. Vote: sea bass", "Everywhere"]
    user.press(",", ",", "Shift+R")
    assert vote.isVisible()


def test_a_position_typed_after_tab_replaces_the_old_one_and_comes_into_view(clerk):
    clerk.click_on(clerk.window.right.vote.position.fields[0])
    clerk.press("Ctrl+A", "4", "0", "Tab")
    clerk.wait()
    clerk.type("150")
    project = clerk.document.project
    assert project.probe == (40, 150) and project.view.y[0] < 40 and project.view.y[1] > 150
