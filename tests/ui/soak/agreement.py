"""What must hold of a window at rest, whatever was done to it."""

import csv
import json
from contextlib import chdir, redirect_stderr, redirect_stdout
from dataclasses import replace
from io import StringIO

import numpy as np
import pytest
from PySide6.QtWidgets import QLabel, QTableView

from knn_desktop import cli
from knn_desktop.commands.output import score_key
from knn_desktop.document.document import NO_ROWS
from knn_desktop.engine.maps.exact import exact_map
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.maps.per_pixel import map_points
from knn_desktop.engine.predictor import Predictor
from knn_desktop.figures.captions import projection_scores
from knn_desktop.figures.layers.queries import QueryPredictions
from knn_desktop.figures.scene import FittedProject, Scene
from knn_desktop.files.projects.archive import write_project
from knn_desktop.files.tables.read import read
from knn_desktop.files.tables.write import write_table
from knn_desktop.ui.canvas.live_map import MapRequest, render
from knn_desktop.ui.tabs.evaluation.pages import Page
from knn_desktop.ui.widgets import theme

MAP_SHAPE = 40, 50
EXPORTS = (
    "plot --verdict --dpi 50 -o out.png",
    "plot -o out.svg",
    "report -o out.html",
    "worksheet --key -o out.html",
    "script -o out.py",
    "script -o out.R",
    "convert --fill -o out.xlsx",
    "distances -o out.csv",
    "evaluate --max-k 3 --interval 0.8 --rivals --rows out.csv",
    "evaluate --max-k 3 --folds 3",
)


def knn(*words):
    """Returns what the command prints."""
    with redirect_stdout(StringIO()) as printed, redirect_stderr(StringIO()) as remarks:
        status = cli.main([*map(str, words)])
    assert status == 0, f"knn {words[0]} refused: {remarks.getvalue()}"
    return printed.getvalue()


def check_agreement(monkey):
    """The window, its saved project and `knn` give the same map, scores and predictions."""
    document, path = monkey.document, monkey.folder / "checked.knn"
    document.playback.close()
    monkey.rest()
    write_project(document.project, path)
    saved = read(path).project
    if document.analysis.problem:
        assert monkey.canvas.picture is None
        return
    check_map(monkey, saved)
    check_scores(document, saved, path)
    if document.data.target is not None and len(document.analysis.fitted.projection.model.voting_rows):
        check_predictions(document, saved, path)


def check_an_export(monkey):
    """Of the project that `check_agreement` saved: `knn` writes it, or refuses in one line."""
    command, *options = monkey.pick(EXPORTS).split()
    with chdir(monkey.folder), redirect_stdout(StringIO()), redirect_stderr(StringIO()) as remarks:
        status = cli.main([command, "checked.knn", *options])
    assert status == 0 or len(remarks.getvalue().splitlines()) == 1


def check_map(monkey, saved):
    canvas, layers = monkey.canvas, replace(saved.layers, mistakes=False, resamples=False)
    layer, shown = Scene.of(replace(saved, layers=layers)).map, canvas.live_map.picture
    if not canvas.isVisible() or monkey.document.hides_answer:
        return
    assert (layer is None) == (shown is None), "a map is missing or left over"
    if layer is None:
        return
    fresh = render(MapRequest(layer, canvas.frame, theme.current()), shown.coarseness, lambda _: None).content
    is_same = np.array_equal(fresh.points, shown.content.points) if layer.is_curve else fresh == shown.content
    assert is_same, "the map is stale"
    if (model := layer.model).data.target is not None:
        whole = canvas.frame.grid(1)
        grid = Grid(whole.x, whole.y, MAP_SHAPE)
        xs, ys = np.meshgrid(grid.xs, grid.ys)
        answers = model.answers(map_points(model, xs.ravel(), ys.ravel()))
        np.testing.assert_allclose(exact_map(model, grid).ravel(), answers, rtol=1e-5, atol=1e-6)


def check_scores(document, saved, path):
    for analysis, settings in zip(document.analyses, saved.panels, strict=True):
        if not analysis.problem and not (analysis.scores and analysis.scores.whole.sampled):
            fresh = projection_scores(FittedProject(replace(saved, settings=settings)).projection)
            assert (analysis.scores and analysis.scores.plain) == (fresh and fresh.plain)
    if (scores := document.analysis.scores) is None:
        return
    score, facts = scores.whole, json.loads(knn("evaluate", "--json", "--max-k", 1, path))
    assert facts["score"] == score_key(score)
    # By time, the command learns again in each block, where the status bar calls its score optimistic.
    if not (score.by_time and score.optimistic):
        assert facts["optimistic"] == score.optimistic
        value = facts["scores"][score.key]["value"]
        assert (np.nan if value is None else value) == pytest.approx(score.value, nan_ok=True)


def check_predictions(document, saved, path):
    """Of the second file, or else of the table's own rows."""
    model, shown = document.analysis.fitted.projection.model, document.analysis.queries.predictions
    if saved.queries is None:
        shown = QueryPredictions.of(model, model.data)
    elif shown is None:
        assert document.analysis.queries.problem, "the queries are not predicted"
        return
    queries = saved.data if saved.queries is None else saved.queries
    fresh = QueryPredictions.of(Predictor(saved.data, saved.settings), queries)
    np.testing.assert_allclose(shown.answers, fresh.answers, rtol=1e-9, atol=1e-9)
    numbered = replace(queries.columns[0], name="line", kind="id", levels=None, log=None)
    numbered = numbered.with_values(np.arange(len(queries)) + 1.0)  # or an empty row would be skipped
    write_table(replace(queries, columns=(numbered, *queries.columns)), file := path.with_suffix(".csv"))
    knn("predict", path, file, "-o", output := path.with_name("predicted.csv"))
    with output.open(encoding="utf-8-sig") as lines:
        printed = [line["prediction"] for line in csv.DictReader(lines)]
    target = saved.data.target_column
    if target.levels is not None:
        assert [text.removeprefix("'") for text in printed] == target.with_values(shown.answers).texts()
    elif target.kind == "numeric":
        np.testing.assert_allclose([float(text or "nan") for text in printed], shown.answers, 1e-6, 1e-6)


def check_reopening(monkey):
    """Saving and opening changes no word on show, so none of them was stale."""
    window, document, path = monkey.window, monkey.document, monkey.folder / "saved.knn"
    window.examples.leave()
    document.playback.close()
    document.select(NO_ROWS)
    document.show(probe=document.project.probe if document.project.pinned else None)
    monkey.rest()
    before = words_on_show(window)
    path.unlink(missing_ok=True)
    write_project(document.project, path)
    window.files.open(path)
    monkey.rest()
    if document.name == path.name:  # or the monkey's answer was to leave it
        after = words_on_show(window)
        assert before == after, f"reopening changed {[*(before - after)][:4]} to {[*(after - before)][:4]}"


def words_on_show(window):
    """Of the sidebar, and of the tabs that show nothing but the project."""
    tab = next((title for title, action in window.drawer.tabs.items() if action.isChecked()), None)
    holders = [window.right, *([window.drawer.pages] if tab in ("Evaluation", "Attributes") else [])]
    words = set()
    for holder in holders:
        words |= {label.text() for label in holder.findChildren(QLabel) if label.isVisible()}
        for model in (view.model() for view in holder.findChildren(QTableView) if view.isVisible()):
            for line in range(model.rowCount()):
                words.add(tuple(model.index(line, col).data() for col in range(model.columnCount())))
        for page in (page for page in holder.findChildren(Page) if page.isVisible()):
            for name, captioned in page.plots().items():
                plot, *caption = vars(captioned).values()
                marks = (each.points for each in getattr(plot, "drawing", ()) if hasattr(each, "points"))
                words.add((name, *caption, *(f"{np.nansum(points):.6g}" for points in marks)))
    return words
