"""The ways to learn from the targets. The window, the command and the tests all read this table."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace

import numpy as np

from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.samples import SCORED_ROWS, check_seed
from knn_desktop.engine.data.splits import Split
from knn_desktop.engine.evaluation import tuning
from knn_desktop.engine.evaluation.groups import why_unscorable
from knn_desktop.engine.knn.settings import LearningRecord, Settings
from knn_desktop.engine.knn.weightings import WEIGHTINGS
from knn_desktop.engine.learning import (
    auto,
    information_gain,
    pair_sample,
    prototypes,
    selection,
    smooth_loss,
    spaces,
    threshold,
)
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.regression import with_degree
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.limits import COLUMNS
from knn_desktop.engine.runtime.progress import Progress, no_progress, stage
from knn_desktop.engine.runtime.threads import one_blas_thread


@dataclass(frozen=True)
class Method:
    label: str
    about: str
    learn: Callable[[Dataset, Settings, int, Progress], Settings]
    """Takes a seed. Gives back the same settings if it finds nothing."""
    learns: str
    """One of "everything", "weights", "space", "rows", "choices" and "threshold"."""
    most_rows: int | None = None
    """On a larger table it learns from a sample."""
    most_attributes: int = COLUMNS.most
    if_nothing: str = "Nothing better was found, so nothing changes."

    def suits(self, data: Dataset) -> bool:
        return data.has_classes or (data.has_values and self.learns not in ("rows", "threshold"))


NO_GAIN = "No attribute tells anything about the target by itself (every gain is 0), so nothing changes."
PAIRED = pair_sample.MOST_ROWS
METHODS = {
    "auto": Method(
        "Auto",
        "Work out what makes rows alike, and how they vote",
        auto.auto,
        "everything",
        auto.MOST_ROWS,
    ),
    "tune": Method(
        "Tune",
        "Try metrics, scalings, weightings and k together",
        tuning.tune,
        "choices",
        tuning.TUNED_ROWS,
    ),
    "best-k": Method(
        "Best k",
        "Choose the k with the best score on rows that are left out",
        tuning.best_k,
        "choices",
        tuning.CURVE_ROWS,
    ),
    "best-width": Method(
        "Best width",
        "Choose the kernel width with the best score on rows that are left out",
        tuning.best_width,
        "choices",
        tuning.TUNED_ROWS,
    ),
    "threshold": Method(
        "Threshold",
        "Choose the highest threshold that catches the wanted share of the positive class",
        threshold.fit_threshold,
        "threshold",
        SCORED_ROWS,
    ),
    "info-gain": Method(
        "Information gain",
        "Weigh each attribute by how much it alone tells",
        information_gain.by_gain,
        "weights",
        if_nothing=NO_GAIN,
    ),
    "gain-ratio": Method(
        "Gain ratio",
        "Weigh by gain, without favoring many values",
        information_gain.by_gain_ratio,
        "weights",
        if_nothing=NO_GAIN,
    ),
    "gradient": Method(
        "Gradient descent",
        "Nudge all the weights until the errors stop falling",
        smooth_loss.by_gradient,
        "weights",
        PAIRED,
    ),
    "simplex": Method(
        "Simplex search",
        "Try nearby weights in turn; suits few attributes",
        smooth_loss.by_simplex,
        "weights",
        PAIRED,
        200,
    ),
    "genetic": Method(
        "Genetic search",
        "Breed many sets of weights, and keep the best",
        smooth_loss.by_evolution,
        "weights",
        PAIRED,
        200,
    ),
    "select": Method(
        "Forward selection",
        "Add attributes one at a time while that helps",
        selection.select_forward,
        "weights",
        PAIRED,
    ),
    "select-backward": Method(
        "Backward selection",
        "Drop attributes one at a time, and keep the best set",
        selection.select_backward,
        "weights",
        PAIRED,
        200,
    ),
    "nca": Method(
        "Learned metric (NCA)",
        "Rotate and stretch the space so that neighbors agree",
        spaces.nca,
        "space",
        spaces.NCA_ROWS,
    ),
    "neural": Method(
        "Network's hidden layer",
        "Compare rows by what a small network sees in them",
        spaces.hidden_activations,
        "space",
        spaces.NETWORK_ROWS,
    ),
    "neural-outputs": Method(
        "Network's outputs",
        "Compare rows by what a small network predicts",
        spaces.network_outputs,
        "space",
        spaces.NETWORK_ROWS,
    ),
    "condense": Method(
        "Condense (Hart)", "Keep only the rows that 1-NN needs to label the rest", prototypes.condense, "rows"
    ),
    "edit": Method(
        "Edit (Wilson)",
        "Drop the rows that their neighbors outvote",
        prototypes.edit,
        "rows",
        if_nothing="The neighbors outvote no row, or every row, so nothing changes.",
    ),
}


def check(name: str, data: Dataset, settings: Settings, seed: int) -> None:
    """Refuses what the method cannot learn from."""
    if name not in METHODS:
        raise InputError(f"There is no method “{name}”. Choose from {', '.join(METHODS)}.")
    method = METHODS[name]
    check_seed(seed)
    model = Predictor(data, settings)
    model.require_target()
    if not method.suits(data):
        raise InputError(f"{method.label} needs classes, but “{data.target}” holds values.")
    if (data.group or data.by_time) and (problem := why_unscorable(data)):
        raise InputError(problem)
    if not _has_two_targets(model):
        targets = "classes" if data.has_classes else "values"
        raise InputError(f"There is nothing to learn until “{data.target}” has two different {targets}.")
    if len(data.attributes) > method.most_attributes:
        raise InputError(
            f"{method.label} takes at most {method.most_attributes} attributes, "
            f"not {len(data.attributes):,}. Use gradient descent or forward selection."
        )
    if name == "best-width" and not WEIGHTINGS[settings.weighting].has_width:
        raise InputError("Only the gaussian and exponential weightings have a width. Choose one of them.")


def learn(
    name: str, data: Dataset, settings: Settings, seed: int = 0, progress: Progress = no_progress
) -> Settings:
    """New settings, which record how they were learned."""
    check(name, data, settings, seed)
    start = starting_point(name, data, settings)
    return recorded(name, seed, start, _run(name, data, start, seed, progress))


def starting_point(name: str, data: Dataset, settings: Settings) -> Settings:
    """Returns the settings that a method starts from: without its own last result, or a space it replaces."""
    if settings.lesson and settings.lesson.method == name:
        settings = settings.with_learned(settings.lesson.before)
    if METHODS[name].learns in ("everything", "weights", "space"):
        settings = replace(settings, learned_space=None)
    if settings.weights is not None:
        settings = replace(settings, weights=settings.weights_by_name(data))
    settings = settings.in_force_on(data)
    return settings if settings.has_seen_targets else replace(settings, lesson=None)


def recorded(name: str, seed: int, before: Settings, after: Settings) -> Settings:
    if after == before:
        return before
    return replace(after, lesson=LearningRecord(name, seed, before, replace(after, lesson=None)))


def refit(data: Dataset, settings: Settings, progress: Progress = no_progress) -> Settings:
    """The settings as they would be had all that they learned been learned from these rows alone."""
    lesson = settings.lesson
    if lesson is None or not settings.has_seen_targets:
        return replace(settings, lesson=None)
    start = _on_attributes_of(data, refit(data, lesson.before))
    return _on_attributes_of(
        data,
        settings.with_learned(learned_if_possible(lesson.method, data, start, lesson.seed, progress)),
    )


def refit_in_folds(
    data: Dataset, settings: Settings, splits: Sequence[Split], progress: Progress
) -> list[tuple[Split, Settings]]:
    """Returns each split with the settings `refit` to its training rows."""
    return [
        (split, refit(data.take(split.training), settings, stage(progress, number, len(splits))))
        for number, split in enumerate(splits)
    ]


def learned_if_possible(name: str, data: Dataset, start: Settings, seed: int, progress: Progress) -> Settings:
    """A fold can be left with one class or one group, and then has nothing to learn."""
    can_learn = (
        METHODS[name].suits(data) and not why_unscorable(data) and _has_two_targets(Predictor(data, start))
    )
    return _run(name, data, start, seed, progress) if can_learn else start


def _run(name: str, data: Dataset, start: Settings, seed: int, progress: Progress) -> Settings:
    import scipy.linalg  # noqa: F401 - its own BLAS must be loaded to be limited

    method = METHODS[name]
    with one_blas_thread() if method.learns in ("everything", "weights", "space") else nullcontext():
        result = method.learn(data, start, seed, progress)
    if method.learns in ("weights", "space") and WEIGHTINGS[start.weighting].has_width and result != start:
        # Distances have a new unit, and the kernel should reach as many neighbors as before.
        old, new = (Predictor(data, each).search_space.some_distances().mean() for each in (start, result))
        if old and new:
            result = replace(result, width=float(f"{start.width * new / old:.3g}"))
    progress(1)
    return result


def _has_two_targets(model: Predictor) -> bool:
    return len(model.scored_rows) > 1 and bool(np.ptp(model.targets[model.scored_rows]))


def _on_attributes_of(data: Dataset, settings: Settings) -> Settings:
    """What was learned can be older than the removal of an attribute."""
    if not isinstance(settings.weights, dict):
        return settings
    weights = {c.name: settings.weights.get(c.name, 1.0) for c in data.attributes}
    return replace(settings, weights=weights if any(weights.values()) else None)


NETWORK_METHOD = "neural"


def with_local_net(
    data: Dataset, settings: Settings, seed: int = 0, progress: Progress = no_progress
) -> Settings:
    """A linear fit on the hidden activations of a small network, which is trained here."""
    if not data.has_values:
        raise InputError("The local neural net needs a target of values.")
    return with_degree(data, learn(NETWORK_METHOD, data, replace(settings, degree=0), seed, progress), 1)
