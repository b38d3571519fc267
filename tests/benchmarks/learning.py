"""Each method with its nested score, as the window runs it: in a new process, whose start is included."""

from functools import partial

from sklearn.datasets import make_classification

from knn_desktop import Dataset, Settings
from knn_desktop.engine.learning.cross_validation import learn_and_score
from knn_desktop.engine.learning.methods import METHODS
from knn_desktop.engine.runtime.processes import in_subprocess
from tests.benchmarks.timing import timed

SIZES = ((200, 40), (10_000, 20))


def run():
    tables = [
        Dataset.from_arrays(
            *make_classification(rows, attributes, n_informative=6, n_classes=3, random_state=11)
        )
        for rows, attributes in SIZES
    ]
    for name, method in METHODS.items():
        settings = Settings(weighting="gaussian" if name == "best-width" else "uniform")
        cells = []
        for data in tables:
            seconds, outcome = timed(partial(in_subprocess, learn_and_score, name, data, settings))
            size = f"{len(data):,} × {len(data.attributes)}"
            cells.append(f"{size}: {seconds:.1f} s, {outcome.before.text} → {outcome.after.text}")
        print(f"| {method.label} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    run()
