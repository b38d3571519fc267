"""Prints the tables of docs/performance.md: all of them, or those named."""

import subprocess
import sys
from pathlib import Path

NAMES = sorted(
    path.stem for path in Path(__file__).parent.glob("[a-z]*.py") if "def run(" in path.read_text("utf-8")
)

if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"There is no benchmark {', '.join(unknown)}. Choose from {', '.join(NAMES)}.")
for name in sys.argv[1:] or NAMES:
    print(f"\n## {name}\n", flush=True)
    # Each in its own process, so that one's threads and memory cannot slow the next.
    subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}"], check=True)
