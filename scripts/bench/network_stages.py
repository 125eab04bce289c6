"""Training speed beside PyTorch, on two threads, and under the cap."""

import json
import os
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from measure import (
    CIFAR,
    CONFIGS,
    FASHION,
    IMAGES,
    LABELS,
    Result,
    Row,
    Stage,
    Topic,
    in_turns,
    is_installed,
    rate,
    script,
    tool,
    typical_questions,
    versus,
)


@dataclass
class Network:
    name: str
    key: str
    batch: int
    rounds: int
    steps: int  # in a timed run, with the first, which does not count

    def command(self, data: Path) -> list[object]:
        if self.key == "mlp":
            return ["-c", CONFIGS / "fashion-mlp.yaml", IMAGES, "--labels", LABELS]
        if self.key == "bidaf":
            # In the files' order, so that both sides see the same batches.
            order = "train={shuffle: false, validation: 0}"
            return ["-c", CONFIGS / "cnn-dailymail.yaml", "-s", order, *typical_questions(data)]
        config = "cifar-small.yaml" if self.key == "wrn-16-2" else "cifar10.yaml"
        return ["-c", CONFIGS / config, data / CIFAR]

    def train(
        self, data: Path, steps: int, threads: int = 1, tau: float = 1, more: Sequence[object] = ()
    ) -> Result:
        program = {"mlp": "ac-mlp-train", "bidaf": "ac-qa-train"}.get(self.key, "ac-cnn-train")
        length = f"train={{max_steps: {steps}, batch: {self.batch}}}"
        settings = "-s", length, "--tau", tau, "-o", os.devnull, *more
        report = tool(program, *self.command(data), *settings, threads=threads)
        return report | {"rate": report["samples_per_second"]}

    def speed(self, data: Path) -> Iterator[Row]:
        if is_installed("torch"):
            options = "--steps", self.steps, "--batch", self.batch
            ours, theirs = in_turns(
                self.rounds,
                partial(self.train, data, self.steps),
                partial(script, "torch_training.py", self.key, data, *options),
            )
            yield versus(self.name, "PyTorch", ours, theirs, f"batches of {self.batch}")

    def threads(self, data: Path) -> Iterator[Row]:
        sides = (partial(self.train, data, self.steps, threads) for threads in (1, 2))
        one, two = in_turns(self.rounds, *sides)
        against = f"one thread: {rate(one['rate'])}"
        yield Row(self.name, rate(two["rate"]), against, two["rate"] / one["rate"])

    def free_coherence(self, data: Path, steps: int) -> float:
        file = Path(f"{self.key}-{steps}-free.json")
        if not file.exists():
            file.write_text(json.dumps(self.train(data, steps, 2)["matrices"]))
        return float(max(matrix["coherence"] for matrix in json.loads(file.read_text())))

    def cap(self, steps: int, shares: list[float], data: Path) -> Iterator[Row]:
        """The cost is less than the noise between two runs, so the solver's own clock gives it.

        That clock includes the final projection.
        """
        coherence = self.free_coherence(data, steps)
        for share in shares:
            tau = round(share * coherence, 3)
            bound = self.train(data, steps, tau=tau)
            tight = sum(matrix["tight_pairs"] for matrix in bound["matrices"])
            yield Row(
                f"{self.name}, {steps:,} steps at {share} of the free coherence",
                rate(bound["rate"]),
                "the same steps without the solver",
                1 + bound["constraint_overhead"],
                f"tau {tau}, {tight:,} tight pairs",
                f"{bound['megabytes']:.0f}",
                is_cost=True,
            )


def admm(data: Path) -> Iterator[Row]:
    if not Path("frames.acs").exists():
        speaker = data / "arctic" / "slt"
        tool("ac-fbank", speaker / "flac", "--labels", speaker / "lab", "-o", "frames.acs")

    def train(solver: str, tau: float) -> Result:
        settings = "-s", "train.max_steps=100", "-s", f"diversity.solver={solver}", "--tau", tau
        config = "-c", CONFIGS / "timit.yaml", "-s", "decode.map=null"
        return tool("ac-mlp-train", *config, *settings, "frames.acs", "-o", os.devnull)

    ours, plain = in_turns(2, partial(train, "admm", 0.15), partial(train, "dual", 1))
    yield Row(
        "The paper's ADMM in its TIMIT network, first 100 steps",
        rate(ours["samples_per_second"]),
        f"plain steps: {rate(plain['samples_per_second'])}",
        plain["samples_per_second"] / ours["samples_per_second"],
        "tau 0.15, on ARCTIC",
        f"{ours['megabytes']:.0f} / {plain['megabytes']:.0f}",
        is_cost=True,
    )


MLP = Network("MLP 4 x 1024", "mlp", 256, 3, 20)
SMALL_RESNET = Network("WRN-16-2", "wrn-16-2", 128, 1, 7)
LARGE_RESNET = Network("WRN-28-10", "wrn-28-10", 32, 1, 2)
READER = Network("BiDAF", "bidaf", 48, 1, 2)


def turn_intervals(data: Path) -> Iterator[Row]:
    """The default interval against a turn on every step, from the same seeds, under a tight cap."""
    steps, seeds = 235, range(6, 11)
    tau = round(0.4 * MLP.free_coherence(data, steps), 3)
    test = ["--test", FASHION / "t10k-images-idx3-ubyte.gz"]
    test += ["--test-labels", FASHION / "t10k-labels-idx1-ubyte.gz"]

    def train(seed: int, every: str) -> Result:
        settings = "-s", f"seed={seed}", "-s", f"diversity.every={every}"
        return MLP.train(data, steps, tau=tau, more=[*settings, *test])

    pairs = [(train(seed, "null"), train(seed, "1")) for seed in seeds]
    gains = [100 * (ours["test"]["accuracy"] - each["test"]["accuracy"]) for ours, each in pairs]
    error = statistics.stdev(gains) / len(gains) ** 0.5
    accuracies = [100 * ours["test"]["accuracy"] for ours, _ in pairs]
    ours, each = (
        statistics.median(run["constraint_overhead"] for run in side)
        for side in zip(*pairs, strict=True)
    )
    yield Row(
        f"{MLP.name}, {steps} steps at 0.4 of the free coherence, five seeds",
        f"adds {ours:.1%}",
        f"a turn on every step: adds {each:.1%}",
        (1 + each) / (1 + ours),
        f"test accuracy {min(accuracies):.2f} to {max(accuracies):.2f}%; "
        f"paired difference {statistics.mean(gains):+.2f} points, "
        f"standard error {error:.2f}",
    )


def network_threads(data: Path) -> Iterator[Row]:
    for network in MLP, SMALL_RESNET, READER:
        yield from network.threads(data)


STAGES = [
    Stage("mlp", MLP.speed, Topic.NETWORKS, with_avx2=True),
    *(Stage(n.key, n.speed, Topic.NETWORKS) for n in (SMALL_RESNET, LARGE_RESNET, READER)),
    Stage("network-threads", network_threads, Topic.THREADS),
    Stage("mlp-cap", partial(MLP.cap, 235, [0.8, 0.4]), Topic.CAP, with_avx2=True),
    Stage(
        "mlp-cap-long",
        partial(MLP.cap, 2350, [0.8, 0.4]),
        Topic.CAP,
        with_avx2=True,
        is_optional=True,
    ),
    Stage("mlp-cap-interval", turn_intervals, Topic.CAP, is_optional=True),
    Stage("wrn-cap", partial(SMALL_RESNET.cap, 12, [0.4]), Topic.CAP),
    Stage("admm", admm, Topic.CAP, with_avx2=True),
]
