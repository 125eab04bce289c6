"""Fine-tunes a language model under a cap, and prints its perplexity as lines of JSON."""

import argparse
import json
import math
from pathlib import Path

import torch
from text_windows import common_options, read_windows
from torch import Tensor, nn
from transformers import AutoModelForCausalLM, AutoTokenizer

from aclsm.torch import AngularConstraint


def perplexity(model: nn.Module, windows: Tensor) -> float:
    model.eval()
    with torch.no_grad():
        total = sum(model(part, labels=part).loss.item() * len(part) for part in windows.split(4))
    return math.exp(total / len(windows))


def fine_tune(
    model: nn.Module, cap: AngularConstraint, windows: Tensor, options: argparse.Namespace
) -> None:
    optimizer = torch.optim.AdamW(model.parameters(), options.lr, fused=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, options.steps)
    cap.attach(optimizer)
    model.train()
    for _ in range(options.steps):
        batch = windows[torch.randint(len(windows), (options.batch,))]
        model(batch, labels=batch).loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    cap.finish()


def print_scores(model: nn.Module, cap: AngularConstraint, test: Tensor, **run: float) -> None:
    coherence = max(matrix["coherence"] for matrix in cap.report())
    scores = {"perplexity": perplexity(model, test), "coherence": coherence}
    print(json.dumps(run | scores), flush=True)


def main() -> None:
    parser = common_options(__doc__)
    parser.add_argument("--tau", type=float, nargs="+", default=[1, 0.5], help="1 is no cap")
    parser.add_argument("--include", nargs="+", help="globs of the weights to cap, if not all")
    parser.add_argument("--steps", type=int, default=30, help="of the optimizer")
    parser.add_argument("--batch", type=int, default=4, help="windows of text in a step")
    parser.add_argument("--lr", type=float, default=1e-4, help="the first learning rate")
    parser.add_argument("--test-windows", type=int, default=32, help="how many are scored")
    parser.add_argument("--output", type=Path, help="a folder for the model of each run")
    options = parser.parse_args()
    train = read_windows(options.train, options.model).to(options.device)
    test = read_windows(options.test, options.model, options.test_windows).to(options.device)

    for tau in options.tau:
        model = AutoModelForCausalLM.from_pretrained(options.model).to(options.device)
        cap = AngularConstraint(model, tau, include=options.include, every=options.every)
        print_scores(model, cap, test, tau=tau, steps=0)
        start = {name: value.clone() for name, value in model.state_dict().items()}
        for seed in options.seeds:
            torch.manual_seed(seed)
            model.load_state_dict(start)
            fine_tune(model, cap, train, options)
            print_scores(model, cap, test, tau=tau, steps=options.steps, seed=seed)
            if options.output:
                folder = options.output / f"tau-{tau:g}-seed-{seed}"
                model.save_pretrained(folder)
                AutoTokenizer.from_pretrained(options.model).save_pretrained(folder)


if __name__ == "__main__":
    main()
