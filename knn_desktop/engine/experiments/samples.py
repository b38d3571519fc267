"""The same settings on other samples: the true error, how far answers vary, and what more data does."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.samples import sample_of
from knn_desktop.engine.evaluation.all_k import answers_by_k, answers_by_width
from knn_desktop.engine.evaluation.curves import Curve
from knn_desktop.engine.evaluation.scores import Score, losses_of, quick_score, scores_of, shares_scored
from knn_desktop.engine.knn.neighbors import Neighbors
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Ints
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress, no_progress
from knn_desktop.engine.search.index import nearest
from knn_desktop.engine.synthetic.noise import noise_attributes, with_noise_attributes
from knn_desktop.engine.synthetic.tables import generate, source_of, truth_of

RESAMPLES = 15
TEST_ROWS = 2000
TEST_SAMPLE = 1_000_000
"""The number of a draw that no model is trained on."""
SIZES: tuple[int, ...] = (10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000)
FEWEST_ROWS = 30
ROWS_PER_SIZE = 1000
"""Small samples vary most, so they are drawn again until they have about this many rows in all."""
MOST_REPEATS = 10
NOISE_COUNTS = (0, 1, 2, 3, 5, 10, 20, 30, 50, 100, 200)
NOISE_ROWS = 1000

MOST_WEIGHED = 20_000_000
"""Test rows × voters × widths."""


def resampled(model: Predictor) -> Iterator[Predictor]:
    """Fresh samples of a generated table; of any other, its rows drawn with replacement (the bootstrap)."""
    data, settings, recipe = model.data, _plain(model), source_of(model.data)
    rows, rng = data.labeled, np.random.default_rng(0)
    for sample in range(1, RESAMPLES + 1):
        table = (
            generate(recipe, len(rows), sample) if recipe else data.take(np.sort(rng.choice(rows, len(rows))))
        )
        yield Predictor(table, settings)


class TestRows:
    """Rows that no model has seen."""

    def __init__(self, rows: Dataset) -> None:
        self.rows, self.truth = rows, truth_of(rows)
        self.chances: Floats | None = None
        if self.truth and rows.has_classes:
            self.chances = self.truth.posteriors(rows["x"].values, rows["y"].values)
        self.bayes_error = self.truth.bayes_error if self.truth else None

    @classmethod
    def fresh(cls, model: Predictor) -> "TestRows":
        recipe = source_of(model.data)
        if recipe is None:
            raise InputError("Only a generated table can be tested on fresh rows.")
        return cls(generate(recipe, TEST_ROWS, TEST_SAMPLE))

    def answers(self, model: Predictor) -> Floats:
        """Values, or positions among the table's class names."""
        found = model.answers(model.space.query_points(self.rows))
        return (model.levels[found.astype(np.intp)] if model.data.has_classes else found).astype(float)

    def error(self, model: Predictor) -> float:
        """The share of wrong classes, or the RMSE."""
        return self.error_of(self.answers(model))

    def error_of(self, answers: np.ndarray) -> float:
        data = self.rows
        if self.chances is not None and self.bayes_error is not None:
            # Where the true chances are known, the luck of the test rows' own labels can be left out.
            chosen = self.chances[np.arange(len(answers)), answers.astype(np.intp)]
            return self.bayes_error + float((self.chances.max(-1) - chosen).mean())
        loss = float(losses_of(answers, data.require_target().values, data.has_classes).mean())
        return loss if data.has_classes else math.sqrt(loss)


def bias_and_variance(model: Predictor, progress: Progress = no_progress) -> tuple[float, float]:
    """As shares of new rows: where the commonest answer over many samples is not the Bayes rule's, and where
    one sample's answer is not the commonest (Domingos's definitions)."""
    trial = TestRows.fresh(model)
    if trial.chances is None:
        raise InputError("Bias is known only for generated blobs and mixtures.")
    counts = np.zeros_like(trial.chances)
    for number, each in enumerate(resampled(model)):
        counts[np.arange(len(counts)), trial.answers(each).astype(np.intp)] += 1
        progress(number / RESAMPLES)
    return float((counts.argmax(1) != trial.chances.argmax(1)).mean()), 1 - counts.max(1).mean() / RESAMPLES


@dataclass(frozen=True, eq=False)
class Growth:
    sizes: tuple[int, ...]
    errors: dict[str, Floats]
    """By the name of a rule for k: the share of wrong classes, or the RMSE, at each size."""
    bayes_error: float | None
    has_classes: bool


def error_against_n(model: Predictor, progress: Progress = no_progress) -> Growth:
    """Returns the errors on ever larger samples: fresh if generated, else from two thirds of the rows."""
    model.require_target()
    data, recipe, rng = model.data, source_of(model.data), np.random.default_rng(0)
    sizes, pool = SIZES, rng.permutation(data.labeled)
    if recipe:
        trial = TestRows.fresh(model)
    elif len(pool) < FEWEST_ROWS:
        raise InputError(f"This needs at least {FEWEST_ROWS} labeled rows, not {len(pool)}.")
    else:
        tested, pool = np.split(pool, [min(len(pool) // 3, TEST_ROWS)])
        trial = TestRows(data.take(np.sort(tested)))
        sizes = tuple(sorted({min(size, len(pool)) for size in SIZES}))
    own = _plain(model)
    errors: list[Floats] = []
    for size in sizes:
        rules, draws = _rules(own, size), []
        for repeat in range(min(math.ceil(ROWS_PER_SIZE / size), MOST_REPEATS)):
            part = (
                generate(recipe, size, size + repeat)
                if recipe
                else data.take(np.sort(rng.permutation(pool)[:size]))
            )
            first = Predictor(part, own)
            draws.append([trial.error(first.with_settings(settings)) for settings in rules.values()])
            progress(len(errors) / len(sizes))
        errors.append(np.mean(draws, 0))
    return Growth(
        sizes, dict(zip(rules, np.transpose(errors), strict=True)), trial.bayes_error, data.has_classes
    )


def scores_against_dimensions(model: Predictor, progress: Progress = no_progress) -> dict[int, Score]:
    """By the number of attributes: the leave-one-out score as noise is added to the table's own.

    The table's present number is among them. Whatever was learned from the targets is left out.
    """
    model.require_target()
    data, settings = model.data.take(sample_of(model.data.labeled, NOISE_ROWS)), model.settings.unlearned()
    weights, scores = settings.weights_by_name(data), {}
    counts = sorted({*NOISE_COUNTS, len(noise_attributes(data))})
    for done, count in enumerate(counts):
        progress(done / len(counts))
        noisy = with_noise_attributes(data, count)
        own = {column.name: weights.get(column.name, 1.0) for column in noisy.attributes}
        if not any(own.values()):
            continue
        given = None if settings.weights is None else own
        if (score := quick_score(Predictor(noisy, replace(settings, weights=given)))) is None:
            raise InputError("There are too few labeled rows to score.")
        scores[len(noisy.attributes)] = score
    return scores


def have_seen_test_rows(model: Predictor) -> bool:
    """Whether `error_against_n` uses weights or choices that were learned from the rows that it tests."""
    return not source_of(model.data) and _plain(model) != _plain(
        Predictor(model.data, model.settings.unlearned())
    )


def _rules(own: Settings, size: int) -> dict[str, Settings]:
    simple = replace(own, weighting="uniform", degree=0)
    rules = {"k = 1": replace(simple, k=1), "k = √n": replace(simple, k=math.isqrt(size) | 1)}
    return rules if own == rules["k = 1"] else rules | {"your settings": own}


def _plain(model: Predictor) -> Settings:
    """Returns the settings without dropped rows or a learned space, which belong to their own table."""
    return replace(model.settings, learned_space=None, dropped=None, lesson=None)


def with_truth(curve: Curve, model: Predictor, progress: Progress = no_progress) -> Curve:
    """For a generated table, the curve with its scores on fresh rows, and the Bayes rule's if it is known."""
    if source_of(model.data) is None:
        return curve
    test, key = TestRows.fresh(model), "accuracy" if curve.is_accuracy else curve.key
    if test.bayes_error is not None and key in ("accuracy", "rmse"):  # fresh classes are of equal size
        curve = replace(curve, bayes=1 - test.bayes_error if curve.is_accuracy else test.bayes_error)
    depth = int(curve.values[-1]) if curve.setting == "k" else model.k
    if depth is None and len(test.rows) * len(model.voting_rows) * len(curve.values) > MOST_WEIGHED:
        return curve
    return replace(curve, true=_scores_on(test, curve, model, depth, progress))


def _scores_on(
    test: TestRows, curve: Curve, model: Predictor, depth: int | None, progress: Progress
) -> Floats:
    outcomes, shares_of = np.empty((len(test.rows), len(curve.values))), shares_scored(model)

    def keep(chosen: Ints, found: Neighbors) -> None:
        answers = answers_by_k if curve.setting == "k" else answers_by_width
        outcomes[chosen] = answers(found, model.settings, curve.values, shares_of)

    queries = model.located(model.space.query_points(test.rows))
    model.index.visit(queries, depth, partial(nearest, depth), keep, progress)
    if curve.is_accuracy:
        return np.array([1 - test.error_of(model.levels[each.astype(np.intp)]) for each in outcomes.T])
    target = test.rows.require_target()
    truth = target.recoded(np.argsort(model.levels).astype(float)) if target.levels else target.values
    return scores_of(curve.measure, outcomes, truth, model.positive, np.ones(len(truth)))
