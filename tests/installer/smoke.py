"""Shows that an installed copy can do everything that it loads on first use.

    python -m tests.installer.smoke FOLDER

FOLDER holds knn and knn-desktop: a bundle's, or the scripts of an environment with the wheel installed.
"""

import bz2
import csv
import gzip
import json
import lzma
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from pathlib import Path
from subprocess import PIPE

import openpyxl
import pyarrow.feather
import pyarrow.parquet

from installer.layout import ROOT, RUNNER

ROWS = [(i % 7 + 9.5 * (i % 2), i * 5 % 11 / 2, ("café", "thé")[i % 2]) for i in range(60)]
"""The first attribute parts the two classes."""
STARTS = {"png": b"\x89PNG", "svg": b"<?xml", "pdf": b"%PDF", "html": b"<!doctype html", "gif": b"GIF89a"}
PAIRS = (
    ("drinks.knn", "old.csv"),
    ("drinks.xlsx", "drinks.arff"),
    ("saved.xlsx", "drinks.csv"),
    ("drinks.parquet", "drinks.feather"),
    ("drinks.sav", "drinks.xpt"),
    ("drinks.dta", "drinks.zsav"),
    ("drinks.json", "drinks.jsonl"),
    ("drinks.csv.gz", "drinks.zip"),
    ("drinks.csv.bz2", "drinks.csv.xz"),
)
"""The same rows in every format, as a table and its queries."""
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
    (folder / "few.csv").write_text("x,y,drink\n" + "".join(lines.splitlines(True)[:8]), encoding="utf-8")
    prices = ["shop,day,size,age,price"]
    for i, (x, y, _) in enumerate(ROWS):
        day, size = date(2020, 1, 1) + timedelta(i), x if i % 20 else ""
        prices.append(f"{'abcdef'[i % 6]},{day},{size},{y},{10 + 3.1 * x + y:.1f}")
    (folder / "prices.csv").write_text("\n".join(prices))
    _write_typed(folder)
    _write_compressed(folder / "drinks.csv")


def _write_typed(folder: Path) -> None:
    records = [dict(zip(("x", "y", "drink"), row, strict=True)) for row in ROWS]
    (folder / "drinks.json").write_text(json.dumps(records))
    (folder / "drinks.jsonl").write_text("\n".join(map(json.dumps, records)))
    table = pyarrow.Table.from_pylist(records)
    pyarrow.parquet.write_table(table, folder / "drinks.parquet")
    pyarrow.feather.write_feather(table, folder / "drinks.feather")
    # ROWS as pyreadstat writes them, which takes a library of data frames that a build does not have.
    shutil.unpack_archive(Path(__file__).with_name("statistical.zip"), folder)
    shutil.unpack_archive(ROOT / "tests/files/tables/formats/sas.zip", folder)


def _write_compressed(table: Path) -> None:
    for suffix, module in {"gz": gzip, "bz2": bz2, "xz": lzma}.items():
        Path(f"{table}.{suffix}").write_bytes(module.compress(table.read_bytes()))
    with zipfile.ZipFile(table.with_suffix(".zip"), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(table, table.name)


def run(folder: Path, program: Path, *words: object) -> str:
    """As for someone with no Python, and with no preferences yet."""
    own = {"HOME": str(folder), "QT_QPA_PLATFORM": "offscreen", "PATH": SYSTEM_PATH}
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "XDG_"))}
    done = subprocess.run(
        [program, *map(str, words)], cwd=folder, env=kept | own, input=b"", capture_output=True, timeout=1200
    )
    assert done.returncode == 0, f"{program.name} {words}:\n{(done.stdout + done.stderr).decode()}"
    return done.stdout.decode()


class Command:
    def __init__(self, folder: Path, program: Path) -> None:
        self.folder, self.program = folder, program

    def __call__(self, line: str) -> str:
        print("knn", line, flush=True)
        return run(self.folder, self.program, *line.split())

    def facts(self, line: str) -> dict:
        return json.loads(self(f"{line} --json"))

    def written(self, line: str, name: str) -> bytes:
        self(f"{line} -o {name}")
        return (self.folder / name).read_bytes()


def column(table: str, name: str) -> list[str]:
    return [row[name] for row in csv.DictReader(table.splitlines())]


def check_formats(knn: Command) -> None:
    knn("convert drinks.csv --k 3 -o drinks.knn")
    knn("convert drinks.csv -o saved.xlsx")
    drinks = [drink for *_, drink in ROWS]
    for table, queries in PAIRS:
        assert column(knn(f"predict {table} {queries} --k 1"), "prediction") == drinks
    assert column(knn.written("convert t.sas7bdat", "sas.csv").decode("utf-8-sig"), "kind") == [
        "oak",
        "fir",
        "oak",
    ]
    assert knn.facts("inspect dates.csv")["columns"][0]["kind"] == "date"
    distances = knn("distances words.csv --kind word=text --target class --metric gower").splitlines()
    assert abs(float(distances[1].split(",")[2]) - 3 / 7) < 1e-9


def check_exports(knn: Command) -> None:
    for line, kinds in {
        "plot drinks.knn --voronoi --probe 5,2 --verdict": ("png", "svg", "pdf"),
        "plot drinks.knn --probe 5,2 --animate prediction --size 320x320px": ("gif",),
        "report drinks.knn": ("html", "pdf"),
        "worksheet few.csv --k 3 --probe 5,2 --key": ("html", "pdf"),
    }.items():
        for kind in kinds:
            content = knn.written(line, f"{line.split()[0]}.{kind}")
            assert content.lower().startswith(STARTS[kind].lower()) and len(content) > 5000
    assert "café" in (knn.folder / "plot.svg").read_text(encoding="utf-8")
    assert b"sklearn" in knn.written("script drinks.csv", "model.py")
    assert b"read.table" in knn.written("script drinks.csv", "model.R")


def check_methods(knn: Command) -> None:
    for method in ("auto", "nca", "neural"):
        assert knn.facts(f"learn drinks.csv --method {method}")["after"] > 0.8
    knn("learn drinks.csv --method threshold --positive thé --recall 0.9 -o rare.knn")
    rare = knn.facts("evaluate rare.knn --score f1 --test drinks.csv")
    assert rare["positive"] == "thé" and rare["recall"] >= 0.9
    assert len(knn.facts("evaluate drinks.csv --rivals --rows rows.csv")["rivals"]) >= 2
    assert len((knn.folder / "rows.csv").read_bytes().splitlines()) == len(ROWS) + 1

    assert knn.facts("evaluate prices.csv --group shop --log price")["scheme"] == "leave-one-group-out"
    assert knn.facts("evaluate prices.csv --by-time day")["scheme"] == "by-time"
    ranges = knn("predict prices.csv prices.csv --interval 0.9 --unlike")
    assert all(
        float(a) <= float(b) for a, b in zip(column(ranges, "lower"), column(ranges, "upper"), strict=True)
    )
    assert len(column(ranges, "unlike")) == len(ROWS)
    assert all(column(knn.written("convert prices.csv --fill", "filled.csv").decode("utf-8-sig"), "size"))


def check_closed_pipe(knn: Command) -> None:
    """As in `knn distances … | head`."""
    command = [knn.program, "distances", "drinks.csv"]
    with subprocess.Popen(command, cwd=knn.folder, stdin=PIPE, stdout=PIPE, stderr=PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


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
        for check in (check_formats, check_exports, check_methods, check_closed_pipe):
            check(Command(folder, knn))
        print(run(folder, python, Path(__file__).with_name("inside.py"), ROOT, window), end="")
    print(f"The copy in {programs} works.")


if __name__ == "__main__":
    smoke(Path(sys.argv[1]).resolve())
