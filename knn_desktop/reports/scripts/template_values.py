"""What the templates ask about a model, and its literals in Python or R, where a user's text stays text."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from knn_desktop.engine.data.column import FLAG_KINDS, Column
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.predictor import Predictor
from knn_desktop.files.tables.values.escape import escape_cell
from knn_desktop.reports.scripts.dialect import is_digit_flag
from knn_desktop.reports.scripts.expressible import BY_TERMS, is_positive

LINE_LENGTH = 100


def template_values(model: Predictor, is_r: bool) -> dict[str, Any]:
    """What the templates ask about the model."""
    data, settings, space, columns = model.data, model.settings, model.space, attributes_of(model)
    names, metric = [column.name for column in columns], settings.metric
    weights = {c.name: weight for c, weight in zip(space.columns, space.weights.tolist(), strict=True)}
    power = 1 if metric == "chebyshev" else 2 if metric == "cosine" else space.p

    def of_kind(*kinds: str) -> list[str]:
        return [column.name for column in columns if column.kind in kinds]

    def root(expression: str) -> str:
        if power in (1, 2):
            return expression if power == 1 else f"{'sqrt' if is_r else 'np.sqrt'}({expression})"
        return f"{expression}{'^' if is_r else ' ** '}(1 / {power:.15g})"

    labels = [column.levels or () for column in columns if column.kind == "nominal"]
    ranked = [c for c in columns if c.kind in ("ordinal", *FLAG_KINDS) and not is_digit_flag(c)]
    return {
        "description": settings.describe(data).replace("²", " squared"),
        "estimator": "KNeighborsClassifier" if data.has_classes else "KNeighborsRegressor",
        "arguments": _sklearn_arguments(settings),
        "target": data.target,
        "has_classes": data.has_classes,
        "classes": model.class_names,
        "escaped": {name: escape_cell(name) for name in model.class_names if escape_cell(name) != name},
        "has_log_target": data.require_target().log is not None,
        "attributes": names,
        "categories": of_kind("nominal"),
        "ignores_case": all(len({*map(str.lower, own)}) == len(own) for own in labels),
        "flags": of_kind(*FLAG_KINDS) if settings.scaling_in_use != "none" else [],
        "levels": {column.name: column.levels for column in ranked},
        "traits": of_kind(*space.metric.skips_absent),
        "dates": of_kind("date"),
        "durations": of_kind("duration"),
        "logs": [column.name for column in columns if column.log and is_positive(column)],
        "symmetric_logs": {c.name: c.log.linear_within for c in columns if c.log and not is_positive(c)},
        "has_constants": not space.factors.all(),
        "weights": {name: weights[name] for name in names if weights[name] != 1},
        "all_weights": [weights[name] for name in names],
        "weight": "WEIGHTS.get(name, 1) * " if any(weights[name] != 1 for name in names) else "",
        "k": int(settings.k or len(model.voting_rows)),
        "metric": metric,
        "metric_label": space.metric.label,
        "by_terms": metric in BY_TERMS,
        "skips_gaps": space.skips_missing,
        "p": power,
        "root": root,
        "one_hot": settings.one_hot and bool(of_kind("nominal")),
        "scaling": settings.scaling_in_use,
        "weighting": settings.weighting,
        "width": float(settings.width),
        "balance": settings.balance and data.has_classes,
        "threshold": float(settings.threshold) if settings.threshold and data.has_classes else None,
        "positive": settings.positive_on(data),
    }


def attributes_of(model: Predictor) -> list[Column]:
    """Those that take part, in the table's order."""
    space, labeled = model.space, model.data.labeled
    columns = (space.columns[index] for index in np.argsort(space.order))
    return [column for column in columns if column.known[labeled].any()]


def _sklearn_arguments(settings: Settings) -> list[str]:
    metric, weighting = settings.metric, settings.weighting
    if metric == "minkowski":
        arguments = [f"p={settings.p:.15g}"]
    else:
        name = "precomputed" if metric in BY_TERMS else "euclidean" if metric == "mahalanobis" else metric
        arguments = [f'metric="{name}"']
    if weighting != "uniform":
        arguments.append('weights="distance"' if weighting == "inverse" else "weights=votes")
    if weighting.startswith("inverse") and metric not in (*BY_TERMS, "cosine"):
        arguments.append('algorithm="ball_tree"')  # matrix products would miss an exact match by rounding
    return arguments


def python_literal(value: Any) -> str:
    if isinstance(value, str):
        return (
            json.dumps(value, ensure_ascii=False) if value.replace("\t", "").isprintable() else ascii(value)
        )
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{python_literal(k)}: {python_literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, Sequence):
        return "[" + ", ".join(map(python_literal, value)) + "]"
    return repr(value).removesuffix(".0")


def r_literal(value: Any) -> str:
    """Returns the value as R code in ASCII, which R reads alike in every locale."""
    if isinstance(value, str):
        text = json.dumps(value, ensure_ascii=False)
        return re.sub(r"[^ -~]", lambda found: f"\\U{{{ord(found[0]):x}}}", text)
    if isinstance(value, Mapping):
        if all(key.isascii() for key in value):
            return "list(" + ", ".join(f"{r_literal(k)} = {r_literal(v)}" for k, v in value.items()) + ")"
        return f"setNames(list({', '.join(map(r_literal, value.values()))}), {r_literal([*value])})"
    if isinstance(value, Sequence):
        return "c(" + ", ".join(map(r_literal, value)) + ")"
    return repr(value).removesuffix(".0")


def wrapped(start: str, literal: str) -> str:
    """The assignment on lines of a readable length. It breaks only at commas outside of quotes."""
    lines = [start]
    for piece in re.findall(r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^,])+(?:, )?""", literal):
        if lines[-1] != start and len(lines[-1] + piece) > LINE_LENGTH:
            lines[-1:] = [lines[-1].rstrip(), "    "]
        lines[-1] += piece
    return "\n".join(lines)
