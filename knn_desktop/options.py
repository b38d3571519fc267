"""One table of the settings and one of the reading options, as users see them.

The command's options, a report's command line and method, an example's keys and the window's labels and
tooltips are all made from these rows.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from knn_desktop.engine.data.column import KINDS
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.knn.measures import MEASURES
from knn_desktop.engine.knn.metrics import METRICS
from knn_desktop.engine.knn.scalings import SCALINGS
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.knn.weightings import WEIGHTINGS
from knn_desktop.files.options import DATE_ORDERS, DECIMAL_MARKS, SEPARATORS


@dataclass(frozen=True)
class SettingOption:
    type: type
    label: str
    tip: str = ""
    help: str = ""
    choices: Mapping[str, Any] | None = None
    """The engine's table, whose rows each have a `label` and an `about`."""
    applies: Callable[[Settings, Dataset], bool] = lambda settings, data: True
    needs: str = ""
    """What `applies` asks for, if the command is to say that the option has no effect."""
    method: str = ""
    """A report's sentence on the prediction, where the setting applies and is not the default, as `{}`."""
    default: str = ""
    """What the command's help calls a default of None."""


SETTING_OPTIONS = {
    "k": SettingOption(
        int, "k", "How many neighbors vote; the far end is all rows", "the number of neighbors, or all"
    ),
    "metric": SettingOption(str, "Metric", choices=METRICS),
    "p": SettingOption(
        float,
        "p",
        "The power: 1 is Manhattan and 2 is Euclidean",
        "the power of the minkowski metric",
        applies=lambda settings, data: METRICS[settings.metric].has_p,
        needs="--metric minkowski",
    ),
    "weighting": SettingOption(str, "Weighting", choices=WEIGHTINGS),
    "width": SettingOption(
        float,
        "Width",
        "The kernel's width, as a distance",
        "the width of the gaussian and exponential weightings",
        applies=lambda settings, data: WEIGHTINGS[settings.weighting].has_width,
        needs="--weighting gaussian or exponential",
    ),
    "scaling": SettingOption(
        str,
        "Scaling",
        choices=SCALINGS,
        applies=lambda settings, data: not (METRICS[settings.metric].scaling or settings.has_learned_space),
    ),
    "degree": SettingOption(
        int,
        "Local fit",
        "What is fitted to the neighbors' values; a higher degree raises k",
        "the degree of the local fit to a value target; raises k unless --k is given",
        applies=lambda settings, data: data.has_values,
        needs="a target of values",
    ),
    "one_hot": SettingOption(
        bool,
        "One-hot categories",
        "Count a category as one binary attribute per state",
        "count each category as a binary attribute of its own",
        applies=lambda settings, data: (
            not settings.has_learned_space and any(column.kind == "nominal" for column in data.attributes)
        ),
    ),
    "balance": SettingOption(
        bool,
        "Balance classes",
        "Divide each class's votes by its size, and score by balanced accuracy",
        "divide each class's vote by the size of the class, and score by balanced accuracy",
        applies=lambda settings, data: data.has_classes,
        needs="a target of classes",
        method="Each class’s total was divided by the size of the class.",
    ),
    "score": SettingOption(
        str,
        "Score",
        "What every score shows, and what Best, Tune and learning make best",
        "what is shown, and what Best and learning optimize",
        choices=MEASURES,
        default="accuracy, balanced with --balance, or rmse",
    ),
    "positive": SettingOption(
        str,
        "Positive class",
        "The class to catch: the threshold, the curves, F1, AUC and the Brier score are about it",
        "the class that the threshold, F1, AUC and the Brier score are about",
        applies=lambda settings, data: data.has_classes,
        needs="a target of classes",
        default="the rarest",
    ),
    "threshold": SettingOption(
        float,
        "Threshold",
        "The positive class wins where its probability is at least this; elsewhere the best other class",
        "the positive class wins where its probability is at least this",
        applies=lambda settings, data: data.has_classes,
        needs="a target of classes",
        default="none",
    ),
    "recall": SettingOption(
        float,
        "Recall",
        "The share of the positive class to catch",
        "the share of the positive class that “knn learn --method threshold” catches",
        default="0.9",
    ),
    "interval": SettingOption(
        float,
        "Range",
        "The share of true values that the range around a prediction is to hold",
        "the share of true values that an interval holds; given it, predict adds the columns lower and "
        "upper, and evaluate the coverage",
        applies=lambda settings, data: data.has_values,
        needs="a target of values",
    ),
    "copies_together": SettingOption(
        bool,
        "Hold out copies together",
        "Score each row without its copies, which would give its answer away",
        "in scores, hold a row's copies out with it (default: yes)",
    ),
}
"""By field of Settings: every one that holds a plain value."""


@dataclass(frozen=True)
class ReadingOption:
    """The default of its field in ReadOptions says if it is a switch, a list, a dictionary or one value."""

    flag: str
    metavar: str | None
    help: str
    choices: Collection[str] | None = None
    words: Mapping[str, object] = field(default_factory=dict)
    """The words that stand for other values."""


YES_OR_NO, MISSING_OR_LABEL = {"yes": True, "no": False}, {"missing": True, "label": False}
READING_OPTIONS = {
    "target": ReadingOption("target", "NAME", "the column to predict, or none"),
    "ignore": ReadingOption("ignore", "NAME", "leave a column out; repeatable"),
    "log": ReadingOption("log", "NAME", "put an attribute or a target on a logarithmic scale; repeatable"),
    "use": ReadingOption("use", "NAME", "keep an attribute that looks like a leak; repeatable"),
    "group": ReadingOption("group", "NAME", "the column whose rows every score holds out together, or none"),
    "by_time": ReadingOption(
        "by-time", "NAME", "score by letting earlier rows, by this date, predict later ones"
    ),
    "kinds": ReadingOption("kind", "NAME=KIND", f"one of {', '.join(KINDS)}; repeatable"),
    "sheet": ReadingOption("sheet", "NAME", "the sheet of a workbook"),
    "separator": ReadingOption(
        "separator", "S", f"one character, or {', '.join(SEPARATORS)}", words=SEPARATORS | {"\\t": "\t"}
    ),
    "encoding": ReadingOption("encoding", "NAME", "such as utf-8 or cp1252"),
    "header": ReadingOption("header", None, "whether the first row names the columns", YES_OR_NO, YES_OR_NO),
    "transpose": ReadingOption("transpose", None, "each line is an attribute, and each column a row"),
    "decimal": ReadingOption("decimal", "MARK", "the decimal mark: . or ,", DECIMAL_MARKS),
    "date_order": ReadingOption(
        "date-order", None, "whether 03/04/2031 has the day or the month first", DATE_ORDERS
    ),
    "missing": ReadingOption(
        "missing", "VALUE", "a code that means missing, such as -999; repeatable; none switches the guess off"
    ),
    "na_is_missing": ReadingOption(
        "na", None, "what NA and None mean in a category column", MISSING_OR_LABEL, MISSING_OR_LABEL
    ),
}
"""By field of ReadOptions."""
