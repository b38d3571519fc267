import numpy as np
import pytest
from PySide6.QtCore import QPointF

from knn_desktop.engine.knn.metrics import METRICS

POINTS = "name,a,b,class\nx1,1,2,p\nx2,3,5,q\nx3,2,0,p\nx4,4,5,q\n"
PATIENTS = "name,fever,cough,t1,t2,t3,t4,class\nJack,1,0,1,0,0,0,a\nMary,1,0,1,0,1,0,a\nJim,1,1,0,0,0,0,b\n"


def test_a_small_matrix_is_numbers_and_a_cell_shows_its_working(clerk):
    clerk.drop_text(POINTS)
    clerk.choose(clerk.window.right.settings.fields["scaling"], "None")
    tab = clerk.tab("Distances")
    assert clerk.line(tab.grid, 3) == ["4.24", "1.00", "5.39", "0.00"]
    clerk.click_cell(tab.grid, 1, 0)
    assert (tab.breakdown.title.text(), tab.breakdown.formula.text()) == ("x2 and x1", "d = √(4 + 9) = 3.606")
    assert clerk.line(tab.breakdown.grid, 1) == ["b", "5", "2", "3", "9", "69%"]
    assert clerk.document.selection.tolist() == [0, 1]
    assert not tab.similarities.isVisible()
    assert not tab.breakdown.counts.isVisible()


def test_a_guessed_target_is_named_as_left_out_and_one_click_measures_it_too(clerk):
    tab = clerk.tab("Distances")
    assert not tab.left_out.isVisible()
    clerk.drop_text("object,attribute 1,attribute 2\nx1,1,2\nx2,3,5\nx3,2,0\nx4,4,5\n")
    clerk.choose(clerk.window.right.settings.fields["scaling"], "None")
    assert tab.left_out.isVisible() and "“attribute 2” is the target" in tab.left_out.text()
    clerk.click_on(tab.use_target)
    clerk.wait()
    below_diagonal = [cell for row in range(4) for cell in clerk.line(tab.grid, row)[:row]]
    assert below_diagonal == ["3.61", "2.24", "5.10", "4.24", "1.00", "5.39"]
    assert not tab.left_out.isVisible() and not tab.use_target.isVisible()


def test_binary_data_show_the_table_of_counts_and_similarities(clerk):
    clerk.drop_text(PATIENTS)
    clerk.choose(clerk.window.right.settings.fields["metric"], "Jaccard")
    tab = clerk.tab("Distances")
    clerk.click_cell(tab.grid, 2, 1)
    assert [label.text() for label in tab.breakdown.counts.counts] == ["q = 1", "r = 1", "s = 2", "t = 2"]
    assert tab.breakdown.formula.text() == "d = (r + s) / (q + r + s) = (1 + 2) / (1 + 1 + 2) = 0.75"
    clerk.click_on(tab.similarities)
    clerk.wait()
    assert clerk.line(tab.grid, 0) == ["1.00", "0.67", "0.33"]


def test_the_matrix_is_copied_and_saved(clerk):
    clerk.drop_text(POINTS.replace("x1", "=a<b"))
    clerk.document.change_settings("Metric", metric="manhattan", scaling="none")
    tab = clerk.tab("Distances")
    clerk.click_on(tab.copy)
    clerk.wait()
    assert clerk.clipboard.text().splitlines()[:2] == ["\t'=a<b\tx2\tx3\tx4", "'=a<b\t0\t5\t3\t6"]
    assert "=a&lt;b</td><td>0</td><td>5</td>" in clerk.clipboard.mimeData().html()
    clerk.click_on(tab.save)
    clerk.name_file(clerk.folder / "matrix.csv")
    clerk.wait()
    assert (clerk.folder / "matrix.csv").read_text().splitlines()[2] == "x2,5,0,6,1"


def test_a_large_matrix_is_a_heat_map_sorted_by_class(clerk):
    tab, model = clerk.tab("Distances"), clerk.document.analysis.fitted.projection.model
    heat, square = tab.heat, tab.view.square
    assert tab.view.isVisible()
    assert len(tab.pictures()) == 1
    assert heat.values == pytest.approx(model.distances()[np.ix_(heat.rows, heat.rows)])
    labels = np.array(model.data.target_column.texts())[heat.rows]
    assert [set(labels[band.start : band.stop]) for band in heat.bands] == [
        {n} for n in model.data.class_names
    ]
    cell = square.width() / len(heat.rows)
    clerk.click_at(tab.view, (square.topLeft() + QPointF(50.5, 3.5) * cell).toPoint())
    clerk.press("Down")
    clerk.wait()
    assert clerk.document.selection.tolist() == sorted(heat.rows[[4, 50]])
    assert tab.breakdown.formula.text().endswith(f"= {heat.values[4, 50]:.4g}")


def test_the_matrix_follows_a_drag_once_it_rests(clerk):
    tab, projection = clerk.tab("Distances"), clerk.document.analysis.fitted.projection
    before, start = tab.heat, (projection.x[0], projection.y[0])
    clerk.drag(start, (start[0] + 4, start[1] + 4), (start[0] + 8, start[1] + 8))
    clerk.wait()
    rows, model = tab.heat.rows, clerk.document.analysis.fitted.projection.model
    assert tab.heat.values == pytest.approx(model.distances()[np.ix_(rows, rows)])
    assert not np.allclose(tab.heat.values, before.values)


def test_every_metric_works_on_a_mixed_table_and_a_missing_map_is_explained(trees):
    tab, cautioned = trees.tab("Distances"), []
    trees.click_cell(tab.grid, 3, 0)
    for name, metric in METRICS.items():
        trees.choose(trees.window.right.settings.fields["metric"], metric.label)
        trees.wait()
        distance = trees.document.analysis.fitted.projection.model.distances()[3, 0]
        assert tab.breakdown.formula.text().endswith(f"{distance:.4g}")
        cautioned += [name] * ("there is no map" in trees.window.hint.text())
    assert cautioned == ["cosine", "hamming", "matching", "jaccard"]


def test_the_matrix_says_when_it_is_of_scaled_numbers(clerk):
    clerk.drop_text(POINTS)
    tab = clerk.tab("Distances")
    assert tab.caption.text() == "Euclidean distance, after z-score scaling; 4 rows"
    clerk.choose(clerk.window.right.settings.fields["scaling"], "None")
    clerk.wait()
    assert tab.caption.text() == "Euclidean distance; 4 rows"
