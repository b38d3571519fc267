# PyInstaller's recipe: one folder, in which the window and the command share every library.
import sys
from importlib.metadata import distribution

from PyInstaller.utils.hooks import copy_metadata

from installer import contents, macos
from installer.layout import APP, ICONS, NAME, NOTICES, RECIPES, ROOT, RUNNER, VERSION
from installer.notices import notices

found = Analysis(
    [contents.PACKAGE / "app.py", contents.PACKAGE / "cli.py"],
    pathex=[ROOT],
    hiddenimports=contents.own_modules(),
    datas=contents.own_data() + copy_metadata(NAME),
    excludes=[*contents.UNUSED_MODULES, *contents.unrelated_modules()],
    hookspath=[RECIPES / "hooks"],
    hooksconfig={"matplotlib": {"backends": ["Agg", "SVG", "PDF"]}},
    module_collection_mode=dict.fromkeys(contents.AS_SOURCE, "py"),
    # Otherwise each program holds its own copy of every module. Windows keeps it so, since its virus
    # scanners are slow on many small files, and its installer stores the two copies once.
    noarchive=sys.platform == "linux",
)
files = [entry for entry in found.binaries + found.datas if contents.is_kept(*entry[:2])]
# PyInstaller's own launcher and start-up code are in every program.
packages = [*contents.dependencies().values(), distribution("pyinstaller")]
NOTICES.write_text(notices(packages, [source for _, source, _ in files]), encoding="utf-8")
modules = PYZ(found.pure)

# pyi_rth_mplconfig would make matplotlib list the system's fonts again at every launch.
start_up = [entry for entry in found.scripts if entry[0] not in ("app", "cli", "pyi_rth_mplconfig")]
icon = {"win32": str(ICONS / "icon.ico"), "darwin": str(ICONS / "icon.icns")}.get(sys.platform)


def program(name, script, console):
    scripts = [*start_up, (script.stem, str(script), "PYSOURCE")]
    return EXE(modules, scripts, name=name, console=console, icon=icon, exclude_binaries=True, upx=False)


program(RUNNER.stem, ROOT / "tests" / "installer" / "runner.py", console=True)
folder = COLLECT(
    program("knn", contents.PACKAGE / "cli.py", console=True),
    program(NAME, contents.PACKAGE / "app.py", console=False),
    files,
    name=NAME,
)
if sys.platform == "darwin":
    BUNDLE(
        folder,
        [(NOTICES.name, str(NOTICES), "DATA")],
        name=APP.name,
        icon=icon,
        version=VERSION,
        bundle_identifier=macos.IDENTIFIER,
        info_plist=macos.INFO,
    )
