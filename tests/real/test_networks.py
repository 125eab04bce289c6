"""Networks on Fashion-MNIST, from Debian's package, and on ARCTIC. DATA names the latter's folder."""

import gzip
import os
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

CONFIGS = Path(__file__).parents[2] / "configs"
FASHION = Path("/usr/share/datasets/fashion-mnist")
ARCTIC = Path(os.environ["DATA"]) / "arctic" / "slt"


def fashion(part):
    labels = FASHION / f"{part}-labels-idx1-ubyte.gz"
    return FASHION / f"{part}-images-idx3-ubyte.gz", "--labels", labels


@pytest.mark.parametrize("tau", [1, 0.15])
def test_fashion_mnist(tool, coherence, tau):
    config = ["-c", CONFIGS / "fashion-mlp.yaml", "--tau", tau]
    trained = tool("ac-mlp-train", *config, *fashion("train"), "-o", "mlp")
    report = tool("ac-eval", "-m", "mlp", *fashion("t10k"), "--predictions", "predicted.npy")

    weights = load_file("mlp")
    pixels = np.frombuffer(gzip.decompress(fashion("t10k")[0].read_bytes()), np.uint8, offset=16)
    values = (pixels.reshape(-1, 784) - weights["input.mean"]) / weights["input.scale"]
    for layer in range(5):
        values = values @ weights[f"layers.{layer}.weight"].T + weights[f"layers.{layer}.bias"]
        values = np.maximum(values, 0) if layer < 4 else values
    agreeing = np.sum(values.argmax(1) == np.load("predicted.npy"))
    reached = [coherence(weights[f"layers.{layer}.weight"]) for layer in range(4)]
    tight = [matrix["tight_pairs"] for matrix in trained["matrices"]]
    print(f"\ntau {tau}: accuracy {report['accuracy']}, coherence {np.round(reached, 7)},")
    print(f"tight pairs {tight}, NumPy agrees on {agreeing} predictions")
    assert agreeing == len(values)
    assert max(reached) <= tau + 1e-6
    assert tau == 1 or min(tight) > 0
    assert report["accuracy"] >= 0.895


def test_arctic(tool):
    recordings = sorted((ARCTIC / "flac").iterdir())
    for name, part in ("train", recordings[:160]), ("test", recordings[180:]):
        tool("ac-fbank", *part, "--labels", ARCTIC / "lab", "-o", f"{name}.acs")
    config = ["-c", CONFIGS / "arctic.yaml"]
    report = tool("ac-mlp-train", *config, "train.acs", "--test", "test.acs", "-o", "mlp")["test"]
    print(f"\nframes right {report['accuracy']:.4f}, phone error {report['phone_error_rate']:.4f}")
    assert report["accuracy"] >= 0.71
    assert report["phone_error_rate"] < 0.299
