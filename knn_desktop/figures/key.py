"""The key: what each line style and shading of a picture stands for."""

from knn_desktop.figures.axis import Axis
from knn_desktop.figures.colors import NEUTRAL
from knn_desktop.figures.drawing import Line, Marks, Symbol
from knn_desktop.figures.layers import overlays_on
from knn_desktop.figures.layers.map import BORDER_TINT, CELL_TINT, CONFIDENCE_TINTS, MapLayer
from knn_desktop.figures.layers.probe import FIT_COLOR, KERNEL_COLOR, RING
from knn_desktop.figures.scene import Scene
from knn_desktop.project import Layers

Entries = tuple[tuple[str, Symbol], ...]
MOST_CLASSES = 12
REGION = "predicted here"
PROBE = ("probe", Symbol("sight", None, 1.3))
MAP_PROBE: Entries = (
    PROBE,
    ("neighbor", RING),
    ("its vote", Symbol("dash", NEUTRAL)),
    ("k-th distance", Symbol("line", None)),
)
CURVE_PROBE: Entries = (
    PROBE,
    ("local fit", Symbol("dash", FIT_COLOR)),
    ("weight", Symbol("line", KERNEL_COLOR)),
    ("neighbor, by weight", Symbol("circle", KERNEL_COLOR, 1.3, opacity=0.25)),
)
ALL_ATTRIBUTES = ("neighbor by all attributes", Symbol("dashes", NEUTRAL))
NOT_TO_SCALE = ("one axis is stretched", Symbol("circle", None, opacity=0))
TO_SCALE = ("equal units; Shift+F stretches", NOT_TO_SCALE[1])


def figure_key(scene: Scene) -> Entries:
    """Returns the entries that follow a figure's legend. Regions need none: they have their class's color."""
    # A run's frames explain themselves, and a changing key would move their plots.
    if scene.headline and scene.vote is None:
        return ()
    entries = _shading(scene.map) if scene.map else ()
    symbols = [symbol for part in scene.over if isinstance(part, Marks) for symbol in part.symbols[:1]]
    if any(symbol.shape == "sight" for symbol in symbols):
        entries += (*_probe(scene), *_stretching(scene)) if len(symbols) > 1 else (PROBE,)
    if any(symbol.shape == "sight" for _, symbol in scene.legend):
        entries = tuple(each for each in entries if each != PROBE)
    if any(
        isinstance(part, Line) and part.dashed and part.color and len(part.points) == 2
        for part in scene.under
    ):
        entries += (ALL_ATTRIBUTES,)
    return entries


def screen_key(scene: Scene, layers: Layers, hides_answer: bool) -> Entries:
    """Returns the entries for all that the layers can show, so that the key stays put as the probe moves."""
    projection, layer = scene.projection, scene.map
    overlays = overlays_on(layers).values()
    known = [each.key for each in overlays]
    entries = tuple(
        each for each in scene.legend[len(projection.model.data.class_names) :] if each not in known
    )
    has_probe = layers.probe and projection.has_map
    if scene.headline:  # not every run has a probe
        marks = (part for part in scene.over if isinstance(part, Marks))
        has_probe = any(part.symbols[0].shape == "sight" for part in marks)
    if hides_answer:
        return (PROBE, *entries) if has_probe else entries
    return (
        *((*_regions(layer), *_shading(layer)) if layer else ()),
        *(_probe(scene) if has_probe else ()),
        *(() if projection.is_whole else (ALL_ATTRIBUTES,)),
        *(each.key for each in overlays if each.key and each.applies(projection)),
        *entries,
        *((TO_SCALE,) if scene.view.is_sliver else _stretching(scene)),
    )


def target_key(scene: Scene) -> Entries:
    """Returns the first classes, or a few values along the color scale."""
    if (scale := scene.scale) is None:
        return scene.legend[: min(len(scene.projection.model.data.class_names), MOST_CLASSES)]
    if scene.projection.is_curve or scale.high <= scale.low:
        return ()
    ticks, colors = Axis("", kind=scale.kind, log=scale.log).ticks(scale.low, scale.high, 5), scale.colors
    shares = ((position - scale.low) / (scale.high - scale.low) for position, _ in ticks)
    symbols = (Symbol("circle", colors[round(share * (len(colors) - 1))]) for share in shares)
    return tuple(
        (f"{scale.title} {label}", symbol) for (_, label), symbol in zip(ticks, symbols, strict=True)
    )


def _stretching(scene: Scene) -> Entries:
    projection = scene.projection
    has_true_shape = projection.has_map and projection.stretch() is not None and not projection.shows_auto
    return (NOT_TO_SCALE,) if has_true_shape and scene.view.aspect is None else ()


def _probe(scene: Scene) -> Entries:
    return CURVE_PROBE if scene.projection.is_curve else MAP_PROBE


def _regions(layer: MapLayer) -> Entries:
    if not layer.shows_predictions:
        return ()
    # Each end of a scale is lost on one of the two grounds.
    entries, color = [], layer.colors[0 if layer.scale is None else len(layer.colors) // 2]
    if layer.layers.regions and not layer.shows_confidence:
        entries.append((REGION, Symbol("swatch", color, opacity=float(layer.tints()[0]))))
    if layer.layers.borders:
        name = "border" if layer.scale is None else "contour"
        entries.append((name, Symbol("line", color, opacity=BORDER_TINT)))
    return tuple(entries)


def _shading(layer: MapLayer) -> Entries:
    if layer.is_curve:
        return (("prediction", Symbol("line", None)),)
    entries = []
    if layer.shows_confidence:
        entries.append(("close vote", Symbol("swatch", layer.colors[0], opacity=0.1)))
        entries.append(("unanimous", Symbol("swatch", layer.colors[0], opacity=CONFIDENCE_TINTS[1])))
    if layer.layers.voronoi:
        entries.append(("Voronoi cell", Symbol("line", None, opacity=CELL_TINT)))
    return tuple(entries)
