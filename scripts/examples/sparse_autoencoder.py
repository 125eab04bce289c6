"""Trains a top-k sparse autoencoder with a capped decoder on the activations of a GPT-2 model.

Each run prints a line of JSON.
"""

import argparse
import json
from pathlib import Path

import torch
from text_windows import common_options, read_windows
from top_k_autoencoder import TopKAutoencoder
from torch import Tensor, nn
from transformers import GPT2Model

from aclsm.torch import AngularConstraint

CLOSE_COSINE = 0.5


def activations(name: str, blocks: int, windows: Tensor) -> Tensor:
    """The residual stream after some blocks, with a row for each token."""
    model = GPT2Model.from_pretrained(name).to(windows.device).requires_grad_(False)
    model.h = model.h[:blocks]
    model.ln_f = nn.Identity()
    states = [model(batch, use_cache=False).last_hidden_state for batch in windows.split(8)]
    # The vector of a window's first token is far longer than the others, and would rule the loss.
    return torch.cat([state[:, 1:].flatten(0, 1) for state in states])


def train(
    model: TopKAutoencoder, cap: AngularConstraint, vectors: Tensor, options: argparse.Namespace
) -> None:
    optimizer = torch.optim.Adam(model.parameters(), options.lr, fused=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, options.steps)
    cap.attach(optimizer)
    for _ in range(options.steps):
        model.loss(vectors[torch.randint(len(vectors), (options.batch,))]).backward()
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        model.normalize_decoder()
    cap.finish()


def scores(model: TopKAutoencoder, vectors: Tensor) -> dict[str, float]:
    model.requires_grad_(False)
    error = sum((model(batch) - batch).square().sum() for batch in vectors.split(1024))
    nearest = (model.decoder @ model.decoder.T).fill_diagonal_(0).abs().amax(1)
    return {
        "unexplained_variance": float(error / (vectors - vectors.mean(0)).square().sum()),
        "largest_cosine": float(nearest.max()),
        "features_with_a_close_neighbour": int((nearest > CLOSE_COSINE).sum()),
    }


def main() -> None:
    parser = common_options(__doc__)
    parser.add_argument("--tau", type=float, nargs="+", default=[1, 0.3, 0.15], help="1 is no cap")
    parser.add_argument("--blocks", type=int, default=3, help="that come before the activations")
    parser.add_argument("--features", type=int, default=3072, help="rows of the decoder")
    parser.add_argument("--k", type=int, default=32, help="features that a vector may use")
    parser.add_argument("--steps", type=int, default=300, help="of the optimizer")
    parser.add_argument("--batch", type=int, default=1024, help="vectors in a step")
    parser.add_argument("--lr", type=float, default=1e-3, help="the first learning rate")
    parser.add_argument("--train-windows", type=int, default=512, help="of text to train on")
    parser.add_argument("--test-windows", type=int, default=64, help="how many are scored")
    parser.add_argument("--output", type=Path, help="a folder for the weights of each run")
    options = parser.parse_args()

    def vectors_of(path: Path, count: int) -> Tensor:
        windows = read_windows(path, options.model, count).to(options.device)
        return activations(options.model, options.blocks, windows)

    vectors = vectors_of(options.train, options.train_windows)
    mean = vectors.mean(0)
    scale = vectors.var(0).mean().sqrt()
    vectors = (vectors - mean) / scale
    held_out = (vectors_of(options.test, options.test_windows) - mean) / scale

    for seed in options.seeds:
        for tau in options.tau:
            torch.manual_seed(seed)
            model = TopKAutoencoder(len(mean), options.features, options.k).to(options.device)
            cap = AngularConstraint(model, tau, include="decoder", every=options.every)
            train(model, cap, vectors, options)
            print(json.dumps({"tau": tau, "seed": seed} | scores(model, held_out)), flush=True)
            if options.output:
                options.output.mkdir(parents=True, exist_ok=True)
                state = {"model": model.state_dict(), "mean": mean, "scale": scale}
                torch.save(state, options.output / f"tau-{tau:g}-seed-{seed}.pt")


if __name__ == "__main__":
    main()
