"""`knn`: the window's jobs without a window. Never imports Qt."""

import argparse
import errno
import io
import os
import stat
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.files.atomic import is_same_file
from knn_desktop.wording import quoted

COMMANDS = {
    "inspect": "Show how a file is read.",
    "predict": "Predict the rows of a second file.",
    "distances": "Write the distance between every two rows.",
    "evaluate": "Score the settings, and find the best k.",
    "learn": "Learn weights, a space or rows to keep, with an honest score.",
    "plot": "Draw the map as a PNG, SVG or PDF figure, or animate it.",
    "worksheet": "Write one prediction as an exercise, or its key, as HTML or PDF.",
    "report": "Write the data, method, figures and scores as HTML or PDF.",
    "convert": "Write a .knn project, or a clean CSV or workbook.",
    "script": "Write the same model as a program for scikit-learn or R.",
}
"""Each is a module of knn_desktop.commands, imported only when it runs."""

REFUSED = 2
INTERRUPTED = 130


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See “{self.prog} --help”.")


def parse(words: Sequence[str]) -> argparse.Namespace:
    parser = Parser(prog="knn", description="k nearest neighbors on a table.", allow_abbrev=False)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        if name in words[:1]:
            module = import_module(f"knn_desktop.commands.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run, notes=[])
    return parser.parse_args(words)


def main(words: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        arguments = parse(sys.argv[1:] if words is None else words)
        _protect_inputs(arguments)
        arguments.run(arguments)
        sys.stdout.flush()
        for note in arguments.notes:
            print("knn: note:", note, file=sys.stderr)
    except OSError as error:
        is_read_enough = _is_closed_pipe(error)
        _discard_output()
        return 0 if is_read_enough else _refuse(f"{error.strerror or error}.")
    except InputError as error:
        return _refuse(str(error))
    except MemoryError:
        return _refuse("There is not enough memory for this table. Use a sample of its rows.")
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0


def _protect_inputs(arguments: argparse.Namespace) -> None:
    """Refuses an output that is one of the inputs, by any name or link. Only a project can be updated."""
    path: Path | None = vars(arguments).get("output")
    if path is None or not os.path.isfile(path):
        return
    for role in ("file", "queries", "test"):
        source: Path | None = vars(arguments).get(role)
        is_update = role == "file" and source and source.suffix.lower() == path.suffix.lower() == ".knn"
        if source and is_same_file(source, path) and not is_update:
            raise InputError(
                f"The output would overwrite the input {quoted(source.name)}. Choose another name."
            )


def _is_closed_pipe(error: OSError) -> bool:
    """Whether the program that reads our output has gone, which Windows reports as an invalid argument."""
    if sys.platform == "win32" and error.errno == errno.EINVAL and error.filename is None:
        return stat.S_ISFIFO(os.fstat(sys.stdout.fileno()).st_mode)
    return isinstance(error, BrokenPipeError)


def _refuse(message: str) -> int:
    print("knn:", *message.splitlines(), file=sys.stderr)
    return REFUSED


def _discard_output() -> None:
    """Sends standard output to the null device, since Python's flush at exit would fail again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


if __name__ == "__main__":
    sys.exit(main())
