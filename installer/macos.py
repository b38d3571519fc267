"""macOS: the app's description, and a disk image from which to drag it."""

import platform
import subprocess
import tempfile
from pathlib import Path

from installer.layout import APP, DOWNLOADS, NAME, NOTICES, TITLE, VERSION

IDENTIFIER = "app.knn-desktop"
PROJECT_TYPE = f"{IDENTIFIER}.project"
TABLE_TYPES = [
    "public.comma-separated-values-text",
    "public.tab-separated-values-text",
    "org.openxmlformats.spreadsheetml.sheet",
    "com.microsoft.excel.xls",
    "org.oasis-open.opendocument.spreadsheet",
]

INFO = {
    "CFBundleExecutable": NAME,
    "CFBundleVersion": VERSION,
    "LSApplicationCategoryType": "public.app-category.education",
    "LSMinimumSystemVersion": "14.0",  # Qt's own least
    "NSHighResolutionCapable": True,
    "NSPrincipalClass": "NSApplication",
    "CFBundleDocumentTypes": [
        {
            "CFBundleTypeName": f"{TITLE} project",
            "CFBundleTypeRole": "Editor",
            "CFBundleTypeIconFile": "icon.icns",
            "LSHandlerRank": "Owner",
            "LSItemContentTypes": [PROJECT_TYPE],
        },
        {
            "CFBundleTypeName": "Table",
            "CFBundleTypeRole": "Viewer",
            "LSHandlerRank": "Alternate",  # offered in Open With, but never the default
            "LSItemContentTypes": TABLE_TYPES,
        },
    ],
    "UTExportedTypeDeclarations": [
        {
            "UTTypeIdentifier": PROJECT_TYPE,
            "UTTypeDescription": f"{TITLE} project",
            "UTTypeConformsTo": ["public.data", "public.content"],
            "UTTypeTagSpecification": {"public.filename-extension": ["knn", "knnlesson"]},
        }
    ],
}


def pack() -> list[Path]:
    image = DOWNLOADS / f"{NAME}-{VERSION}-macos-{platform.machine()}.dmg"
    with tempfile.TemporaryDirectory() as volume:
        for source in (APP, NOTICES):
            subprocess.run(["ditto", source, Path(volume, source.name)], check=True)
        Path(volume, "Applications").symlink_to("/Applications")
        options = ["-ov", "-volname", TITLE, "-fs", "HFS+", "-format", "ULMO", "-srcfolder", volume]
        subprocess.run(["hdiutil", "create", *options, image], check=True)
    return [image]
