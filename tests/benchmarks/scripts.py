"""How often the exported scripts predict as we do, on the real tables in ../shared/data/real.

Every fifth row is a query. A text file is split by its lines, so that both parts keep its spelling.
"""

import shutil
import tempfile
from pathlib import Path

import numpy as np

from knn_desktop import InputError, Model, Settings
from knn_desktop.files.tables.read import read
from knn_desktop.files.tables.write import write_table
from knn_desktop.reports.scripts import write_script
from tests.conftest import SHARED_DATA
from tests.reports import test_scripts

MOST_QUERIES = 300


def split(path, folder):
    reading, table, queries = read(path), folder / path.name, folder / "queries.csv"
    rows = np.arange(len(reading.data))
    is_query = (rows % 5 == 0) & (rows < 5 * MOST_QUERIES)
    lines = [line for line in path.read_bytes().splitlines(keepends=True) if line.strip()]
    top = len(lines) - len(rows)
    for target, chosen in ((table, ~is_query), (queries, is_query)):
        target.write_bytes(b"".join(lines[:top] + [lines[top + row] for row in rows[chosen]]))
    if reading.is_declared:  # the scripts read no ARFF or Orange queries
        table.write_bytes(path.read_bytes())
        write_table(reading.data.take(is_query), queries)
        return reading.data.take(~is_query), table, queries
    return read(table).data, table, queries


def run():
    test_scripts.RSCRIPT = shutil.which("Rscript")
    print("| Metric | Script | Tables | Queries | Agree | Differ at a tie | Differ otherwise |")
    print("|---|---|---|---|---|---|---|")
    for metric in ("euclidean", "gower"):
        for ending in ("py", "R") if test_scripts.RSCRIPT else ("py",):
            counts = np.zeros(5, int)
            for path in sorted((SHARED_DATA / "real").glob("*.*")):
                with tempfile.TemporaryDirectory() as folder:
                    data, table, queries = split(path, Path(folder))
                    model, script = Model(data, Settings(metric=metric)), Path(folder, f"model.{ending}")
                    try:
                        write_script(model, script, table)
                    except InputError as error:
                        print(f"<!-- {path.name}: {error} -->")
                        continue
                    agrees, tied = test_scripts.compared(model, script, queries)
                    counts += 1, len(agrees), agrees.sum(), (~agrees & tied).sum(), (~agrees & ~tied).sum()
            print(f"| {metric} | {ending} | {' | '.join(f'{count:,}' for count in counts)} |", flush=True)


if __name__ == "__main__":
    run()
