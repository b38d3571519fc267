"""On a large table, the window's thread leaves summaries and slow layers to jobs."""

import threading
from dataclasses import replace

import numpy as np

from knn_desktop import Dataset
from knn_desktop.document.edits.settings import add_panel
from knn_desktop.engine.projection import Axes
from knn_desktop.figures import layers
from knn_desktop.figures.scene import Scene, panel_project
from knn_desktop.project import Project


def show_layer(document, name, on):
    document.show(layers=replace(document.project.layers, **{name: on}))


def project(count, has_classes=True):
    points = np.random.default_rng(0).normal(size=(count, 3))
    targets = points[:, 0] > 0 if has_classes else points[:, 0]
    return Project(Dataset.from_arrays(points, targets), axes=Axes("column 1", "column 2"))


def test_a_long_table_is_listed_and_summarized_after_an_edit(user):
    user.open(project(21_000))
    tab = user.window.drawer.open("Table")
    user.wait()
    user.click_on(tab.add)
    user.wait()
    assert (tab.grid.cells.shape[0], tab.grid.currentIndex().row()) == (21_001, 21_000)
    cells = user.window.drawer.open("Attributes").cells
    user.wait()
    assert cells.histogram(0).missing == 1


def test_resampling_a_large_table_is_a_job_that_can_be_canceled(user, monkeypatch):
    def endless(model, grid, progress):
        while not threading.Event().wait(0.002):
            progress(0)

    user.open(project(layers.QUICK_ROWS + 1))
    monkeypatch.setattr(layers, "exact_map", endless)
    show_layer(user.document, "resamples", True)
    user.qtbot.waitUntil(lambda: user.window.status.job_title.text() == "Resampling…")
    user.click_on(user.window.status.cancel)
    user.wait()
    assert user.canvas.picture.under == ()


def test_slow_layers_reach_the_canvas_and_every_panel(user, monkeypatch):
    monkeypatch.setattr(layers, "QUICK_ROWS", 0)
    user.open(project(60))
    add_panel(user.document)
    for name in ("resamples", "mistakes"):
        show_layer(user.document, name, True)
    user.wait()
    chosen, other = user.document.project, user.document.compared[0]
    for scene, own in ((user.canvas.picture, chosen), (other.scene, panel_project(chosen, 0))):
        fresh = Scene.of(own)
        assert len(scene.under) == len(fresh.under) >= 15
        assert scene.legend == fresh.legend
