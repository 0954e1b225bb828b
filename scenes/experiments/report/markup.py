"""Building HTML. Any text that is not Html is escaped."""

from base64 import b64encode
from html import escape
from pathlib import Path

from scenes.experiments.analysis.tables import Table

GENERATOR = '<meta name="generator" content="animats">'
"""The pages of 0.2.0 lack it."""


class Html(str):
    """Finished markup."""


def tag(name: str, *content: str, kind: str = "") -> Html:
    """An element. `kind` is its CSS class."""
    inner = "".join(part if isinstance(part, Html) else escape(part) for part in content)
    attribute = f' class="{kind}"' if kind else ""
    return Html(f"<{name}{attribute}>{inner}</{name}>")


def section(title: str, lead: str, *content: str) -> Html:
    return tag("section", tag("h2", title), tag("p", lead, kind="lead"), *content)


def figure(picture: bytes, title: str, caption: str = "") -> Html:
    """A figure that embeds a PNG or an SVG."""
    form = "png" if picture.startswith(b"\x89PNG") else "svg+xml"
    image = Html(f'<img alt="{escape(title)}" src="data:image/{form};base64,{b64encode(picture).decode()}">')
    return tag("figure", tag("figcaption", tag("b", title), tag("span", caption)), image)


def table(rows: Table) -> Html:
    heading, *body = rows
    lines = [tag("tr", *(tag("th", cell) for cell in heading))]
    lines += [tag("tr", *map(_cell, row)) for row in body]
    return tag("div", tag("table", *lines), kind="table")


def _cell(text: str) -> Html:
    """A table cell in which intervals are dimmed, and findings stand out."""
    if text.endswith(" is better"):
        return tag("td", tag("mark", text))
    mean, bracket, interval = text.partition(" [")
    return tag("td", mean, tag("small", bracket, interval)) if bracket else tag("td", text)


def page(title: str, subtitle: str, *sections: str) -> Html:
    """A whole page, with its style sheet inside."""
    style = Html(Path(__file__).with_name("style.css").read_text(encoding="utf-8"))
    meta = Html(
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
        + GENERATOR
    )
    head = tag("head", meta, tag("title", title), tag("style", style))
    body = tag("body", tag("header", tag("h1", title), tag("p", subtitle)), tag("main", *sections))
    return Html(f'<!doctype html>\n<html lang="en">{head}{body}</html>\n')
