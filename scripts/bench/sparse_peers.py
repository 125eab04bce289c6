"""SPAMS and scikit-learn on the jobs that we time, in float32 on one thread. Prints JSON."""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from measure import Result

Array = np.ndarray[Any, np.dtype[Any]]


def best_lasso(atoms: Array, samples: Array, weight: float) -> Callable[[Array], Any]:
    """SPAMS has two ways to update its solution; a trial finds the faster."""
    import spams

    def solver(cholesky: bool) -> Callable[[Array], Any]:
        return lambda rows: (
            spams.lasso(rows.T, D=atoms.T, lambda1=weight, cholesky=cholesky, numThreads=1).T
        )

    def cost(solve: Callable[[Array], Any]) -> float:
        started = time.perf_counter()
        solve(samples[:300])
        return time.perf_counter() - started

    return min(solver(False), solver(True), key=cost)


def time_coder(method: str, atoms: Array, samples: Array, amount: float) -> Result:
    solve: Callable[[Array], Any]
    if method == "lasso":
        solve = best_lasso(atoms, samples, amount)
    elif method == "ormp":
        import spams

        solve = lambda rows: spams.omp(rows.T, atoms.T, int(amount), 0.0, 0.0, numThreads=1).T  # noqa: E731
    else:
        from sklearn.decomposition import sparse_encode

        solve = lambda rows: sparse_encode(rows, atoms, alpha=amount)  # noqa: E731
    started = time.perf_counter()
    codes = solve(samples)
    seconds = time.perf_counter() - started
    total = np.square(samples - codes @ atoms).sum(dtype=np.float64) / 2
    total += 0 if method == "ormp" else amount * abs(codes).astype(np.float64).sum()
    return {"rate": len(samples) / seconds, "objective": float(total / len(samples))}


def learn(samples: Array, atoms: str = "512", weight: str = "0.15", batch: str = "512") -> Array:
    import spams

    settings = {"K": int(atoms), "lambda1": float(weight), "iter": 400, "batchsize": int(batch)}
    return np.asarray(spams.trainDL(samples.T, **settings, numThreads=1, verbose=False).T)


def time_gram(rows: Array, tau: float) -> Result:
    """SYRK computes one triangle, into memory that is already there."""
    from scipy.linalg.blas import ssyrk

    units = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    gram = np.ones((len(rows), len(rows)), np.float32, order="F")
    started = time.perf_counter()
    ssyrk(1, units.T, c=gram, trans=1, overwrite_c=1)
    seconds = time.perf_counter() - started
    pairs = sum(np.count_nonzero(np.abs(gram[:j, j]) > tau) for j in range(len(rows)))
    return {"gram_seconds": seconds, "pairs": int(pairs)}


def main(job: str, *arguments: str) -> Result:
    if job == "gram":
        return time_gram(np.load(arguments[0]), float(arguments[1]))
    if job == "learn":
        samples = np.load(arguments[0])
        started = time.perf_counter()
        np.save(arguments[1], learn(samples, *arguments[2:]))
        return {"learning_seconds": time.perf_counter() - started}
    return time_coder(job, np.load(arguments[0]), np.load(arguments[1]), float(arguments[2]))


if __name__ == "__main__":
    print(json.dumps(main(*sys.argv[1:])))
