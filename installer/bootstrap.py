"""Sets up whatever is missing, then starts the app, the command or the tests.

    python installer/bootstrap.py [FILE]         the window
    python installer/bootstrap.py knn ...        the knn command
    python installer/bootstrap.py test ...       the tests, on every core and with no display
    python installer/bootstrap.py benchmark ...  the timings, beside the peers
    python installer/bootstrap.py bundle ...     the downloads for this system, smoke-tested, in dist/

Python packages go into .venv in this checkout. It uses only the standard library.
"""

import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

QT_PACKAGES = (
    "libegl1", "libgl1", "libdbus-1-3", "libfontconfig1", "libglib2.0-0", "libxkbcommon0",
    "libxkbcommon-x11-0", "libxcb-cursor0", "libxcb-icccm4", "libxcb-image0", "libxcb-keysyms1",
    "libxcb-randr0", "libxcb-render-util0", "libxcb-shape0", "libxcb-xfixes0", "libxcb-xkb1",
    "fonts-dejavu-core",
)  # fmt: skip
"""What Qt needs and a bare Debian or Ubuntu lacks."""

BUNDLE_PACKAGES = ("binutils", "dpkg-dev", "xz-utils")

JOBS = {
    # name: the extra that it needs, and the module that it runs, with any first arguments
    "knn": ("", "knn_desktop.cli"),
    "test": ("dev", "pytest --numprocesses=logical"),
    "benchmark": ("benchmarks", "tests.benchmarks"),
    "bundle": ("bundle", "installer.bundle"),
}
WINDOW = ("", "knn_desktop.app")


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def run(*command: str | Path) -> None:
    if subprocess.run(command, stdout=sys.stderr, check=False).returncode:
        sys.exit(f"Set-up stopped, because this failed: {' '.join(map(str, command))}")


def lacking_packages(wanted: Sequence[str]) -> list[str]:
    """A package counts if another provides it, as Ubuntu's renamed t64 libraries do."""
    fields = "${db:Status-Status} ${Package} ${Provides}\n"
    listing = subprocess.run(
        ["dpkg-query", "-W", "-f", fields], capture_output=True, text=True, check=False
    ).stdout
    present = {
        word
        for line in listing.replace(",", " ").splitlines()
        if line.startswith("installed ")
        for word in line.split()
    }
    return [name for name in wanted if name not in present]


def install_system_packages(job: str | None) -> None:
    if not (shutil.which("apt-get") and shutil.which("dpkg-query")):
        return
    wanted = [] if job == "knn" else list(QT_PACKAGES)
    if job == "bundle":
        wanted += BUNDLE_PACKAGES
    if importlib.util.find_spec("ensurepip") is None:
        wanted.append(f"python{sys.version_info.major}.{sys.version_info.minor}-venv")
    if lacking := lacking_packages(wanted):
        say(f"Installing system packages: {' '.join(lacking)}")
        as_root = [] if os.geteuid() == 0 else ["sudo"]
        if as_root and not shutil.which("sudo"):
            sys.exit("Ask an administrator to install those packages, then run this again.")
        apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
        # One unreachable source fails the update, but need not keep these packages away.
        subprocess.run([*apt, "update"], stdout=sys.stderr, check=False)
        run(*apt, "install", "-y", "--no-install-recommends", *lacking)


def install_python_packages(extra: str) -> None:
    """Only when the requirements or the checkout's place change, so that later starts need no network."""
    stamp = ENVIRONMENT / f"installed-{extra or 'app'}"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)).hexdigest()
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    say(f"Installing Python packages into {ENVIRONMENT}; the first time takes a minute or two.")
    run(sys.executable, "-m", "venv", ENVIRONMENT)
    run(PYTHON, "-m", "pip", "install", "--quiet", "--editable", f"{ROOT}[{extra}]" if extra else ROOT)
    stamp.write_text(wanted)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this script is what an old Python meets first
        sys.exit(f"kNN Desktop needs Python 3.11 or later; this is {sys.version.split()[0]}.")
    job = arguments.pop(0) if arguments and arguments[0] in JOBS else None
    extra, module = JOBS[job] if job else WINDOW
    install_system_packages(job)
    install_python_packages(extra)
    return subprocess.run(
        [PYTHON, "-m", *module.split(), *arguments], cwd=ROOT if extra else None, check=False
    ).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
