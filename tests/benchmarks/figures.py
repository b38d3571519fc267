"""How long a 300-row figure takes to export, beside the usual scikit-learn and matplotlib recipe."""

import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from sklearn.datasets import make_blobs, make_moons
from sklearn.inspection import DecisionBoundaryDisplay
from sklearn.neighbors import KNeighborsClassifier

from knn_desktop import Dataset, Settings
from knn_desktop.figure_options import FigureOptions
from knn_desktop.figures.export import FORMATS, export_figure
from knn_desktop.figures.scene import Scene
from knn_desktop.project import Layers, Project
from tests.benchmarks.timing import seconds

OPTIONS = FigureOptions()
PEER_GRID = 1000
"""About as many points as the figure's axes have pixels."""


def export(project, path):
    export_figure(Scene.of(project), path, OPTIONS)


def peer(points, labels, path):
    figure = Figure(OPTIONS.inches, OPTIONS.dpi)
    axes = figure.subplots()
    model = KNeighborsClassifier(5, n_jobs=-1).fit(points, labels)
    DecisionBoundaryDisplay.from_estimator(
        model, points, grid_resolution=PEER_GRID, response_method="predict", ax=axes
    )
    axes.scatter(*points.T, c=labels)
    figure.savefig(path)


def run():
    tables = {
        "moons": make_moons(300, noise=0.3, random_state=5),
        "4 blobs": make_blobs(300, centers=4, cluster_std=2.5, random_state=5),
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, (points, labels) in tables.items():
            project = Project.of(Dataset.from_arrays(points, labels), Settings(scaling="none"))
            for kind in FORMATS:
                path = Path(folder, f"figure.{kind}")
                ours, size = seconds(partial(export, project, path), 3, np.median), path.stat().st_size
                theirs = seconds(partial(peer, points, labels, path), 1)
                print(
                    f"| Export 300 rows ({name}) as {kind.upper()} | {ours:.2f} s, {size / 1000:.0f} kB "
                    f"| scikit-learn {theirs:.2f} s | {theirs / ours:.1f}× |"
                )
        others = {
            "confidence": replace(project, layers=Layers(confidence=True)),
            "Voronoi cells": replace(project, layers=Layers(voronoi=True)),
            "a value surface": Project.of(Dataset.from_arrays(points, np.sin(points).sum(1))),
        }
        for name, other in others.items():
            path = Path(folder, "figure.svg")
            ours, size = seconds(partial(export, other, path), 3, np.median), path.stat().st_size
            print(f"| Export 300 rows with {name} as SVG | {ours:.2f} s, {size / 1000:.0f} kB | | |")


if __name__ == "__main__":
    run()
