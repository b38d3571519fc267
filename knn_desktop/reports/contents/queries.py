"""A report's sections on what was asked of the model: a second file, the typed case and the probe."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from knn_desktop.engine.data.column import Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.queries import conformed, typed_query
from knn_desktop.engine.distance_terms import majority_size, vote_shares
from knn_desktop.engine.evaluation.scores import percent
from knn_desktop.engine.knn.explanation import Explanation
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.engine.uncertainty.assessment import Assessment, assess
from knn_desktop.engine.uncertainty.intervals import intervals
from knn_desktop.figures.drawing import Marks, Symbol
from knn_desktop.figures.layers.queries import QueryPredictions
from knn_desktop.figures.layers.rows import MOST_NAMED
from knn_desktop.figures.scene import Scene
from knn_desktop.files.tables.query_checks import QueryCheck, unseen_values
from knn_desktop.project import Project
from knn_desktop.reports import text_tables
from knn_desktop.reports.contents.findings import cost_of
from knn_desktop.reports.parts import MOST_ROWS, Part, ReportTable, long_table, speller
from knn_desktop.reports.sentences import vote_answer, vote_remark, vote_sentence
from knn_desktop.reports.uncertainty import UNLIKE, range_sentence, spell_interval
from knn_desktop.wording import counted, quoted, spell_prediction, uncapitalized

MOST_COMPARABLES, MOST_COMPARED = 10, 12
"""Rows and attributes."""
MOST_DESCRIBED = 8
"""Of the case's attributes, in the answer."""
TABLE_LETTERS = 90
"""About how many fit across a page."""
CASE_MARK = Symbol("star", None, 2.6)


def row_name(data: Dataset, row: int) -> str:
    """As on the map: a larger table's ids are not for a report's readers."""
    return data.row_name(row) if len(data) <= MOST_NAMED else str(row + 1)


@dataclass(frozen=True, eq=False)
class TypedCase:
    model: Predictor
    query: Dataset
    vote: Explanation
    assessment: Assessment

    @classmethod
    def of(cls, model: Predictor, texts: Mapping[str, str], progress: Progress) -> TypedCase | None:
        """Returns None if no row can be compared with what was typed."""
        query = typed_query(model.data.attributes, texts)
        if not any(texts.values()) or not len(vote := model.explain_point(model.space.query_points(query))):
            return None
        return cls(
            model, query, vote, assess(model, lambda m: m.space.query_points(query), vote, None, progress)
        )

    @property
    def given(self) -> list[Column]:
        """The attributes that have both weight and a typed value."""
        return [column for column in self.model.space.in_table_order if self.query[column.name].known[0]]

    @property
    def answer(self) -> str:
        """The prediction with its range or its share of the vote; empty without a target."""
        data, vote = self.model.data, self.vote
        if data.target is None:
            return ""
        answer = f"For the case, {quoted(data.target)} is predicted to be"
        if data.has_values:
            remark = range_sentence(self.assessment)
            text = f"{answer} {vote_answer(vote, data)} ({uncapitalized(remark)})."
        else:
            winner = next(iter(vote.totals))
            share = vote.totals[winner] / sum(vote.totals.values())
            settings = self.model.settings
            votes = "the balanced vote" if settings.balance else "the vote"
            text = f"{answer} {quoted(winner)}, with {share:.1%} of {votes}."
            if settings.threshold is not None:
                positive = self.model.class_names[self.model.positive]
                text += f" {quoted(positive)} needs {percent(settings.threshold)}."
        return f"{text} {UNLIKE}" if self.assessment.is_unlike else text

    def description(self, most: int) -> str:
        """What was typed, for at most so many attributes, and what was not."""
        given = self.given
        values = [f"{column.name}\N{NBSP}=\N{NBSP}{self._typed(column)}" for column in given[:most]]
        more = [f"and {len(given) - most:,} more"] if len(given) > most else []
        text = f"The case has {', '.join([*values, *more])}."
        if blank := len(self.model.space.columns) - len(given):
            allows = ", which its range allows for" if self.assessment.interval else ""
            text += f" It leaves {counted(blank, 'attribute')} blank{allows}."
        return text

    def on(self, scene: Scene) -> Scene:
        """Returns the scene with the case marked, if it has a value on both axes."""
        projection = scene.projection
        names = [column.name for column in projection.map_model.data.attributes]
        is_placed = projection.axes.are_components or all(self.query[name].known[0] for name in names)
        x, y, _ = projection.positions_of(self.query)
        if projection.is_curve:
            y = projection.y_column.coordinates_of(np.array([self.vote.prediction]))
        elif projection.has_one_attribute or not is_placed:
            return scene
        return replace(
            scene,
            over=(*scene.over, Marks.alike(x, y, CASE_MARK)),
            legend=(*scene.legend, ("the case", CASE_MARK)),
        )

    def parts(self, ranked: Sequence[str]) -> Iterator[Part]:
        """Yields the case beside its comparable rows. The `ranked` attributes matter most, and come first."""
        model, vote, data, given = self.model, self.vote, self.model.data, self.given
        if data.target is None or len(given) > MOST_DESCRIBED:  # else the answer has said it all
            yield self.description(MOST_ROWS)
        yield from (found.note for found in unseen_values(self.query, data))

        shares = vote_shares(vote, model)
        heaviest = np.argsort(-shares, kind="stable")[:MOST_COMPARABLES]
        rows = vote.rows[heaviest].tolist()
        is_even = bool(np.allclose(shares, shares[0]))
        if len(rows) < len(vote) and is_even:
            yield f"These are the {len(rows)} nearest of the {len(vote):,} rows that voted, all equally."
        elif len(rows) < len(vote):
            most = counted(majority_size(shares), "row")
            yield (
                f"These are the {len(rows)} comparable rows that count most, of {len(vote):,} that voted. "
                f"More than half of the vote rests on {most}."
            )
        else:
            yield f"It rests on {counted(len(rows), 'comparable row')}. {vote_remark(vote, model)}".strip()
        ranks = {name: rank for rank, name in enumerate(ranked)}
        shown = sorted(given, key=lambda column: ranks.get(column.name, len(ranks)))[:MOST_COMPARED]
        votes = [f"{share:.1%}" for share in shares[heaviest]]
        columns = [] if is_even else [["Vote", "", *votes]]
        columns += [[c.name, self._typed(c), *map(speller(c), c.values[rows])] for c in shown]
        if target := data.target_column:
            columns.insert(
                0, [target.name, vote_answer(vote, data), *map(speller(target), target.values[rows])]
            )
        yield from _side_by_side(["Row", "The case", *(row_name(data, row) for row in rows)], columns)

    def _typed(self, column: Column) -> str:
        typed = self.query[column.name]
        return typed.texts()[0] if typed.levels else speller(column)(conformed(typed, column)[0])


def _side_by_side(names: list[str], columns: list[list[str]]) -> Iterator[ReportTable]:
    """Yields the columns in as many tables as it takes, each starting with the rows' names."""

    def letters(some: list[list[str]]) -> int:
        return sum(max(map(len, column)) + 2 for column in some)

    tables = [[names]]
    for column in columns:
        if len(tables[-1]) > 1 and letters([*tables[-1], column]) > TABLE_LETTERS:
            tables.append([names])
        tables[-1].append(column)
    return (ReportTable(list(zip(*table, strict=True)), rule_after=1) for table in tables)


def second_file_summary(predictions: QueryPredictions) -> str:
    """Its score and cost, and whatever casts doubt on them."""
    model, queries, found = predictions.model, predictions.queries, predictions.evaluation
    count = counted(len(queries), "row")
    sentences = [f"A second file of {count} was predicted; it has no targets to check against."]
    if found is not None:
        score = found.score
        some = f"{score.rows:,} of the {count}" if score.rows < len(queries) else f"the {count}"
        scores = f"{score.full_text}, against {score.spell(score.baseline)} by guessing"
        sentences = [f"On {some} of a second file, the {score.name} is {scores}."]
        if model.settings.threshold is not None and found.caught.positives:
            sentences.append(cost_of(found))
    return " ".join([*sentences, *QueryCheck(model.data).add(queries).notes])


def second_file(predictions: QueryPredictions, progress: Progress) -> Iterator[Part]:
    model, answers = predictions.model, predictions.answers
    target = model.require_target()
    yield second_file_summary(predictions)
    if blank := int(np.isnan(answers).sum()):
        yield f"No prediction was possible for {counted(blank, 'row')} with no known attribute."
    if found := predictions.evaluation:
        yield ReportTable(text_tables.summary_rows(found))
    if target.levels is not None:
        sizes = np.bincount(answers[~np.isnan(answers)].astype(np.intp), minlength=len(target.levels))
        rows = [(name, f"{size:,}") for name, size in zip(target.levels, sizes, strict=True) if size]
        yield from long_table([("Predicted", "Rows"), *rows], "classes", MOST_NAMED)
    yield from _predicted_rows(predictions, progress)


def _predicted_rows(predictions: QueryPredictions, progress: Progress) -> Iterator[Part]:
    """Yields a few of the queries: the first, or those likeliest to be of the positive class."""
    model, queries, chances = predictions.model, predictions.queries, predictions.probabilities
    target, rows = model.require_target(), np.arange(min(len(queries), MOST_NAMED))
    more, which = {}, f"the first {len(rows)} of {len(queries):,} rows"
    if chances is None:
        with suppress(InputError):  # too few rows for a range
            level, points = model.settings.interval, model.space.query_points(queries.take(rows))
            _, lower, upper = intervals(model, points, level, progress)
            more[f"{percent(level)} range"] = [
                "" if np.isnan(low) else spell_interval(target, low, high)
                for low, high in zip(lower, upper, strict=True)
            ]
    else:
        heading, own = "Balanced probability" if model.settings.balance else "Probability", chances.max(1)
        if model.settings.positive is not None or len(model.classes) == 2:
            positive, own = model.class_names[model.positive], chances[:, model.positive]
            heading += f" of {positive}"
            if len(rows) < len(queries):
                rows = np.argsort(-own, kind="stable")[:MOST_NAMED]
                which = (
                    f"the {len(rows)} of {len(queries):,} rows that are likeliest to be {quoted(positive)}"
                )
        more[heading] = ["" if np.isnan(chance) else f"{chance:.1%}" for chance in own[rows]]
    if predictions.truth is not None:
        actual = queries[target.name]
        more["Actual"] = [*map(speller(actual), actual.values[rows])]
    columns = {
        "Row": [row_name(queries, row) for row in rows.tolist()],
        "Prediction": [spell_prediction(target, answer) for answer in predictions.answers[rows]],
        **{heading: cells for heading, cells in more.items() if any(cells)},
    }
    if len(rows) < len(queries):
        yield f"These are {which}."
    yield ReportTable([list(columns), *zip(*columns.values(), strict=True)])


def probe_neighbors(project: Project, scene: Scene) -> Iterator[Part]:
    projection, data = scene.projection, project.data
    if project.probe is None or not project.layers.probe or not (vote := projection.explain(*project.probe)):
        return
    model, names = projection.map_model, (projection.x_column.name, projection.y_column.name)
    axes = zip(names, (scene.x_axis, scene.y_axis), project.probe, (scene.view.x, scene.view.y), strict=True)
    coordinates = [f"{name} {axis.spell(at, (high - low) / 500)}" for name, axis, at, (low, high) in axes]
    where = coordinates[0] if projection.has_one_attribute else " and ".join(coordinates)
    yield f"At {where}: {vote_sentence(vote, model)}. {vote_remark(vote, model)}".strip()
    target, total = data.target_column, vote.votes.sum()
    rows = [("Row", data.target or "", "Distance", "Share of the vote")]
    spell = speller(target) if target else None
    for row, distance, _, weight in vote:
        label = spell(target.values[row]) if target and spell else ""
        rows.append((row_name(data, row), label, f"{distance:.4g}", f"{weight / total:.1%}"))
    yield from long_table(rows, "neighbors")
