"""The scores of the benchmarks of Liu et al. 2023 and Jiang et al. 2025. Each is at most 3."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

Array = NDArray[np.float64]

SAME_ATOM = 0.9


def matches(found: Array, true: Array) -> Array:
    """The cosines of a one-to-one matching of rows, among pairs that reach SAME_ATOM."""
    first, second = (rows / np.linalg.norm(rows, axis=1, keepdims=True) for rows in (found, true))
    cosines = first @ second.T
    cosines[cosines < SAME_ATOM] = 0
    chosen: Array = cosines[linear_sum_assignment(cosines, maximize=True)]
    return chosen[chosen > 0]


def score_atoms(found: Array, true: Array) -> dict[str, float]:
    """Precision + recall + the mean cosine of the matches."""
    cosines = matches(found, true)
    mean = float(cosines.mean()) if len(cosines) else 0.0
    return {
        "score": len(cosines) / len(found) + len(cosines) / len(true) + mean,
        "atoms": len(found),
        "true_atoms": len(true),
        "matched": len(cosines),
        "mean_cosine": mean,
    }


def score_amounts(amounts: Array, totals: Array, true: Array) -> dict[str, float]:
    """The mean over samples of precision + recall + 1 - L1 error / true total.

    The amounts are scaled to each sample's total, and one of 0.5 or more counts as present.
    """
    amounts = amounts * (totals / np.maximum(amounts.sum(axis=1), 1e-30))[:, None]
    present, truly_present = amounts >= 0.5, true >= 0.5
    hits = (present & truly_present).sum(axis=1)
    parts = {
        "precision": float(np.mean(hits / np.maximum(present.sum(axis=1), 1))),
        "recall": float(np.mean(hits / truly_present.sum(axis=1))),
        "closeness": float(1 - np.mean(np.abs(amounts - true).sum(axis=1) / true.sum(axis=1))),
    }
    return {"score": sum(parts.values()), **parts}
