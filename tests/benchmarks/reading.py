"""Opening a million rows of ten columns, beside pandas. The target is 4 times its default reader, in 600 MB.

pandas loads its libraries on import, and we load ours with the first file. So each reader is timed after a
file of ten rows, and ours also without one.

Run with `python tests/benchmarks/reading.py`. Peak memory needs Linux or macOS.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

ROWS = 1_000_000
REPEATS = 2
READERS = {
    "kNN Desktop, as its first file": ("read_table(path)", False),
    "kNN Desktop": ("read_table(path)", True),
    "pandas, default engine": ("read_csv(path, {options})", True),
    "pandas, pyarrow engine": ("read_csv(path, engine='pyarrow', {options})", True),
}
# In a process of its own, so that the peak is the reader's.
TIMER = """
import resource, sys, time
{setup}
for path in sys.argv[1:]:
    start, processor_start = time.perf_counter(), time.process_time()
    rows = len({call})
assert rows == {rows}
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(time.perf_counter() - start, time.process_time() - processor_start, peak / 1e6)
"""


def numbers(random, count, spelling="{:.4f}"):
    return [*map(spelling.format, random.normal(50, 20, count).tolist())]


def labels(random, count, choices=("salmon", "sea bass", "eel")):
    return random.choice(choices, count).tolist()


def plain(random, first, count):
    return [*(numbers(random, count) for _ in range(9)), labels(random, count)]


def full_precision(random, first, count):
    return [*(numbers(random, count, "{!r}") for _ in range(9)), labels(random, count)]


def exponents(random, first, count):
    """As numpy's savetxt spells them."""
    return [*(numbers(random, count, "{:.18e}") for _ in range(9)), labels(random, count)]


def named(random, first, count):
    return [[f"specimen {row}" for row in range(first, first + count)], *plain(random, first, count)[1:]]


def decimal_commas(random, first, count):
    return [[cell.replace(".", ",") for cell in column] for column in plain(random, first, count)]


def mixed(random, first, count):
    """An id, a date, quoted text, a flag and a tenth of the numbers missing."""
    gappy = [np.where(random.random(count) < 0.1, "NA", numbers(random, count)).tolist() for _ in range(5)]
    dates = (np.datetime64("2031-01-01") + random.integers(0, 3000, count)).astype(str).tolist()
    towns, flags = labels(random, count, ('"Ely, UK"', "Oslo", "Lima")), labels(random, count, ("yes", "no"))
    return [[*map(str, range(first, first + count))], dates, towns, flags, *gappy, labels(random, count)]


TABLES = {
    "9 numbers of 4 decimals and a class": (plain, ",", ""),
    "the same at 17 digits": (full_precision, ",", ""),
    "the same with exponents": (exponents, ",", ""),
    "a unique name in each row": (named, ",", ""),
    "semicolons and decimal commas": (decimal_commas, ";", "sep=';', decimal=','"),
    "id, date, quoted text, gaps": (mixed, ",", "parse_dates=['b']"),
}


def write(path, make, separator, rows=ROWS):
    random, part = np.random.default_rng(7), min(rows, 20_000)
    with path.open("w") as file:
        print(*"abcdefghi", "class", sep=separator, file=file)
        for first in range(0, rows, part):
            print("\n".join(map(separator.join, zip(*make(random, first, part), strict=True))), file=file)


def measure(reader, small, large, options):
    call, is_loaded = READERS[reader]
    setup = "from pandas import read_csv" if "pandas" in reader else "from knn_desktop import read_table"
    paths = [small, large] if is_loaded else [large]
    code = TIMER.format(setup=setup, call=call.format(options=options), rows=ROWS)
    runs = [subprocess.check_output([sys.executable, "-c", code, *paths]) for _ in range(REPEATS)]
    seconds, processor, megabytes = min(tuple(map(float, run.split())) for run in runs)
    return f"{seconds:.2f} s ({processor:.2f}), {megabytes:.0f} MB"


def run():
    print("| Open 1,000,000 rows × 10 columns (processor time) |", " | ".join(READERS), "|")
    print("|---" * (len(READERS) + 1) + "|")
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.csv"), Path(folder, "large.csv")
        for name, (make, separator, options) in TABLES.items():
            write(small, make, separator, 10)
            write(large, make, separator)
            results = " | ".join(measure(reader, small, large, options) for reader in READERS)
            print(f"| {name} | {results} |", flush=True)


if __name__ == "__main__":
    run()
