"""Notes and sums that stand beside the table, cut off before its header is looked for."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from knn_desktop.engine.runtime.arrays import Ints
from knn_desktop.files.tables.grid import GAP, Row, RowBlock, TextGrid
from knn_desktop.files.tables.layout.row_kinds import is_comment, is_word
from knn_desktop.wording import Mentions

NOTE = "Skipped the stray cells beside the table on {}."
TOP_ROWS = 60
MOST_KEPT_CELLS = 1_000_000


@dataclass(frozen=True)
class _Extent:
    """The table's columns are `start` to `stop`, in rows that most often have `width` cells."""

    start: int
    stop: int
    width: int

    def has_only_padding(self, block: RowBlock) -> bool:
        """Whether the rows are of the usual width, and empty outside the table."""
        counts = block.filled_counts()
        return bool(
            (block.widths == self.width).all() and counts.sum() == counts[self.start : self.stop].sum()
        )

    def cut(self, row: Row, notes: defaultdict[str, Mentions]) -> Row:
        """A row with a few cells too many stays whole: it has a stray separator, and will be refused."""
        line, cells = row
        inside = cells[self.start : self.stop]
        overflows = len(cells) > self.width and _has_text(cells[self.stop : self.width + GAP])
        if (overflows and _has_text(inside)) or (len(cells) != self.width and is_comment(row)):
            return row
        if _has_text(cells[: self.start]) or _has_text(cells[self.stop :]):
            notes[NOTE].add(line)
        return Row(line, inside)


def without_strays(grid: TextGrid, head: Sequence[Row], blocks: Callable[[], Iterator[RowBlock]]) -> TextGrid:
    """The grid with only the table's columns. `blocks` are its filled rows, and `head` the first of them."""
    head = [row for row in head if not is_comment(row)]
    if grid.declared or not head:
        return grid
    counts = _filled_counts([RowBlock.of_rows(head, 0)])
    named, has_names, width = _top(head[:TOP_ROWS], counts)
    has_names &= grid.options.header is not False
    start, stop = _span(counts[:width], named, has_names)
    cells = None
    if (start, stop) != (0, width):
        # Columns that are empty at the top can fill further down.
        counts = _filled_counts(blocks(), grid.options.most_rows)
        start, stop = _span(counts[:width], named, has_names)
        cells = counts.max() * (stop - start)
        if grid.options.like is not None and not has_names:
            # Such queries match by position, so an empty column counts.
            start, stop = 0, min(max(stop, len(grid.options.like.columns)), width)
        if not counts[:start].any() and not counts[stop:width].any():
            start, stop = 0, width
    extent = _Extent(start, stop, width)

    def cut_blocks() -> Iterator[RowBlock]:
        notes: defaultdict[str, Mentions] = defaultdict(Mentions)
        for block in blocks():
            if stop - start < width and extent.has_only_padding(block):
                block = block.between(start, stop)
            elif start or block.widths.max() > stop:
                block = RowBlock.of_rows([extent.cut(row, notes) for row in block.rows()], block.done)
                grid.notes.update(notes)
            yield block

    if cells is not None and cells <= MOST_KEPT_CELLS and stop - start < width and not grid.options.most_rows:
        # A small table in a great empty sheet is cut out only once.
        return replace(grid, blocks=list(cut_blocks()).__iter__, line_count=0)
    return replace(grid, blocks=cut_blocks)


def _filled_counts(blocks: Iterable[RowBlock], most_rows: int | None = None) -> Ints:
    """How many cells of each column are filled."""
    counts, rows = np.zeros(0, np.intp), 0
    for block in blocks:
        more = block.filled_counts()
        counts = np.pad(counts, (0, max(len(more) - len(counts), 0)))
        counts[: len(more)] += more
        if most_rows and (rows := rows + len(block)) >= most_rows:
            break
    return counts


def _top(rows: Sequence[Row], counts: Ints) -> tuple[set[int], bool, int]:
    """The columns that a header may name, whether any row is all names, and the usual count of cells."""
    dense = np.flatnonzero(2 * counts > counts.max()).tolist()
    indices = {row.line: {index for index, cell in enumerate(row.cells) if cell.strip()} for row in rows}
    full = [row for row in rows if 2 * len(indices[row.line].intersection(dense)) >= len(dense)]
    wordy = [row for row in full if all(map(is_word, row.filled))]
    headers = [*full[:1], *wordy]
    widths = Counter(len(row.cells) for row in full or rows)
    width = max(widths.most_common(1)[0][0], dense[-1] + 1, *(len(row.cells) for row in headers))
    return set(chain.from_iterable(indices[row.line] for row in headers)), bool(wordy), width


def _span(counts: Ints, named: set[int], has_names: bool) -> tuple[int, int]:
    """The table's range of columns: the well-filled ones, and those beside them that belong."""
    rows = counts.max()
    dense, used = np.flatnonzero(2 * counts > rows).tolist(), np.flatnonzero(counts).tolist()

    def belongs(index: int, gap: int) -> bool:
        is_rare = 10 * counts[index] <= rows or (gap > 0 and counts[index] <= 2)
        if index in named or not has_names:
            return gap < GAP or not is_rare
        # An unnamed first column can label each group's first row.
        return gap == 0 and (not is_rare or index < dense[0])

    start, stop = dense[0], dense[-1] + 1
    for index in used:
        stop = index + 1 if index >= stop and belongs(index, index - stop) else stop
    for index in reversed(used):
        start = index if index < start and belongs(index, start - index - 1) else start
    return start, stop


def _has_text(cells: Sequence[str]) -> bool:
    return bool("".join(cells).strip())
