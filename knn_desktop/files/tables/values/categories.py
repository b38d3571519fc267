"""A column's cells as labels, with the spellings of one label made one."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from itertools import compress

import numpy as np

from knn_desktop.engine.data.column import Column
from knn_desktop.engine.data.labels import ABSENT, PRESENT, folded, name_order, narrow, tidy
from knn_desktop.engine.runtime.limits import CLASSES
from knn_desktop.files.tables.values.cells import ColumnCells
from knn_desktop.files.tables.values.escape import unescape
from knn_desktop.files.tables.values.missing import is_missing_label
from knn_desktop.files.tables.values.numbers import is_limit, parse_number
from knn_desktop.wording import counted, quoted

CASED_CODE = re.compile(r".|(?:(.)\1)+")
"""Such as A and a, or AaBb and aabb."""
CASELESS_CODES = ({"m", "f"}, {"y", "n"}, {"t", "f"})
RANKINGS = (
    "none|very low|low|medium|med|mid|moderate|high|very high|vhigh",
    "tiny|xs|small|s|medium|med|m|large|big|l|xl|huge|xxl",
    "cold|cool|mild|warm|hot",
    "bad|poor|fair|average|good|very good|excellent",
    "never|rarely|sometimes|often|usually|always",
    "strongly disagree|disagree|neutral|agree|strongly agree",
    "none|mild|moderate|severe",
)
END_OF_RANGE = re.compile(r"(?<=\d)\s*(?:\+|(?:[-–]|\.\.+|to)\s*\d.*)$")
MOST_SORTED = 20 * CLASSES.most


def as_labels(
    name: str, cells: ColumnCells, gaps: Collection[str], declared: Collection[str] = ()
) -> tuple[Column, str]:
    """A nominal column, and a note if spellings were merged. The doubtful words in `gaps` are missing."""
    labels = _labels(cells, gaps, declared)
    caseless = _has_caseless_codes(cells.texts, labels)
    merged: list[tuple[str, str]] = []
    for key, codes in cells.watched(_spelling_variants(cells, labels).items()):
        keep_case = bool(declared) or (not caseless and CASED_CODE.fullmatch(key) is not None)
        merged += _merge_variants(codes, cells, labels, keep_case)
    return _in_order(_as_column(name, cells, labels), declared), _merger_note(name, merged)


def as_ids(name: str, cells: ColumnCells, gaps: Collection[str]) -> Column:
    """A nominal column in which no two spellings are merged."""
    return _in_order(_as_column(name, cells, _labels(cells, gaps)), ())


def _labels(cells: ColumnCells, gaps: Collection[str], declared: Collection[str] = ()) -> list[str]:
    """A label for each text; an empty one if the text means missing."""
    labels = list(cells.texts)
    for code in cells.watched(cells.irregular):
        text = labels[code]
        labels[code] = "" if is_missing_label(text, gaps) and text not in declared else _label(text)
    return labels


def _as_column(name: str, cells: ColumnCells, labels: list[str]) -> Column:
    """A nominal column. `labels` has one for each text, and an empty one is missing."""
    levels = tuple(filter(None, labels))
    if levels == tuple(compress(cells.texts, labels)):  # no text has changed, so they are still distinct
        is_known = np.fromiter(map(bool, labels), bool, len(labels))
        return Column(
            name, "nominal", cells.spread(np.where(is_known, is_known.cumsum() - 1, np.nan)), levels
        )
    indices: dict[str, int] = {}
    by_text = [
        indices.setdefault(label, len(indices)) if label else math.nan for label in cells.watched(labels)
    ]
    return Column(name, "nominal", cells.spread(by_text), tuple(indices))


def _has_caseless_codes(texts: list[str], labels: list[str]) -> bool:
    keys = set()
    for text in compress(texts, labels):
        keys.add(folded(text))
        if len(keys) > 2:
            break
    return keys in CASELESS_CODES


def _spelling_variants(cells: ColumnCells, labels: list[str]) -> dict[str, list[int]]:
    """The codes of texts that differ only in case, width or spacing. Hashes show that most have none."""
    hashes = np.fromiter(map(hash, map(str.lower, cells.each_text())), np.int64)
    for code in cells.watched(cells.irregular):
        hashes[code] = hash(folded(cells.texts[code]))
    ordered = np.sort(hashes)
    groups = defaultdict(list)
    for code in cells.watched(np.flatnonzero(np.isin(hashes, ordered[1:][np.diff(ordered) == 0])).tolist()):
        if labels[code]:
            groups[folded(cells.texts[code])].append(code)
    return {key: codes for key, codes in groups.items() if len(codes) > 1}


def _in_order(column: Column, declared: Collection[str]) -> Column:
    """The column with its levels as declared, else sorted by name."""
    levels = list(column.levels or ())
    if len(levels) <= MOST_SORTED:
        levels = [levels[index] for index in name_order(levels)]
    elif not declared:
        return column
    ranks = {level: rank for rank, level in enumerate(declared)}
    return column.reordered(sorted(levels, key=lambda level: ranks.get(level, len(ranks))))


def _merge_variants(
    codes: list[int], cells: ColumnCells, labels: list[str], keep_case: bool
) -> list[tuple[str, str]]:
    """Changes their labels, and gives the (text, label) pairs merged."""
    texts = [cells.texts[code] for code in codes]
    if all(text.startswith("'") for text in texts):
        # This is how Save keeps such variants apart.
        chosen = [text[1:] for text in texts]
    else:
        counts: Counter[str] = Counter()
        for code, text in zip(codes, texts, strict=True):
            counts[_label(text)] += int(cells.counts[code])
        key = narrow if keep_case else folded
        commonest: dict[str, str] = {}
        for label in sorted(counts, key=lambda label: (narrow(label) != label, -counts[label], label)):
            commonest.setdefault(key(label), label)
        chosen = [commonest.get(key(_label(text)), "") for text in texts]
    for code, label in zip(codes, chosen, strict=True):
        labels[code] = label
    spellings = {(text.strip(), label) for text, label in zip(texts, chosen, strict=True)}
    return sorted((text, label) for text, label in spellings if text.removeprefix("'") != label)


def _label(text: str) -> str:
    label = unescape(tidy(text))
    return text if label == text else label  # one string in memory


def _merger_note(name: str, merged: list[tuple[str, str]]) -> str:
    if not merged:
        return ""
    text, label = merged[0]
    others = f", and likewise {counted(len(merged) - 1, 'other spelling')}" if len(merged) > 1 else ""
    unseen = " (in another spacing or Unicode form)" if tidy(text) == label else ""
    return f"In {quoted(name)}, {quoted(text)}{unseen} counts as {quoted(label)}{others}."


def is_flag(levels: Iterable[str]) -> bool:
    """Whether the levels say present and absent. A lone F or T could be anything."""
    words = [folded(level) for level in levels]
    if len(words) == 1:
        return words[0] in (PRESENT | ABSENT) - {"f", "t"}
    if len(words) != 2 or not (PRESENT & set(words) and ABSENT & set(words)):
        return False
    return max(map(len, words)) > 1 or set(words) in ({"0", "1"}, {"f", "t"}, {"n", "y"}, {"n", "p"})


def in_natural_order(column: Column) -> Column:
    """The column with its levels as low, medium, high, or as <5, 5-10, 10-20, if they are such."""
    levels = column.levels or ()
    for ranking in RANKINGS:
        ranks = {word: rank for rank, word in enumerate(ranking.split("|"))}
        if levels and all(folded(level) in ranks for level in levels):
            return column.reordered(sorted(levels, key=lambda level: ranks[folded(level)]))
    starts = {level: _start_of(level) for level in levels}
    if any(math.isnan(number) for number, _ in starts.values()):
        return column
    return column.reordered(sorted(levels, key=starts.__getitem__))


def _start_of(level: str) -> tuple[float, int]:
    """The number that a level starts at, or NaN; then whether it is below, at or above that number."""
    side = 0 if not is_limit(level) else -1 if narrow(level).lstrip()[0] in "<≤≦⩽" else 1
    return parse_number(END_OF_RANGE.sub("", level))[0], side
