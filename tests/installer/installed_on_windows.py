"""Installs the Windows download, tests it and removes it. It replaces any copy that the user has."""

import os
import subprocess
import time
import winreg
from pathlib import Path

import pefile

from installer.layout import NOTICES, TITLE
from installer.windows import SETUP
from tests.installer.smoke import smoke

HOME = Path(os.environ["LOCALAPPDATA"], "Programs", TITLE)
PROGRAM = HOME / "knn-desktop.exe"
SHORTCUT = Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs", f"{TITLE}.lnk")
ENTRIES = {
    (r"Classes\.knn", ""): "kNNDesktop.Project",
    (r"Classes\.knnlesson", ""): "kNNDesktop.Project",
    (r"Classes\kNNDesktop.Project\shell\open\command", ""): f'"{PROGRAM}" "%1"',
    (r"Classes\.csv\OpenWithProgids", "kNNDesktop.Table"): "",
    (r"Microsoft\Windows\CurrentVersion\Uninstall\kNNDesktop", "DisplayName"): TITLE,
}
WITHOUT_CONSOLE = pefile.SUBSYSTEM_TYPE["IMAGE_SUBSYSTEM_WINDOWS_GUI"]


def registered(key, name):
    try:
        with winreg.OpenKey(winreg.HKEY_CURRENT_USER, rf"Software\{key}") as opened:
            return winreg.QueryValueEx(opened, name)[0]
    except FileNotFoundError:
        return None


def main():
    subprocess.run([SETUP, "/S"], check=True)
    assert {entry: registered(*entry) for entry in ENTRIES} == ENTRIES
    assert SHORTCUT.exists() and (HOME / NOTICES.name).exists()
    assert pefile.PE(data=PROGRAM.read_bytes(), fast_load=True).OPTIONAL_HEADER.Subsystem == WITHOUT_CONSOLE
    smoke(HOME)

    with subprocess.Popen([PROGRAM]) as running:
        try:
            assert subprocess.run([SETUP, "/S"]).returncode == 2, "it installed over a running copy"
        finally:
            running.kill()
    assert PROGRAM.exists() and (HOME / "knn.exe").exists() and any((HOME / "_internal").iterdir())

    subprocess.run([HOME / "uninstall.exe", "/S"], check=True)
    deadline = time.monotonic() + 120  # the uninstaller goes on in a copy of itself
    while any(registered(*entry) is not None for entry in ENTRIES):
        assert time.monotonic() < deadline, "the registry still has entries"
        time.sleep(0.5)
    assert not HOME.exists() and not SHORTCUT.exists()
    print("Installed, tested and removed.")


if __name__ == "__main__":
    main()
