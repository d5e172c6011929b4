"""Times a warm cell against an empty one in a real kernel."""

from __future__ import annotations

import json
import re
import statistics
import time
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from subprocess import DEVNULL
from typing import Any

import nbformat

from . import check, execute, kernel
from .layout import NOTEBOOKS, PROJECT, InputError, LabError

_MAIN = re.compile(r"^%%[ \t]*$", re.M)


@dataclass(frozen=True)
class Timing:
    """Median seconds from sending a cell to its last output."""

    cell: float
    empty: float  # in the lab's kernel
    empty_plain: float  # in GoNB without the lab's tuning
    repeat: int

    def as_json(self) -> str:
        """Return the fields and the cell's ratio to each empty one, as a JSON object."""
        ratios = {"ratio": self.cell / self.empty, "ratio_plain": self.cell / self.empty_plain}
        return json.dumps({**asdict(self), **ratios})

    def __str__(self) -> str:
        rows = {"empty, in the lab's kernel": self.empty, "empty, in plain GoNB": self.empty_plain}
        lines = [f"{'this cell':27} {self.cell:.2f} s  (medians of {self.repeat})"]
        for name, seconds in rows.items():
            lines.append(f"{name:27} {seconds:.2f} s  ratio {self.cell / seconds:.2f}")
        return "\n".join(lines)


def compare(source: str, repeat: int) -> Timing:
    """Run source and the empty cells by turns, after one run of each that is not timed.

    Each has its own kernel, since a kernel compiles earlier declarations into later cells.
    """
    if not _MAIN.search(source):
        raise InputError("the cell needs a line with only %%, before the code to run")
    folder = NOTEBOOKS if NOTEBOOKS.is_dir() else PROJECT
    with ExitStack() as kernels:
        cases = []
        for name, code in ((kernel.NAME, source), (kernel.NAME, "%%"), (kernel.PLAIN, "%%")):
            client = execute.client(nbformat.v4.new_notebook(), folder, 900, name)
            kernels.enter_context(client.setup_kernel(stdout=DEVNULL, stderr=DEVNULL))
            cases.append((client, code))
        rounds = [[_seconds(*case) for case in cases] for _ in range(repeat + 1)]
    cell, empty, empty_plain = map(statistics.median, zip(*rounds[1:]))
    return Timing(cell, empty, empty_plain, repeat)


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
