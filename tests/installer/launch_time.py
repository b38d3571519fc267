"""Times the built bundle from launch to the first map: xvfb-run python -m tests.installer.launch_time"""

import os
import statistics
import tempfile
from pathlib import Path

from installer.layout import PROGRAMS
from tests.benchmarks.window import LAUNCH
from tests.installer.smoke import interpreter

RUNS = 9


def launch(python, script):
    """Seconds on the clock, and seconds of the processor."""
    before = os.times()
    assert os.spawnl(os.P_WAIT, python, python, script) == 0
    after = os.times()
    return after.elapsed - before.elapsed, sum(after[2:4]) - sum(before[2:4])


def main():
    with tempfile.TemporaryDirectory() as home, interpreter(PROGRAMS) as python:
        os.environ["HOME"] = home
        script = Path(home, "launch.py")
        script.write_text(LAUNCH)
        clock, processor = zip(*(launch(python, script) for _ in range(RUNS)), strict=True)
    for name, times in (("clock", clock), ("processor", processor)):
        print(f"{name}: median {statistics.median(times):.2f} s, {min(times):.2f} to {max(times):.2f}")


if __name__ == "__main__":
    main()
