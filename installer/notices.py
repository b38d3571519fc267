"""The third-party notices, from what each bundled package says of itself."""

import json
import platform
import re
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution
from pathlib import Path

from installer.contents import is_from_linux
from installer.layout import RECIPES, TITLE, VERSION

LICENSE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)

PREFACE = f"""\
{TITLE} {VERSION} comes with the software below, each part under its own license.

Qt, PySide6, Shiboken6 and fpdf2 are used unchanged, under the GNU Lesser General Public License,
version 3, whose text is at the end. They are separate files in the folders PySide6, shiboken6 and fpdf,
and you may replace them with other builds. Qt is copyright The Qt Company Ltd. and other contributors.
Its source is at https://download.qt.io/official_releases/.

Where a part names its license and gives no text, the text is at the end, under that name.
"""


def notices(packages: Iterable[Distribution], sources: Iterable[str]) -> str:
    """`sources` are the bundle's files, where the build found them."""
    parts = [PREFACE, _section(f"Python {platform.python_version()}", [_python_license()])]
    packages = sorted(packages, key=lambda package: package.name.lower())
    parts += [_section(f"{p.name} {p.version}", _statements(p)) for p in packages]
    parts += _system_sections(Path(source) for source in sources if is_from_linux(source))
    for folder in ("embedded", "licenses"):  # what the packages include and do not mention; common texts
        parts += [_section(path.stem, [_text(path)]) for path in sorted((RECIPES / folder).iterdir())]
    return "\n".join(parts)


def _section(title: str, texts: Iterable[str]) -> str:
    return "\n\n".join([f"{'=' * 100}\n{title}", *(text.strip("\n") for text in texts)]) + "\n"


def _statements(package: Distribution) -> Iterator[str]:
    fields = ("License-Expression", "License", "Author", "Home-page", "Project-URL")
    lines = [(field, value) for field in fields for value in package.metadata.get_all(field, [])]
    files = [file for file in package.files or [] if LICENSE_FILE.search(file.name)]
    texts = [_text(Path(file.locate())) for file in files if file.suffix not in (".py", ".pyc")]
    # Some put a whole license in a field, and again in a file.
    yield "\n".join(f"{field}: {value}" for field, value in lines if "\n" not in value or not texts)
    yield from dict.fromkeys(texts)
    if crates := list(_crates(package)):
        yield "\n".join(
            ["It includes Rust's standard library (MIT OR Apache-2.0), and these crates:", *crates]
        )


def _crates(package: Distribution) -> Iterator[str]:
    """A line for each Rust crate in the package's bill of materials, but for those that only build it."""
    for file in package.files or []:
        if file.match("sboms/*.cyclonedx.json"):
            for crate in json.loads(_text(Path(file.locate())))["components"]:
                if crate["purl"].startswith("pkg:cargo/") and crate.get("scope") != "excluded":
                    terms = " AND ".join(each["expression"] for each in crate["licenses"])
                    authors = crate.get("author") or f"the authors of {crate['name']}"
                    yield f"{crate['name']} {crate['version']}; License: {terms}; copyright {authors}"


def _python_license() -> str:
    folders = (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix))
    return _text(next(path for folder in folders for path in folder.glob("LICENSE*.txt")))


def _system_sections(libraries: Iterable[Path]) -> Iterator[str]:
    """From Debian's record of each library's package."""
    names = [f"*/{path.name}" for path in libraries if not path.name.startswith("libpython")]
    if names:
        owners = subprocess.run(["dpkg-query", "-S", *names], capture_output=True, text=True, check=True)
        for package in sorted({line.partition(":")[0] for line in owners.stdout.splitlines()}):
            yield _section(package, [_text(Path("/usr/share/doc", package, "copyright"))])


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")
