from dataclasses import replace

import numpy as np
import pytest

from knn_desktop import Dataset, InputError, Model, Settings, learn
from knn_desktop.engine.data.column import Column
from knn_desktop.engine.uncertainty.intervals import coverage, interval_of_vote


def table(rows, seed=0, attributes=3):
    """The noise grows with the first attribute."""
    random = np.random.default_rng(seed)
    x = random.uniform(0, 1, (rows, attributes))
    return x, 4 * x[:, 1] - 3 + random.normal(0, 0.05 + x[:, 0] ** 2)


def inside(model, x, y, level=0.9):
    lower, upper = model.intervals(x, level)
    return ((lower <= y) & (y <= upper)).mean()


@pytest.mark.parametrize("given", [[0, 1, 2], [0, 2]])
def test_an_interval_follows_its_definition(given):
    (x, y), queries = table(60), table(7, 1)[0]

    def predicted(query, others):
        distances = np.linalg.norm(x[others][:, given] - query[given], axis=1)
        values = y[others][distances.argsort()[:5]]
        return values.mean(), values.std(ddof=1)

    answers, spreads = np.array([predicted(x[row], np.arange(60) != row) for row in range(60)]).T
    errors = np.abs(y - answers)
    floor = max(np.median(spreads), errors.mean() / 2)
    multiple = np.sort(errors / np.maximum(spreads, floor))[54]  # the 55th: ⌈61 × 0.9⌉
    answers, spreads = np.array([predicted(query, slice(None)) for query in queries]).T
    margins = multiple * np.maximum(spreads, floor)
    queries[:, np.setdiff1d(range(3), given)] = np.nan
    found = Model(Dataset.from_arrays(x, y), Settings(scaling="none")).intervals(queries)
    np.testing.assert_allclose(found, [answers - margins, answers + margins])


@pytest.mark.parametrize(
    "settings",
    [Settings(), Settings(k=1), Settings(k=None, weighting="gaussian", width=0.4), Settings(k=20, degree=1)],
)
def test_new_rows_are_covered_at_the_level(settings):
    model, (x, y) = Model(Dataset.from_arrays(*table(1000)), settings), table(2000, 1)
    assert inside(model, x, y) == pytest.approx(0.9, abs=0.03)
    assert inside(model, x, y, 0.5) == pytest.approx(0.5, abs=0.05)


def test_intervals_are_wider_where_the_neighbors_disagree():
    model = Model(Dataset.from_arrays(*table(1000)), Settings(k=20))
    lower, upper = model.intervals([[0.1, 0.5, 0.5], [0.95, 0.5, 0.5]])
    assert (upper - lower)[1] > 1.5 * (upper - lower)[0]


def test_a_vote_that_one_row_carries_does_not_pass_for_agreement():
    x = np.r_[np.linspace(0, 1, 200), 3, 4]
    y = np.r_[np.random.default_rng(0).normal(size=200), -20, 20]
    model = Model(Dataset.from_arrays(x, y), Settings(k=20, weighting="gaussian", width=0.3, scaling="none"))
    assert np.ptp(model.intervals([5])) > 10 * np.ptp(model.intervals([0.5]))


@pytest.mark.parametrize(
    "settings", [Settings(k=7), Settings(k=7, weighting="inverse", copies_together=False)]
)
def test_one_explained_query_gets_the_interval_of_many_where_rows_tie_and_repeat(settings):
    x, y = (each.round() for each in table(300))
    model, query = Model(Dataset.from_arrays(x, y), settings), [[0.9, np.nan, 0.2]]
    found = interval_of_vote(model, model.space.query_points(query), model.explain(query))
    np.testing.assert_allclose(found, np.ravel(model.intervals(query)))


def test_queries_with_many_patterns_of_blanks_are_covered():
    model, (x, y) = Model(Dataset.from_arrays(*table(500, 0, 7))), table(1500, 1, 7)
    x[:, 1:][np.random.default_rng(0).random((1500, 6)) < 0.5] = np.nan
    assert inside(model, x, y) == pytest.approx(0.9, abs=0.035)


def test_a_learned_space_is_learned_again_without_the_calibrating_rows():
    data, (x, y) = Dataset.from_arrays(*table(120, 0, 25)), table(1000, 1, 25)
    settings = learn(data, "neural")
    flattered = Model(data, replace(settings, lesson=None))
    assert inside(flattered, x, y) < 0.85 < inside(Model(data, settings), x, y)


def test_copies_of_a_row_do_not_narrow_the_intervals():
    x, y = table(400)
    model = Model(Dataset.from_arrays(np.tile(x, (3, 1)), np.tile(y, 3)), Settings(k=3))
    assert inside(model, *table(2000, 1)) == pytest.approx(0.9, abs=0.04)


def test_no_lower_end_is_negative_if_no_target_is():
    x, y = table(200)
    assert Model(Dataset.from_arrays(x, np.abs(y))).intervals(x)[0].min() == 0


def test_a_blank_query_has_no_interval():
    assert np.isnan(Model(Dataset.from_arrays(*table(30))).intervals([[np.nan] * 3])).all()


def test_too_few_rows_classes_and_bad_levels_are_refused():
    x, y = table(9)
    assert np.isfinite(Model(Dataset.from_arrays(x, y)).intervals(x)).all()
    with pytest.raises(InputError, match="Too few rows for a 90% range: it takes 9, not 8"):
        Model(Dataset.from_arrays(x[:8], y[:8])).intervals(x)
    with pytest.raises(InputError, match="holds classes"):
        Model(Dataset.from_arrays(x, y > -1)).intervals(x)
    for level in (0, 1, 90, np.nan, "0.9"):
        with pytest.raises(InputError, match="level"):
            Model(Dataset.from_arrays(x, y)).intervals(x, level)


def test_coverage_is_counted_on_every_row():
    found = coverage(Model(Dataset.from_arrays(*table(500))), 0.8)
    assert len(found.truth) == 500 and found.is_inside.mean() == pytest.approx(0.8, abs=0.02)


def subjects(count, seed):
    """Ten nearly equal rows for each subject."""
    x, y = (np.repeat(each, 10, 0) for each in table(count, seed))
    random = np.random.default_rng(seed)
    return x + random.normal(0, 0.01, x.shape), y + random.normal(0, 0.01, y.shape)


def test_calibration_goes_by_group():
    data, (x, y) = Dataset.from_arrays(*subjects(300, 0)), table(2000, 1)
    subject = Column("subject", "id", np.arange(3000.0) // 10)
    grouped = Model(replace(data, columns=(subject, *data.columns), group="subject"))
    assert inside(Model(data), x, y) < 0.3 and inside(grouped, x, y) == pytest.approx(0.9, abs=0.05)
    assert Model(data).is_unlike(x).mean() > 0.9 and grouped.is_unlike(x).mean() < 0.05


def test_calibration_goes_by_time():
    walk = np.random.default_rng(0).normal(size=600).cumsum()
    data = Dataset.from_arrays(np.arange(600), walk, ["day"])
    timed = Model(replace(data, by_time="day"))
    assert np.ptp(timed.intervals([620])) > 3 * np.ptp(Model(data).intervals([620]))
    assert len(coverage(timed, 0.9).truth) == 400
    scores = timed.row_scores()
    assert np.isnan(scores["prediction"][:100]).all() and np.isfinite(scores["remoteness"]).all()
