"""Samples made from known atoms. As a program, it writes one such problem to a folder."""

import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
ATOMS, DIMENSIONS, VALIDATION_SAMPLES, BLOCK = 128, 64, 1000, 4000
DEFAULTS = {
    "atoms": str(ATOMS),
    "dimensions": str(DIMENSIONS),
    "nonzeros": "5",
    "samples": "4000",
    "noise": "0.1",
    "weights": "bounded",
    "skew": "0",
    "tied": "0",
}


def draw_weights(random: np.random.Generator, shape: tuple[int, int], kind: str) -> Array:
    bounded = random.choice([-1, 1], shape) * random.uniform(0.5, 1.5, shape)
    kinds: dict[str, Array] = {"bounded": bounded, "gaussian": random.normal(size=shape)}
    return kinds[kind]


def sparse_codes(
    random: np.random.Generator,
    count: int,
    k: int,
    weights: str = "bounded",
    skew: float = 0,
    atoms: int = ATOMS,
) -> Array:
    """Each code draws k atoms without replacement, atom j with a weight of 1 / j^skew."""
    keys = random.gumbel(size=(count, atoms)) - skew * np.log(np.arange(1, atoms + 1))
    chosen = np.argpartition(-keys, k - 1)[:, :k]
    order = np.argsort(-np.take_along_axis(keys, chosen, axis=1))
    values = draw_weights(random, (count, k), weights) / np.sqrt(k)
    codes = np.zeros((count, atoms))
    np.put_along_axis(codes, np.take_along_axis(chosen, order, axis=1), values, axis=1)
    return codes


def draw_signals(
    random: np.random.Generator, atoms: Array, count: int, settings: dict[str, str]
) -> Array:
    """Each of the last `tied` atoms brings one of the first into every sample that it is in."""
    k, tied, weights = int(settings["nonzeros"]), int(settings["tied"]), settings["weights"]
    codes = sparse_codes(random, count, k, weights, float(settings["skew"]), len(atoms))
    if tied:
        is_brought = (codes[:, -tied:] != 0) & (codes[:, :tied] == 0)
        codes[:, :tied] += is_brought * draw_weights(random, (count, tied), weights) / np.sqrt(k)
    return codes @ atoms


def main(folder: str, repeat: str, *assignments: str) -> None:
    given = dict(assignment.split("=") for assignment in assignments)
    if unknown := given.keys() - DEFAULTS.keys():
        sys.exit(f"planted.{min(unknown)} is unknown; the keys are {', '.join(DEFAULTS)}")
    settings = DEFAULTS | given
    random = np.random.default_rng(int(repeat))
    atoms = random.normal(size=(int(settings["atoms"]), int(settings["dimensions"])))
    atoms /= np.linalg.norm(atoms, axis=1, keepdims=True)
    np.save(Path(folder, "atoms.npy"), atoms.astype(np.float32))
    for name, count in ("validation", VALIDATION_SAMPLES), ("train", int(settings["samples"])):
        sizes = [min(BLOCK, count - first) for first in range(0, count, BLOCK)]
        clean = np.concatenate([draw_signals(random, atoms, size, settings) for size in sizes])
        deviation = float(settings["noise"]) * clean.std()
        noisy = clean + deviation * random.normal(size=clean.shape)
        np.save(Path(folder, f"{name}.npy"), noisy.astype(np.float32))
    Path(folder, "noise").write_text(f"{deviation}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
