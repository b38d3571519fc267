import pickle

import numpy as np
import pytest

from knn_desktop import Dataset
from knn_desktop.engine.runtime import reserve
from knn_desktop.engine.runtime.errors import InputError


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


@pytest.mark.parametrize("seed", range(4))
def test_every_table_in_a_run_of_edits_equals_the_plain_one(seed):
    rng, data = np.random.default_rng(seed), table(25)
    states = [(data, dict(enumerate(data.cells(np.arange(25)))))]
    for _ in range(80):
        states.append(edited(*states[-1], rng))
        data, plain = states[-1]
        ids, rows = sorted(plain), np.arange(len(plain))
        assert data.ids.tolist() == ids
        assert data.rows_of(np.arange(data.next_id + 2)).tolist() == rows.tolist()
        assert np.array_equal(data.cells(rows), [plain[key] for key in ids])
    for data, plain in states:
        assert data.ids.tolist() == sorted(plain)
        assert np.array_equal(
            np.transpose([c.values for c in data.columns]), [plain[key] for key in data.ids]
        )


def test_an_edited_table_is_read_only_and_can_go_to_another_process():
    cells = np.ones((1, 2))
    data = table(5).with_rows(np.array([9]), cells)
    cells[:] = 2
    copy = pickle.loads(pickle.dumps(data))
    assert (copy.ids[-1], copy.columns[0].values[-1]) == (9, 1)
    assert not data.columns[0].values.flags.writeable


@pytest.mark.parametrize("repeats", [1, 50_000])
def test_text_labels_are_the_same_from_a_list_and_from_any_array(repeats):
    labels = ["sea bass", "鮭", "", "eel", "鮭"] * repeats
    for given in (labels, np.array(labels), np.array(labels, object), np.array(labels).repeat(2)[::2]):
        target = Dataset.from_arrays(np.zeros(len(labels)), given).target_column
        assert (target.levels, target.texts()) == (("eel", "sea bass", "鮭"), labels)


def test_a_list_among_text_labels_is_refused():
    with pytest.raises(InputError, match="one class or value for each row"):
        Dataset.from_arrays([[1], [2]], ["a", ["b", "c"]])


@pytest.mark.parametrize("shape", [(5, 450), (3000, 2)])
def test_rows_come_and_go_alike_in_a_wide_table_and_in_reserved_memory(shape):
    cells = np.random.default_rng(0).normal(size=shape)
    data, rows = Dataset.from_arrays(cells), np.array([1, 3])
    reserve.stock(2 * shape[1] + 2, shape[0])
    shorter = data.without_rows(rows)
    again = shorter.with_rows(rows, cells[rows])
    refilled = data.without_rows(np.arange(len(data))).with_rows(data.ids, cells)
    reserve.release()
    assert np.array_equal(shorter.cells(np.arange(len(shorter))), np.delete(cells, rows, 0))
    assert shorter.ids.tolist() == np.delete(data.ids, rows).tolist()
    for each in (again, refilled):
        assert np.array_equal(each.ids, data.ids) and np.array_equal(each.cells(each.ids), cells)
