"""Times a warm cell against an empty one in a real kernel."""

from __future__ import annotations

import json
import re
import statistics
import subprocess
import time
from dataclasses import asdict, dataclass
from typing import Any

import nbformat

from . import check, execute
from .layout import NOTEBOOKS, PROJECT, InputError, LabError

_MAIN = re.compile(r"^%%[ \t]*$", re.M)


@dataclass(frozen=True)
class Timing:
    """Median seconds from sending a cell to its last output."""

    empty: float
    cell: float
    repeat: int

    def as_json(self) -> str:
        """Return the fields and their ratio as a JSON object."""
        return json.dumps({**asdict(self), "ratio": self.cell / self.empty})

    def __str__(self) -> str:
        return (
            f"empty cell {self.empty:.2f} s, this cell {self.cell:.2f} s, "
            f"ratio {self.cell / self.empty:.2f} (medians of {self.repeat})"
        )


def compare(source: str, repeat: int) -> Timing:
    """Run an empty cell and source by turns, after one run of each that is not timed.

    Each has its own kernel, since a kernel compiles earlier declarations into later cells.
    """
    if not _MAIN.search(source):
        raise InputError("the cell needs a line with only %%, before the code to run")
    folder = NOTEBOOKS if NOTEBOOKS.is_dir() else PROJECT
    bare, full = (execute.client(nbformat.v4.new_notebook(), folder, 900) for _ in range(2))
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with bare.setup_kernel(**quiet), full.setup_kernel(**quiet):
        pairs = [(_seconds(bare, "%%\n"), _seconds(full, source)) for _ in range(repeat + 1)]
    empty, cell = map(statistics.median, zip(*pairs[1:]))
    return Timing(empty, cell, repeat)


def _seconds(client: Any, source: str) -> float:
    """Time source after a small edit, so that Go's cache cannot skip compiling and linking it."""
    edited = _MAIN.sub(f'%%\nif len(os.Args) > 99 {{ print("{time.time_ns()}") }}', source, count=1)
    cell = nbformat.v4.new_code_cell(edited, metadata={"tags": [check.NO_OUTPUT]})
    client.nb.cells = [cell]
    client.allow_errors = True
    start = time.perf_counter()
    client.execute_cell(cell, 0)
    seconds = time.perf_counter() - start
    for fault in check.cell_faults(cell):
        raise LabError(f"the cell {fault}")
    return seconds
