"""Uses the Linux downloads as a person would, on a screen of its own. Run it as root.

It installs the package and then removes it. It needs xvfb, openbox, xdotool and libglib2.0-bin.
"""

import os
import subprocess
import tempfile
from pathlib import Path

from installer.layout import DOWNLOADS, NAME, VERSION
from tests.installer.desktop import Desktop
from tests.installer.smoke import smoke, write_tables

ENTRY = Path(f"/usr/share/applications/{NAME}.desktop")


def use_package(desktop, home):
    desktop.start("gio", "launch", ENTRY)
    desktop.drag_in(home / "drinks.csv", desktop.focus("kNN Desktop"))
    desktop.export(home / "figure.png")
    desktop.quit()
    print("Launched from the menu entry, dragged a table in, and exported a figure.")

    desktop.ask("/usr/bin/knn", "convert", home / "drinks.csv", "-o", home / "lesson é 1.knn")
    desktop.start("gio", "open", home / "lesson é 1.knn")
    desktop.focus("lesson")
    desktop.quit()
    assert ENTRY.name in desktop.ask("gio", "mime", "text/csv")
    print("A project opens by its type, and CSV files offer the app.")


def use_archive(desktop, home):
    [archive] = DOWNLOADS.glob(f"{NAME}-{VERSION}-linux-*.tar.xz")
    folder = home / "any folder é"
    folder.mkdir()
    subprocess.run(["tar", "-xf", archive, "-C", folder], check=True)
    desktop.start(folder / NAME / NAME, home / "drinks.xlsx")
    desktop.focus("drinks")
    desktop.quit()
    smoke(folder / NAME)


def main():
    [package] = DOWNLOADS.glob(f"{NAME}_{VERSION}_*.deb")
    assert not ENTRY.exists(), "a copy is installed already, and this test would remove it"
    with tempfile.TemporaryDirectory() as scratch, Desktop(home := Path(scratch)) as desktop:
        write_tables(home)
        subprocess.run(["apt-get", "install", "-qq", "-y", package], check=True)
        try:
            use_package(desktop, home)
        finally:
            subprocess.run(["dpkg", "--purge", NAME], check=True)
        assert not any(map(os.path.lexists, (ENTRY, f"/opt/{NAME}", "/usr/bin/knn")))
        use_archive(desktop, home)


if __name__ == "__main__":
    main()
