"""Installs outside the checkout, from a wheel and then from the git URL, and tests each. Commit first."""

import os
import subprocess
import tempfile
import venv
from pathlib import Path

from installer.layout import NAME, ROOT
from tests.installer.smoke import smoke


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        programs = folder / "environment" / ("Scripts" if os.name == "nt" else "bin")
        venv.create(programs.parent, with_pip=True)

        def pip(*words):
            subprocess.run([programs / "python", "-m", "pip", "--quiet", *words], cwd=folder, check=True)

        pip("wheel", "--no-deps", ROOT)
        for source in (*folder.glob("*.whl"), f"git+{ROOT.as_uri()}"):
            print("From", source, flush=True)
            pip("install", source)
            smoke(programs)
            pip("uninstall", "--yes", NAME)


if __name__ == "__main__":
    main()
