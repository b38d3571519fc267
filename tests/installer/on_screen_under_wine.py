"""Uses the installed Windows build as a person would, and saves a screenshot of each step. wine.sh runs it.

Arguments: knn-desktop.exe, and a folder for the screenshots and the files that it saves.
"""

import json
import os
import random
import subprocess
import sys
import time
import zipfile
from pathlib import Path

from tests.installer.desktop import Desktop, until

TITLE = "kNN Desktop"


class Wine(Desktop):
    def __init__(self, folder):
        super().__init__(folder)
        self.folder = folder
        self.environment = os.environ | {"DISPLAY": self.environment["DISPLAY"]}
        self.environment.pop("WINEQT_QPA_PLATFORM", None)

    def press(self, *keys):
        for key in keys:
            self.do("key", key, "sleep", 0.7)

    def look(self, step):
        time.sleep(3)
        self.ask("scrot", "--overwrite", self.folder / f"{step}.png")
        print("on screen:", step, flush=True)

    def name_file(self, dialog, name):
        """Answers Wine's file dialog."""
        self.focus(dialog)
        self.press("Home", "shift+End")
        self.ask("xdotool", "type", "Z:" + str(self.folder / name).replace("/", "\\"))
        self.press("Return")
        until((self.folder / name).exists, name)
        self.focus(TITLE)

    def save(self, name):
        self.press("ctrl+shift+s")
        self.name_file("Save As", name)
        with zipfile.ZipFile(self.folder / name) as archive:
            project = json.loads(archive.read("project.json"))["project"]
            return project["settings"], archive.read(project["data"]["ids"])


def learners():
    """The ids of the processes that the app has started to learn in."""
    found = subprocess.run(["pgrep", "-f", r"knn-desktop\.exe.*multiprocessing-fork"], capture_output=True)
    return set(found.stdout.split())


def draw(screen):
    window = screen.focus(TITLE)
    screen.look("1 launch")
    for key, x in (("1", 260), ("2", 340), ("3", 420)):
        screen.press(key)
        screen.do("mousemove", "--window", window, x, 180, "click", 1)
    screen.look("2 draw")
    _, ids = screen.save("drawn.knn")
    assert b"'shape': (63,)" in ids, "the 60 fish did not gain three"


def open_table(screen):
    """Only x matters, in narrow stripes, so Auto has something to find."""
    uniform = random.Random(0).random
    points = [(uniform(), uniform()) for _ in range(400)]
    lines = [f"{x:.4f},{y:.4f},{'ab'[int(x * 16) % 2]}\n" for x, y in points]
    (screen.folder / "stripes.csv").write_text("x,y,class\n" + "".join(lines))
    screen.press("ctrl+o")
    screen.name_file("^Open", "stripes.csv")
    screen.focus("stripes")
    screen.look("3 open")


def learn(screen):
    screen.press("ctrl+6")
    first = until(learners, "a process to learn in")
    screen.press("Tab", "Tab")
    screen.do("key", "space", "sleep", 0.2, "key", "space")
    until(lambda: first.isdisjoint(learners()), "Cancel to end the process")
    screen.look("4 cancel")

    second = until(learners, "another process")
    screen.press("space")
    until(lambda: second.isdisjoint(learners()), "the result")
    screen.look("5 learn")
    screen.press("Tab", "space")
    screen.look("6 apply")
    settings, _ = screen.save("learned.knn")
    assert settings["learned_space"]["auto"], "Auto was not applied"


def export(screen):
    screen.press("ctrl+e")
    options = screen.focus("Export Figure")
    screen.look("7 export")
    screen.press("alt+e")
    until(lambda: screen.windows("Export Figure") not in ([], [options]), "the file dialog")
    screen.name_file("Export Figure", "figure.png")
    assert (screen.folder / "figure.png").read_bytes().startswith(b"\x89PNG")
    screen.save("exported.knn")
    screen.look("8 save")


def main(program, folder):
    folder.mkdir()
    with Wine(folder) as screen:
        app = screen.start("wine", program)
        try:
            for step in (draw, open_table, learn, export):
                step(screen)
            screen.quit()
        except AssertionError:
            screen.look("failure")
            raise
        assert app.wait(60) == 0
        until(lambda: not learners(), "its processes to end")
    assert not [*Path(os.environ["WINEPREFIX"]).glob("drive_c/users/*/AppData/Local/**/Fonts/*")]
    print(f"Used on screen. Look at the screenshots in {folder}.")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
