"""Shows that an installed copy can do everything that it loads on first use.

    python -m tests.installer.smoke FOLDER

FOLDER holds knn and knn-desktop: a bundle's, or the scripts of an environment with the wheel installed.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import openpyxl

from installer.layout import ROOT, RUNNER

ROWS = [(i % 7 + 9 * (i % 2), i * 5 % 11 / 2, ("café", "thé")[i % 2]) for i in range(60)]
"""The first attribute parts the two classes."""
STARTS = {"png": b"\x89PNG", "svg": b"<?xml", "pdf": b"%PDF", "html": b"<!doctype html"}
SYSTEM_PATH = os.path.expandvars(r"%SYSTEMROOT%\System32") if os.name == "nt" else "/usr/sbin"


def write_tables(folder: Path) -> None:
    lines = "".join(f"{x},{y},{drink}\n" for x, y, drink in ROWS)
    (folder / "drinks.csv").write_text("x,y,drink\n" + lines, encoding="utf-8")
    (folder / "old.csv").write_text(("x,y,drink\n" + lines).replace(",", ";"), encoding="utf-16")
    head = "@relation d\n@attribute x numeric\n@attribute y numeric\n@attribute drink {café,thé}\n@data\n"
    (folder / "drinks.arff").write_text(head + lines, encoding="utf-8")
    (folder / "words.csv").write_text("word,class\nkitten,a\nsitting,b\n")
    (folder / "dates.csv").write_text("day,class\n" + "".join(f"{i} March 2020,a\n" for i in range(1, 9)))
    book = openpyxl.Workbook()
    for row in [("x", "y", "drink"), *ROWS]:
        book.active.append(row)
    book.save(folder / "drinks.xlsx")


def run(folder: Path, program: Path, *words: object) -> str:
    """As for someone with no Python, and with no preferences yet."""
    own = {"HOME": str(folder), "QT_QPA_PLATFORM": "offscreen", "PATH": SYSTEM_PATH}
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "XDG_"))}
    done = subprocess.run(
        [program, *map(str, words)], cwd=folder, env=kept | own, input=b"", capture_output=True, timeout=1200
    )
    assert done.returncode == 0, f"{program.name} {words}:\n{(done.stdout + done.stderr).decode()}"
    return done.stdout.decode()


def check_command(folder: Path, program: Path) -> None:
    def knn(line: str) -> str:
        print("knn", line, flush=True)
        return run(folder, program, *line.split())

    knn("convert drinks.csv --k 3 -o drinks.knn")
    expected = [drink for *_, drink in ROWS]
    for table in ("old.csv", "drinks.xlsx", "drinks.arff", "drinks.knn"):
        predicted = knn(f"predict {table} drinks.csv --k 1").splitlines()
        place = predicted[0].split(",").index("prediction")
        assert [line.split(",")[place] for line in predicted[1:]] == expected
    assert json.loads(knn("inspect dates.csv --json"))["columns"][0]["kind"] == "date"

    distances = knn("distances words.csv --kind word=text --target class --metric gower").splitlines()
    assert abs(float(distances[1].split(",")[2]) - 3 / 7) < 1e-9

    for command, kinds in {"plot": ("png", "svg", "pdf"), "report": ("html", "pdf")}.items():
        for kind in kinds:
            knn(f"{command} drinks.knn --voronoi -o {command}.{kind}")
            content = (folder / f"{command}.{kind}").read_bytes()
            assert content.lower().startswith(STARTS[kind].lower()) and len(content) > 5000
    assert "café" in (folder / "plot.svg").read_text(encoding="utf-8")

    assert "accuracy" in knn("evaluate drinks.csv").lower()
    for method in ("nca", "neural"):
        assert json.loads(knn(f"learn drinks.csv --method {method} --json"))["after"] > 0.8


@contextmanager
def interpreter(programs: Path) -> Iterator[Path]:
    """What runs a script with the modules of the copy in `programs`."""
    if python := shutil.which("python", path=programs):
        yield Path(python)
        return
    runner = Path(shutil.copy(RUNNER, programs))
    try:
        yield runner
    finally:
        runner.unlink()


def smoke(programs: Path) -> None:
    knn, window = (Path(shutil.which(name, path=programs)) for name in ("knn", "knn-desktop"))
    with tempfile.TemporaryDirectory(prefix="knn é ") as scratch, interpreter(programs) as python:
        folder = Path(scratch)
        write_tables(folder)
        check_command(folder, knn)
        print(run(folder, python, Path(__file__).with_name("inside.py"), ROOT, window), end="")
    print(f"The copy in {programs} works.")


if __name__ == "__main__":
    smoke(Path(sys.argv[1]).resolve())
