"""The product's names, and where a build puts things."""

import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
RECIPES = ROOT / "installer"
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))

TITLE = "kNN Desktop"
NAME: str = PYPROJECT["project"]["name"]
VERSION: str = PYPROJECT["project"]["version"]
SUMMARY: str = PYPROJECT["project"]["description"]

BUILD = ROOT / "build"
DOWNLOADS = ROOT / "dist"
FROZEN = BUILD / "frozen"
FOLDER = FROZEN / NAME
APP = FROZEN / f"{TITLE}.app"
PROGRAMS = APP / "Contents" / "MacOS" if sys.platform == "darwin" else FOLDER
"""Holds knn-desktop and knn."""

ICONS = BUILD / "icons"
NOTICES = BUILD / "THIRD-PARTY-NOTICES.txt"
RUNNER = BUILD / "freeze" / ("runner.exe" if sys.platform == "win32" else "runner")
"""Put beside the programs, it runs a script with the bundle's modules. For the smoke test; never shipped."""
