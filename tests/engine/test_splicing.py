import pickle
import weakref

import numpy as np
import pytest

from knn_desktop import Dataset
from knn_desktop.engine import splicing
from knn_desktop.engine.splicing import Spliced


def table(rows):
    return Dataset.from_arrays(np.random.default_rng(rows).normal(size=(rows, 2)))


def edited(data, plain, rng):
    """One random edit, to the table and to a plain dict of its rows by id."""
    ids, choice = np.array(sorted(plain)), rng.integers(3)
    rows, cells = rng.permutation(len(ids))[: rng.integers(4)], rng.normal(size=(3, 2))
    if choice == 0:
        return data.without_rows(rows), {key: plain[key] for key in np.delete(ids, rows)}
    if choice == 1:
        new = np.sort(rng.permutation(np.setdiff1d(np.arange(ids.max() + 4), ids))[:3])
        return data.with_rows(new, cells), plain | dict(zip(new, cells, strict=True))
    changes = {ids[row]: (plain[ids[row]][0], value) for row, value in zip(rows, cells[:, 1], strict=False)}
    return data.with_cells("column 2", rows, cells[: len(rows), 1]), plain | changes


@pytest.mark.parametrize("short", [-10_000, splicing.SHORT], ids=["merged", "copied"])
@pytest.mark.parametrize("seed", range(4))
def test_every_table_in_a_run_of_edits_equals_the_plain_one(seed, short, monkeypatch):
    monkeypatch.setattr(splicing, "SHORT", short)
    rng, data = np.random.default_rng(seed), table(25)
    states = [(data, dict(enumerate(data.cells(np.arange(25)))))]
    for _ in range(80):
        states.append(edited(*states[-1], rng))
        data, plain = states[-1]
        ids, rows = sorted(plain), np.arange(len(plain))
        assert data.ids_at(rows).tolist() == ids
        assert data.rows_of(np.arange(data.next_id + 2)).tolist() == rows.tolist()
        assert np.array_equal(data.cells(rows), [plain[key] for key in ids])
        if rng.random() < 0.1:
            assert len(data.columns[rng.integers(2)].values) == len(plain)
    for data, plain in states:
        assert data.ids.tolist() == sorted(plain)
        assert np.array_equal(
            np.transpose([c.values for c in data.columns]), [plain[key] for key in data.ids]
        )


def test_edits_share_the_first_table_until_they_are_read_and_then_let_it_go():
    data = table(20_000)
    first = weakref.ref(data.columns[1].values)
    for row in range(50):
        data = data.without_rows(np.array([row])).with_rows(np.array([data.next_id]), np.ones((1, 2)))
        data = data.with_cells("column 2", np.array([row]), np.zeros(1))
    assert isinstance(data.stored_ids, Spliced)
    assert data.columns[1].stored_values.base is first()
    assert data.columns[1].values is data.columns[1].values
    assert first() is None


def test_an_edited_table_is_read_only_and_can_go_to_another_process():
    cells = np.ones((1, 2))
    data = table(5).with_rows(np.array([9]), cells)
    cells[:] = 2
    copy = pickle.loads(pickle.dumps(data))
    assert (copy.ids[-1], copy.columns[0].values[-1]) == (9, 1)
    assert not data.columns[0].values.flags.writeable
