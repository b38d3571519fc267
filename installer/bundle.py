"""Builds the downloads for this system into dist/: python installer/bootstrap.py bundle [STEP ...]"""

import argparse
import shutil
import subprocess
import sys

from installer import linux, macos, windows
from installer.icons import write_icons
from installer.layout import BUILD, DOWNLOADS, FOLDER, FROZEN, NOTICES, PROGRAMS, RECIPES, ROOT, RUNNER

MOST_MEGABYTES = 140
PACKERS = {"linux": linux.pack, "win32": windows.pack, "darwin": macos.pack}


def freeze() -> None:
    write_icons()
    places = ("--distpath", str(FROZEN), "--workpath", str(BUILD))
    _run_module("PyInstaller", "--noconfirm", "--log-level", "WARN", *places, str(RECIPES / "freeze.spec"))
    shutil.copy(NOTICES, FOLDER)


def smoke() -> None:
    _run_module("tests.installer.smoke", str(PROGRAMS))


def pack() -> None:
    (PROGRAMS / RUNNER.name).unlink(missing_ok=True)  # left there if a smoke test was killed
    DOWNLOADS.mkdir(exist_ok=True)
    for download in PACKERS[sys.platform]():
        megabytes = download.stat().st_size / 1e6
        print(f"{download}: {megabytes:.1f} MB")
        if megabytes > MOST_MEGABYTES:
            sys.exit(f"A download may have at most {MOST_MEGABYTES} MB.")


STEPS = {"freeze": freeze, "smoke": smoke, "pack": pack}


def _run_module(*words: str) -> None:
    subprocess.run([sys.executable, "-m", *words], cwd=ROOT, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="bootstrap.py bundle", description="Builds the downloads.")
    parser.add_argument("steps", nargs="*", metavar="STEP", help=f"{', '.join(STEPS)} (default: all)")
    steps = parser.parse_args().steps or list(STEPS)
    if unknown := set(steps) - set(STEPS):
        parser.error(f"there is no step {min(unknown)}")
    if sys.platform not in PACKERS:
        sys.exit(f"There is no recipe for {sys.platform}.")
    for name in steps:
        print(f"== {name}", flush=True)
        try:
            STEPS[name]()
        except subprocess.CalledProcessError as error:
            sys.exit(f"The build stopped, because this failed: {' '.join(map(str, error.cmd))}")


if __name__ == "__main__":
    main()
