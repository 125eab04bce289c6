"""ac-project against NumPy's measure of the saved file, and against a general solver."""

import ml_dtypes
import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from scipy.optimize import minimize


def crowded(rows, cols, seed=0):
    random = np.random.default_rng(seed)
    values = random.normal(size=(rows, cols)) + 0.4 * random.normal(size=cols)
    return values * random.uniform(0.5, 2, (rows, 1))


def lengths(rows):
    return np.linalg.norm(rows.reshape(len(rows), -1).astype(np.float64), axis=1)


@pytest.mark.parametrize("kind", [np.float64, np.float32, np.float16, ml_dtypes.bfloat16])
def test_tau_holds_in_the_files_own_type(tool, coherence, kind):
    tensors = {
        "conv.weight": crowded(60, 36).reshape(60, 4, 3, 3).astype(kind),
        "tiny.weight": (crowded(20, 30) * 1e-5).astype(kind),
        "conv.bias": np.ones(60, kind),
        "table": np.ones((5, 2), kind),
        "steps": np.arange(6).reshape(2, 3),
    }
    save_file(tensors, "in", {"format": "pt"})
    report = tool("ac-project", "--tau", 0.3, "--tensor", "*.weight", "in", "-o", "out")
    saved = load_file("out")
    assert safe_open("out", "np").metadata() == {"format": "pt"}
    for name in "conv.bias", "table", "steps":
        assert saved[name].tobytes() == tensors[name].tobytes()
    for matrix in report["matrices"]:
        old, new = tensors[matrix["name"]], saved[matrix["name"]]
        assert (new.dtype, new.shape) == (old.dtype, old.shape)
        assert 0.29 < coherence(new) <= 0.3 + 1e-6
        np.testing.assert_allclose(lengths(new), lengths(old), 1e-6 if old.itemsize > 2 else 4e-3)
        change = new.astype(np.float64) - old.astype(np.float64)
        assert matrix["rows_moved"] == np.count_nonzero(lengths(change))
        assert matrix["coherence_before"] == pytest.approx(coherence(old), abs=1e-6)
        size = np.linalg.norm(change) / np.linalg.norm(lengths(old))
        assert matrix["relative_change"] == pytest.approx(size, 1e-4)
    assert len(report["matrices"]) == 2


@pytest.mark.parametrize("seed", range(4))
def test_it_moves_as_little_as_a_general_solver(tool, seed):
    rows, tau = crowded(10, 8, seed).astype(np.float32), 0.35
    np.save("in.npy", rows)
    tool("ac-project", "--tau", tau, "in.npy", "-o", "out.npy")

    def units(point):
        return point.reshape(rows.shape) / lengths(point.reshape(rows.shape))[:, None]

    def slack(point):
        return tau**2 - (units(point) @ units(point).T)[np.triu_indices(len(rows), 1)] ** 2

    best = minimize(
        lambda point: np.sum((units(point) * lengths(rows)[:, None] - rows) ** 2),
        rows.ravel().astype(np.float64),
        method="SLSQP",
        constraints={"type": "ineq", "fun": slack},
    )
    assert best.success
    assert np.linalg.norm(np.load("out.npy") - rows) <= 1.002 * np.sqrt(best.fun)


def test_rows_that_need_not_move_keep_their_bits(tool, coherence):
    rows = np.random.default_rng(1).normal(size=(3000, 96)).astype(np.float32)
    rows[7] = -2 * rows[2900]
    np.save("in.npy", rows.T)
    report = tool("ac-project", "--tau", 0.42, "in.npy", "-o", "out.npy", project__columns=True)
    moved = np.load("out.npy").T
    assert coherence(moved) <= 0.42 + 1e-6
    assert 2 < np.any(moved != rows, 1).sum() == report["matrices"][0]["rows_moved"] < 300


# The first seven are from Sloane's tables of line packings; the others are equiangular tight frames
# and root systems, whose coherence is known exactly.
@pytest.mark.parametrize(
    "cols, rows, best",
    [(3, 7, 0.577350), (4, 8, 0.414214), (5, 16, 0.447214), (6, 16, 0.333333), (7, 14, 0.277350)]
    + [(8, 16, 0.273951), (9, 18, 0.242536), (7, 28, 1 / 3), (13, 26, 0.2), (6, 36, 0.5)],
)
def test_minimize_finds_the_best_known_packings(tool, coherence, cols, rows, best):
    tool("ac-project", "--minimize", "--shape", f"{rows}x{cols}", "-o", "frame.npy")
    assert coherence(np.load("frame.npy")) == pytest.approx(best, abs=1e-3)
