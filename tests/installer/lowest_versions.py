"""Runs pytest, with these arguments, on the lowest version of each dependency that pyproject.toml allows."""

import os
import subprocess
import sys
import tempfile
import tomllib
import venv
from pathlib import Path

from installer.layout import ROOT

TOOLS = ("pytest", "pytest-qt", "hypothesis", "openpyxl", "odfpy")


def dependencies():
    return tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]


def main(words):
    with tempfile.TemporaryDirectory() as folder:
        venv.create(folder, with_pip=True)
        python = Path(folder, "Scripts" if os.name == "nt" else "bin", "python")
        lowest = [requirement.replace(">=", "==") for requirement in dependencies()]
        subprocess.run([python, "-m", "pip", "install", "--quiet", *lowest, *TOOLS], check=True)
        return subprocess.run(
            [python, "-m", "pytest", "--ignore=tests/installer", *words], cwd=ROOT
        ).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
