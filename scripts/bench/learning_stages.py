"""What dictionary.repair costs, and streaming beside scikit-learn. As a program, it times a fit."""

import json
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from measure import Result, Row, Stage, Topic, in_turns, script, tool, versus
from sparse_stages import sift


def repair(data: Path) -> Iterator[Row]:
    samples, held_out = sift(data, "train"), sift(data, "heldout")

    def train(is_on: str) -> Result:
        settings = f"dictionary={{atoms: 256, repair: {is_on}}}"
        options = "--validation", held_out, "-o", "repaired.npy"
        return tool("ac-sc-train", samples, "-s", settings, *options)

    on, off = in_turns(5, partial(train, "true"), partial(train, "false"))
    yield Row(
        "`dictionary.repair`, 256 atoms",
        f"{on['seconds']:.3g} s",
        f"without: {off['seconds']:.3g} s",
        on["seconds"] / off["seconds"],
        f"held-out objective {on['objective']:.6f} / {off['objective']:.6f}",
        is_cost=True,
    )


def partial_fit(data: Path) -> Iterator[Row]:
    paths = sift(data, "train", 2560), sift(data, "heldout")
    ours, theirs = in_turns(
        1, *(partial(script, "learning_stages.py", side, *paths) for side in ("ours", "theirs"))
    )
    check = f"held-out objective {ours['objective']:.4f} / {theirs['objective']:.4f}"
    yield versus("`partial_fit`, 256 atoms, 10 batches of 256", "scikit-learn", ours, theirs, check)


STAGES = [
    Stage("repair", repair, Topic.LEARNING),
    Stage("partial-fit", partial_fit, Topic.PYTHON),
]


def time_partial_fit(side: str, samples_path: str, held_out_path: str) -> Result:
    from sklearn import decomposition

    import aclsm.sklearn

    module = aclsm.sklearn if side == "ours" else decomposition
    model = module.MiniBatchDictionaryLearning(256, alpha=0.15, random_state=0)
    samples, held_out = np.load(samples_path), np.load(held_out_path)
    started = time.perf_counter()
    for batch in np.split(samples, len(samples) // 256):
        model.partial_fit(batch)
    rate = len(samples) / (time.perf_counter() - started)
    codes = aclsm.encode(held_out, model.components_)
    squares = np.square(held_out - codes @ model.components_).sum(dtype=np.float64)
    total = squares / 2 + 0.15 * np.abs(codes.data).sum(dtype=np.float64)
    return {"rate": rate, "objective": total / len(held_out)}


if __name__ == "__main__":
    print(json.dumps(time_partial_fit(*sys.argv[1:])))
