"""The same model as a short program, for scikit-learn or for R."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, StrictUndefined

from knn_desktop.engine.data.column import FLAG_KINDS, TIME_KINDS, Column
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress, no_progress
from knn_desktop.files.atomic import atomic_write
from knn_desktop.files.options import GUESS_ALL, ReadOptions
from knn_desktop.files.tables.values.escape import escape_cell
from knn_desktop.reports.scripts.dialect import ISO_FORMATS, Dialect, fitted_dialect, is_digit_flag
from knn_desktop.wording import all_quoted, quoted

TEMPLATES = {".py": "python.jinja", ".r": "r.jinja"}
EXPRESSED = (
    "k",
    "metric",
    "p",
    "weighting",
    "width",
    "scaling",
    "weights",
    "one_hot",
    "balance",
    "positive",
    "threshold",
)
REFUSED = ("degree", "learned_space", "dropped")
WITHOUT_EFFECT = ("lesson", "copies_together", "score", "recall", "interval")
"""Each field of Settings is in one of these three. The last change no prediction."""
BY_COORDINATES = ("euclidean", "manhattan", "minkowski", "chebyshev", "cosine", "mahalanobis")
BY_TERMS = ("gower", "hamming", "matching", "jaccard")
"""scikit-learn is given these as distances."""
LINE = 100


def write_script(
    model: Predictor,
    path: Path,
    source: Path | None = None,
    options: ReadOptions = GUESS_ALL,
    progress: Progress = no_progress,
) -> list[str]:
    """Writes the script in the language of the path's ending, and returns notes for the user.

    It reads `source`, the file that the table was read from with `options`, if a few lines can. Else it gets
    a copy of the table.
    """
    check_script(model, path)
    data, is_r = model.data, path.suffix.lower() == ".r"
    columns = [data[data.target or ""], *_attributes(model)]
    source = source if source is not None and source.is_file() else None  # a pipe cannot be read again
    dialect, notes = fitted_dialect(data, columns, source, options, progress), []
    if source is None or not dialect.reads(source, columns, progress):
        dialect, content = _copy(dialect, columns)
        source = _free_name(path, content)
        with atomic_write(source) as file:
            file.write(content)
        notes.append(f"The script reads its table from {quoted(source.name)}, beside it.")
    environment = Environment(trim_blocks=True, keep_trailing_newline=True, undefined=StrictUndefined)
    environment.filters["literal"] = literal = _r_literal if is_r else _python_literal
    template = Path(__file__).with_name(TEMPLATES[path.suffix.lower()]).read_text("utf-8")
    table = _path_from(path.resolve().parent, source.resolve())
    text = environment.from_string(template).render(
        _facts(model, is_r),
        dialect=dialect,
        table=table,
        is_absolute=os.path.isabs(table),
        encoding=dialect.encoding.upper().replace("MAC-ROMAN", "MACINTOSH")
        if is_r
        else _with_mark(dialect.encoding),
        define=lambda name, value: _wrapped(f"{name} {'<-' if is_r else '='} ", literal(value)),
    )
    with atomic_write(path) as file:
        file.write(text.encode())
    return notes


def check_script(model: Predictor, path: Path | None = None) -> None:
    """Refuses, by name, what a script cannot express."""
    if path is not None and path.suffix.lower() not in TEMPLATES:
        raise InputError(f"The name {quoted(path.name)} must end in .py or .R.")
    model.require_target()
    model.index  # noqa: B018 - refuses a table with no neighbors
    if obstacles := [*_obstacles(model)]:
        raise InputError(
            f"A script cannot express {'; nor '.join(obstacles)}. To use this model from a program, save it "
            "as a project, which knn predict and Python’s knn_desktop.open_project read."
        )


def _obstacles(model: Predictor) -> Iterator[str]:
    data, settings, space = model.data, model.settings, model.space
    target, metric = data[data.target or ""], space.metric.label
    for field in fields(Settings):
        is_known = field.name in (*EXPRESSED, *REFUSED, *WITHOUT_EFFECT)
        if not is_known and getattr(settings, field.name) != field.default:
            yield f"the setting {field.name}"
    if settings.learned_space:
        yield (
            "what Auto learned" if settings.is_auto else f"the learned space, {settings.learned_space.label}"
        )
    if settings.dropped:
        yield "the dropped rows"
    if settings.degree and data.has_values:
        yield f"a local polynomial of degree {settings.degree}"
    if texts := [column.name for column in space.columns if column.kind == "text"]:
        yield f"edit distance, in {all_quoted(texts)}"
    if target.kind in TIME_KINDS:
        yield f"a target of {target.kind}s"
    if target.log and not _is_positive(target):
        yield "a logarithmic target with values of 0 or less"
    if settings.metric not in (*BY_COORDINATES, *BY_TERMS):
        yield f"{metric} distance"
    if settings.one_hot and settings.metric in BY_TERMS and space.of_kind("nominal").any():
        yield f"one-hot categories with {metric} distance"
    if settings.metric == "cosine":
        if any(column.log and not _is_positive(column) for column in space.columns):
            yield "cosine distance on a logarithmic attribute with values of 0 or less"
        if not texts and space.unit_vectors(space.rows.values)[1].any():
            yield "cosine distance to a row of zeros"
    if settings.metric == "mahalanobis":
        varied = np.count_nonzero(space.factors[space.measures])
        if space.measures.stop < len(space.columns):
            yield "Mahalanobis distance with categories or flags"
        elif len(space.rows) <= 2 * varied:
            yield "Mahalanobis distance with so few rows for its attributes"


def _is_positive(column: Column) -> bool:
    return not (column.values <= 0).any()


def _attributes(model: Predictor) -> list[Column]:
    """Those that take part, in the table's order."""
    space, labeled = model.space, model.data.labeled
    columns = (space.columns[index] for index in np.argsort(space.order))
    return [column for column in columns if column.known[labeled].any()]


def _facts(model: Predictor, is_r: bool) -> dict[str, Any]:
    """What the templates ask about the model."""
    data, settings, space, columns = model.data, model.settings, model.space, _attributes(model)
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
        "has_log_target": data[data.target or ""].log is not None,
        "attributes": names,
        "categories": of_kind("nominal"),
        "ignores_case": all(len({*map(str.lower, own)}) == len(own) for own in labels),
        "flags": of_kind(*FLAG_KINDS) if settings.scaling_in_use != "none" else [],
        "levels": {column.name: column.levels for column in ranked},
        "traits": of_kind(*space.metric.skips_absent),
        "dates": of_kind("date"),
        "durations": of_kind("duration"),
        "logs": [column.name for column in columns if column.log and _is_positive(column)],
        "symmetric_logs": {c.name: c.log.linear_within for c in columns if c.log and not _is_positive(c)},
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


def _copy(dialect: Dialect, columns: Sequence[Column]) -> tuple[Dialect, bytes]:
    """Returns a plain file of these columns, and a dialect that reads both it and files like the original."""
    if dialect.is_aligned:
        dialect = replace(dialect, separators=Dialect.separators)
    dates = [text for column in columns if column.kind == "date" for text in {*column.texts()} - {""}]
    needed = sorted({(len(text) > 10) + ("." in text) for text in dates})
    formats = dict.fromkeys([*dialect.date_formats, *(ISO_FORMATS[index] for index in needed)])
    dialect = replace(dialect, date_formats=(*formats,))
    if negative := [c.name for c in columns if c.kind == "duration" and (c.values < 0).any()]:
        raise InputError(f"A script cannot express negative durations, in {all_quoted(negative)}.")
    text = dialect.written(columns)
    try:
        return dialect, text.encode(dialect.encoding if text.isascii() else _with_mark(dialect.encoding))
    except UnicodeError:
        return replace(dialect, encoding="utf-8"), text.encode("utf-8-sig", "replace")


def _with_mark(encoding: str) -> str:
    return "utf-8-sig" if encoding == "utf-8" else encoding


def _free_name(script: Path, content: bytes) -> Path:
    """A name beside the script that replaces no other file's content."""
    paths = (script.with_name(f"{script.stem} table{f' {n}' if n > 1 else ''}.csv") for n in count(1))
    return next(
        path for path in paths if not path.exists() or (path.is_file() and path.read_bytes() == content)
    )


def _path_from(folder: Path, table: Path) -> str:
    """Relative if the table is near, so that both can be handed in together."""
    near = table.is_relative_to(folder.parent)
    return (Path(os.path.relpath(table, folder)) if near else table).as_posix()


def _python_literal(value: Any) -> str:
    if isinstance(value, str):
        return (
            json.dumps(value, ensure_ascii=False) if value.replace("\t", "").isprintable() else ascii(value)
        )
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_python_literal(k)}: {_python_literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, Sequence):
        return "[" + ", ".join(map(_python_literal, value)) + "]"
    return repr(value).removesuffix(".0")


def _r_literal(value: Any) -> str:
    """In ASCII, which R reads alike in every locale."""
    if isinstance(value, str):
        text = json.dumps(value, ensure_ascii=False)
        return re.sub(r"[^ -~]", lambda found: f"\\U{{{ord(found[0]):x}}}", text)
    if isinstance(value, Mapping):
        if all(key.isascii() for key in value):
            return "list(" + ", ".join(f"{_r_literal(k)} = {_r_literal(v)}" for k, v in value.items()) + ")"
        return f"setNames(list({', '.join(map(_r_literal, value.values()))}), {_r_literal([*value])})"
    if isinstance(value, Sequence):
        return "c(" + ", ".join(map(_r_literal, value)) + ")"
    return repr(value).removesuffix(".0")


def _wrapped(start: str, literal: str) -> str:
    """The assignment on lines of a readable length. It breaks only at commas outside of quotes."""
    lines = [start]
    for piece in re.findall(r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^,])+(?:, )?""", literal):
        if lines[-1] != start and len(lines[-1] + piece) > LINE:
            lines[-1:] = [lines[-1].rstrip(), "    "]
        lines[-1] += piece
    return "\n".join(lines)
