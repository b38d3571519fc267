"""What goes into a bundle and what stays out, by rule, so that a new module or resource needs no entry."""

import sys
from collections.abc import Iterable
from fnmatch import fnmatch
from importlib.metadata import Distribution, distribution, packages_distributions
from pathlib import Path, PurePath

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from installer.layout import NAME, PYPROJECT, ROOT

PACKAGE = ROOT / "knn_desktop"

UNUSED_MODULES = (
    # The app uses no network, no OpenGL and no other toolkit. ssl stays, since fpdf imports it.
    "PySide6.QtNetwork", "PySide6.QtDBus", "PySide6.QtTest", "OpenGL",
    "tkinter", "curses", "readline", "sqlite3", "distutils", "lib2to3", "pydoc_data",
    "PIL._avif", "PIL._webp", "PIL._imagingtk", "PIL._imagingft", "PIL._imagingcms",
    # Of pyarrow, only arrays, compute, CSV, Parquet and Feather stay.
    *(f"pyarrow.{part}" for part in (
        "flight", "_flight", "_s3fs", "_gcsfs", "_azurefs", "_hdfs", "orc", "_orc", "json", "_json",
        "acero", "_acero", "substrait", "_substrait", "dataset", "_dataset", "_dataset_orc", "cuda", "jvm",
        "_dataset_parquet", "_dataset_parquet_encryption", "_parquet_encryption", "parquet.encryption",
        "conftest",
    )),
)  # fmt: skip

UNUSED_FILES = (
    "PySide6/*translations/*",
    "PySide6/opengl32sw.dll",
    "pyqtgraph/colors/maps/*",
    "matplotlib/mpl-data/sample_data/*",
    "matplotlib/mpl-data/images/*",
    "sklearn/datasets/tests/*",
    "sklearn/datasets/images/*",
    *(f"*arrow*_{part}.*" for part in ("flight", "s3", "gcs", "azure", "parquet_encryption")),
    "*libarrow_python.so", "*libarrow_python.so.*.0.0",  # copies of the one that is linked
    "pyarrow/include/*", "pyarrow/src/*", "pyarrow/tests/*",
    "*.dist-info/direct_url.json",  # names the folder that the build ran in
    "*.dist-info/RECORD",
    "*.pyi", "*.pyx", "*.pxd", "*.pxi", "*.tp", "*.lib", "*.h", "*.c", "*.cpp",
    # Part of Windows since Windows 10.
    "ucrtbase.dll", "api-ms-win-*.dll", "icuuc.dll", "bcryptprimitives.dll", "mscms.dll",
)  # fmt: skip

QT_PLUGINS = (
    "qxcb", "qwindows", "qcocoa", "qoffscreen", "qsvg", "qsvgicon", "qjpeg", "qxdgdesktopportal",
    "composeplatforminputcontextplugin", "ibusplatforminputcontextplugin",
)  # fmt: skip

CARRIED_LIBRARIES = (
    "libpython*", "libffi.*", "libbz2.*", "liblzma.*", "libmpdec.*", "libssl.*", "libcrypto.*",
    "libxcb-cursor.*", "libxcb-icccm.*", "libxcb-image.*", "libxcb-keysyms.*", "libxcb-render-util.*",
    "libxcb-util.*",
)  # fmt: skip
"""Of Linux's own libraries, those that a desktop may lack. Copies of the others would clash with its
fonts, drivers and keyboard maps."""

AS_SOURCE = ("PySide6", "shiboken6", "fpdf", "arff")
"""Kept as plain files: the LGPL lets users replace the first three, and arff's license is in its source."""


def own_modules() -> list[str]:
    paths = (path.relative_to(ROOT).with_suffix("") for path in PACKAGE.rglob("*.py"))
    return sorted(".".join(path.parts).removesuffix(".__init__") for path in paths)


def own_data() -> list[tuple[str, str]]:
    """What a wheel holds beside the code, each with its folder in the bundle."""
    outside = PYPROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
    inside = [path for path in PACKAGE.rglob("*") if path.is_file() and path.suffix not in (".py", ".pyc")]
    return [(str(ROOT / source), place) for source, place in outside.items()] + [
        (str(path), path.parent.relative_to(ROOT).as_posix()) for path in inside
    ]


def dependencies() -> dict[str, Distribution]:
    """Every package that the product requires on this system, directly or not."""
    found: dict[str, Distribution] = {}
    waiting = list(PYPROJECT["project"]["dependencies"])
    while waiting:
        wanted = Requirement(waiting.pop())
        name = canonicalize_name(wanted.name)
        if name not in found and (wanted.marker is None or wanted.marker.evaluate({"extra": ""})):
            found[name] = distribution(name)
            waiting += found[name].requires or []
    return found


def unrelated_modules() -> list[str]:
    """Whatever else is installed. Libraries import pandas or pytest if they can, which would bring it in."""
    wanted = {NAME, *dependencies()}
    return [
        module
        for module, owners in packages_distributions().items()
        if module.isidentifier() and wanted.isdisjoint(map(canonicalize_name, owners))
    ]


def is_used_by_qt(source: str) -> bool:
    path = PurePath(source)
    return "plugins" not in path.parts[-3:] or path.stem.removeprefix("lib") in QT_PLUGINS


def is_from_linux(source: str) -> bool:
    """Whether it is one of the system's shared libraries, rather than part of a Python package."""
    path = Path(source)
    return (
        sys.platform == "linux"
        and path.is_absolute()
        and fnmatch(path.name, "lib*.so*")
        and not path.is_relative_to(sys.prefix)
    )


def is_kept(place: str, source: str) -> bool:
    if is_from_linux(source):
        return _matches(Path(source).name, CARRIED_LIBRARIES)
    return not _matches(PurePath(place).as_posix(), UNUSED_FILES)


def _matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatch(name, pattern) for pattern in patterns)
