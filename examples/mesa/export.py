"""Runs a small Mesa opinion model and exports it as the tidy tables that agentdyn reads.

    pip install mesa networkx
    python export.py FOLDER

The agents follow a rule, so the data is synthetic. To export a model of your own, keep
`export` and replace the two classes.
"""

from __future__ import annotations

import math
import random
import sys
from pathlib import Path

import mesa
import networkx as nx
import pandas as pd

QUESTIONS, REPLICAS, AGENTS, ROUNDS = 24, 6, 24, 6


class Citizen(mesa.Agent):  # type: ignore[misc]
    """Weighs its own lean against its neighbours' opinions."""

    def __init__(self, model: Town, node: int, lean: float) -> None:
        super().__init__(model)
        self.node, self.lean = node, lean
        self.opinion = self.choice = self.draw(lean)

    def draw(self, logit: float) -> int:
        """Return +1 with the logistic probability, and otherwise -1."""
        return 1 if self.random.random() < 1 / (1 + math.exp(-logit)) else -1

    def decide(self) -> None:
        """Choose the next opinion, without showing it yet."""
        heard = sum(self.model.citizens[j].opinion for j in self.model.graph[self.node])
        self.choice = self.draw(self.lean + 0.8 * self.opinion + 0.4 * heard)

    def advance(self) -> None:
        """Show the chosen opinion."""
        self.opinion = self.choice


class Town(mesa.Model):  # type: ignore[misc]
    """Citizens on a graph, who all update together."""

    def __init__(self, graph: nx.Graph, leans: list[float], seed: int) -> None:
        super().__init__(rng=seed)
        self.graph = graph
        self.citizens = [Citizen(self, node, lean) for node, lean in enumerate(leans)]
        self.collector = mesa.DataCollector(agent_reporters={"agent": "node", "opinion": "opinion"})
        self.collector.collect(self)

    def step(self) -> None:
        """Do one round."""
        self.agents.do("decide")
        self.agents.do("advance")
        self.collector.collect(self)


def export(folder: Path) -> None:
    """Write town.csv.gz, a row per agent and round, and its edge list."""
    graph, rng, tables = nx.watts_strogatz_graph(AGENTS, 4, 0.2, seed=1), random.Random(1), []
    for question in range(QUESTIONS):
        common = rng.gauss(0, 0.6)
        leans = [rng.gauss(common, 0.8) for _ in range(AGENTS)]
        for replica in range(REPLICAS):
            town = Town(graph, leans, seed=question * REPLICAS + replica)
            for _ in range(ROUNDS):
                town.step()
            table = town.collector.get_agent_vars_dataframe().reset_index()
            tables.append(table.assign(episode=f"q{question}r{replica}", question=f"q{question}"))
    opinions = pd.concat(tables).rename(columns={"Step": "round"})
    opinions = opinions[["episode", "question", "round", "agent", "opinion"]]
    opinions = opinions.assign(model="town", provenance="synthetic data: a Mesa opinion model")
    opinions.to_csv(folder / "town.csv.gz", index=False, compression={"method": "gzip", "mtime": 0})
    edges = nx.to_pandas_edgelist(graph, source="from", target="to")[["from", "to"]]
    edges.assign(sign=1, directed=False).to_csv(folder / "town.edges.csv", index=False)


if __name__ == "__main__":
    export(Path(sys.argv[1] if len(sys.argv) > 1 else "."))
