"""Scene-15 by the peers, on one thread: VLFeat, SPAMS, pooling in NumPy, and LIBLINEAR.

It reads train.tsv and test.tsv in the working folder, and prints LIBLINEAR's report.
"""

import json
import struct
import subprocess
from collections.abc import Iterable, Iterator

import numpy as np
from measure import tool
from sparse_peers import Array, best_lasso, learn

Picture = tuple[str, Array, Array]  # the label, each patch's place from 0 to 1, the descriptors


def describe(listing: str) -> Iterator[Picture]:
    """Reads the .acs stream that docs/formats.md specifies."""
    with subprocess.Popen(["vlfeat", "-q", "-j", "1", listing], stdout=subprocess.PIPE) as peer:
        assert peer.stdout and peer.stdout.read(12)
        while head := peer.stdout.read(12):
            kind, size, _ = struct.unpack("<4sII", head)
            body = peer.stdout.read(size + 4)
            if kind == b"ROWS":
                rows, _, _, width, height, key, _, label = struct.unpack_from("<8I", body)
                values = np.frombuffer(body[32 + key + label : -4], np.float32)
                places = values[: 3 * rows].reshape(rows, 3)[:, :2] / (width, height)
                name = body[32 + key : 31 + key + label].decode()
                yield name, places, values[3 * rows :].reshape(rows, -1)


def save_pooled(name: str, pictures: Iterable[Picture], atoms: Array, trial: Array) -> None:
    solve, labels, vectors = best_lasso(atoms, trial, 0.15), [], []
    for label, places, descriptors in pictures:
        codes, finest = solve(descriptors).tocoo(), np.zeros((4, 4, len(atoms)), np.float32)
        x, y = (4 * places[codes.row]).astype(int).T
        np.maximum.at(finest, (y, x, codes.col), np.abs(codes.data))
        levels = [finest.max((0, 1)), finest.reshape(2, 2, 2, 2, -1).max((1, 3)), finest]
        vector = np.concatenate([level.ravel() for level in levels])
        vectors.append(vector / np.linalg.norm(vector))
        labels.append(label)
    np.savez(name, x=vectors, y=labels)


def main() -> None:
    training = list(describe("train.tsv"))
    samples = np.random.default_rng(0).permutation(np.vstack([rows[::7] for *_, rows in training]))
    atoms = learn(samples)
    save_pooled("peer-train.npz", training, atoms, samples)
    save_pooled("peer-test.npz", describe("test.tsv"), atoms, samples)
    print(json.dumps(tool("liblinear", "peer-train.npz", "--test", "peer-test.npz")))


if __name__ == "__main__":
    main()
