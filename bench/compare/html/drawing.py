"""What the charts are drawn with. charts.css gives each class its look."""

import math
from dataclasses import dataclass

from ..contender import Contender, Role
from .markup import Content, Markup, tag

PANEL_WIDTH = 360

# Each peer has a shape as well as a colour, for readers who cannot tell the colours apart.
SHAPES = {
    "OCaml": "m-4.5,0a4.5,4.5 0 1,0 9,0a4.5,4.5 0 1,0 -9,0z",
    "GHC": "m0,-5.5l5.5,5.5l-5.5,5.5l-5.5,-5.5z",
    "Java": "m-4,-4h8v8h-8z",
    "Boehm": "m0,-5.5l5.5,9.5h-11z",
    "Go": "m0,5.5l5.5,-9.5h-11z",
}


@dataclass(frozen=True)
class Scale:
    """Puts the values from `low` to `high` at the pixels from `start` to `end`."""

    low: float
    high: float
    start: float
    end: float

    def __call__(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low or 1)
        return self.start + share * (self.end - self.start)


def round_ticks(most: float) -> list[float]:
    """Up to six round numbers, from 0 to `most` or just past it."""
    power = 10.0 ** math.floor(math.log10(most / 5))
    step = next(each * power for each in (1, 2, 5, 10) if 5 * each * power >= most)
    return [index * step for index in range(math.ceil(most / step) + 1)]


def family(contender: Contender) -> str:
    return contender.name.partition(" ")[0]


def colour(contender: Contender) -> str:
    if contender.role in (Role.OURS, Role.LIMITED):
        return "ours"
    return family(contender).lower() if family(contender) in SHAPES else "other"


def shortened(name: str, most: int) -> str:
    return name if len(name) <= most else name[:most - 1] + "…"


def svg(width: float, height: float, description: str, /, *content: Content,
        **attributes: str | float) -> Markup:
    return tag("svg", content, xmlns="http://www.w3.org/2000/svg", class_="chart", role="img",
               viewBox=f"0 0 {width:g} {height:g}", aria_label=description, **attributes)


def text(x: float, y: float, content: Content, classes: str = "") -> Markup:
    """`y` is the middle of the line."""
    return tag("text", content, x=x, y=y + 4, class_=classes)


def line(x1: float, y1: float, x2: float, y2: float, classes: str = "grid") -> Markup:
    return tag("line", x1=x1, y1=y1, x2=x2, y2=y2, class_=classes)


def bar(x1: float, y1: float, x2: float, y2: float, classes: str, tip: str = "") -> Markup:
    return tag("rect", tag("title", tip) if tip else (), x=min(x1, x2), y=min(y1, y2),
               width=max(abs(x2 - x1), 1), height=max(abs(y2 - y1), 1), rx=1.5, class_=classes)


def marker(x: float, y: float, contender: Contender, tip: str, hollow: bool = False) -> Markup:
    shape = SHAPES.get(family(contender), SHAPES["OCaml"])
    return tag("path", tag("title", tip), d=f"M{x:.1f},{y:.1f}{shape}",
               class_=f"marker {colour(contender)}{' hollow' * hollow}")
