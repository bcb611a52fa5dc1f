"""Builds markup that is both HTML and XML. A plain string is always text."""

import re
from collections.abc import Iterable
from html import escape
from pathlib import Path

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
VOID = ("meta", "circle", "line", "path", "polyline", "rect")


class Markup(str):
    """What `tag` has built, and so need not escape again."""


Content = str | Iterable["Content"]


def joined(content: Content) -> Markup:
    if isinstance(content, Markup):
        return content
    if isinstance(content, str):
        return Markup(NOT_IN_XML.sub("\ufffd", escape(content)))
    return Markup("".join(map(joined, content)))


def tag(element: str, /, *content: Content, **attributes: str | float) -> Markup:
    """`class_` stands for class, and `aria_label` for aria-label. Empty attributes are left out."""
    opening = element + "".join(
        f' {name.rstrip("_").replace("_", "-")}='
        f'"{joined(value) if isinstance(value, str) else format(round(value, 1), "g")}"'
        for name, value in attributes.items() if value != "")
    if element in VOID and not content:
        return Markup(f"<{opening}/>")
    return Markup(f"<{opening}>{joined(content)}</{element}>")


def style(*sheets: str) -> Markup:
    """HTML does not unescape a style sheet and XML does, so they must have no < or &."""
    return tag("style", Markup("".join(Path(__file__).with_name(sheet).read_text()
                                       for sheet in sheets)))
