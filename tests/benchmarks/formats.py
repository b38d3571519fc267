"""Opening typed files and frames of ten columns, beside pandas. Times are of the processor."""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat

from knn_desktop import read_table


def frame_of(rows):
    draw = np.random.default_rng(0)
    frame = pd.DataFrame(draw.normal(size=(rows, 6)).round(4), columns=[*"abcdef"])
    frame["count"] = draw.integers(0, 20, rows)
    frame["seen"] = pd.Timestamp("2031-01-01") + pd.to_timedelta(draw.integers(0, 1000, rows), "D")
    frame["color"], frame["class"] = draw.choice(["red", "green", "blue"], (2, rows))
    return frame.assign(a=frame["a"].mask(draw.random(rows) < 0.05))


def processor_seconds(work, source):
    times = []
    for _ in range(2):
        start = time.process_time()
        work(source)
        times.append(time.process_time() - start)
    return min(times)


def as_numbers(frame):
    """What pandas needs to hand a frame to scikit-learn."""
    return pd.get_dummies(frame.assign(seen=frame["seen"].astype("int64"))).to_numpy(float)


def run():
    large, small = frame_of(1_000_000), frame_of(100_000)
    print("| Source | Rows | kNN Desktop | pandas |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        parquet, spss, lines = (Path(folder, f"t.{ending}") for ending in ("parquet", "sav", "jsonl"))
        large.to_parquet(parquet)
        pyreadstat.write_sav(small, spss)
        small.to_json(lines, orient="records", lines=True, date_format="iso")
        for name, rows, source, peer in [
            ("Parquet", len(large), parquet, pd.read_parquet),
            ("pandas frame; for pandas, to an array of numbers", len(large), large, as_numbers),
            ("the same", 100, large.head(100), as_numbers),
            ("SPSS", len(small), spss, pd.read_spss),
            ("JSON Lines", len(small), lines, lambda path: pd.read_json(path, lines=True)),
        ]:
            ours, theirs = (processor_seconds(work, source) for work in (read_table, peer))
            print(f"| {name} | {rows:,} | {ours:.3f} s | {theirs:.3f} s |", flush=True)


if __name__ == "__main__":
    run()
