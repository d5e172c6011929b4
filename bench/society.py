"""Times `agentdyn society` beside its NumPy peer, and checks that the two agree.

Times are wall-clock for the whole process, and memory is its peak resident size.
Only a disagreement fails the run: a slow machine is not a fault.
"""

from __future__ import annotations

import argparse
import csv
import json
import math
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
AGENTDYN = ROOT / "bin" / "agentdyn"
STAGES = ("load", "fits", "rollouts", "scores")
DRAWS = 200

# The Monte Carlo scores may differ by this much at 1,000 draws.
NOISE = {"mae": 0.01, "w1": 0.015, "abs_mae": 0.01, "fair_mse": 0.015, "fair_crps": 0.01}


@dataclass(frozen=True)
class Run:
    """One finished process."""

    seconds: float
    megabytes: float
    stages: dict[str, float]


def measure(command: list[str | Path], output: Path) -> Run:
    """Run a command, with its standard output going to a file."""
    # Some machines pin OpenBLAS to an old kernel, which would flatter us.
    env = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}
    with output.open("wb") as out, tempfile.TemporaryFile("w+") as log:
        began = time.perf_counter()
        process = subprocess.Popen(command, stdout=out, stderr=log, env=env)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        messages = log.read()
    if process.returncode:
        sys.exit(f"{command} failed:\n{messages}")
    stages = re.findall(r"(load|fits|rollouts|scores|contrasts) (\d+\.\d+)", messages)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(seconds, peak / 1e6, {name: float(value) for name, value in stages})


def median(command: list[str | Path], output: Path, repeat: int) -> Run:
    """Return the run of median time."""
    runs = sorted((measure(command, output) for _ in range(repeat)), key=lambda run: run.seconds)
    return runs[len(runs) // 2]


def read_scores(path: Path) -> dict[tuple[str, ...], dict[str, str]]:
    """Index a table of scores by cell, setting and policy."""
    with path.open(newline="") as f:
        return {(r["model"], r["mode"], r["setting"], r["policy"]): r for r in csv.DictReader(f)}


def check_agreement(peer: Path, ours: Path) -> None:
    """Exit unless every score of the peer is matched."""
    expected, found = read_scores(peer), read_scores(ours)
    tolerances = {name: limit * math.sqrt(1000 / DRAWS) for name, limit in NOISE.items()}
    tolerances.update({"lambda": 0, "log_loss": 1e-6})
    worst = dict.fromkeys(tolerances, 0.0)
    for key, row in expected.items():
        for name, tolerance in tolerances.items():
            gap = abs(float(row[name] or 0) - float(found[key][name] or 0))
            if not gap <= (1e-9 if key[3] == "persistence" else tolerance):
                sys.exit(f"{key}: {name} is {found[key][name]}, and the peer's is {row[name]}")
            worst[name] = max(worst[name], gap)
    gaps = ", ".join(f"{name} {gap:.2g}" for name, gap in worst.items())
    print(f"All {len(expected)} rows agree. Largest gaps: {gaps}.")


def show(name: str, first: float, second: float, unit: str = "s") -> None:
    """Print two figures and the ratio of the first to the second."""
    print(f"  {name:22} {first:9.3f} {second:9.3f} {unit:3} {first / second:7.1f}x", flush=True)


@dataclass(frozen=True)
class Bench:
    """The benchmarks, and the folder that they work in."""

    shared: Path
    work: Path
    repeat: int

    def episodes(self, times: int) -> Path:
        """Return the synthetic timing file, making it on first use."""
        path = self.work / f"episodes-{times}.json"
        if not path.exists():
            excerpt = self.shared / "reference/societies/llama_subjective.json.gz"
            script = self.shared / "baseline/fullsize.py"
            measure([sys.executable, script, excerpt, "--times", str(times)], path)
        return path

    def study(self, times: int) -> Run:
        """Time our study, with no result cache."""
        command: list[str | Path] = [AGENTDYN, "society", "study", self.episodes(times)]
        command += ["--out", self.work / f"study-{times}", "--draws", str(DRAWS)]
        command += ["--no-report", "--no-cache", "--timings"]
        return median(command, self.work / "output", self.repeat)

    def peer(self) -> None:
        """Compare with the peer, stage by stage."""
        scores, script = self.work / "peer.csv", self.shared / "baseline/society.py"
        peer = measure([sys.executable, script, self.episodes(1), "--draws", str(DRAWS)], scores)
        ours = self.study(1)
        check_agreement(scores, self.work / "study-1/scores.csv")
        print("The study on 9,600 synthetic episodes: the peer, then agentdyn")
        for stage in STAGES:
            show(stage, peer.stages[stage], ours.stages[stage])
        print(f"  {'contrasts':22} {'none':>9} {ours.stages['contrasts']:9.3f} s")
        show("whole process", peer.seconds, ours.seconds)
        show("peak memory", peer.megabytes, ours.megabytes, "MB")

    def episodes_scaling(self) -> None:
        """Run ten times the episodes."""
        large, small = self.study(10), self.study(1)
        print("96,000 episodes, then 9,600")
        show("whole process", large.seconds, small.seconds)
        show("peak memory", large.megabytes, small.megabytes, "MB")

    def agents_scaling(self) -> None:
        """Simulate ten times the agents, from a saved fit so that fitting hides nothing."""
        self.study(1)
        for policy in ("graph", "history2"):
            command: list[str | Path] = [AGENTDYN, "society", "simulate", "--policy", policy]
            command += ["--fit", self.work / "study-1/fits.json", "--rounds", "100", "--draws", "8"]
            large, small = (
                median([*command, "--agents", agents], self.work / "output", self.repeat)
                for agents in ("1000000", "100000")
            )
            print(f"{policy} for 100 rounds and 8 draws: 1,000,000 agents, then 100,000")
            show("whole process", large.seconds, small.seconds)
            show("peak memory", large.megabytes, small.megabytes, "MB")

    def cell(self, python: str) -> None:
        """Time a cell that reopens twenty splits of the study and plots them."""
        env = {"AGENTDYN_DATA": str(self.episodes(1)), "AGENTDYN_CACHE": str(self.work / "cache")}
        command = [python, "scripts/lab.py", "time", "bench/society_cell.txt", "--json"]
        output = subprocess.check_output(command, cwd=ROOT, env={**os.environ, **env}, text=True)
        timing = json.loads(output.splitlines()[-1])
        print("A warm cell that reopens and plots the study, then an empty cell")
        show("in plain GoNB", timing["cell"], timing["empty_plain"])
        show("in the lab's kernel", timing["cell"], timing["empty"])


def main() -> None:
    """Run the chosen benchmarks."""
    parts = ["peer", "episodes", "agents", "cell"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, required=True, help="holds baseline/, reference/")
    parser.add_argument("--lab-python", default="python3", help="the Python that runs the lab")
    parser.add_argument("--repeat", type=int, default=5, help="runs of each agentdyn command")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    args = parser.parse_args()
    if not (args.shared / "baseline/society.py").exists():
        sys.exit(f"the peer is not in {args.shared}/baseline; see docs/performance.md")
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(args.shared.resolve(), Path(work), args.repeat)
        actions: dict[str, Callable[[], None]] = {
            "peer": bench.peer,
            "episodes": bench.episodes_scaling,
            "agents": bench.agents_scaling,
            "cell": lambda: bench.cell(args.lab_python),
        }
        for part in args.only:
            actions[part]()


if __name__ == "__main__":
    main()
