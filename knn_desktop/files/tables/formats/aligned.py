"""Splits text whose cells are separated by runs of spaces."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from knn_desktop.files.tables.formats.delimited import QUOTED, unclosed_quote
from knn_desktop.files.tables.formats.text import Text, split_lines
from knn_desktop.files.tables.grid import Row, RowBlock

Splitter = Callable[[str], list[str]]

WORD = re.compile(rf"{QUOTED}|\S+")
PHRASE = re.compile(rf"{QUOTED}(?! \S)|\S+(?: \S+)*")


def aligned_blocks(text: Text, cut: Splitter) -> Iterator[RowBlock]:
    first_line = 1
    with text.lines() as lines:
        for piece in lines.pieces():
            rows = []
            for number, line in enumerate(split_lines(piece), first_line):
                if line.count('"') % 2 and re.search(r'(^|\s)"[^"]*$', line):
                    raise unclosed_quote(number)
                rows.append(Row(number, cut(line)))
            yield RowBlock.of_rows(rows, lines.done)
            first_line += len(rows)


def words(line: str) -> list[str]:
    return [*map(_unquoted, WORD.findall(line))] if '"' in line else line.split()


def phrases(line: str) -> list[str]:
    """The cells between tabs or runs of two or more spaces, so that `sea bass` stays whole."""
    return [*map(_unquoted, PHRASE.findall(line))]


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def usual_width(widths: Sequence[int]) -> int:
    """The width of the table among its titles and notes: the one that holds the most cells."""
    counts = Counter(width for width in widths if width > 1)
    return max(counts, key=lambda width: counts[width] * width, default=1)


def evenness(widths: Sequence[int]) -> float:
    """The share of the rows that have the usual width; 0 if nothing was cut."""
    width = usual_width(widths)
    return widths.count(width) / len(widths) if width > 1 else 0


def evenness_of(cut: Splitter, lines: Sequence[str]) -> float:
    return evenness([len(cut(line)) for line in lines])


def choose_splitter(lines: Sequence[str]) -> Splitter:
    cut = max((words, phrases), key=lambda cut: evenness_of(cut, lines))
    if evenness_of(cut, lines) < 1 and (by_position := _by_position(lines)):
        return by_position
    return cut


def _by_position(lines: Sequence[str]) -> Splitter | None:
    """A splitter for padded columns with empty cells, which cuts where every line has a space."""
    padded = [line.rstrip() for line in lines if "  " in line.rstrip()]
    if 2 * len(padded) <= len(lines) or any("\t" in line or '"' in line for line in padded):
        return None
    occupied = {index for line in padded for index, letter in enumerate(line) if letter != " "}
    cuts = sorted(index for index in occupied if index - 1 not in occupied)
    # A column that is mostly empty is the second word of its neighbor.
    spans = zip(cuts[1:], [*cuts[2:], None], strict=True)
    cuts = [a for a, b in spans if padded[0][a:b].strip() or a - 2 not in occupied]
    if len(cuts) + 1 < usual_width([len(phrases(line)) for line in padded]):
        return None
    return partial(_cut_at, cuts) if cuts else None


def _cut_at(cuts: list[int], line: str) -> list[str]:
    if any(line[cut - 1 : cut].strip() for cut in cuts):
        return phrases(line)
    return [line[start:end].strip() for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
