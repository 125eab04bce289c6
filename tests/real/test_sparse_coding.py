"""Sparse coding on real SIFT descriptors and on Scene-15. DATA names their folder."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

DATA = Path(os.environ["DATA"])
SIFT = DATA / "sift"


def test_lasso_is_exact(tool):
    atoms = SIFT / "dictionary512.npy"
    tool("ac-encode", "-m", atoms, SIFT / "heldout.npy", "-o", "codes.npy", input__normalize="l2")
    samples = np.load(SIFT / "heldout.npy").astype(np.float64)
    samples /= np.maximum(np.linalg.norm(samples, axis=1, keepdims=True), 1e-30)
    codes, atoms = np.load("codes.npy").astype(np.float64), np.load(atoms)
    residuals = samples - codes @ atoms
    objective = np.mean((residuals**2).sum(1) / 2 + 0.15 * np.abs(codes).sum(1))
    slopes = residuals @ atoms.T
    kkt = np.where(codes != 0, np.abs(slopes - 0.15 * np.sign(codes)), np.abs(slopes) - 0.15).max()
    print(f"\nobjective {objective:.7f}, KKT residual {kkt:.1e}")
    assert round(objective, 6) == 0.218805
    assert kkt < 1e-4


@pytest.mark.parametrize("solver, allowance", [("dual", 1), ("admm", 1.015)])
@pytest.mark.parametrize("tau, goal", [(1, 0.2185), (0.7, 0.2195), (0.5, 0.2305), (0.3, 0.2570)])
def test_dictionaries_reach_their_objective(tool, coherence, solver, allowance, tau, goal):
    settings = {"input__normalize": "l2", "dictionary__atoms": 512, "diversity__solver": solver}
    tool("ac-sc-train", SIFT / "train.npy", "--tau", tau, "-o", "dict", **settings)
    objective = tool("ac-eval", "-m", "dict", SIFT / "heldout.npy")["objective"]
    reached = coherence(load_file("dict")["atoms"])
    print(f"\n{solver}, tau {tau}: objective {objective:.5f}, coherence {reached:.7f}")
    assert objective <= goal * allowance
    assert reached <= tau + 1e-6


def test_scene15_from_images_to_accuracy(tool):
    lists = ["--train", "train.tsv", "--test", "test.tsv"]
    tool("ac-split", DATA / "scene15", *lists, split__train_per_class=100)
    pipeline = """
        ac-sift train.tsv | ac-sc-train --tau 0.7 -s dictionary.atoms=512 -o dict.safetensors
        ac-sift train.tsv | ac-encode -m dict.safetensors | ac-pool | ac-svm-train -o svm
        ac-sift test.tsv | ac-encode -m dict.safetensors | ac-pool -o test.acs
    """
    subprocess.run(["bash", "-eo", "pipefail", "-c", pipeline], check=True)
    assert tool("ac-eval", "-m", "svm", "test.acs")["mean_class_accuracy"] > 0.80
