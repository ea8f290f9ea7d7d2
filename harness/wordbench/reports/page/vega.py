"""The kinds of chart, as Vega-Lite specifications.

Users' text goes only into data and titles, never into a field's name or an expression.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Spec = dict[str, Any]

HEIGHT = 230
PALETTE = (
    *("#2f6fde", "#e8710a", "#1a9e6b", "#d63a4f", "#8a5cd6"),
    *("#12a4c0", "#b8930a", "#d95fb4", "#7a5c45", "#5f6b7a"),
)
_SHAPES = ("circle", "square", "triangle-up", "diamond", "cross")
_INK, _FAINT, _RULE = "#1c2430", "#5b6675", "#e8ebf0"
_CONFIG = {
    "aria": False,  # Vega-Lite would paste titles into an expression, backslashes and all
    "font": "system-ui, 'Segoe UI', Helvetica, Arial, sans-serif",
    "view": {"stroke": None},
    "title": {"anchor": "start", "fontSize": 13, "fontWeight": 600, "color": _INK, "offset": 10}
    | {"subtitleColor": _FAINT, "subtitleFontSize": 11, "frame": "bounds"},
    "axis": {
        "gridColor": _RULE,
        "domain": False,
        "titlePadding": 8,
        "tickColor": _RULE,
        "labelColor": _FAINT,
    }
    | {"titleColor": _FAINT, "titleFontWeight": 500, "labelFontSize": 11, "labelLimit": 220},
    "legend": {"orient": "bottom", "labelColor": _INK, "labelFontSize": 11, "labelLimit": 250}
    | {"columns": 2, "rowPadding": 3, "columnPadding": 14, "symbolOpacity": 1, "offset": 12},
}
_TOOLTIP = [{"field": "name", "title": "of"}, {"field": "says", "title": "is"}]


@dataclass(frozen=True)
class Chart:
    kind: str
    title: str
    spec: Spec
    least_width: int = 0
    """A chart that cannot be squeezed takes a whole line, and scrolls on a narrow screen."""


def are_numbers(values: Iterable[Any]) -> bool:
    return all(type(value) in (int, float) for value in values)


def axis(title: str, values: Sequence[Any], logarithmic: bool = False) -> Spec:
    """Numbers get a scale, which may be `logarithmic` if they span a wide range."""
    if not are_numbers(values):
        labels = {"labelAngle": -30 if len(set(values)) > 4 else 0, "labelOverlap": True}
        order = list(dict.fromkeys(values))
        return {"type": "ordinal", "title": title, "scale": {"domain": order}, "axis": labels}
    if logarithmic and min(values) > 0 and max(values) > 12 * min(values):
        scale = {"type": "log", "padding": 16, "nice": False}
        low, high = (math.floor(math.log10(end)) for end in (min(values), max(values)))
        steps = (1, 2, 5) if high - low < 4 else (1,)
        marked = [step * 10.0**power for power in range(low, high + 1) for step in steps]
        ticks = {"values": marked, "format": ".6~g"}
        return {"type": "quantitative", "title": title, "scale": scale, "axis": ticks}
    scale = {"zero": False, "padding": 16, "nice": False}
    return {"type": "quantitative", "title": title, "scale": scale, "axis": {"tickCount": 5}}


def scatter(points: list[Spec], x: Spec, y: Spec, colours: Mapping[str, int]) -> Spec:
    """Points have x, y, low, high, group, front, name and says."""
    few = len(points) <= 200
    front = {
        "transform": [{"filter": "datum.front"}],
        "mark": {"type": "line", "interpolate": "step-after", "color": "#9aa4b2"}
        | {"strokeDash": [4, 3], "strokeWidth": 1.5},
    }
    marks = {
        "mark": {"type": "point", "filled": True, "size": 90 if few else 16},
        "encoding": {
            **_groups(points, colours, shaped=True),
            "opacity": {"condition": {"test": "datum.front", "value": 1}, "value": 0.55},
            "tooltip": _TOOLTIP,
        },
    }
    layers = [front, *([_whiskers(points, colours)] if few else []), marks]
    return _layered(points, x, y, layers)


def lines(points: list[Spec], x: Spec, y: Spec, colours: Mapping[str, int], dots: bool) -> Spec:
    """Points have x, y, group, name and says, and may have low, high, line and ringed."""
    colour = _groups(points, colours)
    layers: list[Spec] = [
        {
            "mark": {"type": "line", "strokeWidth": 2},
            "encoding": {**colour, "detail": {"field": "line"}},
        },
        {
            "mark": {"type": "circle", "size": 45, "opacity": 1 if dots else 0},
            "encoding": {**colour, "tooltip": _TOOLTIP},
        },
    ]
    if any("low" in point for point in points):
        layers.insert(0, _whiskers(points, colours))
    if any(point.get("ringed") for point in points):
        ring = {"type": "point", "size": 260, "color": _INK, "strokeWidth": 1.5}
        layers.append({"transform": [{"filter": "datum.ringed"}], "mark": ring})
    return _layered(points, x, y, layers)


def heat_map(cells: list[Spec], x: Spec, y: Spec, better: str | None) -> Spec:
    """Cells have x, y, value, name and says. Darker is better."""
    values = [cell["value"] for cell in cells]
    low, high = min(values), max(values)
    for cell in cells:
        share = (cell["value"] - low) / (high - low) if high > low else 0.5
        cell["shade"] = round(1 - share if better == "lower" else share, 3)
    shades = {"domain": [0, 1], "range": ["#eef4fd", "#123f8f"], "interpolate": "lab"}
    columns, rows = (len(each["scale"]["domain"]) for each in (x, y))
    gap = {"stroke": "white", "strokeWidth": 2} if max(columns, rows) <= 50 else {}
    layers: list[Spec] = [
        {
            "mark": {"type": "rect", **gap},
            "encoding": {
                "color": {
                    "field": "shade",
                    "type": "quantitative",
                    "scale": shades,
                    "legend": None,
                },
                "tooltip": _TOOLTIP,
            },
        }
    ]
    if gap:
        ink = {"condition": {"test": "datum.shade > 0.55", "value": "white"}, "value": _INK}
        text = {"text": {"field": "says"}, "color": ink}
        layers.append({"mark": {"type": "text", "fontSize": 11}, "encoding": text})
    return _layered(cells, x, y, layers) | {"height": min(max(26 * rows, 60), 1040) if gap else 300}


def titled(kind: str, title: str, subtitle: str, spec: Spec, least_width: int = 0) -> Chart:
    heading = {"text": title, "subtitle": subtitle}
    return Chart(kind, title, spec | {"title": heading, "config": _CONFIG}, least_width)


def _layered(points: list[Spec], x: Spec, y: Spec, layers: list[Spec]) -> Spec:
    return {
        "data": {"values": points},
        "height": HEIGHT,
        "encoding": {"x": {"field": "x", **x}, "y": {"field": "y", **y}},
        "layer": layers,
    }


def _whiskers(points: list[Spec], colours: Mapping[str, int]) -> Spec:
    ends = {"y": {"field": "low", "type": "quantitative"}, "y2": {"field": "high"}}
    return {"mark": {"type": "rule", "opacity": 0.45}, "encoding": ends | _groups(points, colours)}


def _groups(points: list[Spec], colours: Mapping[str, int], shaped: bool = False) -> Spec:
    """`colours` numbers the groups, so that each looks the same in every chart."""
    groups = sorted({point["group"] for point in points}, key=colours.__getitem__)
    ranges = {"color": [PALETTE[colours[group] % len(PALETTE)] for group in groups]}
    if shaped:
        rounds = (sum(divmod(colours[group], len(PALETTE))) for group in groups)
        ranges["shape"] = [_SHAPES[number % len(_SHAPES)] for number in rounds]
    return {
        channel: {"field": "group", "title": None, "scale": {"domain": groups, "range": values}}
        for channel, values in ranges.items()
    }
