"""Training speed beside PyTorch, on one thread and two, and the cost of the constraint."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from measure import (
    CIFAR,
    CONFIGS,
    IMAGES,
    LABELS,
    Result,
    Row,
    in_turns,
    is_installed,
    rate,
    run,
    script,
    tool,
    typical_questions,
    versus,
)


def share_of_peak(samples_per_second: float) -> Row:
    np.save("square.npy", np.ones((1024, 1024), np.float32))
    peak = run("coding", "square.npy", "square.npy", "lasso", 1e9, 1)["floor_rate"] * 2 * 1024**2
    # Three products for each layer, but no gradient of the input.
    ours = samples_per_second * 2 * (2 * 784 * 1024 + 3 * (3 * 1024**2 + 1024 * 10))
    rates = f"{ours / 1e9:.0f} GFLOP/s", f"SGEMM: {peak / 1e9:.0f} GFLOP/s"
    return Row("MLP 4 x 1024, share of the SGEMM peak", *rates, ours / peak, 0.85)


@dataclass
class Network:
    name: str
    key: str
    target: float
    rounds: int
    steps: int  # in a timed run, with the first, which does not count
    constrained_steps: int

    def command(self, data: Path) -> list[object]:
        if self.key == "mlp":
            return ["-c", CONFIGS / "fashion-mlp.yaml", IMAGES, "--labels", LABELS]
        if self.key == "bidaf":
            # In the files' order, so that both sides see the same batches.
            order = "train={shuffle: false, validation: 0}"
            return ["-c", CONFIGS / "cnn-dailymail.yaml", "-s", order, *typical_questions(data)]
        config = "cifar-small.yaml" if self.key == "wrn-16-2" else "cifar10.yaml"
        return ["-c", CONFIGS / config, data / CIFAR]

    def train(self, data: Path, steps: int, threads: int = 1, tau: float = 1) -> Result:
        program = {"mlp": "ac-mlp-train", "bidaf": "ac-qa-train"}.get(self.key, "ac-cnn-train")
        settings = "-s", f"train.max_steps={steps}", "--tau", tau, "-o", os.devnull
        report = tool(program, *self.command(data), *settings, threads=threads)
        return report | {"rate": report["samples_per_second"]}

    def speed(self, data: Path) -> Iterator[Row]:
        sides = [partial(self.train, data, self.steps, threads) for threads in (1, 2)]
        if is_installed("torch"):
            sides.append(
                partial(script, "torch_training.py", self.key, data, "--steps", self.steps)
            )
        one, two, *peers = in_turns(self.rounds, *sides)
        for theirs in peers:
            yield versus(self.name, "PyTorch", one, theirs, self.target, "")
        if self.key == "mlp":
            yield share_of_peak(one["rate"])
        against = f"one thread: {rate(one['rate'])}"
        yield Row(
            f"{self.name} on two threads",
            rate(two["rate"]),
            against,
            two["rate"] / one["rate"],
            1.8,
        )

    def constraint(self, data: Path) -> Iterator[Row]:
        """The solver's own clock gives the cost, which is less than the noise between two runs."""
        if not self.constrained_steps:
            return
        free = self.train(data, self.constrained_steps, 2)
        coherence = max(matrix["coherence"] for matrix in free["matrices"])
        for share in 0.8, 0.4:
            bound = self.train(data, self.constrained_steps, 2, round(share * coherence, 3))
            tight = sum(matrix["tight_pairs"] for matrix in bound["matrices"])
            yield Row(
                f"{self.name}, tau at {share} of the free coherence {coherence:.2f}",
                rate(bound["rate"]),
                "the same steps without the solver",
                1 + bound["constraint_overhead"],
                1.03 if share == 0.8 else None,
                f"{self.constrained_steps} steps on two threads, {tight:,} tight pairs",
                f"{bound['megabytes']:.0f} / {free['megabytes']:.0f}",
                is_cost=True,
            )

    def stage(self, data: Path) -> Iterator[Row]:
        yield from self.speed(data)
        yield from self.constraint(data)


NETWORKS = [
    Network("MLP 4 x 1024", "mlp", 1.2, 5, 50, 2350),
    Network("WRN-16-2", "wrn-16-2", 1.3, 5, 7, 40),
    Network("WRN-28-10", "wrn-28-10", 1.5, 1, 2, 0),
    Network("BiDAF", "bidaf", 1.5, 3, 3, 8),
]
