"""Times PyTorch's steps under aclsm.torch, and under its own `orthogonal`, and prints JSON."""

import argparse
import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import torch
from measure import HERE, Result
from torch import Tensor, nn
from torch.nn.utils.parametrizations import orthogonal
from torch_training import torch_side

from aclsm.torch import AngularConstraint

sys.path.append(str(HERE.parent / "examples"))
from top_k_autoencoder import TopKAutoencoder  # noqa: E402

ORTHOGONAL_STEPS = 2
# Its default for a matrix that is not square takes many times as long.
ORTHOGONAL_MAP = "cayley"
AUTOENCODER_TAU = 0.3
MODEL = "distilbert/distilgpt2"


def timed(
    rule: torch.optim.Optimizer, losses: Iterator[Tensor], cap: AngularConstraint | None, count: int
) -> Result:
    """The mean seconds of a step without the cap, and of the cap with its final projection.

    The first step does not count.
    """
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(rule, count)
    rest = capping = 0.0
    for step in range(count):
        started = time.process_time()
        rule.zero_grad()
        next(losses).backward()
        rule.step()
        schedule.step()
        stepped = time.process_time()
        if cap:
            cap.step()
        if step:
            rest += stepped - started
            capping += time.process_time() - stepped
    matrices = []
    if cap:
        started = time.process_time()
        cap.finish()
        capping += time.process_time() - started
        matrices = cap.report()
    return {
        "step": rest / (count - 1),
        "cap": capping / (count - 1),
        "coherence": max((matrix["coherence"] for matrix in matrices), default=None),
        "tight_pairs": sum(matrix["tight_pairs"] for matrix in matrices),
    }


def mlp(data: Path, count: int) -> Result:
    def run(tau: float | None, count: int) -> Result:
        torch.manual_seed(0)
        model, rule, steps = torch_side("mlp", data, 256)
        if tau is None:
            # The optimizer holds the parameters that these are now computed from.
            for layer in model[:-1:2]:
                orthogonal(layer, orthogonal_map=ORTHOGONAL_MAP)
        cap = None if tau is None else AngularConstraint(model, tau)
        return timed(rule, (loss for _, loss in steps), cap, count)

    free = run(1, count)
    tau = round(0.8 * free["coherence"], 3)
    sides = {"capped": run(tau, count), "orthogonal": run(None, ORTHOGONAL_STEPS)}
    return sides | {"tau": tau, "free_coherence": free["coherence"]}


def save_activations(data: Path, path: Path) -> None:
    # Nothing else here needs transformers.
    from sparse_autoencoder import activations
    from text_windows import read_windows

    vectors = activations(MODEL, 3, read_windows(data / "text/wikitext-2-valid.txt", MODEL, 128))
    torch.save((vectors - vectors.mean(0)) / vectors.var(0).mean().sqrt(), path)


def autoencoder(data: Path, count: int) -> Result:
    path = Path("activations.pt")
    if not path.exists():
        save_activations(data, path)
    vectors = torch.load(path)

    def losses(model: nn.Module) -> Iterator[Tensor]:
        while True:
            yield model.loss(vectors[torch.randint(len(vectors), (1024,))])

    def run(is_capped: bool, count: int) -> Result:
        torch.manual_seed(0)
        model = TopKAutoencoder(768, 3072, 32)
        cap = AngularConstraint(model, AUTOENCODER_TAU, include="decoder") if is_capped else None
        if not is_capped:
            orthogonal(model, "decoder", ORTHOGONAL_MAP)
        rule = torch.optim.Adam(model.parameters(), 1e-3, fused=True)
        return timed(rule, losses(model), cap, count)

    sides = {"capped": run(True, count), "orthogonal": run(False, ORTHOGONAL_STEPS)}
    return sides | {"tau": AUTOENCODER_TAU}


def main() -> None:
    jobs = {"mlp": mlp, "autoencoder": autoencoder}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=jobs)
    parser.add_argument("data", type=Path, help="holds text/")
    parser.add_argument("steps", type=int)
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    print(json.dumps(jobs[options.model](options.data, options.steps)))


if __name__ == "__main__":
    main()
