"""Runs pytest, with these arguments, on the lowest version of each dependency that pyproject.toml allows."""

import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from installer.layout import PYPROJECT, ROOT


def main(words):
    with tempfile.TemporaryDirectory() as folder:
        venv.create(folder, with_pip=True)
        python = Path(folder, "Scripts" if os.name == "nt" else "bin", "python")
        lowest = [requirement.replace(">=", "==") for requirement in PYPROJECT["project"]["dependencies"]]
        subprocess.run(
            [python, "-m", "pip", "install", "--quiet", *lowest, "--editable", f"{ROOT}[dev]"], check=True
        )
        return subprocess.run(
            [python, "-m", "pytest", "--ignore=tests/installer", *words], cwd=ROOT
        ).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
