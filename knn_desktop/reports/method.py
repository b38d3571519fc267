"""The method in plain words, fit to paste into a paper."""

from collections.abc import Iterator

from knn_desktop.engine.data.column import SCALED_KINDS
from knn_desktop.engine.evaluation.duplicates import holds_out_copies
from knn_desktop.engine.knn.metrics import METRICS
from knn_desktop.engine.knn.scalings import SCALINGS
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.knn.weightings import WEIGHTINGS
from knn_desktop.engine.learning.methods import METHODS
from knn_desktop.engine.predictor import Predictor
from knn_desktop.options import SETTING_OPTIONS
from knn_desktop.wording import counted


def method_paragraph(model: Predictor, with_scheme: bool = True) -> str:
    return " ".join(
        [
            *_distance(model),
            *_shrinkage(model),
            *_gaps(model),
            *_learning(model.settings),
            *_prediction(model, with_scheme),
        ]
    )


def _distance(model: Predictor) -> Iterator[str]:
    settings, attributes = model.settings, model.data.attributes
    metric, weights = METRICS[settings.metric], settings.weights_for(model.data)
    name = f"{metric.label} distance" + (f" (p = {settings.p:g})" if metric.has_p else "")
    used = [column for column, weight in zip(attributes, weights, strict=True) if weight]
    if space := settings.learned_space:
        yield f"Rows were compared by {name} in {space.label} of {counted(len(used), 'attribute')}."
        if space.auto:
            yield (
                "Its coordinates were the leading attributes and the trend, a penalized regression of the "
                "target on all the attributes. Each was weighted so that left-out rows were predicted best."
            )
        return
    weighted = ", weighted as listed under Columns" if (weights[weights > 0] != 1).any() else ""
    yield f"Rows were compared by {name} over {counted(len(used), 'attribute')}{weighted}."
    if any(column.kind in SCALED_KINDS for column in used):
        if spread := SCALINGS[settings.scaling_in_use].divisor:
            yield f"Each number was divided by its attribute’s {spread}."
        elif metric.scaling is None:
            yield "Numbers were not scaled."
    if any(column.kind == "nominal" for column in used):
        one_hot = settings.one_hot or metric.is_angular
        yield (
            "Categories were coded one-hot."
            if one_hot
            else "Categories counted as either equal or different."
        )


def _shrinkage(model: Predictor) -> Iterator[str]:
    if METRICS[model.settings.metric].whitens and (factor := model.search_space.shrinkage()) < 1:
        yield f"For lack of rows, covariances between attributes were shrunk to {factor:.3g} of their size."


def _gaps(model: Predictor) -> Iterator[str]:
    if not any(column.missing for column in model.space.columns):
        return
    yield "A row with gaps was predicted from its known attributes alone."
    if model.settings.is_auto:
        yield "For it the trend was fitted again, unless the gap itself told something about the target."
    elif model.settings.has_learned_space:
        yield "For it, every row was mapped as if the other attributes had no weight."
    elif model.space.metric.skips_missing:
        yield "An attribute that a neighbor lacked was skipped for that pair."
    else:
        yield "A neighbor’s missing numbers stood at the mean, and missing categories counted as different."
    if empty := len(model.data.labeled) - len(model.known_rows):
        yield f"The {counted(empty, 'row')} with no known attribute took no part."


def _learning(settings: Settings) -> Iterator[str]:
    steps, lesson = [], settings.lesson
    while lesson:
        steps.append(f"{METHODS[lesson.method].label} (seed {lesson.seed})")
        lesson = lesson.before.lesson
    if steps and settings.has_seen_targets:
        yield f"The targets were used to learn part of the model: {', then '.join(reversed(steps))}."


def _prediction(model: Predictor, with_scheme: bool) -> Iterator[str]:
    data, settings = model.data, model.settings
    if data.target is None:
        yield "The table has no target, so nothing was predicted."
        return
    if not len(model.voting_rows):
        yield "No row could vote, so nothing was predicted."
        return
    are_all = len(model.voting_rows) == len(data.labeled)
    noun = "kept row" if settings.dropped else "labeled row" if are_all else "other labeled row"
    rows = counted(len(model.voting_rows), noun)
    voters = f"all {rows}" if model.k is None else f"the {model.k} nearest of the {rows}"
    weighting = WEIGHTINGS[settings.weighting]
    weight = (
        "equal weight"
        if settings.weighting == "uniform"
        else f"a weight of {weighting.formula} at distance d"
    )
    weight += f", where w = {settings.width:.4g}" if weighting.has_width else ""
    fit = f"a polynomial of degree {settings.degree}, fitted to the values" if settings.degree else "the mean"
    how = "a vote" if data.has_classes else fit
    yield f"“{data.target}” was predicted by {how} of {voters}, each with {weight}."
    if model.k is not None:
        yield "Rows tied at the last place shared it equally."
    for name, option in SETTING_OPTIONS.items():
        value = getattr(settings, name)
        if option.method and value != getattr(Settings, name) and option.applies(settings, data):
            yield option.method.format(value)
    if settings.threshold is not None:
        yield (
            f"“{settings.positive}” won wherever its probability was at least {settings.threshold:g}, "
            "and elsewhere the best other class did."
        )
    if data.has_classes:
        yield "A tied vote went to the class with the nearest member."
    if len(model.scored_rows) > 1:
        yield from _scheme(model) if with_scheme else ()
        if model.measure.weighs_classes:
            yield "The score is balanced accuracy, the mean of the classes’ recalls."
        elif model.measure.of_positive:
            yield f"The score is the {model.measure.name} of “{settings.positive}” against the other rows."


def _scheme(model: Predictor) -> Iterator[str]:
    data = model.data
    others = f"the rows of every other “{data.group}”" if data.group else "all the others"
    if data.by_time is not None:
        rows = (
            f"the earlier rows of other values of “{data.group}”" if data.group else "all the rows before it"
        )
        yield (
            f"For the scores, the rows were cut into blocks in order of “{data.by_time}”, "
            f"and each block but the first was predicted from {rows}."
        )
    elif model.settings.folds:
        whole = f", with the rows of each “{data.group}” in one fold" if data.group else ""
        yield f"Scores are from five folds, each predicted by a model that was learned without it{whole}."
    else:
        others += " but its own copies" if holds_out_copies(model) else ""
        name = "leave-one-group-out" if data.group else "leave-one-out"
        yield f"Scores are {name}: each row was predicted from {others}."
