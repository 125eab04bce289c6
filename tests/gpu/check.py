"""Checks aclsm.torch on a device. It needs only PyTorch and the aclsm package, and no network.

It compares the tensor backend with the library, trains a wide residual network under the cap on
made-up images, checks tau in double without the library, and prints what the cap costs.
"""

import argparse
import sys
import time
from collections.abc import Callable

import torch
from torch import Tensor, nn

from aclsm.torch import AngularConstraint

TAU = 0.3
TOLERANCE = 1e-6
CLASSES = 10


class Block(nn.Module):
    """A residual block. The script has its own network, so that it can be copied alone."""

    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        self.branch = nn.Sequential()
        for channels, step in (inputs, stride), (outputs, 1):
            filters = nn.Conv2d(channels, outputs, 3, step, 1, bias=False)
            self.branch.extend([nn.BatchNorm2d(channels), nn.ReLU(), filters])
        self.shortcut = nn.Identity()
        if inputs != outputs or stride > 1:
            self.shortcut = nn.Conv2d(inputs, outputs, 1, stride, bias=False)

    def forward(self, values: Tensor) -> Tensor:
        return self.branch(values) + self.shortcut(values)


def wide_resnet(depth: int, width: int) -> nn.Module:
    layers, channels = [nn.Conv2d(3, 16, 3, padding=1, bias=False)], 16
    for stage, size in enumerate((16 * width, 32 * width, 64 * width)):
        for index in range(depth // 6):
            layers.append(Block(channels, size, 2 if stage and not index else 1))
            channels = size
    pooling = nn.BatchNorm2d(channels), nn.ReLU(), nn.AdaptiveAvgPool2d(1), nn.Flatten()
    return nn.Sequential(*layers, *pooling, nn.Linear(channels, CLASSES))


def require(condition: bool, finding: str) -> None:
    print(f"{'ok' if condition else 'FAILED'}: {finding}", flush=True)
    if not condition:
        sys.exit(1)


def coherence(weight: Tensor) -> float:
    units = nn.functional.normalize(weight.detach().cpu().double().flatten(1))
    return float((units @ units.T).fill_diagonal_(0).abs().max())


def compare_backends(device: torch.device, dtype: torch.dtype) -> None:
    """Both backends get the same pushes, which draw all rows towards one direction."""
    start = torch.randn(128, 64).to(dtype)
    reference, weight = start.clone(), start.to(device, copy=True)
    library = AngularConstraint(reference, TAU, backend="library", every=1)
    tensors = AngularConstraint(weight, TAU, backend="tensor", every=1)
    free = reference.clone()
    for push in (0.02 * (1 + torch.randn(20, *start.shape))).to(dtype):
        for values in free, reference, weight:
            values += push.to(values.device)
        library.step()
        tensors.step()
    stepped = coherence(weight)
    require(
        stepped < TAU + 0.02 < coherence(free) - 0.1,
        f"{dtype}: steps keep the largest |cos| at {stepped:.4f}; without them it is "
        f"{coherence(free):.4f}",
    )
    library.finish()
    tensors.finish()
    gap = (weight.cpu().double() - reference.double()).norm()
    share = float(gap / (free.double() - reference.double()).norm())
    require(share < 0.25, f"{dtype}: the backends differ by {share:.1%} of the library's turns")
    require(coherence(weight) <= TAU + TOLERANCE, f"{dtype}: finish() meets tau {TAU}")


def timed(device: torch.device, work: Callable[[], object]) -> float:
    """The seconds that the work takes, with whatever it has queued on the device."""
    synchronize = torch.get_device_module(device).synchronize
    synchronize(device)
    started = time.perf_counter()
    work()
    synchronize(device)
    return time.perf_counter() - started


def train(options: argparse.Namespace) -> None:
    device = options.device
    model = wide_resnet(options.depth, options.width).to(device)
    colours = torch.randn(CLASSES, 3, 1, 1, device=device)
    optimizer = torch.optim.SGD(model.parameters(), 0.05, momentum=0.9, weight_decay=5e-4)
    # The first shortcut has 160 filters of 16 values, which cannot meet this tau.
    cap = AngularConstraint(model, TAU, exclude="*.shortcut.*", backend="tensor")
    losses = []

    def take_step() -> None:
        labels = torch.randint(CLASSES, (options.batch,), device=device)
        noise = torch.randn(options.batch, 3, options.size, options.size, device=device)
        optimizer.zero_grad()
        loss = nn.functional.cross_entropy(model(colours[labels] + noise), labels)
        loss.backward()
        optimizer.step()
        losses.append(loss.detach())

    times = [(timed(device, take_step), timed(device, cap.step)) for _ in range(options.steps)]
    finishing = timed(device, cap.finish)
    first, last = float(losses[0]), float(torch.stack(losses[-4:]).mean())
    require(last < first / 2, f"the loss falls from {first:.3f} to {last:.3f}")
    worst = max(coherence(weight) for weight in model.parameters() if weight.shape[2:] == (3, 3))
    require(worst <= TAU + TOLERANCE, f"the filters' largest |cos| is {worst:.7f}")

    # The first steps allocate memory and choose kernels, and the cap first acts on the fourth.
    plain, capping = (1000 * float(mean) for mean in torch.tensor(times[4:]).mean(0))
    print(
        f"A step of WRN-{options.depth}-{options.width} on {options.batch} images takes "
        f"{plain:.3g} ms, and the cap adds {capping:.3g} ms ({capping / plain:.1%}). "
        f"finish() takes {finishing:.3g} s."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", type=torch.device, default="cuda", help="cuda, cuda:1, cpu...")
    parser.add_argument("--small", action="store_true", help="a run of seconds, for a CPU")
    options = parser.parse_args()
    # By default it is the WRN-28-10 of configs/cifar10.yaml, on batches of CIFAR's size.
    sizes = (10, 1, 8, 32, 40) if options.small else (28, 10, 32, 128, 204)
    options.depth, options.width, options.size, options.batch, options.steps = sizes
    module = torch.get_device_module(options.device)
    if not module.is_available():
        sys.exit(f"PyTorch {torch.__version__} finds no {options.device} device; see --device")
    name = module.get_device_name(options.device) if hasattr(module, "get_device_name") else ""
    print(f"PyTorch {torch.__version__} on {options.device} {name}")
    torch.manual_seed(0)
    for dtype in torch.float32, torch.bfloat16, torch.float16:
        compare_backends(options.device, dtype)
    train(options)


if __name__ == "__main__":
    main()
