"""Prints how many of a discovered dictionary's stable atoms are planted ones."""

import json
import sys

import numpy as np
from safetensors.numpy import load_file

STABLE, SAME_ATOM = np.float32(0.8), 0.95


def main(dictionary: str, planted: str) -> None:
    tensors = load_file(dictionary)
    stable = tensors["atoms"][tensors["stability"] >= STABLE]
    is_true = np.abs(stable @ np.load(planted).T).max(axis=1) >= SAME_ATOM
    print(json.dumps({"stable_and_true": int(is_true.sum())}))


if __name__ == "__main__":
    main(*sys.argv[1:])
