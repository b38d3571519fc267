"""Procedures told in frames, which the window plays and `knn plot --animate` exports. No Qt."""

from knn_desktop.runs.at_probe import GrowingKRun, PredictionRun
from knn_desktop.runs.held_out import CondensingRun, FoldsRun, LeaveOneOutRun
from knn_desktop.runs.run import Run

RUNS: dict[str, type[Run]] = {
    "prediction": PredictionRun,
    "k": GrowingKRun,
    "leave-one-out": LeaveOneOutRun,
    "folds": FoldsRun,
    "condense": CondensingRun,
}
