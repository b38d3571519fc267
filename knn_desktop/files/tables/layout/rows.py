"""A table's rows of data, each with one cell for every column. Whatever is left out gets a note."""

import math
import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from knn_desktop.engine.runtime import limits
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.files.options import Switch
from knn_desktop.files.tables import arrow
from knn_desktop.files.tables.grid import Row, RowBlock, TextGrid
from knn_desktop.files.tables.layout.header import find_top
from knn_desktop.files.tables.layout.row_kinds import TableShape, is_comment, is_rule, is_value, is_word
from knn_desktop.files.tables.layout.stray_cells import without_strays
from knn_desktop.files.tables.layout.transpose import holds_transposed_queries, transpose_switch, transposed
from knn_desktop.files.tables.values.numbers import parse_number
from knn_desktop.wording import Mentions, counted

FEWEST_FIRST_ROWS = 16

MOST_NOTE_ROWS = 40
TOTAL = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt)\s*:?", re.IGNORECASE)
STATISTIC = re.compile(r"(mean|average|avg|median|min|max|count|sd|std|stdev)\s*:?", re.IGNORECASE)


class TableRows:
    def __init__(self, grid: TextGrid, progress: Progress) -> None:
        self._progress = progress
        self._done = 0.0
        self._has_begun = False
        self._remarks: dict[str, Mentions] = {}
        self.grid = self._oriented(grid)
        most = 1 if grid.typed else 200  # a typed table has no layout to find
        head = _first_rows(self._filled_blocks(self.grid), most)
        self.grid = without_strays(self.grid, head, partial(self._filled_blocks, self.grid))
        self._head = head = _first_rows(self._filled_blocks(self.grid), most)
        self._tail: list[Row] = []
        self.top = find_top(self.grid, head, self.tick)
        self.width = len(self.top.columns)
        self._check_size(head)
        rows = [row.cells for row in _first_rows(self.blocks(), 1000)]
        self.sample: list[Sequence[str]] = [*zip(*rows, strict=True)] or [()] * self.width
        """The first cells of each column."""
        self.restart_progress()
        if not rows and (grid.declared or not self.top.strict or grid.options.like is not None):
            raise InputError("It has a header, but no rows of data.")

    @property
    def notes(self) -> list[str]:
        """The notes on the header, and on the rows that the last pass has met."""
        remarks = self.grid.notes | self._remarks
        return [*self.top.notes, *(note.format(lines) for note, lines in remarks.items())]

    @property
    def switches(self) -> list[Switch]:
        """The guesses about the layout that the file does not settle."""
        options, head = self.grid.options, self._head
        if options.transpose or options.like is not None or self.top.strict:
            return self.top.switches
        offer = transpose_switch([*head, *(row for row in self._tail if row.line > head[-1].line)])
        return [offer] if offer else self.top.switches

    def _oriented(self, grid: TextGrid) -> TextGrid:
        """The grid, transposed if the options ask for it. Queries go by where their names are."""
        wanted, like = grid.options.transpose, grid.options.like
        if like is not None:
            first = next(self._filled_blocks(grid), None)
            shown = holds_transposed_queries(first.first(30).rows(), like) if first else None
            wanted = not grid.declared and (wanted if shown is None else shown)
        grid = replace(grid, options=replace(grid.options, transpose=wanted))
        return transposed(grid, self._filled_blocks(grid)) if grid.options.transpose else grid

    def restart_progress(self) -> None:
        self._done, self._has_begun = 0.0, True

    def tick(self) -> None:
        """Reports progress, which lets the caller cancel."""
        self._progress(min(self._done, 1) if self._has_begun else 0)

    def blocks(self) -> Iterator[RowBlock]:
        self._remarks = defaultdict(Mentions)
        count, most = 0, self.grid.options.most_rows
        for block in self._above_notes(self._below_header()):
            if most is not None:
                block = block.first(most - count)
            if not self._is_regular(block):
                block = RowBlock.of_rows([*filter(None, map(self._fitted, block.rows()))], block.done)
            count += len(block)
            self._check_rows(count)
            if len(block):
                yield block
            if most is not None and count >= most:
                return

    def _check_size(self, head: Sequence[Row]) -> None:
        """Refuses before the long read, where the top shows that a line is a row."""
        if head[-1].line - head[0].line < len(head):
            self._check_rows(self.grid.line_count - self.top.first_line + 1)

    def _check_rows(self, count: int) -> None:
        limits.ROWS.check(count)
        limits.CELLS.check(count * self.width)

    def _filled_blocks(self, grid: TextGrid) -> Iterator[RowBlock]:
        for block in grid.blocks():
            self._done = max(self._done, block.done)
            self.tick()
            if grid.typed or len(block := block.without_blank_rows()):
                yield block

    def _below_header(self) -> Iterator[RowBlock]:
        for block in self._filled_blocks(self.grid):
            if len(block := block.where(block.lines >= self.top.first_line)):
                yield block

    def _above_notes(self, blocks: Iterable[RowBlock]) -> Iterator[RowBlock]:
        """The blocks without the footer. The last rows are held back until they are known to be the last."""
        held: deque[RowBlock] = deque()
        for block in blocks:
            held.append(block)
            while sum(map(len, held)) - len(held[0]) > MOST_NOTE_ROWS:
                yield held.popleft()
        rows = [] if self.top.strict else [row for block in held for row in block.rows()]
        self._tail = rows[-MOST_NOTE_ROWS:]
        notes = rows[_end_of_data(rows, self.top.shape, self.width) :]
        for block in held:
            yield block.where(block.lines < notes[0].line) if notes else block
        for row in notes:
            self._remarks["Skipped {} below the table, as notes or totals."].add(row.line)

    def _is_regular(self, block: RowBlock) -> bool:
        """Whether the first column shows that `_fitted` would neither change nor leave out any row."""
        if (block.widths != self.width).any():
            return False
        firsts, header = block.columns([0]), self.top.header
        joined = arrow.joined(firsts)
        if b"#" in joined or b"---" in joined or b"===" in joined or not joined:
            return False
        name = header and header.cells[0]
        return name is None or name.encode() not in joined or name not in firsts.to_pylist()

    def _fitted(self, row: Row) -> Row | None:
        cells, header = row.cells, self.top.header
        if not self.top.strict and self._is_no_data(row):
            return None
        if len(cells) > self.width and not "".join(cells[self.width :]).strip():
            return Row(row.line, cells[: self.width])
        if len(cells) < self.width and self._can_pad(row):
            return Row(row.line, cells + [""] * (self.width - len(cells)))
        if len(cells) != self.width:
            others = f"the header has {self.width}" if header else f"the other rows have {self.width}"
            advice = (
                "Add the empty cells."
                if len(cells) < self.width
                else "Put quotes around a cell that holds the separator."
            )
            raise InputError(f"Line {row.line} has {counted(len(cells), 'cell')}, but {others}. {advice}")
        return row

    def _is_no_data(self, row: Row) -> bool:
        header = self.top.header
        if header and row.cells == header.cells and self.width > 1:
            self._remarks["Skipped the repeated header on {}."].add(row.line)
        elif is_comment(row) and (len(row.cells) != self.width or self._is_commented_out(row)):
            self._remarks["Skipped the comment on {}."].add(row.line)
        elif is_rule(row):
            self._remarks["Skipped the rule on {}."].add(row.line)
        else:
            return False
        return True

    def _is_commented_out(self, row: Row) -> bool:
        return 0 in self.top.shape.value_columns and row.cells[0].startswith("# ")

    def _can_pad(self, row: Row) -> bool:
        """Whether the cells that a short row lacks can only be its last ones."""
        shape, count = self.top.shape, len(row.cells)
        lacking = range(count, self.width)
        if not any(shape.seen[count : self.width]):
            return True
        # Had an earlier cell been lost, a word would have moved into this column of numbers.
        ends_in_value = count - 1 in shape.value_columns and is_value(row.cells[-1])
        if ends_in_value and shape.is_data(row) and shape.value_columns.isdisjoint(lacking):
            self._remarks["The last cells are absent on {}, and count as missing."].add(row.line)
            return True
        return False


def _first_rows(blocks: Iterator[RowBlock], most: int) -> list[Row]:
    """The first rows; fewer if very wide. One past the limit is refused before the next is read."""
    rows: list[Row] = []
    cells = 0
    for block in blocks:
        for row in block.first(most - len(rows)).rows():
            if len(row.cells) > limits.COLUMNS.most:
                limits.COLUMNS.check(len(row.filled))
            rows.append(row)
            cells += len(row.cells)
            if len(rows) == most or (cells > 100 * most and len(rows) >= FEWEST_FIRST_ROWS):
                return rows
    return rows


def _end_of_data(rows: Sequence[Row], shape: TableShape, width: int) -> int:
    """How many of these last rows of the source are data. `width` is the table's."""
    end = len(rows)
    while end > max(1, len(rows) - MOST_NOTE_ROWS) and _is_note(rows[:end], shape, width):
        end -= 1
    return end


def _is_note(rows: Sequence[Row], shape: TableShape, width: int) -> bool:
    """Whether the last of the rows is a note or a total."""
    row = rows[-1]
    index, opening = next((index, cell.strip()) for index, cell in enumerate(row.cells) if cell.strip())
    words = [*dict.fromkeys(cell for cell in row.filled if is_word(cell))]
    # Below a few blank lines, half a row can still be a query.
    gap = 3 if 2 * len(row.filled) < shape.used else 20
    if 2 * len(row.filled) <= shape.used and _is_set_apart(rows[-MOST_NOTE_ROWS:], gap):
        return True
    if not words or any(words[0] in map(str.strip, other.cells) for other in rows[:-1]):
        return False
    if len(words) == 1 and len(row.filled) > 1 and TOTAL.fullmatch(words[0]):
        return opening == words[0] or any(_is_sum(rows, index) for index in shape.value_columns)
    set_apart = _is_set_apart(rows[-MOST_NOTE_ROWS:])
    if STATISTIC.fullmatch(opening):
        return set_apart or index in shape.value_columns
    if opening != words[0] or any(shape.seen[:index]):
        return set_apart and len(row.filled) == 1
    is_prose = ":" in opening or opening[0] in "#*`(©" or len(opening.split()) > 3
    if len(row.filled) == 1:
        misplaced = shape.used > 1 and (index in shape.value_columns or len(row.cells) < width)
        return misplaced or (is_prose and (shape.used > 1 or index in shape.value_columns)) or set_apart
    is_short = len(row.cells) != width or 2 * len(row.filled) <= shape.used
    return (is_short and (set_apart or is_prose)) or (set_apart and is_prose and not shape.is_data(row))


def _is_set_apart(rows: Sequence[Row], blank_lines: int = 1) -> bool:
    """Whether a gap of so many blank lines comes shortly before the last row, in a table that has few."""
    gaps = [
        position
        for position in range(1, len(rows))
        if rows[position].line > rows[position - 1].line + blank_lines
    ]
    return bool(gaps) and len(gaps) < len(rows) / 2 and len(rows) - gaps[-1] <= 10


def _is_sum(rows: Sequence[Row], index: int) -> bool:
    *terms, total = (parse_number("".join(row.cells[index : index + 1]))[0] for row in rows)
    return len(terms) > 1 and math.isclose(sum(term for term in terms if term == term), total, rel_tol=1e-3)
