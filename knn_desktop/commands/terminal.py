"""Progress bars, aligned tables and JSON, for the commands that report scores."""

import json
import math
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from knn_desktop.engine.errors import Progress, unwatched
from knn_desktop.engine.evaluation.score import Score
from knn_desktop.files.wording import shown


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """On standard error, and only if that is a terminal."""
    if not sys.stderr.isatty():
        yield unwatched
        return
    from tqdm import tqdm

    with tqdm(desc=label, total=1, leave=False, bar_format="{l_bar}{bar}| {elapsed}") as bar:
        yield lambda fraction: bar.update(max(min(fraction, 1) - bar.n, 0))


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """Users' names stand in the first row and column, and are shortened there."""
    cells = [[*map(shown, rows[0])], *([shown(name), *rest] for name, *rest in rows[1:])]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def score_key(score: Score) -> str:
    """The score's name in JSON: "accuracy", "balanced_accuracy" or "rmse"."""
    return score.name.lower().replace(" ", "_")


def as_json(facts: dict[str, Any]) -> str:
    return json.dumps(_without_nan(facts), indent=2, ensure_ascii=False)


def _without_nan(value: Any) -> Any:
    """JSON has no NaN, so an undefined score is null."""
    if isinstance(value, dict):
        return {key: _without_nan(each) for key, each in value.items()}
    return None if isinstance(value, float) and math.isnan(value) else value
