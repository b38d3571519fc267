"""Windows: an installer for one user, which needs no administrator."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from installer.layout import DOWNLOADS, FOLDER, ICONS, NAME, RECIPES, VERSION

SETUP = DOWNLOADS / f"{NAME}-{VERSION}-windows-x64-setup.exe"


def pack() -> list[Path]:
    kilobytes = sum(path.stat().st_size for path in FOLDER.rglob("*")) // 1024
    values = {
        "VERSION": VERSION,
        "FILES": FOLDER / "*",
        "KILOBYTES": kilobytes,
        "ICON": ICONS / "icon.ico",
        "SETUP": SETUP,
    }
    defines = [f"-D{name}={value}" for name, value in values.items()]
    subprocess.run([_makensis(), "-V2", "-WX", *defines, RECIPES / "windows.nsi"], check=True)
    return [SETUP]


def _makensis() -> str:
    usual = Path(os.environ.get("PROGRAMFILES(X86)", ""), "NSIS", "makensis.exe")
    if found := shutil.which("makensis"):
        return found
    if not usual.exists() and shutil.which("winget"):
        subprocess.run(["winget", "install", "--exact", "--id", "NSIS.NSIS"], check=True)
    if not usual.exists():
        sys.exit("Install NSIS 3, then run this again.")
    return str(usual)
