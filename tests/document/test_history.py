import numpy as np
import pytest

from knn_desktop.document.edits import classes, rows
from knn_desktop.document.history import SetCells


def state(document):
    project = document.project
    columns = [(c.name, c.kind, c.levels, c.values.tobytes()) for c in project.data.columns]
    return columns, project.data.ids.tolist(), dict(project.styles), project.settings


def edit_at_random(document, rng):
    data = document.data
    some, level = rng.permutation(data.ids)[:4], int(rng.integers(max(len(data.class_names), 1)))
    document.select(some)
    choices = [lambda: classes.add_class(document), lambda: rows.delete_rows(document, some)]
    if data.class_names:
        choices += [
            lambda: rows.add_rows(document, {"lightness": rng.random(3), "length": rng.random(3)}),
            lambda: rows.relabel_selection(document),
            lambda: document.do("Move", SetCells(some, {"length": rng.random(len(some))})),
            lambda: classes.rename_class(document, level, f"name {rng.integers(1e9)}"),
            lambda: classes.recolor_class(document, level, f"#{rng.integers(2**24):06x}"),
            lambda: classes.remove_class(document, level),
            lambda: document.change_settings(
                "Change metric", metric=str(rng.choice(["cosine", "manhattan"]))
            ),
        ]
    choices[rng.integers(len(choices))]()


@pytest.mark.parametrize("seed", range(3))
def test_every_step_undoes_and_redoes_bit_for_bit(document, seed):
    rng, states = np.random.default_rng(seed), {0: state(document)}
    for _ in range(60):
        document.undo() if rng.random() < 0.15 else edit_at_random(document, rng)
        states[document.history.index()] = state(document)
    last = document.history.index()
    for index in [*range(last - 1, -1, -1), *range(1, last + 1)]:
        document.undo() if index < document.history.index() else document.redo()
        assert state(document) == states[index]


def test_a_long_drag_stores_one_edit(document):
    ids = np.array([3])
    with document.gesture("Move"):
        for length in range(50):
            document.do("Move", SetCells(ids, {"length": np.array([length])}))
    assert (document.history.count(), len(document.history.command(0).edits)) == (1, 1)


def test_a_deleted_row_cannot_be_selected(document):
    rows.delete_rows(document, np.array([2]))
    document.select(np.array([3, 2, 1]))
    assert document.selection.tolist() == [1, 3]


def test_a_new_row_never_takes_a_deleted_rows_id(document):
    last = document.data.ids[-1:]
    rows.delete_rows(document, last)
    assert rows.add_rows(document, {"lightness": np.ones(1), "length": np.ones(1)}) > last
