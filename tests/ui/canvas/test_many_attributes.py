import numpy as np
import pytest

from knn_desktop import Model


@pytest.fixture
def flowers(user, tmp_path):
    rng = np.random.default_rng(0)
    kinds = np.repeat([0, 1], 30)
    table = (rng.normal(size=(60, 4)) + kinds[:, None] * [0, 3, 0, 3]).round(2)
    lines = [",".join([*map(str, row), "ab"[kind]]) for row, kind in zip(table, kinds, strict=True)]
    (tmp_path / "flowers.csv").write_text("\n".join(["stem,petal,leaf,sepal,kind", *lines]))
    user.drop(tmp_path / "flowers.csv")
    return table


def test_a_wide_file_opens_with_the_probe_and_names_both_scores(user, window, flowers):
    whole = Model(user.document.data).leave_one_out()[0]
    drawn = Model(user.document.data.select(["petal", "sepal"])).leave_one_out()[0]
    assert window.windowTitle() == "flowers.csv — kNN Desktop"
    assert user.document.tool == "probe"
    assert window.status.summary.text().startswith(
        f"60 rows · {whole:.0%} right with each row left out · map of 2 attributes: {drawn:.0%} (optimistic)"
    )


def test_a_clicked_row_shows_its_neighbors_by_all_attributes_with_dashed_lines(user, window, flowers):
    row = flowers[:, 1].argmax()
    user.click(flowers[row, [1, 3]])
    user.wait()
    nearest = np.linalg.norm((flowers - flowers[row]) / flowers.std(0), axis=1).argsort()[1:6]
    dashed = [line.points[1].tolist() for line in user.canvas.picture.under if line.dashed]
    assert dashed == flowers[nearest][:, [1, 3]].tolist()
    assert window.right.vote.title.text() == f"Row {row + 1}, all 4 attributes"


def test_a_clicked_point_lacks_its_other_values_and_says_so(user, flowers):
    user.press("A")
    user.click((4, -1))
    assert np.isnan(user.document.data.cells(np.array([60]))[0]).tolist() == [True, False, True, False, False]
    assert "lacks the other 2 attributes" in user.message


def test_the_axes_can_be_any_attributes_and_swap_when_they_clash(user, window, flowers):
    user.choose(window.axes.x_choice, "leaf")
    user.wait()
    assert (user.canvas.picture.projection.x == flowers[:, 2]).all()
    user.choose(window.axes.x_choice, "sepal")
    user.wait()
    assert (window.axes.x_choice.currentText(), window.axes.y_choice.currentText()) == ("sepal", "leaf")
    assert "optimistic" not in window.status.summary.text()


def test_points_cannot_be_added_or_moved_on_principal_components(user, window, flowers):
    user.choose(window.axes.y_choice, "Principal components")
    user.wait()
    data, projection = user.document.data, user.canvas.picture.projection
    user.press("A")
    user.drag((projection.x[0], projection.y[0]), (0, 0), (0, 1))
    user.press("B")
    user.click((0, 0))
    assert user.canvas.picture.x_axis.title.startswith("principal component 1")
    assert "principal components" in user.message
    assert user.document.data is data
    assert not user.document.in_gesture


def test_an_unreadable_file_names_the_cause_and_leaves_the_document(user, window, tmp_path):
    (tmp_path / "empty.csv").touch()
    user.click((20, 70))
    data = user.document.data
    user.drop(tmp_path / "empty.csv")
    assert "empty" in user.message
    assert user.document.data is data
    assert user.document.history.canUndo()
