"""Auto with its held-out score and importances, on 30 attributes, each size in a process of its own."""

import resource

from sklearn.datasets import make_classification, make_friedman1

from knn_desktop import Dataset, Settings
from knn_desktop.engine.learning.cross_validation import learn_and_score
from knn_desktop.engine.runtime.processes import in_subprocess
from tests.benchmarks.timing import timed

TARGETS = {"2 classes": 2, "10 classes": 10, "values": 0}


def measure(rows, classes, progress):
    data = Dataset.from_arrays(
        *(
            make_classification(rows, 30, n_informative=8, n_classes=classes, random_state=11)
            if classes
            else make_friedman1(rows, 30, noise=1, random_state=11)
        )
    )
    seconds, outcome = timed(lambda: learn_and_score("auto", data, Settings()))
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return f"{seconds:.1f} s, {megabytes:,.0f} MB, {outcome.before.text} → {outcome.after.text}"


def run():
    print(f"| Rows | {' | '.join(TARGETS)} |")
    for rows in (2000, 100_000, 1_000_000):
        cells = [in_subprocess(measure, rows, classes) for classes in TARGETS.values()]
        print(f"| {rows:,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    run()
