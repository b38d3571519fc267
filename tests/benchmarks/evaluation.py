"""The score for every k, beside scikit-learn's grid search."""

import numpy as np
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier

from knn_desktop import Dataset, Model, Settings
from knn_desktop.engine.evaluation.curves import k_curve
from knn_desktop.engine.evaluation.scores import quick_score
from tests.benchmarks.timing import seconds


def blobs(rows, attributes):
    rng = np.random.default_rng(rows)
    classes = rng.integers(3, size=rows)
    return rng.normal(size=(rows, attributes)) + rng.normal(size=(3, attributes))[classes], classes


def run():
    points, classes = blobs(5000, 8)
    large, small = Dataset.from_arrays(points, classes), Dataset.from_arrays(*blobs(300, 2))
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": range(1, 51)}, cv=10)
    peer = seconds(lambda: search.fit(points, classes), 1)
    ours = seconds(lambda: Model(large, Settings(scaling="none")).leave_one_out(range(1, 51)), 5)
    print(f"| k = 1 to 50, 5,000 × 8 | {ours:.2f} s | GridSearchCV: {peer:.1f} s | {peer / ours:.0f}× |")
    for name, work in (("Training and leave-one-out curves", k_curve), ("Leave-one-out score", quick_score)):
        taken = seconds(lambda work=work: work(Model(small)), 30)
        print(f"| {name}, 300 × 2 | {1000 * taken:.1f} ms | | |")


if __name__ == "__main__":
    run()
