"""From the same weights and batches, ten steps give PyTorch's losses."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.numpy import save_file

RULES = {
    "sgd": lambda p: torch.optim.SGD(p, 0.05, momentum=0.9, weight_decay=0.01),
    "nesterov": lambda p: torch.optim.SGD(p, 0.05, momentum=0.9, weight_decay=0.01, nesterov=True),
    "adam": lambda p: torch.optim.Adam(p, 0.001, weight_decay=0.01),
    "adadelta": lambda p: torch.optim.Adadelta(p, 0.5, weight_decay=0.01),
}


@pytest.mark.parametrize("optimizer", RULES)
@pytest.mark.parametrize(
    "activation, loss, l1, clip",
    [
        ("relu", "cross_entropy", 0, None),
        ("tanh", "squared", 0.01, None),
        ("sigmoid", "cross_entropy", 0, 0.1),
    ],
)
def test_mlp(tool, optimizer, activation, loss, l1, clip):
    torch.manual_seed(0)
    sizes = [30, 64, 48, 5]
    layers = [torch.nn.Linear(a, b) for a, b in zip(sizes, sizes[1:], strict=False)]
    model = torch.nn.ModuleDict({"layers": torch.nn.ModuleList(layers)})
    save_file({name: value.numpy() for name, value in model.state_dict().items()}, "start")
    x = torch.randn(320, 30)
    y = x[:, :5] * x[:, 5:10] if loss == "squared" else x[:, :5].argmax(1)
    np.save("x.npy", x.numpy())
    np.save("y.npy", y.numpy())
    train = {"init": "start", "optimizer": optimizer, "weight_decay": 0.01, "clip": clip}
    train |= {"epochs": 1, "batch": 32, "shuffle": False, "validation": 0, "log_every": 1}
    mlp = {"hidden": sizes[1:-1], "activation": activation, "loss": loss}
    settings = {"train": train, "mlp": mlp, "sparsity__l1": l1, "input__normalize": "none"}
    tool("ac-mlp-train", "x.npy", "--labels", "y.npy", "-o", "mlp", "--log", "log", **settings)
    ours = [json.loads(line)["loss"] for line in Path("log").read_text().splitlines()[:10]]

    rule = RULES[optimizer](model.parameters())
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(rule, 10)
    theirs = []
    for values, targets in zip(x.split(32), y.split(32), strict=True):
        penalty = 0
        for layer in layers[:-1]:
            values = getattr(torch, activation)(layer(values))
            penalty += l1 * values.abs().sum(1).mean()
        values = layers[-1](values)
        if loss == "squared":
            value = (values - targets).square().sum(1).mean() / 2
        else:
            value = torch.nn.functional.cross_entropy(values, targets)
        theirs.append(value.item())
        rule.zero_grad()
        (value + penalty).backward()
        if clip:
            torch.nn.utils.clip_grad_norm_(model.parameters(), clip)
        rule.step()
        schedule.step()
    worst = np.abs(np.subtract(ours, theirs)).max()
    print(f" {worst:.1e}", end="")
    assert worst < 1e-4
