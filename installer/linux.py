"""Linux: a Debian package, and an archive that runs from any folder."""

import os
import platform
import shutil
import subprocess
import tempfile
from pathlib import Path

from installer.layout import BUILD, DOWNLOADS, FOLDER, ICONS, NAME, NOTICES, RECIPES, ROOT, SUMMARY, VERSION

HOME = f"opt/{NAME}"
SHARED_FILES = {
    f"applications/{NAME}.desktop": RECIPES / f"{NAME}.desktop",
    f"mime/packages/{NAME}.xml": RECIPES / f"{NAME}.xml",
    f"icons/hicolor/scalable/apps/{NAME}.svg": ROOT / "resources" / "icon.svg",
    f"icons/hicolor/256x256/apps/{NAME}.png": ICONS / "icon.png",
    f"doc/{NAME}/copyright": NOTICES,
}
"""Under /usr/share. Other packages' triggers rebuild the menu and the file types, so ours has no scripts."""

CONTROL = f"""\
Package: {NAME}
Version: {VERSION}
Architecture: {{architecture}}
Maintainer: The kNN Desktop developers
Installed-Size: {{kilobytes}}
Depends: {{libraries}}, fonts-dejavu-core
Recommends: desktop-file-utils, shared-mime-info, hicolor-icon-theme
Section: science
Priority: optional
Description: {SUMMARY.removesuffix(".")}
 Draw points or open a table, see what k nearest neighbors predicts and why,
 and export figures and reports. It includes the knn command.
"""


def pack() -> list[Path]:
    return [_package(), _archive()]


def _archive() -> Path:
    archive = DOWNLOADS / f"{NAME}-{VERSION}-linux-{platform.machine()}.tar.xz"
    options = ["--owner=0", "--group=0", "--mode=u=rwX,go=rX", "--use-compress-program=xz --threads=0"]
    subprocess.run(["tar", *options, "-cf", archive, "-C", FOLDER.parent, FOLDER.name], check=True)
    return archive


def _package() -> Path:
    architecture = _output("dpkg", "--print-architecture")
    package = DOWNLOADS / f"{NAME}_{VERSION}_{architecture}.deb"
    with tempfile.TemporaryDirectory(dir=BUILD) as scratch:
        root = Path(scratch, "root")
        _lay_out(root)
        kilobytes = _output("du", "-sk", root).split()[0]
        (root / "DEBIAN").mkdir()
        libraries = _needed_libraries(root / HOME, Path(scratch))
        control = CONTROL.format(architecture=architecture, kilobytes=kilobytes, libraries=libraries)
        (root / "DEBIAN" / "control").write_text(control, encoding="utf-8")
        subprocess.run(["chmod", "-R", "u=rwX,go=rX", root], check=True)
        _output("dpkg-deb", "--root-owner-group", "-Zxz", "--build", root, package)
    return package


def _lay_out(root: Path) -> None:
    shutil.copytree(FOLDER, root / HOME, symlinks=True)
    for place, source in SHARED_FILES.items():
        target = root / "usr/share" / place
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
    (root / "usr/bin").mkdir()
    for program in (NAME, "knn"):
        (root / "usr/bin" / program).symlink_to(f"/{HOME}/{program}")


def _needed_libraries(bundle: Path, scratch: Path) -> str:
    """The system's packages that the bundle links to, each with the oldest version that serves."""
    (scratch / "debian").mkdir()
    (scratch / "debian" / "control").touch()  # dpkg-shlibdeps insists on one
    binaries = [path for path in bundle.rglob("*.so*") if not path.is_symlink()]
    own = [f"-l{folder}" for folder in {path.parent for path in binaries}]
    options = ["-O", "--warnings=0", "--ignore-missing-info", *own]
    found = _output("dpkg-shlibdeps", *options, bundle / NAME, *binaries, folder=scratch)
    return found.removeprefix("shlibs:Depends=")


def _output(*command: str | Path, folder: Path | None = None) -> str:
    environment = os.environ | {"LC_ALL": "C"}
    return subprocess.check_output(command, cwd=folder, env=environment, text=True).strip()
