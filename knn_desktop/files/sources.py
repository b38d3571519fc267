"""A file or pasted text to a Grid, by what it holds rather than by its name."""

import io
import stat
from dataclasses import replace
from pathlib import Path

from knn_desktop.engine import limits
from knn_desktop.engine.errors import InputError, Progress
from knn_desktop.files import other_formats, weka, workbook
from knn_desktop.files.aligned import aligned_blocks, choose_cutter
from knn_desktop.files.delimited import delimited_blocks
from knn_desktop.files.grid import Grid
from knn_desktop.files.options import ALIGNED, Pasted, ReadOptions, Source
from knn_desktop.files.separator import guess_separator
from knn_desktop.files.text import Opener, Text, open_text


def open_grid(source: Source, options: ReadOptions, progress: Progress) -> Grid:
    if isinstance(source, Pasted):
        opener, size = _in_memory(source.text.encode("utf-8", "replace"))
        grid = _text_grid(open_text(opener, size, "utf-8", progress), options)
        return replace(grid, options=replace(grid.options, encoding=None))
    opener, size = _open_path(Path(source))
    limits.FILE_BYTES.check(size, "The file")
    with opener() as file:
        start = file.read(other_formats.SIGNATURE_BYTES)
        if start.startswith(workbook.SIGNATURES):
            file.seek(0)
            return workbook.workbook_grid(file, options, progress)
    other_formats.refuse_binary(start)
    return _text_grid(open_text(opener, size, options.encoding, progress), options, Path(source).suffix)


def _open_path(path: Path) -> tuple[Opener, int]:
    facts = path.stat()
    if stat.S_ISDIR(facts.st_mode):
        raise InputError("This is a folder. Choose a file in it.")
    if stat.S_ISFIFO(facts.st_mode):
        # A pipe can be read only once.
        with path.open("rb") as pipe:
            return _in_memory(pipe.read(limits.FILE_BYTES.most + 1))
    if not stat.S_ISREG(facts.st_mode):
        raise InputError("This is a device, not a file.")
    return lambda: path.open("rb"), facts.st_size


def _in_memory(data: bytes) -> tuple[Opener, int]:
    return lambda: io.BytesIO(data), len(data)


def _text_grid(text: Text, options: ReadOptions, suffix: str = "") -> Grid:
    lines = text.first_lines()
    if not lines:
        raise InputError("It is empty.")
    other_formats.refuse_text(text, lines, suffix)
    options = replace(options, encoding=text.encoding)
    if weka.is_arff(text):
        return weka.arff_grid(text, options)
    separator = options.separator or guess_separator(lines)
    options = replace(options, separator=separator)
    if separator == ALIGNED:
        cut = choose_cutter(lines)
        return Grid(lambda: aligned_blocks(text, cut), options, line_count=text.line_count)
    return Grid(lambda: delimited_blocks(text, separator), options, line_count=text.line_count)
