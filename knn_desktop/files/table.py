"""The rows of the table proper, each with one cell for every column. Whatever is left out gets a note."""

import math
import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence

from knn_desktop.engine import limits
from knn_desktop.engine.errors import InputError, Progress
from knn_desktop.files.grid import Block, Grid, Row
from knn_desktop.files.header import find_top, is_comment, is_rule, is_value, is_word
from knn_desktop.files.numbers import parse_number
from knn_desktop.files.wording import Mentions, counted

MOST_NOTE_ROWS = 40
TOTAL = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt)\s*:?", re.IGNORECASE)
STATISTIC = re.compile(r"(mean|average|avg|median|min|max|count|sd|std|stdev)\s*:?", re.IGNORECASE)


class Table:
    def __init__(self, grid: Grid, progress: Progress) -> None:
        self.grid = grid
        self._progress = progress
        self._done = 0.0
        self._has_begun = False
        self._remarks: dict[str, Mentions] = {}
        head = _first_rows(self._filled_blocks(), 200)
        limits.COLUMNS.check(max((len(row.filled) for row in head), default=0))
        self.top = find_top(grid, head)
        self.width = len(self.top.columns)
        self._check_size(head)
        self.sample = Block.of_rows(_first_rows(self.blocks(), 1000), 0)
        self.restart_progress()
        if not len(self.sample) and (grid.declared or not self.top.strict or grid.options.like is not None):
            raise InputError("It has a header, but no rows of data.")

    @property
    def notes(self) -> list[str]:
        """About the rows that the last pass has met."""
        return [*self.top.notes, *(note.format(lines) for note, lines in self._remarks.items())]

    def restart_progress(self) -> None:
        self._done, self._has_begun = 0.0, True

    def tick(self) -> None:
        """Gives the watcher its turn to cancel."""
        self._progress(min(self._done, 1) if self._has_begun else 0)

    def blocks(self) -> Iterator[Block]:
        self._remarks = defaultdict(Mentions)
        count, most = 0, self.grid.options.most_rows
        for block in self._above_notes(self._below_header()):
            if most is not None and count + len(block) > most:
                block = Block.of_rows(block.rows()[: most - count], block.done)
            if not self._is_regular(block):
                block = Block.of_rows([*filter(None, map(self._placed, block.rows()))], block.done)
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

    def _filled_blocks(self) -> Iterator[Block]:
        for block in self.grid.blocks():
            self._done = max(self._done, block.done)
            self.tick()
            if not block.width or not all(map(str.strip, block.column(0))):
                block = Block.of_rows(
                    [row for row in block.rows() if any(map(str.strip, row.cells))], block.done
                )
            if len(block):
                yield block

    def _below_header(self) -> Iterator[Block]:
        first = self.top.first_line
        for block in self._filled_blocks():
            if block.lines[0] >= first:
                yield block
            elif block.lines[-1] >= first:
                yield Block.of_rows([row for row in block.rows() if row.line >= first], block.done)

    def _above_notes(self, blocks: Iterable[Block]) -> Iterator[Block]:
        """Holds back the last rows until it is known that they are the last."""
        held: deque[Block] = deque()
        for block in blocks:
            held.append(block)
            while sum(map(len, held)) - len(held[0]) > MOST_NOTE_ROWS:
                yield held.popleft()
        rows = [row for block in held for row in block.rows()]
        end = len(rows) if self.top.strict else self._end_of_data(rows)
        for row in rows[end:]:
            self._remarks["Skipped {} below the table, as notes or totals."].add(row.line)
        yield Block.of_rows(rows[:end], 1)

    def _end_of_data(self, rows: Sequence[Row]) -> int:
        end = len(rows)
        while end > max(1, len(rows) - MOST_NOTE_ROWS) and self._is_note(rows[:end]):
            end -= 1
        return end

    def _is_note(self, rows: Sequence[Row]) -> bool:
        """Whether the last of the rows is a note or a total."""
        row, shape = rows[-1], self.top.shape
        place, opening = next((place, cell.strip()) for place, cell in enumerate(row.cells) if cell.strip())
        words = [cell for cell in row.filled if is_word(cell)]
        earlier = {cell.strip() for other in rows[:-1] for cell in other.cells} if words else set()
        if not words or words[0] in earlier:
            return False
        if len(words) == 1 and len(row.filled) > 1 and TOTAL.fullmatch(words[0]):
            return opening == words[0] or any(_is_sum(rows, place) for place in shape.measured)
        recent = rows[-MOST_NOTE_ROWS:]
        gaps = [at for at in range(1, len(recent)) if recent[at].line > recent[at - 1].line + 1]
        set_apart = bool(gaps) and len(gaps) < len(recent) / 2 and len(recent) - gaps[-1] <= 10
        if STATISTIC.fullmatch(opening):
            return set_apart or place in shape.measured
        if opening != words[0] or any(shape.seen[:place]):
            return False
        is_prose = ":" in opening or opening[0] in "#*`(©" or len(opening.split()) > 3
        if len(row.filled) == 1:
            misplaced = shape.used > 1 and (place in shape.measured or len(row.cells) < self.width)
            return misplaced or (is_prose and (shape.used > 1 or place in shape.measured)) or set_apart
        is_short = len(row.cells) != self.width or 2 * len(row.filled) <= shape.used
        return (is_short and (set_apart or is_prose)) or (set_apart and is_prose and not shape.is_data(row))

    def _is_regular(self, block: Block) -> bool:
        """A quick look at the first column, for rows that `_placed` might change or leave out."""
        if block.width != self.width:
            return False
        firsts, header = block.column(0), self.top.header
        joined = "".join(firsts)
        is_marked = "#" in joined or "---" in joined or "===" in joined or not joined
        return not is_marked and (header is None or header.cells[0] not in firsts)

    def _placed(self, row: Row) -> Row | None:
        cells, header = row.cells, self.top.header
        if not self.top.strict and self._is_no_data(row):
            return None
        if len(cells) > self.width and not "".join(cells[self.width :]).strip():
            return Row(row.line, cells[: self.width])
        if len(cells) < self.width and self._can_pad(row):
            return Row(row.line, cells + [""] * (self.width - len(cells)))
        if len(cells) != self.width:
            others = f"the header has {self.width}" if header else f"the other rows have {self.width}"
            cure = (
                "Add the empty cells."
                if len(cells) < self.width
                else "Put quotes around a cell that holds the separator."
            )
            raise InputError(f"Line {row.line} has {counted(len(cells), 'cell')}, but {others}. {cure}")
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
        return 0 in self.top.shape.measured and row.cells[0].startswith("# ")

    def _can_pad(self, row: Row) -> bool:
        """Whether the cells that a short row lacks can only be its last ones."""
        shape, count = self.top.shape, len(row.cells)
        lacking = range(count, self.width)
        if not any(shape.seen[count : self.width]):
            return True
        # Had an earlier cell been lost, a word would have moved into this column of numbers.
        ends_in_value = count - 1 in shape.measured and is_value(row.cells[-1])
        if ends_in_value and shape.is_data(row) and shape.measured.isdisjoint(lacking):
            self._remarks["The last cells are absent on {}, and count as missing."].add(row.line)
            return True
        return False


def _is_sum(rows: Sequence[Row], place: int) -> bool:
    *terms, total = (parse_number("".join(row.cells[place : place + 1]))[0] for row in rows)
    return len(terms) > 1 and math.isclose(sum(term for term in terms if term == term), total, rel_tol=1e-3)


def _first_rows(blocks: Iterator[Block], most: int) -> list[Row]:
    """Fewer, if they are very wide."""
    rows: list[Row] = []
    cells = 0
    for block in blocks:
        rows += block.rows()
        cells += len(block.cells)
        if len(rows) >= most or (cells > 100 * most and len(rows) > 10):
            break
    return rows[:most]
