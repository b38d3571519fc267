import numpy as np

from knn_desktop import Dataset
from knn_desktop.figures.drawing import Symbol, cloud_image
from knn_desktop.figures.scene import Scene
from knn_desktop.project import Project


def test_stacked_rows_show_their_count_and_every_class():
    data = Dataset.from_arrays([[2, 3], [2, 3], [2, 3], [5, 7]], list("aaba"))
    marks, tags = Scene.of(Project.of(data)).rows
    assert (tags.x.tolist(), tags.y.tolist(), tags.texts) == ([2], [3], ("3",))
    under, over = (marks.symbols[place] for place in marks.which[marks.x == 2])
    assert under.color != over.color
    assert under.scale > over.scale


def test_a_thousand_classes_have_distinct_colors():
    styles = Project(Dataset.from_arrays(np.arange(1000), np.arange(1000))).styles
    assert len({style.color for style in styles.values()}) == 1000


def test_a_cloud_puts_each_mark_at_its_pixel_in_its_shape_and_color():
    symbols = Symbol("square", "#ff0000"), Symbol("triangle", "#0000ff")
    image = cloud_image(
        np.array([10.0, 30.0]), np.array([8.0, 20.0]), np.array([0, 1]), symbols, (30, 40), 1, "#000000"
    )
    assert (image[8, 10], image[20, 30], image[0, 0]) == (0xFFFF0000, 0xFF0000FF, 0)
    assert (image[6] != 0).sum() == (image[10] != 0).sum() == 5
    assert (image[17] != 0).sum() < (image[21] != 0).sum()


def test_crowded_stacks_are_larger_marks_instead_of_overprinted_counts():
    close = np.column_stack([np.arange(20) / 10, np.full(20, 2)])
    (marks,) = Scene.of(Project.of(Dataset.from_arrays([*close, *close, (100, 50)]))).rows
    scales = np.array([marks.symbols[place].scale for place in marks.which])
    assert (scales[marks.x < 100] > scales[marks.x == 100]).all()
