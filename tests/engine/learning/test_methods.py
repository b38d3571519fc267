import json
import pickle
from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import load_iris

from knn_desktop import Dataset, InputError, Model, Settings, read_table
from knn_desktop.engine.evaluation.scores import quick_score
from knn_desktop.engine.knn.metrics import METRICS
from knn_desktop.engine.learning import smooth_loss
from knn_desktop.engine.learning.cross_validation import honest_score, learn_and_score
from knn_desktop.engine.learning.information_gain import cut_points, gains
from knn_desktop.engine.learning.methods import METHODS, learn
from knn_desktop.engine.learning.pair_sample import PairSample
from tests.engine.random_tables import LEVELS, random_table

IRIS, SPECIES = load_iris(return_X_y=True)
NOISY_IRIS = Dataset.from_arrays(np.hstack([IRIS, np.random.default_rng(0).normal(size=(150, 30))]), SPECIES)


@pytest.fixture(autouse=True)
def short_searches(monkeypatch):
    monkeypatch.setattr(smooth_loss, "TRIES", 150)


def settings_for(name, **chosen):
    return Settings(weighting="gaussian" if name == "best-width" else "uniform", **chosen)


@pytest.mark.parametrize(
    "file", ["weather.nominal.arff", "vote.arff", "soybean.arff", "iris.arff", "labor.arff"]
)
def test_gains_match_weka(real, reference, file):
    expected = json.loads((reference / "weka_gain.json").read_text())["datasets"][file]
    data = read_table(real / file)
    assert len(data.attributes) == len(expected)
    for column, gain, ratio in zip(data.attributes, *gains(data), strict=True):
        weka = expected[column.name]
        suffix = "_missing_as_value" if weka["missing"] else ""
        assert (gain, ratio) == pytest.approx(
            (weka["info_gain" + suffix], weka["gain_ratio" + suffix]), abs=1e-9
        )
        if "cut_points" in weka:
            classes = data.target_column.values[column.known].astype(int)
            assert cut_points(column.values[column.known], classes) == pytest.approx(weka["cut_points"])


def test_a_checkerboard_has_no_gain_so_nothing_changes_but_backward_selection_finds_it():
    grid = np.indices((12, 12)).reshape(2, -1).T + 2.0
    classes = (grid[:, 0] < 8) ^ (grid[:, 1] < 8)
    outcome = learn_and_score("gain-ratio", Dataset.from_arrays(grid, classes), Settings())
    assert (outcome.found_something, outcome.settings) == (False, Settings())
    assert "every gain is 0" in outcome.notes[0]
    noisy = Dataset.from_arrays(np.hstack([grid, np.random.default_rng(0).random((144, 3))]), classes)
    assert list(learn("select-backward", noisy, Settings()).weights.values()) == [1, 1, 0, 0, 0]


@pytest.mark.parametrize("name", ["gain-ratio", "gradient", "select"])
def test_weights_win_back_iris_from_thirty_noise_columns(name):
    outcome = learn_and_score(name, NOISY_IRIS, Settings())
    assert outcome.before.value < 0.85
    assert outcome.after.value > 0.90
    assert max(outcome.weights, key=outcome.weights.get) in ("column 3", "column 4")


@pytest.mark.parametrize("name", METHODS)
def test_every_method_stays_at_chance_on_shuffled_labels(name):
    rng = np.random.default_rng(1)
    data = Dataset.from_arrays(rng.normal(size=(120, 25)), rng.permutation(120) % 2)
    outcome = learn_and_score(name, data, settings_for(name))
    assert outcome.after.value == pytest.approx(0.5, abs=0.12)
    assert not outcome.after.optimistic


def test_the_plain_score_of_a_learned_space_flatters_and_says_so():
    rng = np.random.default_rng(1)
    data = Dataset.from_arrays(rng.normal(size=(100, 40)), rng.permutation(100) % 2)
    settings = learn("best-k", data, learn("nca", data, Settings()))
    plain = quick_score(Model(data, settings))
    assert plain.optimistic
    assert plain.value > 0.85
    for later in (settings, replace(settings, k=3, metric="manhattan"), learn("condense", data, settings)):
        assert honest_score(data, later).value < 0.62


@pytest.mark.parametrize("name", [n for n, m in METHODS.items() if m.learns in ("weights", "space")])
def test_a_numeric_target_is_learned_too(name):
    rng = np.random.default_rng(2)
    points = rng.normal(size=(120, 8))
    outcome = learn_and_score(name, Dataset.from_arrays(points, 3 * points[:, 5] + 100), Settings())
    assert outcome.after.value < 0.7 * outcome.before.value
    assert max(outcome.weights, key=outcome.weights.get) == "column 6"


def test_tune_finds_the_scaling_and_lists_its_trials_best_first():
    rng = np.random.default_rng(0)
    data = Dataset.from_arrays(np.column_stack([IRIS, rng.normal(0, 1000, 150)]), SPECIES)
    outcome = learn_and_score("tune", data, Settings(scaling="none"))
    assert outcome.before.value < 0.5 < 0.9 < outcome.after.value
    scores = [trial.score for trial in outcome.trials]
    assert scores == sorted(scores, reverse=True)
    assert outcome.settings == outcome.trials[0].settings
    assert honest_score(data, outcome.settings) == outcome.after


@pytest.mark.parametrize("name", METHODS)
def test_results_are_repeatable_and_survive_pickling(name):
    data = NOISY_IRIS.select(NOISY_IRIS.names[:6]).take(slice(None, None, 2))
    first, second = (learn(name, data, settings_for(name), seed=7) for _ in range(2))
    assert first == second == pickle.loads(pickle.dumps(first)) != settings_for(name)
    assert first.has_seen_targets
    assert first.unlearned().describe() == settings_for(name).describe()


@pytest.mark.parametrize("name", METHODS)
def test_every_method_takes_mixed_tables_with_gaps_under_any_metric(name):
    for place, metric in enumerate(METRICS if METHODS[name].learns != "choices" else ["gower"]):
        rng = np.random.default_rng(place)
        data = random_table(
            rng,
            ["numeric", *LEVELS],
            30,
            0.15,
            values=place % 2 and METHODS[name].learns not in ("rows", "threshold"),
        )
        settings = learn(name, data, settings_for(name, metric=metric, p=30))
        assert np.isfinite(quick_score(Model(data, settings)).value)


@pytest.mark.parametrize("labels", ["ab", "aab", "aaaaaaab"])
@pytest.mark.parametrize("name", METHODS)
def test_tiny_classes_and_fewer_rows_than_folds_get_a_result(name, labels):
    for points in (np.random.default_rng(0).random((len(labels), 2)), np.full((len(labels), 2), 3.0)):
        outcome = learn_and_score(name, Dataset.from_arrays(points, list(labels)), settings_for(name))
        assert outcome.after.rows == len(labels)


@pytest.mark.parametrize(
    ("name", "targets", "message"),
    [
        ("nca", ["a"] * 4, "two different classes"),
        ("gradient", [2.0] * 4, "two different values"),
        ("edit", [1.0, 2.0, 3.0, 4.0], "needs classes"),
        ("select", None, "no target"),
        ("magic", list("aabb"), "no method"),
    ],
)
def test_what_cannot_be_learned_is_refused(name, targets, message):
    with pytest.raises(InputError, match=message):
        learn_and_score(name, Dataset.from_arrays(IRIS[:4], targets), Settings())


def test_the_smooth_loss_has_the_gradient_that_it_claims():
    loss = smooth_loss.SmoothLoss(PairSample(Dataset.from_arrays(IRIS, SPECIES), Settings(), 0))
    at, steps = np.array([0.5, 1, 2, 0.3]), 0.01 * np.eye(4)
    slopes = [(loss(at + step) - loss(at - step)) / 0.02 for step in steps]
    assert loss.with_gradient(at)[1] == pytest.approx(slopes, abs=1e-4)


def test_optimized_weights_make_up_for_unscaled_units():
    data = Dataset.from_arrays(IRIS * [1e6, 1, 1e-3, 1e-3], SPECIES)
    assert learn_and_score("gradient", data, Settings(scaling="none")).after.value > 0.93


def test_condensing_the_mixture_keeps_about_as_many_rows_as_r(real, reference):
    data = read_table(real / "esl-mixture-train.csv", target="y")
    sizes = json.loads((reference / "condense.json").read_text())["esl_mixture"]["size"]
    models = [Model(data, learn("condense", data, Settings(scaling="none"), seed)) for seed in range(5)]
    assert sizes["min"] <= np.median([len(model.voting_rows) for model in models]) <= sizes["max"]
    for model in models:
        assert model.settings.k == 1
        assert (model.answers(model.points_of()) == model.targets).all()


@pytest.mark.parametrize("seed", range(4))
def test_condensing_labels_every_row_as_the_whole_set_does_despite_conflicts(seed):
    data = random_table(np.random.default_rng(seed), ["numeric", "nominal"], 150, 0.1)
    whole, kept = Model(data, Settings(1)), Model(data, learn("condense", data, Settings(), seed))
    assert len(kept.voting_rows) < len(whole.voting_rows)
    assert (kept.predict(data)[data.labeled] == whole.predict(data)[data.labeled]).all()


def test_editing_drops_the_outvoted_and_names_a_class_that_vanishes():
    data = Dataset.from_arrays([2.0, 3, 4, 5, 6, 20, 21, 22, 23], list("aacaabbbb"))
    outcome = learn_and_score("edit", data, Settings(3))
    assert outcome.settings.dropped.ids.tolist() == [2]
    assert outcome.notes == ("No row of “c” is left.",)
