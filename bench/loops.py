"""Times basis fitting beside scikit-learn, and the ED50 bootstrap beside SciPy.

Each fit runs three times on the same synthetic data, and its best time counts.
Both sides get one thread and are judged on CPU time, which a busy machine
disturbs least.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import curve_fit
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from threadpoolctl import threadpool_limits

Result = dict[str, float]

ROWS, COLUMNS = 50_000, 1_536
DOSES = [20, 50, 80, 120, 160, 200, 300, 400]
TRIALS, DRAWS, REPEATS = 40, 1_000, 3


def embeddings() -> Any:
    """Unit vectors about 150 overlapping topics, with a slowly falling spectrum."""
    rng = np.random.default_rng(0)
    scale = (np.arange(1, COLUMNS + 1) ** -0.5).astype(np.float32)
    topics = rng.standard_normal((150, COLUMNS), dtype=np.float32) * scale
    x = rng.standard_normal((ROWS, COLUMNS), dtype=np.float32) * scale
    x += topics[rng.integers(len(topics), size=ROWS)] + 0.05
    return x / np.linalg.norm(x, axis=1, keepdims=True)


def logistic(dose: Any, bottom: float, top: float, slope: float, midpoint: float) -> Any:
    """The four-parameter logistic."""
    return bottom + (top - bottom) / (1 + (midpoint / dose) ** slope)


def events(families: int) -> Any:
    """Counts by family and dose, from curves whose midpoints differ."""
    rng = np.random.default_rng(families)
    midpoints = 100 * np.exp(0.5 * rng.standard_normal(families))
    return rng.binomial(TRIALS, [logistic(np.array(DOSES), 0.1, 0.9, 2, m) for m in midpoints])


def sklearn_basis(x: Any) -> Result:
    """PCA to 10 dimensions, then the best of 10 k-means starts with 12 clusters."""
    pca = PCA(10, random_state=0)
    kmeans = KMeans(12, n_init=10, random_state=0).fit(pca.fit_transform(x))
    return {"inertia": kmeans.inertia_, "variance": pca.explained_variance_.sum()}


def scipy_bootstrap(counts: Any) -> Result:
    """Resample families and refit, from one start, with the paper's bounds."""
    rng = np.random.default_rng(0)
    bounds = ([0, 0, 0.1, 1], [1, 1, 20, 10_000])
    midpoints = []
    for _ in range(DRAWS):
        rates = counts[rng.integers(len(counts), size=len(counts))].mean(axis=0) / TRIALS
        start = [rates.min(), rates.max(), 1, np.median(DOSES)]
        fitted, _ = curve_fit(logistic, DOSES, rates, start, bounds=bounds, maxfev=10_000)
        midpoints.append(fitted[3])
    return {"median": float(np.median(midpoints))}


def peer(fit: Callable[[Any], Result], data: Any) -> Result:
    """Time one fit in this process."""
    with threadpool_limits(1):
        start = time.process_time()
        return {**fit(data), "cpu": time.process_time() - start}


def ours(command: list[str]) -> Result:
    """Time one fit in the Go command."""
    env = {**os.environ, "GOMAXPROCS": "1"}
    result: Result = json.loads(subprocess.check_output(command, env=env))
    return result


def race(
    name: str, command: list[str], fit: Callable[[Any], Result], data: Any
) -> tuple[Result, Result]:
    """Print both times, and return the best results: ours, then the peer's."""
    go = min((ours(command) for _ in range(REPEATS)), key=itemgetter("cpu"))
    python = min((peer(fit, data) for _ in range(REPEATS)), key=itemgetter("cpu"))
    print(f"{name}\n  Go {go['cpu']:.3f} s, peer {python['cpu']:.3f} s", flush=True)
    return go, python


def judge(what: str, value: float, low: float, high: float) -> bool:
    """Print a figure against its target."""
    met = bool(low <= value <= high)
    print(f"  {what}: {value:.4g} (target {low:g} to {high:g}: {'met' if met else 'MISSED'})")
    return met


def main(folder: Path) -> bool:
    """Run both races, and report whether every target is met."""
    program = str(folder / "loops")
    subprocess.run(["go", "build", "-o", program, "./bench/loops"], check=True)
    x, path = embeddings(), folder / "x.npy"
    np.save(path, x)
    name = f"Basis of {ROWS:,} x {COLUMNS:,} synthetic embeddings, beside scikit-learn"
    go, python = race(name, [program, "basis", str(path)], sklearn_basis, x)
    met = [
        judge("Go's CPU time over the peer's", go["cpu"] / python["cpu"], 0, 3),
        judge("inertia over the peer's", go["inertia"] / python["inertia"], 0.99, 1.01),
        judge("variance kept over the peer's", go["variance"] / python["variance"], 0.99, 1.01),
    ]
    for families in (5, 20):
        counts, path = events(families), folder / "counts.json"
        rows = [
            {"dose": dose, "n": TRIALS, "events": int(k), "family": str(family)}
            for family, row in enumerate(counts)
            for dose, k in zip(DOSES, row)
        ]
        path.write_text(json.dumps(rows))
        name = f"{DRAWS:,}-draw bootstrap of {families} synthetic families, beside curve_fit"
        go, python = race(name, [program, "ed50", str(path)], scipy_bootstrap, counts)
        met += [
            judge("the peer's CPU time over Go's", python["cpu"] / go["cpu"], 20, float("inf")),
            judge("median midpoint over the peer's", go["median"] / python["median"], 0.95, 1.05),
        ]
    return all(met)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if main(Path(scratch)) else 1)
