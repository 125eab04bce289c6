"""ac-restore on TIFF stacks: time should grow with the pages, and memory should not."""

import resource
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from measure import Result, Row, Stage, Topic, in_turns, tool
from PIL import Image

SIDE, NOISE = 96, 20
SHORT, LONG = 20, 200


def save_stack(data: Path, pages: int) -> None:
    """A window that drifts over one photo, with new noise on each page."""
    photo = np.asarray(Image.open(min((data / "restoration/bsd68").glob("*.png"))), np.float64)
    random = np.random.default_rng(0)
    images = []
    for start in np.linspace(0, 200, pages).astype(int):
        window = photo[start : start + SIDE, start : start + SIDE]
        noisy = 1000 + 16 * (window + random.normal(0, NOISE, window.shape))
        images.append(Image.fromarray(noisy.clip(0).astype(np.uint16)))
    images[0].save(f"stack-{pages}.tif", save_all=True, append_images=images[1:])


def restore(pages: int) -> Result:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    report = tool("ac-restore", f"stack-{pages}.tif", "-o", "restored.tif")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return report | {"cpu": after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime}


def stack(data: Path) -> Iterator[Row]:
    for pages in SHORT, LONG:
        save_stack(data, pages)
    long, short = in_turns(1, partial(restore, LONG), partial(restore, SHORT))
    yield Row(
        f"A TIFF stack of {LONG} pages of {SIDE} x {SIDE}, in CPU time",
        f"{long['cpu']:.3g} s",
        f"{SHORT} pages: {short['cpu']:.3g} s",
        long["cpu"] / short["cpu"],
        f"noise {long['noise']:.0f} / {short['noise']:.0f}, of {16 * NOISE}",
        f"{long['megabytes']:.0f} / {short['megabytes']:.0f}",
        is_cost=True,
    )


STAGES = [Stage("stack", stack, Topic.RESTORATION)]
