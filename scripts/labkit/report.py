"""Writes executed notebooks as linked pages with an index."""

from __future__ import annotations

import os
from collections.abc import Sequence
from html import escape
from itertools import groupby
from pathlib import Path

from bs4 import BeautifulSoup

from . import render
from .execute import Run
from .layout import NOTEBOOKS

_MARK = '<meta name="generator" content="agentdyn report">'


def write(runs: Sequence[Run], out: Path) -> Path:
    """Write a page for each run under out, and return the path of their index."""
    top = Path(os.path.commonpath([run.path.parent for run in runs]))
    top = NOTEBOOKS if top.is_relative_to(NOTEBOOKS) else top
    runs = sorted(runs, key=lambda run: (run.path.parent, run.path.name))
    pages = {run.path: out / run.path.relative_to(top).with_suffix(".html") for run in runs}
    index = out / "index.html"
    if index in pages.values():
        index = out / "contents.html"
    _remove_old_pages(out)

    bodies = [render.cells(run.notebook, run.path, pages) for run in runs]
    openings = [_opening(body, run.path.stem) for run, body in zip(runs, bodies)]
    links = [(pages[run.path], title) for run, (title, _) in zip(runs, openings)]
    for i, (run, body) in enumerate(zip(runs, bodies)):
        nav = _navigation(links, i, index)
        _save(*links[i], f"{nav}<main>{_failure(run)}{body}</main>{nav}")

    entries = [
        (run.path.parent.relative_to(top), _entry(run, link, summary, index))
        for run, link, (_, summary) in zip(runs, links, openings)
    ]
    _save(index, "agentdyn notebooks", _contents(entries))
    return index


def _opening(body: str, default: str) -> tuple[str, str]:
    """Return a page's first heading as text, and the paragraph after it as HTML."""
    heading = BeautifulSoup(body, "html.parser").find(["h1", "h2"])
    if heading is None:
        return default, ""
    paragraph = heading.find_next_sibling("p")
    if paragraph is None:
        return heading.get_text().rstrip("¶"), ""
    for link in paragraph.find_all("a"):
        link.unwrap()  # its address is relative to another page
    return heading.get_text().rstrip("¶"), str(paragraph)


def _navigation(links: Sequence[tuple[Path, str]], i: int, index: Path) -> str:
    def link(target: Path, text: str) -> str:
        return f'<a href="{render.href(target, links[i][0])}">{escape(text)}</a>'

    before = link(links[i - 1][0], f"← {links[i - 1][1]}") if i > 0 else ""
    after = link(links[i + 1][0], f"{links[i + 1][1]} →") if i + 1 < len(links) else ""
    return f"<nav><span>{before}</span>{link(index, 'All notebooks')}<span>{after}</span></nav>"


def _failure(run: Run) -> str:
    if not run.faults:
        return ""
    faults = escape("\n".join(run.faults))
    return f'<div class="failed"><b>This notebook failed.</b><pre>{faults}</pre></div>'


def _entry(run: Run, link: tuple[Path, str], summary: str, index: Path) -> str:
    page, title = link
    flag = ' <b class="failed">failed</b>' if run.faults else ""
    anchor = f'<a href="{render.href(page, index)}">{escape(title)}</a>'
    return f"<li>{anchor}{flag} <small>{escape(run.path.name)}</small>{summary}</li>"


def _contents(entries: Sequence[tuple[Path, str]]) -> str:
    parts = ["<main><h1>agentdyn notebooks</h1>"]
    for folder, group in groupby(entries, key=lambda entry: entry[0]):
        if folder.parts:
            parts.append(f"<h2>{escape(str(folder).capitalize())}</h2>")
        parts.append(f'<ul class="contents">{"".join(item for _, item in group)}</ul>')
    return "\n".join([*parts, "</main>"])


def _remove_old_pages(out: Path) -> None:
    """Remove the pages of an earlier report, which may show other data, and no other file."""
    for page in out.rglob("*.html"):
        with page.open(errors="replace") as file:
            ours = _MARK in file.read(200)
        if ours:
            page.unlink()


def _save(page: Path, title: str, body: str) -> None:
    style = render.code_style() + Path(__file__).with_name("report.css").read_text()
    page.parent.mkdir(parents=True, exist_ok=True)
    page.write_text(
        f'<!doctype html>\n<html lang="en"><head><meta charset="utf-8">{_MARK}\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title>\n<style>{style}</style></head>\n"
        f"<body>{body}</body></html>\n",
        encoding="utf-8",
    )
