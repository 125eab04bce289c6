"""The coding modes beside SPAMS's and the last release's, on SIFT rows and 512 atoms."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from measure import (
    RELEASE,
    Row,
    Stage,
    Topic,
    agree,
    in_turns,
    is_installed,
    released,
    run,
    script,
    tool,
    versus,
)
from sparse_stages import sift


def compare(name: str, atoms: Path, samples: str, method: str, amount: float, **coding: Any) -> Row:
    keys = [word for key, value in coding.items() for word in (f"coding.{key}", json.dumps(value))]
    ours, theirs = in_turns(
        1,
        partial(run, "coding", atoms, samples, method, amount, 1, *keys),
        partial(script, "mode_peers.py", method, atoms, samples, amount, json.dumps(coding)),
    )
    if ours["kkt_residual"] > 1e-4 or ours["unconverged"]:
        raise RuntimeError(f"{name}: inexact codes: {ours}")
    # To an error, every method leaves the same residual; the codes' sizes tell them apart.
    figure = {"lasso": "l1_norm", "ormp": "nonzeros"}[method] if "error" in coding else "objective"
    what = {"l1_norm": "L1 norm"}.get(figure, figure)
    check = agree(what, ours[figure], theirs[figure], 5e-3 * ours[figure], 4)
    return versus(name, "SPAMS", ours, theirs, check)


def with_gaps(samples: str, count: int = 1000) -> str:
    rows = np.load(samples)[:count]
    rows[np.random.default_rng(1).random(rows.shape) < 0.5] = np.nan
    np.save("gaps.npy", rows)
    return "gaps.npy"


def coding_modes(data: Path) -> Iterator[Row]:
    if not is_installed("spams"):
        return
    samples = sift(data, "heldout", 4000)
    mode = partial(compare, atoms=data / "sift" / "dictionary512.npy", samples=samples)
    random = np.random.default_rng(0)
    np.save("weights.npy", random.uniform(0.5, 2, (4000, 512)).astype(np.float32))
    gaps = with_gaps(samples)

    yield mode("Lasso to an error", method="lasso", amount=0, error=0.04)
    yield mode("`ormp` to an error", method="ormp", amount=128, error=0.035)
    yield mode("Elastic net", method="lasso", amount=0.15, ridge=0.1)
    yield mode("Weights for each sample", method="lasso", amount=0.15, weights="weights.npy")
    yield mode("Non-negative lasso", method="lasso", amount=0.15, nonnegative=True)
    yield mode("Lasso, half the values missing", samples=gaps, method="lasso", amount=0.075)


def other_pursuits(data: Path) -> Iterator[Row]:
    """The answers differ here. SPAMS has no non-negative pursuit, so its signed one stands in, and
    its masked pursuit chooses other atoms, which fit worse."""
    if not is_installed("spams"):
        return
    atoms, samples = data / "sift" / "dictionary512.npy", sift(data, "heldout", 4000)
    for name, peer, rows, keys in (
        ("Non-negative `ormp`, k = 10", "SPAMS, signed", samples, ["coding.nonnegative", "true"]),
        ("`ormp`, k = 10, half the values missing", "SPAMS", with_gaps(samples), []),
    ):
        ours, theirs = in_turns(
            3,
            partial(run, "coding", atoms, rows, "ormp", 10, 1, *keys),
            partial(script, "mode_peers.py", "ormp", atoms, rows, 10, "{}"),
        )
        check = f"objective {ours['objective']:.4f} / {theirs['objective']:.4f}"
        yield versus(name, peer, ours, theirs, check)


def against_release(data: Path) -> Iterator[Row]:
    """Each side is scripts/bench/coding.c, built from its own sources."""
    root = released().parents[1]
    programs = "coding", root / "build" / "bench" / "coding"
    atoms, samples = data / "sift" / "dictionary512.npy", sift(data, "heldout", 4000)
    gaps = with_gaps(samples, 4000)
    for name, rows, method, amount in (
        ("Lasso", samples, "lasso", 0.15),
        ("`ormp`, k = 10", samples, "ormp", 10),
        ("Lasso, half the values missing", gaps, "lasso", 0.075),
        ("`ormp`, k = 10, half the values missing", gaps, "ormp", 10),
    ):
        sides = [partial(run, program, atoms, rows, method, amount, 1) for program in programs]
        ours, theirs = in_turns(5, *sides)
        if ours["kkt_residual"] > 1e-6 or ours["unconverged"]:
            raise RuntimeError(f"{name}: inexact codes: {ours}")
        check = agree("objective", ours["objective"], theirs["objective"], 1e-6)
        yield versus(f"{name}, against the last release", RELEASE, ours, theirs, check)


def nonnegative_learning(data: Path) -> Iterator[Row]:
    if not is_installed("spams"):
        return
    samples, signs = sift(data, "train"), ("-s", "coding.nonnegative=true")

    def objective(atoms: str) -> float:
        return float(tool("ac-eval", "-m", atoms, *signs, sift(data, "heldout"))["objective"])

    settings = "dictionary={atoms: 256, steps: 200, batch: 512, nonnegative: true}"
    ours, theirs = in_turns(
        3,
        partial(tool, "ac-sc-train", samples, "-s", settings, *signs, "-o", "ours.npy"),
        partial(script, "mode_peers.py", "learn", samples, "theirs.npy"),
    )
    theirs["seconds"] = theirs["learning_seconds"]
    check = agree("objective", objective("ours.npy"), objective("theirs.npy"), 2e-3, 4)
    yield versus("Learning 256 non-negative atoms, 200 steps", "SPAMS", ours, theirs, check)


STAGES = [
    Stage("coding-modes", coding_modes, Topic.CODING, with_avx2=True),
    Stage("other-pursuits", other_pursuits, Topic.CODING, with_avx2=True),
    Stage("coding-release", against_release, Topic.CODING),
    Stage("nonnegative-learning", nonnegative_learning, Topic.LEARNING, with_avx2=True),
]
