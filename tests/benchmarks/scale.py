"""How time and memory grow with the table.

python -m tests.benchmarks.scale [growth] [kernel] [each_command] [commands] [condensing]

Peak memory needs Linux.
"""

import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np

from knn_desktop import Dataset, Model, Settings
from knn_desktop.engine.data.column import Column
from knn_desktop.engine.learning.prototypes import condense
from knn_desktop.engine.projection import first_axes
from tests.benchmarks import reading
from tests.benchmarks.maps import blobs, grid_around, ours

SIZES = (300, 10_000, 100_000, 1_000_000)
STATES = {"numeric": (), "mixed": (2, 3, 5), "heavily tied": ()}


def table(rng, rows, kind, gaps=0.0):
    """Four numbers and three classes. Mixed has three categories too; heavily tied has whole numbers."""
    labels = rng.integers(3, size=rows)
    numbers = rng.normal(size=(4, rows)) + labels / 2
    numbers[rng.random(numbers.shape) < gaps] = np.nan
    columns = [
        Column(f"number {place}", "numeric", cells.round(0 if kind == "heavily tied" else 6))
        for place, cells in enumerate(numbers)
    ]
    for states in STATES[kind]:
        levels = tuple(map(str, range(states)))
        columns.append(Column(f"one of {states}", "nominal", rng.integers(states, size=rows) * 1.0, levels))
    return Dataset((*columns, Column("class", "nominal", labels * 1.0, ("a", "b", "c"))), "class")


def seconds(job, *arguments):
    start = time.perf_counter()
    job(*arguments)
    return time.perf_counter() - start


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def heading(*cells):
    row(*cells)
    print("|---" * len(cells) + "|")


WORK = {
    "explain one query": lambda data, settings, queries: Model(data, settings).explain(
        queries.take(slice(1))
    ),
    "predict 5,000": lambda data, settings, queries: Model(data, settings).predict(queries),
    "leave-one-out": lambda data, settings, queries: Model(data, settings).leave_one_out(),
    "first axes": lambda data, settings, queries: first_axes(data, settings),
}


def growth(rng):
    heading("From the rows", *(f"{rows:,} rows" for rows in SIZES))
    Model(table(rng, 30_000, "numeric")).leave_one_out()  # imports
    for kind, metric, gaps in [*((kind, "euclidean", 0) for kind in STATES), ("mixed", "gower", 0.05)]:
        tables, queries = [table(rng, rows, kind, gaps) for rows in SIZES], table(rng, 5000, kind, gaps)
        for name, job in WORK.items():
            times = [
                f"{seconds(job, data, Settings(metric=metric), queries) * 1e3:,.0f} ms" for data in tables
            ]
            row(f"{name}; {kind}{', Gower with gaps' * bool(gaps)}", *times)


def kernel(rng):
    """The window's first map has one pixel for 24 of the screen's, so 42 × 29 on a canvas of 1000 × 700."""
    shapes = [(29, 42), (44, 62), (700, 1000)]
    heading("Kernel over 100,000 rows", *(f"{w} × {h} map" for h, w in shapes), "1,000 predictions", "Probe")
    points, labels = blobs(rng, 100_000)
    for weighting, width in product(("gaussian", "exponential"), (1, 0.3, 0.02)):
        settings = Settings(None, weighting=weighting, width=width)
        model = Model(Dataset.from_arrays(points, labels), settings)
        times = [
            *(seconds(ours, points, labels, settings, grid_around(points, shape)) for shape in shapes),
            seconds(model.predict, blobs(rng, 1000)[0]),
            seconds(model.explain, [0, 0]),
        ]
        row(f"{weighting}, width {width}", *(f"{each * 1e3:,.0f} ms" for each in times))


PEAK = """
import re, sys
{work}
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""
COMMAND = PEAK.format(work="from knn_desktop.cli import main; assert not main(sys.argv[1:])")
FIRST_MAP = PEAK.format(
    work="""
from knn_desktop import Model, Settings, read_table
from knn_desktop.engine.projection import Projection, first_axes
data = read_table(sys.argv[1])
drawn = Model(Projection(Model(data), first_axes(data, Settings())).map_model.data)
drawn.regions(*((column.values.min(), column.values.max()) for column in drawn.data.attributes), (44, 62))"""
)


def time_and_memory(code, *arguments):
    start = time.perf_counter()
    peak = subprocess.check_output([sys.executable, "-c", code, *arguments], stderr=subprocess.DEVNULL)
    return f"{time.perf_counter() - start:.1f} s", f"{int(peak.split()[-1]) / 1e3:.0f} MB"


def process(name, code, *arguments):
    row(name, *time_and_memory(code, *arguments))


def each_command(rng):
    heading("`knn`, on a mixed CSV file", *(f"{rows:,} rows" for rows in SIZES))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for rows in (5000, *SIZES):
            data = table(rng, rows, "mixed")
            lines = map(",".join, zip(*(column.texts() for column in data.columns), strict=True))
            (folder / f"{rows}.csv").write_text("\n".join([",".join(data.names), *lines]))
        for command, *rest in [
            ["inspect"],
            ["evaluate"],
            ["predict", folder / "5000.csv", "-o", folder / "out.csv"],
            ["learn", "--method", "info-gain"],
            ["plot", "-o", folder / "out.png"],
            ["report", "-o", folder / "out.html"],
            ["convert", "-o", folder / "out.knn"],
        ]:
            runs = (time_and_memory(COMMAND, command, folder / f"{rows}.csv", *rest) for rows in SIZES)
            row(f"`{command}`", *map(", ".join, runs))


def commands(rng):
    heading("A whole process", "Time", "Peak memory")
    with tempfile.TemporaryDirectory() as folder:
        rows, queries, answers = (Path(folder) / f"{name}.csv" for name in ("rows", "queries", "answers"))
        reading.write(rows, reading.plain, ",")
        process("read 1,000,000 × 10, choose axes, first map", FIRST_MAP, rows)
        np.savetxt(rows, rng.normal(size=(60, 20_000)), "%.4f", ",")
        process("`knn inspect`, 60 rows × 20,000 columns", COMMAND, "inspect", rows)
        points, labels = blobs(rng, 10_000)
        np.savetxt(rows, np.c_[points, labels], "%.4f,%.4f,class %d", header="x,y,class", comments="")
        some = "".join(f"{x:.4f},{y:.4f}\n" for x, y in blobs(rng, 100_000)[0].tolist())
        for copies in (5, 50):
            queries.write_text("x,y\n" + some * copies)
            name = f"`knn predict`, {copies * 100_000:,} queries"
            process(name, COMMAND, "predict", rows, queries, "-o", answers)


def condensing(rng):
    heading("Condensing in two attributes", "Time")
    for rows in SIZES[2:]:
        data = Dataset.from_arrays(*blobs(rng, rows))
        row(f"{rows:,} rows of three overlapping classes", f"{seconds(condense, data, Settings()):.1f} s")


PARTS = {part.__name__: part for part in (growth, kernel, each_command, commands, condensing)}


def run(parts=PARTS, seed=2027):
    for part in parts:
        PARTS[part](np.random.default_rng(seed))
        print()


if __name__ == "__main__":
    run(sys.argv[1:]) if sys.argv[1:] else run()
