"""A screen of its own, worked with real pointer and key events. It needs xvfb, openbox and xdotool."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path


def until(condition, what):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited too long for {what}"
        time.sleep(0.2)
    return result


class Desktop(ExitStack):
    """A new user's, whose path holds no Python."""

    def __init__(self, home):
        super().__init__()
        self.environment = {"HOME": str(home), "PATH": str(home / "no programs"), "LANG": "C.UTF-8"}
        screen = self.start("Xvfb", "-displayfd", 1, "-screen", 0, "1600x900x24", stdout=subprocess.PIPE)
        self.environment["DISPLAY"] = f":{screen.stdout.readline().decode().strip()}"
        self.start("openbox")

    def start(self, program, *words, **options):
        command = [shutil.which(program), *map(str, words)]
        process = subprocess.Popen(command, env=self.environment, start_new_session=True, **options)
        self.callback(self._end, process)
        return process

    def _end(self, process):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGTERM)
        process.wait()

    def ask(self, program, *words):
        command = [shutil.which(program), *map(str, words)]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True).stdout

    def do(self, *words):
        self.ask("xdotool", *words, "sleep", 0.3)

    def windows(self, title):
        return self.ask("xdotool", "search", "--onlyvisible", "--name", title).split()

    def focus(self, title):
        window = until(lambda: self.windows(title), f"a window named {title}")[0]
        self.do("windowactivate", "--sync", window)
        return window

    def drag_in(self, file, window):
        source = self.start(sys.executable, Path(__file__).with_name("drag_source.py"), file)
        self.do("mousemove", "--window", self.focus("Drag source"), 70, 50, "mousedown", 1)
        self.do("mousemove_relative", 15, 15)
        for x in (800, 750, 700, 650):
            self.do("mousemove", "--window", window, x, 350)
        self.do("mouseup", 1)
        self.focus(file.stem)
        self._end(source)

    def export(self, figure):
        self.do("key", "ctrl+e")
        options = self.focus("Export Figure")
        self.do("key", "alt+e")
        until(lambda: self.windows("Export Figure") not in ([], [options]), "the file dialog")
        self.focus("Export Figure")
        self.do("key", "ctrl+a")
        self.ask("xdotool", "type", figure)
        self.do("key", "Return")
        until(figure.exists, "the figure")
        assert figure.read_bytes().startswith(b"\x89PNG")

    def quit(self):
        self.focus("kNN Desktop")
        self.do("key", "ctrl+q")
        until(lambda: not self.windows("kNN Desktop"), "the window to close")
