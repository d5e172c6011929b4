"""Turns the cells of a notebook into HTML that needs no script and no network."""

from __future__ import annotations

import os
import re
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit, urlunsplit

from latex2mathml.converter import convert
from nbconvert.filters.ansi import ansi2html
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from .check import Node, error_text, joined

_DIRECTIVE = re.compile(r"(^[%!].*\n?)", re.M)  # GoNB's own lines, which are not Go
_PICTURES = ("image/png", "image/jpeg", "image/gif")


def href(target: Path, page: Path) -> str:
    """Return the link from page to target."""
    return quote(os.path.relpath(target, page.parent))


class _Prose(IPythonRenderer):
    """Jupyter's Markdown, with MathML for formulae and links that work from the page."""

    def __init__(self, source: Path, pages: dict[Path, Path], attachments: Node) -> None:
        folder = str(source.parent)
        super().__init__(escape=False, embed_images=True, path=folder, attachments=attachments)
        self.source, self.pages = source, pages

    def inline_math(self, body: str) -> str:
        return _mathml(body, "inline")

    def block_math(self, body: str) -> str:
        return _mathml(body, "block")

    def latex_environment(self, name: str, body: str) -> str:
        return _mathml(f"\\begin{{{name}}}{body}\\end{{{name}}}", "block")

    def link(self, text: str, url: str, title: str | None = None) -> str:
        return super().link(text, self._moved(url), title)

    def image(self, text: str, url: str, title: str | None = None) -> str:
        outside = url.startswith("../")  # Jupyter embeds only what is in the notebook's folder
        return super().image(text, self._moved(url) if outside else url, title)

    def _moved(self, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme or parts.netloc or not parts.path:
            return url
        target = (self.source.parent / unquote(parts.path)).resolve()
        path = href(self.pages.get(target, target), self.pages[self.source])
        return urlunsplit(parts._replace(path=path))


def _mathml(latex: str, display: str) -> str:
    try:
        return convert(latex, display=display)
    except Exception:  # noqa: BLE001 - the converter's errors share no base class
        return f"<code>{escape(latex)}</code>"


def cells(notebook: Node, source: Path, pages: dict[Path, Path]) -> str:
    """Render the notebook at source; pages maps each notebook of the report to its page."""
    parts = []
    for cell in notebook["cells"]:
        prose = MarkdownWithMath(renderer=_Prose(source, pages, cell.get("attachments", {})))
        if cell["cell_type"] == "markdown":
            body = prose.render(cell["source"])
        else:
            outputs = "".join(_output(output, prose) for output in cell.get("outputs", []))
            body = _code(cell["source"]) + f'<div class="output">{outputs}</div>'
        if cell["source"].strip():
            parts.append(f'<section id="{escape(cell["id"])}">{body}</section>')
    return "\n".join(parts)


def code_style() -> str:
    """Return the CSS for highlighted code."""
    return str(HtmlFormatter(style="friendly", nobackground=True).get_style_defs(".highlight"))


def _code(source: str) -> str:
    lexer, formatter = get_lexer_by_name("go", stripnl=False), HtmlFormatter(nowrap=True)
    parts = [
        f'<span class="cp">{escape(part)}</span>' if i % 2 else highlight(part, lexer, formatter)
        for i, part in enumerate(_DIRECTIVE.split(source))
        if part
    ]
    return f'<pre class="highlight">{"".join(parts)}</pre>'


def _output(output: Node, prose: Any) -> str:
    if output["output_type"] == "stream":
        return f'<pre class="{output["name"]}">{ansi2html(joined(output["text"]))}</pre>'
    if output["output_type"] == "error":
        return f'<pre class="stderr">{ansi2html(error_text(output))}</pre>'
    data = output["data"]
    for kind in ("text/html", "image/svg+xml"):
        if kind in data:
            return f"<div>{joined(data[kind])}</div>"
    if "text/markdown" in data:
        return str(prose.render(joined(data["text/markdown"])))
    plain = escape(joined(data.get("text/plain", "")))
    for kind in _PICTURES:
        if kind in data:
            width = output["metadata"].get(kind, {}).get("width")
            size = f' width="{escape(str(width))}"' if width else ""
            picture = f"data:{kind};base64,{escape(joined(data[kind]))}"
            return f'<img alt="{plain or "Figure"}"{size} src="{picture}">'
    return f"<pre>{plain}</pre>" if plain else ""
