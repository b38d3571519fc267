"""A column's cells as labels, with the spellings of one label made one."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from knn_desktop.engine.column import Column
from knn_desktop.engine.labels import ABSENT, PRESENT, folded, name_order, tidy
from knn_desktop.engine.limits import CLASSES
from knn_desktop.files.cells import Cells
from knn_desktop.files.escape import unescape
from knn_desktop.files.missing import doubtful_word, is_missing_label
from knn_desktop.files.wording import counted, quoted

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
MOST_SORTED = 20 * CLASSES.most


def as_labels(
    name: str, cells: Cells, gaps: Collection[str], declared: Collection[str] = ()
) -> tuple[Column, str]:
    """A nominal column, and a note if spellings were merged. The doubtful words in `gaps` are missing."""
    groups: dict[str, list[int]] = defaultdict(list)
    for code, text in enumerate(cells.each_text()):
        if text in declared or not (is_missing_label(text) or doubtful_word(text) in gaps):
            groups[folded(text)].append(code)
    caseless = any(groups.keys() <= codes for codes in CASELESS_CODES) and len(groups) > 1
    labels = [""] * len(cells.texts)
    merged: list[tuple[str, str]] = []
    for key, codes in cells.watched(groups.items()):
        keep_case = bool(declared) or (not caseless and CASED_CODE.fullmatch(key) is not None)
        merged += _label_group(codes, cells, labels, keep_case)
    levels = list(dict.fromkeys(filter(None, labels)))
    if len(levels) <= MOST_SORTED:
        levels = [levels[place] for place in name_order(levels)]
    if declared:
        ranks = {level: rank for rank, level in enumerate(declared)}
        levels.sort(key=lambda level: ranks.get(level, len(ranks)))
    places = {level: place for place, level in cells.watched(enumerate(levels))}
    values = cells.spread([places.get(label, math.nan) for label in labels])
    return Column(name, "nominal", values, tuple(levels)), _merger_note(name, merged)


def _label_group(codes: list[int], cells: Cells, labels: list[str], keep_case: bool) -> list[tuple[str, str]]:
    """Labels the texts that differ only in case or spacing, and gives the (text, label) pairs merged."""
    texts = [cells.texts[code] for code in codes]
    if len(codes) == 1:
        labels[codes[0]] = _label(texts[0])
        return []
    if all(text.startswith("'") for text in texts):
        # This is how Save keeps such twins apart.
        chosen = [text[1:] for text in texts]
    elif keep_case:
        chosen = [*map(_label, texts)]
    else:
        counts: Counter[str] = Counter()
        for code, text in zip(codes, texts, strict=True):
            counts[_label(text)] += int(cells.counts[code])
        chosen = [max(sorted(counts), key=counts.__getitem__)] * len(codes)
    for code, label in zip(codes, chosen, strict=True):
        labels[code] = label
    spellings = {(text.strip(), label) for text, label in zip(texts, chosen, strict=True)}
    return sorted((text, label) for text, label in spellings if text.removeprefix("'") != label)


def _label(text: str) -> str:
    return unescape(tidy(text))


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
    """Low, medium, high rather than high, low, medium."""
    levels = column.levels or ()
    for ranking in RANKINGS:
        ranks = {word: rank for rank, word in enumerate(ranking.split("|"))}
        if levels and all(folded(level) in ranks for level in levels):
            return column.reordered(sorted(levels, key=lambda level: ranks[folded(level)]))
    return column
