import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialogButtonBox, QMessageBox

from knn_desktop import Dataset, Settings
from knn_desktop.cli import main
from knn_desktop.engine.data.synthetic_recipe import Recipe
from knn_desktop.engine.synthetic.tables import generate
from knn_desktop.figures.drawing import Line, Marks
from knn_desktop.figures.layers.probe import FIT_COLOR, HALOS, KERNEL_COLOR
from knn_desktop.files.tables.read import read
from knn_desktop.project import Project
from knn_desktop.reports.experiments import EXPERIMENTS
from knn_desktop.ui.teaching.data_dialogs import GenerateDialog, NoiseDialog
from tests.figures.export.reading_back import texts
from tests.ui.user import User


def pick(user, menu_name, start):
    menu = user.window.menus[menu_name]
    menu.aboutToShow.emit()
    next(each for each in menu.actions() if each.text().replace("&", "").startswith(start)).trigger()
    user.wait()


def guide_of(user):
    guide = user.window.examples.guide
    user.wait()
    user.qtbot.waitUntil(lambda: guide.is_current and bool(guide.facts), timeout=30_000)
    return guide


def type_into(box, text):
    box.selectAll()
    QTest.keyClicks(box, text)


def confirm(user, dialog):
    user.click_on(dialog.buttons.button(QDialogButtonBox.StandardButton.Ok))
    user.window.activateWindow()
    user.wait()


def open_project(user, project):
    user.document.open(project, "test")
    user.wait()


def at_panel(user, place):
    """The same person, with the pointer on another panel."""
    other = User(user.qtbot, user.window)
    other.canvas = user.window.panels.canvases[place]
    other.wait()
    return other


class TestRegression:
    @pytest.fixture
    def curve(self, user):
        open_project(user, Project.of(generate(Recipe.usual("curve", 60)), Settings(scaling="none")))
        return user.window.right.settings.fit_choice

    def test_the_fit_is_offered_only_for_values(self, user):
        assert not user.window.right.settings.fit_choice.isVisible()

    def test_a_degree_raises_k_in_one_step_and_k_can_then_be_lowered(self, user, curve):
        user.choose(curve, "Parabola (degree 2)")
        assert (user.document.project.settings.degree, user.document.project.settings.k) == (2, 9)
        user.press("Ctrl+Z")
        assert user.document.project.settings == Settings(scaling="none") and curve.currentText() == "Mean"
        user.press("Ctrl+Y")
        type_into(user.window.right.settings.k.box, "4")
        assert (user.document.project.settings.degree, user.document.project.settings.k) == (2, 4)

    def test_too_many_terms_are_refused_and_change_nothing(self, user, curve):
        rng = np.random.default_rng(0)
        open_project(user, Project(Dataset.from_arrays(rng.random((30, 12)), rng.random(30))))
        user.choose(curve, "Cubic (degree 3)")
        assert "455 terms" in user.message and curve.currentText() == "Mean"

    def test_a_click_adds_a_point_and_the_probe_shows_kernel_weights_and_line(self, user, curve):
        user.click((5, 3))
        assert user.document.data.cells(np.array([60]))[0] == pytest.approx([5, 3], abs=0.03)
        user.document.change_settings("Change", k=None, weighting="gaussian", width=0.5, degree=1)
        user.point_at((3, 3))
        user.wait()
        scene, (x, _), vote = user.canvas.picture, user.document.project.probe, user.document.analysis.vote
        lines = {part.color: part.points for part in (*scene.under, *scene.over) if isinstance(part, Line)}
        assert np.interp(x, *lines[FIT_COLOR].T) == pytest.approx(vote.prediction)
        xs, heights = lines[KERNEL_COLOR].T
        bell = (heights - heights.min()) / np.ptp(heights)
        assert bell == pytest.approx(np.exp(-((xs - x) ** 2) / 0.5), abs=0.01)
        halos = next(part for part in scene.under if isinstance(part, Marks) and part.symbols is HALOS)
        assert (np.diff(halos.which[np.abs(halos.x - x).argsort()]) <= 0).all() and np.ptp(halos.which) > 5

    def test_the_local_net_is_trained_and_another_fit_leaves_it(self, user, curve):
        user.choose(curve, "Local neural net")
        user.wait()
        assert curve.currentText() == "Local neural net" and user.document.project.settings.learned_space
        user.point_at((3, 2))
        user.wait()
        assert user.document.analysis.vote.prediction == pytest.approx(1.2, abs=0.4)
        user.choose(curve, "Line (degree 1)")
        assert not user.document.project.settings.has_seen_targets

    def test_a_click_on_the_surface_gets_the_current_value(self, user):
        data = Dataset.from_arrays([(0, 0), (9, 0), (0, 9), (9, 9)], [1.0, 2, 3, 4])
        open_project(user, Project.of(data, Settings(k=1)))
        before = user.color_at((5.5, 5.5))
        type_into(user.window.legend.values.value, "1")
        user.click((5, 5))
        user.point_at((1, 1))
        user.wait()
        assert user.document.data["target"].values[-1] == 1
        assert before != user.color_at((5.5, 5.5)) == user.color_at((3, 0.3))


class TestDataMenu:
    def test_generate_opens_what_its_preview_shows(self, user):
        user.press("Ctrl+G")
        dialog = user.dialog(GenerateDialog)
        user.choose(dialog.shape, "Spirals")
        type_into(dialog.rows, "120")
        type_into(dialog.seed, "7")
        previewed = dialog.preview.picture.projection.x
        confirm(user, dialog)
        assert user.document.data.recipe == Recipe.usual("spirals", 120, 7)
        assert np.array_equal(user.document.data["x"].values, previewed)

    def test_generate_asks_before_it_loses_work(self, user):
        user.click((20, 90))
        user.press("Ctrl+G")
        confirm(user, user.dialog(GenerateDialog))
        user.answer(QMessageBox.StandardButton.Cancel)
        assert len(user.document.data) == 61

    def test_added_noise_is_one_step(self, user):
        before = user.document.data
        pick(user, "Data", "Add Noise")
        dialog = user.dialog(NoiseDialog)
        type_into(dialog.attributes, "3")
        type_into(dialog.labels, "10")
        confirm(user, dialog)
        data = user.document.data
        assert len(data.attributes) == 5 and (data["species"].values != before["species"].values).sum() == 6
        user.press("Ctrl+Z")
        assert user.document.data is before


class TestCompare:
    def test_there_are_two_to_four_panels_and_the_controls_edit_the_chosen_one(self, user):
        user.press("C", "C", "C", "C")
        panels = user.window.panels
        assert [settings.k for settings in user.document.project.panels] == [5, 15, 1, 45]
        user.click_on(panels.headers[1])
        type_into(user.window.right.settings.k.box, "7")
        user.wait()
        assert [canvas.picture.projection.map_model.k for canvas in panels.canvases] == [5, 7, 1, 45]
        assert panels.headers[1].title.text() == "B: k = 7"
        user.click_on(panels.headers[0].close_button)
        assert [settings.k for settings in user.document.project.panels] == [7, 1, 45]
        while user.document.history.canUndo():
            user.document.undo()
        assert user.document.project.panels == (Settings(scaling="none"),) and panels.canvases == [
            user.canvas
        ]

    def test_the_probe_the_view_and_edits_are_shared(self, user):
        user.press("C")
        other, panels = at_panel(user, 0), user.window.panels
        other.drag((54, 60), (45, 60), (40, 50))
        other.scroll((40, 50), 2)
        other.click((55, 80))
        user.wait()
        assert user.document.project.probe == pytest.approx((40, 50), abs=1)
        assert other.canvas.picture.view == user.canvas.picture.view == user.document.project.view
        assert len(other.canvas.picture.projection.x) == len(user.canvas.picture.projection.x) == 61
        assert (len(user.document.compared[0].vote), len(user.document.analysis.vote)) == (5, 15)
        assert [canvas.callouts["verdict"].title for canvas in panels.canvases] == ["salmon", "salmon"]

    def test_three_panels_stand_in_one_line_above_an_open_tab(self, user):
        def lines():
            return len({canvas.y() for canvas in user.window.panels.canvases})

        user.window.resize(1280, 900)
        user.press("C", "C")
        user.qtbot.waitUntil(lambda: lines() == 2)
        user.press("Ctrl+5")
        user.qtbot.waitUntil(lambda: lines() == 1)
        assert min(canvas.height() for canvas in user.window.panels.canvases) > 200
        user.press("Ctrl+5")
        user.qtbot.waitUntil(lambda: lines() == 2)

    def test_a_comparison_is_saved_and_exported(self, user, tmp_path):
        open_project(user, Project.of(generate(Recipe.usual("mixture"))))
        user.toggle_layer("truth")
        user.press("C", "Ctrl+S")
        user.name_file(path := tmp_path / "both.knn")
        user.qtbot.waitUntil(path.exists)
        saved, project = read(path).project, user.document.project
        assert (saved.panels, saved.panel, saved.data.recipe) == (project.panels, 1, project.data.recipe)
        assert main(["plot", str(path), "-o", str(tmp_path / "both.svg")]) == 0
        assert {"A: k = 5", "B: k = 15", "the truth (Bayes rule)"} <= set(
            texts((tmp_path / "both.svg").read_bytes())
        )
        user.wait()
        assert len(user.window.panels.pictures()["Comparison"].scenes) == 2

    def test_other_principal_components_get_no_probe(self, user):
        points = np.random.default_rng(0).normal(size=(40, 3)) * (1, 10, 100)
        project = Project(
            Dataset.from_arrays(points, np.arange(40) % 2), compared=(Settings(scaling="none"),)
        )
        open_project(user, project)
        user.document.show(probe=(0, 0), pinned=True)
        user.wait()
        other = user.window.panels.canvases[1]
        assert not other.isEnabled() and not other.picture.over and other.picture.view.x[1] > 50


class TestPresentation:
    def test_type_and_marks_grow_and_shrink_back(self, user):
        def sizes():
            return QApplication.font().pointSizeF(), user.canvas.mark_scale

        before = sizes()
        user.press("F5")
        user.qtbot.waitUntil(lambda: bool((np.divide(sizes(), before) > 1.2).all()))
        user.press("F5")
        user.qtbot.waitUntil(lambda: sizes() == before)

    def test_the_open_tabs_tables_and_plots_grow_too(self, user):
        tab = user.window.drawer.open("Evaluation")
        user.qtbot.waitUntil(lambda: tab.evaluation.predictions is not None)

        def sizes():
            return tab.pages["Confusion"].table.columnWidth(2), tab.pages[
                "Curve"
            ].view.small_font.pointSizeF()

        before = sizes()
        user.press("F5")
        assert np.divide(sizes(), before) == pytest.approx(1.3, abs=0.1)

    def test_a_lesson_and_its_tabs_fit_a_small_screen(self, user):
        pick(user, "Examples", "3. ")
        user.press("F5")
        confusion = user.window.drawer.open("Evaluation").pages["Confusion"].table
        user.qtbot.waitUntil(lambda: confusion.lines.rowCount() == 2)
        user.qtbot.waitUntil(lambda: confusion.horizontalHeader().length() <= confusion.viewport().width())
        user.window.drawer.open("Learn")
        user.qtbot.wait(20)
        assert user.window.minimumSizeHint().width() <= 1276

    def test_the_answer_stays_hidden_until_the_key(self, user):
        pick(user, "Examples", "1. ")
        guide, tinted = guide_of(user), user.color_at((20, 90))
        user.press("H")
        user.drag((54, 60), (54, 55), (70, 57))
        assert "⇒" not in guide_of(user).text.text() and not user.window.right.vote.isVisible()
        assert user.color_at((20, 90)) == "#ffffff" and not user.canvas.picture.under
        user.press("H")
        user.wait()
        assert "5 sea bass ⇒ sea bass" in guide.text.text() and user.color_at((20, 90)) == tinted


class TestExamples:
    def test_the_files_are_not_read_until_the_menu_opens(self, user):
        menu = user.window.menus["Examples"]
        before = len(menu.actions())
        menu.aboutToShow.emit()
        menu.aboutToShow.emit()
        assert before < 7 and sum(each.text().lstrip("&")[:1].isdigit() for each in menu.actions()) == 18

    def test_the_text_follows_the_document_and_leaves_with_it(self, user):
        width = user.canvas.width()
        pick(user, "Examples", "1. ")
        type_into(user.window.right.settings.k.box, "1")
        assert guide_of(user).facts["k"] == "1"
        user.click_on(guide_of(user).next)
        assert guide_of(user).number == 1 and user.document.playback.name == "prediction"
        user.press("Ctrl+N")
        user.qtbot.wait(10)
        assert not user.window.examples.guide.isVisible() and user.canvas.width() == pytest.approx(
            width, abs=1
        )

    def test_a_digit_in_the_menu_opens_its_lesson(self, user):
        user.press("Alt+A")
        QTest.keyClick(user.window.menus["Examples"], "3")
        user.wait()
        assert user.document.name == "3. Choosing k"

    def test_turning_a_page_keeps_its_edits_without_asking(self, user):
        pick(user, "Examples", "1. ")
        user.click((20, 90))
        user.click_on(guide_of(user).next)
        assert guide_of(user).number == 1 and len(user.document.data) == 60 and not user.document.is_modified
        user.click_on(guide_of(user).back)
        assert guide_of(user).number == 0 and len(user.document.data) == 61 and user.document.is_modified

    @pytest.mark.parametrize("key", ["Ctrl+N", "Ctrl+Q"])
    def test_leaving_an_example_asks_about_a_page_edited_earlier(self, user, key):
        pick(user, "Examples", "1. ")
        user.click((20, 90))
        user.click_on(guide_of(user).next)
        user.click_on(guide_of(user).close_button)
        user.press(key)
        user.answer(QMessageBox.StandardButton.Cancel)
        assert len(user.document.data) == 61 and guide_of(user).number == 0

    def test_discarding_drops_the_edits_of_every_page(self, user):
        pick(user, "Examples", "1. ")
        user.click((20, 90))
        guide_of(user).turned.emit(3)
        user.wait()
        user.click((20, 90))
        pick(user, "Examples", "3. ")
        user.answer(QMessageBox.StandardButton.Discard)
        assert len(user.document.data) == 200 and not user.window.files.saving.is_needed()

    def test_the_noise_slider_lowers_the_score(self, user):
        pick(user, "Examples", "15. ")
        clean, slider = guide_of(user).facts["score"], user.window.drawer.open("Experiments").noise.slider
        QTest.keyClick(slider, Qt.Key.Key_End)
        user.wait()
        assert len(user.document.data.attributes) == 204 and guide_of(user).facts["score"] < "70%" < clean

    def test_removing_noise_keeps_the_weights_of_what_stays(self, user):
        pick(user, "Examples", "15. ")
        for _ in range(2):
            user.click_on(guide_of(user).next)
        user.wait()
        weights = user.document.project.settings.weights
        tab = user.window.drawer.open("Experiments")
        user.choose(tab.choice, "Noise attributes")
        QTest.keyClick(tab.noise.slider, Qt.Key.Key_Home)
        user.wait()
        assert user.document.project.settings.weights == dict(list(weights.items())[:4])

    def test_a_teachers_file_opens_by_a_drop_and_a_slip_keeps_the_document(self, user, tmp_path):
        (path := tmp_path / "mine.toml").write_text(
            'title = "A & <b>"\ntable = "wine"\ntext = "{rows} wines"'
        )
        user.drop(path)
        assert guide_of(user).facts == {"rows": "178"} and guide_of(user).title.text() == "A & <b>"
        path.write_text("table = 3")
        user.drop(path)
        assert "“table” must be text" in user.message and len(user.document.data) == 178

    def test_every_experiment_runs_on_an_ordinary_document(self, user):
        tab = user.window.drawer.open("Experiments")
        for experiment in reversed(EXPERIMENTS.values()):
            user.choose(tab.choice, experiment.label)
            user.qtbot.waitUntil(lambda: tab.note.text() not in ("…", ""), timeout=30_000)
            assert tab.plot.chart is not None or tab.table.isVisible(), tab.note.text()
