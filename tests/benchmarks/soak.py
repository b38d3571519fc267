"""Works the real window at random, and checks for errors, disagreement and growing memory.

    python -m tests.benchmarks.soak [STEPS [SEED]]

After each burst the window, its saved project and `knn` must agree. The project of each new kind of
fault is kept in a temporary folder.
"""

import ctypes
import gc
import sys
import tempfile
import traceback
from collections import Counter
from pathlib import Path

from knn_desktop.files.projects.archive import write_project
from tests.benchmarks.window import private_window
from tests.ui.soak.agreement import check_agreement, check_an_export, check_reopening
from tests.ui.soak.monkey import Monkey, quick_learning

BURST = 25
BURSTS_TO_REOPEN = 2
STEPS_TOLD = 6


def resident_megabytes():
    status = Path("/proc/self/statm")
    return int(status.read_text().split()[1]) * 4096 / 1e6 if status.exists() else float("nan")


class MallocInfo(ctypes.Structure):
    _fields_ = [("counts", ctypes.c_size_t * 10)]


def allocated_megabytes():
    """What glibc has handed out and not got back. A leak shows here; freed memory that it keeps does not."""
    if sys.platform != "linux":
        return float("nan")
    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = MallocInfo
    counts = mallinfo().counts
    mapped, in_arenas = counts[4], counts[7]
    return (mapped + in_arenas) / 1e6


def features_in_force(window):
    project, fitted = window.document.project, window.document.analysis.fitted
    data, settings = project.data, fitted.projection.model.settings if fitted else project.settings
    features = {
        "Auto": settings.is_auto,
        "a group": data.group,
        "scores by time": data.by_time,
        "a logarithm": data.logs,
        "a threshold": settings.threshold,
        "Compare": project.compared,
        "a second file": project.queries is not None,
        "a typed case": project.case,
        "a lesson": window.examples.open_guide,
        "a tab": window.drawer.pages.isVisible(),
    }
    return [name for name, is_on in features.items() if is_on]


def run(steps=3000, seed=0):
    faults, features, memory = Counter(), Counter(), []

    def note(kind, error, trace):
        place = tuple((frame.filename, frame.lineno) for frame in traceback.extract_tb(trace)[-3:])
        faults[place] += 1
        if faults[place] == 1:
            path, history = Path(tempfile.mkdtemp(prefix="soak-")) / "fault.knn", window.document.history
            last = [history.text(index) for index in range(history.index())[-STEPS_TOLD:]]
            print(f"\nStep {step}, after {last}; see {path}", file=sys.stderr)
            traceback.print_exception(error)
            write_project(window.document.project, path)

    with private_window() as (_, window), tempfile.TemporaryDirectory() as folder, quick_learning():
        sys.excepthook = note
        monkey = Monkey(window, Path(folder), seed, with_large=True)
        monkey.load("patients")
        for step in range(1, steps + 1):
            try:
                monkey.step()
                if step % BURST == 0:
                    check_agreement(monkey)
                    features.update(features_in_force(window))
                    check_an_export(monkey)
                if step % (BURST * BURSTS_TO_REOPEN) == 0:
                    check_reopening(monkey)
            except Exception:
                note(*sys.exc_info())
            if step % (steps // 5) == 0:
                gc.collect()
                memory.append(f"{resident_megabytes():.0f} ({allocated_megabytes():.0f})")
    print("| Steps | Bursts checked | Errors and disagreements | Resident (allocated) after each fifth |")
    print("|---|---|---|---|")
    print(f"| {steps:,} | {steps // BURST} | {faults.total()} | {', '.join(memory)} MB |")
    print("\nBursts that ended with", ", ".join(f"{name}: {n}" for name, n in features.most_common()))
    return bool(faults)


if __name__ == "__main__":
    sys.exit(run(*map(int, sys.argv[1:])))
