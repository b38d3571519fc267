"""Light and dark, following the system unless the user chooses."""

from dataclasses import asdict, dataclass
from string import Template

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QImage, QPalette, QPixmap
from PySide6.QtWidgets import QApplication

from knn_desktop.resource_files import RESOURCES

Role = QPalette.ColorRole
STYLE, ICONS = RESOURCES / "style", RESOURCES / "icons"
CHOICES = {"system": "&System", "light": "&Light", "dark": "&Dark"}


@dataclass(frozen=True)
class Theme:
    paper: str
    ink: str
    window: str
    button: str
    hover: str
    chosen: str
    muted: str
    rule: str
    accent: str
    alarm: str
    edge: str
    """Around a mark, to part it from its region and its neighbors."""


LIGHT = Theme(
    paper="#ffffff",
    ink="#1d2127",
    window="#f6f7f9",
    button="#ffffff",
    hover="#e9ecf1",
    chosen="#dce7f9",
    muted="#5f6773",
    rule="#d6dae1",
    accent="#2563c9",
    alarm="#b3261e",
    edge="#ffffff",
)
DARK = Theme(
    paper="#181a1e",
    ink="#e8eaed",
    window="#22252a",
    button="#2e3239",
    hover="#333841",
    chosen="#2b3f5e",
    muted="#a0a7b2",
    rule="#40454e",
    accent="#5b9bf5",
    alarm="#f28b82",
    edge="#c9ced6",
)


def current() -> Theme:
    """Returns the theme in use. Widgets ask when they paint, and a change of theme repaints them all."""
    return DARK if QApplication.palette().color(Role.Window).lightness() < 128 else LIGHT


def chosen() -> str:
    return str(QSettings().value("theme", "system"))


def choose(choice: str) -> None:
    QSettings().setValue("theme", choice)
    apply()


def install() -> None:
    if not _application().styleSheet():
        QApplication.setStyle("Fusion")
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_UseStyleSheetPropagationInWidgetStyles)
    # A gray icon would be lost on a menu's highlight.
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontShowIconsInMenus)
    QGuiApplication.styleHints().colorSchemeChanged.connect(apply)
    apply()


def apply() -> None:
    system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    theme = {"light": LIGHT, "dark": DARK}.get(chosen(), DARK if system_is_dark else LIGHT)
    palette = QPalette(QColor(theme.button), QColor(theme.window))
    for color, roles in (
        (theme.paper, (Role.Base, Role.ToolTipBase, Role.HighlightedText)),
        (theme.ink, (Role.Text, Role.WindowText, Role.ButtonText, Role.ToolTipText)),
        (theme.window, (Role.AlternateBase,)),
        (theme.muted, (Role.PlaceholderText,)),
        (theme.rule, (Role.Mid,)),
        (theme.accent, (Role.Highlight, Role.Accent, Role.Link)),
    ):
        for role in roles:
            palette.setColor(role, QColor(color))
    for role in (Role.Text, Role.WindowText, Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, translucent(theme.ink, 0.38))
    if theme is DARK:
        palette.setColor(Role.Light, QColor(theme.rule))
    QApplication.setPalette(palette)
    QApplication.setPalette(for_check_boxes(palette), "QRadioButton")  # type: ignore[arg-type]
    rules = Template((STYLE / "controls.qss").read_text(encoding="utf-8"))
    if (sheet := rules.substitute(asdict(theme), folder=STYLE.as_posix())) != _application().styleSheet():
        _application().setStyleSheet(sheet)


def _application() -> QApplication:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    return application


def for_check_boxes(palette: QPalette) -> QPalette:
    """Returns the palette with a lighter fill, since a dark window hides Fusion's outline of a check box."""
    filled = QPalette(palette)
    filled.setColor(Role.Base, QColor(DARK.rule if current() is DARK else LIGHT.paper))
    return filled


def translucent(color: str, opacity: float) -> QColor:
    faded = QColor(color)
    faded.setAlphaF(opacity)
    return faded


def icon(name: str) -> QIcon:
    """Returns a drawing of ICONS: gray, blue when on, and faint when disabled. These suit both themes."""
    drawing, made = (ICONS / f"{name}.svg").read_text(encoding="utf-8"), QIcon()
    for color, mode, state in (
        ('"#7c8591"', QIcon.Mode.Normal, QIcon.State.Off),
        ('"#4a8cf0"', QIcon.Mode.Normal, QIcon.State.On),
        ('"#7c8591" opacity="0.35"', QIcon.Mode.Disabled, QIcon.State.Off),
    ):
        image = QImage.fromData(drawing.replace("<svg ", f"<svg color={color} ").encode())
        made.addPixmap(QPixmap.fromImage(image), mode, state)
    return made
