"""Executes notebooks in the private kernel, and saves them tidily."""

from __future__ import annotations

import logging
import os
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

from . import check, kernel
from .check import Node
from .layout import InputError, say, shown


@dataclass(frozen=True)
class Run:
    """A notebook with fresh outputs, and what went wrong in it."""

    path: Path
    notebook: Node
    faults: list[str]


def client(notebook: Node, folder: Path, timeout: int, name: str = kernel.NAME) -> Any:
    """Return a client whose kernel will start in folder."""
    quiet = logging.getLogger("labkit.kernel")
    quiet.disabled = True
    return NotebookClient(
        nbformat.from_dict(notebook),
        kernel_name=name,
        timeout=timeout,
        startup_timeout=300,
        record_timing=False,
        extra_arguments=["--raw_error"],
        resources={"metadata": {"path": str(folder)}},
        log=quiet,
    )


def execute_all(paths: Sequence[Path], jobs: int, timeout: int) -> Iterator[Run]:
    """Run notebooks, jobs at a time, and yield them in order. No kernel outlives this."""
    runners = [client(_cleared(path), path.parent, timeout) for path in paths]
    pool = ThreadPoolExecutor(jobs)
    try:
        yield from pool.map(_execute, paths, runners)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for runner in runners:
            _interrupt(runner)
        pool.shutdown()


def _execute(path: Path, runner: Any) -> Run:
    """Run one notebook from top to bottom, stopping at a cell that fails."""
    start = time.monotonic()
    stopped = []
    try:
        runner.execute(stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    except CellExecutionError as error:
        stopped = check.faults(runner.nb) or [f"failed: {error}"]
    except (CellTimeoutError, DeadKernelError, RuntimeError) as error:
        stopped = [f"did not finish: {error}"]
    faults = stopped or check.faults(runner.nb)
    cells = len(list(check.code_cells(runner.nb)))
    line = f"{shown(path)} ({cells} cells, {time.monotonic() - start:.0f} s)"
    say("\n    ".join([f"{'FAIL' if faults else 'ok  '} {line}", *faults]))
    return Run(path, _tidy(runner.nb), faults)


def _interrupt(runner: Any) -> None:
    """From another thread, stop the cell that is running and refuse the next."""

    def refuse(**_: object) -> None:
        raise RuntimeError("interrupted")

    runner.on_cell_start = refuse
    with suppress(AttributeError, TypeError, ProcessLookupError):  # it has no kernel now
        os.kill(runner.km.provisioner.pid, signal.SIGINT)


def save(run: Run) -> None:
    """Replace the notebook's file with the run, in one step."""
    draft = run.path.with_name(f".{run.path.name}.{os.getpid()}")
    draft.write_text(nbformat.writes(run.notebook) + "\n", encoding="utf-8")
    draft.replace(run.path)


def _cleared(path: Path) -> Node:
    """Read a notebook and drop its outputs, so that a stale one cannot pass for new."""
    notebook = check.read(path)
    notebook["nbformat_minor"] = 5
    for number, cell in enumerate(notebook["cells"], 1):
        cell.setdefault("id", f"cell-{number}")
        if cell.get("cell_type") == "code":
            cell.update(outputs=[], execution_count=None)
    try:
        nbformat.validate(nbformat.from_dict(notebook))
    except nbformat.ValidationError as error:
        raise InputError(f"{shown(path)} is not a valid notebook: {error.message}") from error
    return notebook


def _tidy(notebook: Any) -> Any:
    """Drop what differs between equal runs: times, versions and how streams were chunked."""
    notebook.metadata.kernelspec = nbformat.from_dict(
        {"display_name": kernel.DISPLAY_NAME, "language": "go", "name": kernel.NAME}
    )
    notebook.metadata.language_info = nbformat.from_dict(
        {"file_extension": ".go", "mimetype": "text/x-go", "name": "go"}
    )
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        for name in ("execution", "collapsed", "scrolled", "trusted"):
            cell.metadata.pop(name, None)
        if cell.cell_type == "code":
            cell.outputs = _merged(cell.outputs)
    return notebook


def _merged(outputs: list[Node]) -> list[Node]:
    merged: list[Node] = []
    for output in outputs:
        if merged and "name" in output and merged[-1].get("name") == output["name"]:
            merged[-1]["text"] += output["text"]
        else:
            merged.append(output)
    return merged
