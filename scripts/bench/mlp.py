"""Training speed of a 4 x 1024 MLP at batch 256 beside PyTorch, and the cost of the constraint.

Both train on Fashion-MNIST by the same rule on the same threads, in turns. Run it on an idle
machine, with the tools on PATH.
"""

import argparse
import gzip
import json
import os
import statistics
import subprocess
import time
from pathlib import Path

import numpy as np
import torch

CONFIG = Path(__file__).parents[2] / "configs" / "fashion-mlp.yaml"
IMAGES = Path("/usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz")
LABELS = IMAGES.with_name("train-labels-idx1-ubyte.gz")
BATCH = 256


def run_ours(threads: int, steps: int, tau: float) -> dict[str, float]:
    command = ["time", "-f", "%M", "ac-mlp-train", "-q", "--json", "-c", CONFIG, IMAGES]
    command += ["--labels", LABELS, "-o", os.devnull, "-j", threads, "--tau", tau]
    command += ["-s", f"train.max_steps={steps}"]
    done = subprocess.run([str(word) for word in command], capture_output=True, check=True)
    report = json.loads(done.stdout)
    return {
        "samples_per_second": report["samples_per_second"],
        "constraint_overhead": report["constraint_overhead"],
        "tight_pairs": sum(matrix["tight_pairs"] for matrix in report["matrices"]),
        "megabytes": int(done.stderr.split()[-1]) / 1000,
    }


def run_torch(images: torch.Tensor, labels: torch.Tensor, steps: int) -> float:
    layers: list[torch.nn.Module] = []
    for inputs in (784, 1024, 1024, 1024):
        layers += [torch.nn.Linear(inputs, 1024), torch.nn.ReLU(inplace=True)]
    model = torch.nn.Sequential(*layers, torch.nn.Linear(1024, 10))
    rule = torch.optim.SGD(model.parameters(), 0.05, momentum=0.9, weight_decay=1e-4, fused=True)
    warm_up, started = 3, 0.0
    for step in range(warm_up + steps):
        if step == warm_up:
            started = time.perf_counter()
        batch = torch.randint(len(labels), (BATCH,))
        rule.zero_grad()
        torch.nn.functional.cross_entropy(model(images[batch]), labels[batch]).backward()
        rule.step()
    return steps * BATCH / (time.perf_counter() - started)


def read_idx(path: Path, offset: int) -> torch.Tensor:
    return torch.tensor(np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8, offset=offset))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=3, help="turns of 40 steps beside PyTorch")
    parser.add_argument("--tau", type=float, nargs="*", default=[], help="also time these")
    parser.add_argument("--steps", type=int, default=470, help="for each tau")
    options = parser.parse_args()

    torch.set_num_threads(options.threads)
    images = read_idx(IMAGES, 16).reshape(-1, 784).float()
    images, labels = (images - images.mean()) / images.std(), read_idx(LABELS, 8).long()
    turns = [
        (run_ours(options.threads, 40, 1)["samples_per_second"], run_torch(images, labels, 40))
        for _ in range(options.rounds)
    ]
    if turns:
        ours, theirs = (round(statistics.median(side)) for side in zip(*turns, strict=True))
        ratio = round(statistics.median(a / b for a, b in turns), 2)
        print(json.dumps({"ours": ours, f"torch {torch.__version__}": theirs, "ratio": ratio}))
    for tau in options.tau:
        print(json.dumps({"tau": tau} | run_ours(options.threads, options.steps, tau)), flush=True)


if __name__ == "__main__":
    main()
