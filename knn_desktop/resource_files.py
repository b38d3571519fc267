"""Where the icons, the examples and the manual are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_HOME = _PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent
"""They are inside the package in a wheel or a bundle, and beside it in a checkout."""

RESOURCES = _HOME / "resources"
MANUAL = _HOME / "docs"
