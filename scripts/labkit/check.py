"""Finds the faults in a notebook, including those that GoNB lets through."""

from __future__ import annotations

import json
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .layout import LAB, PROJECT, InputError, shown

Node = dict[str, Any]  # a notebook, cell or output, as its JSON has it

# Cell tags that excuse a cell from one rule.
RAISES = "raises-exception"
NO_OUTPUT = "no-output"
STDERR = "allow-stderr"
PRINTS_ERROR = "prints-error"

# GoNB ends the output of a failed `!` command with this, and calls the cell a success.
_FAILED = re.compile(r"(exit status \d+|signal: [a-z ]+)$", re.M)
_PRINTED = re.compile(r"^(panic|fatal error|fatal|error|err): |^goroutine \d+ \[", re.M | re.I)
_BAD_VERB = re.compile(r"%!\w?\([\w*\[]")  # fmt's mark for a wrong verb, as in %!d(string=a)
_RUNS = re.compile(r"^(%%(\s|$)|%main\b|%test\b|%exec\b|func main\()", re.M)
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_TEXT_TYPES = ("text/plain", "text/html", "text/markdown", "text/latex", "image/svg+xml")


def read(path: Path) -> Node:
    """Read a notebook, or say why it is not one."""
    try:
        notebook: Node = json.loads(path.read_text(encoding="utf-8-sig"))
        if notebook["nbformat"] != 4:
            raise ValueError(f"its format is {notebook['nbformat']!r}, and only 4 is read")
        for cell in notebook["cells"]:
            cell["source"] = joined(cell["source"])
            if cell["cell_type"] == "code":
                _errors(cell)  # reads the outputs
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"{shown(path)} is not a readable notebook: {error!r}") from error
    return notebook


def joined(text: str | list[str]) -> str:
    """Return text, which a notebook may store as a list of lines."""
    return text if isinstance(text, str) else "".join(text)


def error_text(output: Node) -> str:
    """Return the message of an error output. GoNB's traceback repeats it, with cell lines."""
    return "\n".join(output["traceback"]) or str(output["evalue"])


def code_cells(notebook: Node) -> Iterator[tuple[str, Node]]:
    """Yield each cell that has code, with words that let a reader find it."""
    cells = [c for c in notebook["cells"] if c["cell_type"] == "code" and c["source"].strip()]
    for number, cell in enumerate(cells, 1):
        lines = [line.strip() for line in cell["source"].splitlines()]
        first = next((line for line in lines if line not in ("", "%%")), "")
        yield f"cell [{number}] `{first[:60]}`", cell


def faults(notebook: Node) -> list[str]:
    """List what is wrong with an executed notebook."""
    found: list[str] = []
    for place, cell in code_cells(notebook):
        if cell.get("execution_count") is None:
            return [*found, f"{place} was not run"]
        found += [f"{place} {fault}" for fault in cell_faults(cell)]
        if _errors(cell) and RAISES not in _tags(cell):
            break  # the run stopped here
    return found


def saved_faults(notebook: Node) -> list[str]:
    """List what makes a notebook unfit to be read as saved."""
    found = faults(notebook)
    counts = [cell.get("execution_count") for _, cell in code_cells(notebook)]
    if not found and counts != list(range(1, len(counts) + 1)):
        found.append("was not run from top to bottom in a new kernel")
    machine = _machine_path()
    for number, cell in enumerate(notebook["cells"], 1):
        text = "\n".join([cell["source"], *map(_text, cell.get("outputs", []))])
        if match := machine.search(text):
            found.append(f"cell {number} from the top shows a path of one machine: {match[0]}")
    return found


def cell_faults(cell: Node) -> Iterator[str]:
    """Yield what is wrong with one executed cell."""
    tags, errors = _tags(cell), _errors(cell)
    stdout, stderr = _stream(cell, "stdout"), _stream(cell, "stderr")
    if RAISES in tags:
        if not errors:
            yield f"is tagged {RAISES} but did not fail"
    elif errors:
        yield f"failed:{_quote(stderr + ''.join(map(_text, errors)))}"
    elif _FAILED.search(stderr):
        yield f"ran a command that failed:{_quote(stderr)}"
    elif stderr.strip() and STDERR not in tags:
        yield f"wrote to standard error (tag it {STDERR} if it should):{_quote(stderr)}"
    elif _PRINTED.search(f"{stdout}\n{stderr}") and PRINTS_ERROR not in tags:
        yield f"printed an error (tag it {PRINTS_ERROR} if it should):{_quote(stdout + stderr)}"
    elif verb := _BAD_VERB.search("".join(map(_text, cell["outputs"]))):
        yield f"has a format that does not fit its arguments: {verb[0]}"
    elif _RUNS.search(cell["source"]) and not _shows(cell) and NO_OUTPUT not in tags:
        yield f"shows nothing (tag it {NO_OUTPUT} if it should not)"


def _tags(cell: Node) -> list[str]:
    return list(cell.get("metadata", {}).get("tags", []))


def _errors(cell: Node) -> list[Node]:
    return [output for output in cell["outputs"] if output["output_type"] == "error"]


def _stream(cell: Node, name: str) -> str:
    return "".join(joined(o["text"]) for o in cell["outputs"] if o.get("name") == name)


def _shows(cell: Node) -> bool:
    return any(
        _text(output).strip() or any(output.get("data", {}).values()) for output in cell["outputs"]
    )


def _text(output: Node) -> str:
    if output["output_type"] == "error":
        return error_text(output)
    data = output.get("data", {})
    return joined(output.get("text", "")) + "".join(joined(data.get(t, "")) for t in _TEXT_TYPES)


def _quote(text: str) -> str:
    lines = [line for line in _COLOUR.sub("", text).splitlines() if line.strip()]
    return "".join(f"\n      {line[:300]}" for line in lines[:25])


def _machine_path() -> re.Pattern[str]:
    folders = ["/home", "/Users", "/root", "/tmp", "/var/folders", "/private", str(PROJECT)]  # noqa: S108
    folders += [str(LAB), str(Path.home()), tempfile.gettempdir()]
    if PROJECT.parent != PROJECT.parent.parent:
        folders.append(str(PROJECT.parent))
    return re.compile(rf"(?<![\w.~/<-])({'|'.join(map(re.escape, folders))})/[\w.][\w./-]*")
