"""Networks on Fashion-MNIST, from Debian's package, and on the data sets under DATA."""

import gzip
import json
import os
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

CONFIGS = Path(__file__).parents[2] / "configs"
FASHION = Path("/usr/share/datasets/fashion-mnist")
DATA = Path(os.environ["DATA"])
ARCTIC = DATA / "arctic" / "slt"
CLOZE = DATA / "cloze" / "cnn"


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


def require_tau(coherence, path, trained, tau):
    """Checks every matrix that the report names against the saved file."""
    weights, reached = load_file(path), []
    for matrix in trained["matrices"]:
        name, _, gate = matrix["name"].partition(":")
        rows = np.split(weights[name], 4)["ifgo".index(gate)] if gate else weights[name]
        reached.append(coherence(rows))
    tight = sum(matrix["tight_pairs"] for matrix in trained["matrices"])
    print(f"{len(reached)} matrices, coherence {max(reached):.7f}, {tight} tight pairs")
    assert max(reached) <= tau + 1e-6
    assert tau == 1 or tight > 0


@pytest.mark.parametrize("tau", [1, 0.3])
def test_cifar(tool, coherence, tau):
    train = DATA / "cifar10" / "data_batch_1.bin.gz"
    test = DATA / "cifar10" / "test_batch_first2000.bin.gz"
    config = ["-c", CONFIGS / "cifar-small.yaml", "--tau", tau]
    trained = tool("ac-cnn-train", *config, train, "--test", test, "-o", "wrn")
    print(f"\ntau {tau}: accuracy {trained['test']['accuracy']}")
    require_tau(coherence, "wrn", trained, tau)
    assert trained["test"]["accuracy"] >= 0.65


@pytest.mark.parametrize("tau", [1, 0.4])
def test_babi(tool, coherence, tau):
    train, test = (
        DATA / "babi" / f"qa1_single-supporting-fact_{part}.txt" for part in ("train", "test")
    )
    config = ["-c", CONFIGS / "babi.yaml", "--tau", tau]
    trained = tool("ac-qa-train", *config, train, "--test", test, "-o", "reader")
    print(f"\ntau {tau}: accuracy {trained['test']['accuracy']}")
    require_tau(coherence, "reader", trained, tau)
    assert trained["test"]["accuracy"] >= 0.95


def test_cloze(tool):
    held_out = ["--validation", CLOZE / "validation", "--test", CLOZE / "test"]
    config = ["-c", CONFIGS / "babi.yaml", "--log", "log", "-s", "train.patience=10"]
    trained = tool("ac-qa-train", *config, CLOZE / "training", *held_out, "-o", "reader")
    losses = [json.loads(line)["train"]["loss"] for line in Path("log").read_text().splitlines()]
    print(f"\nlosses {np.round(losses, 3)}, test accuracy {trained['test']['accuracy']:.4f}")
    assert losses[-1] < 0.8 * losses[0]


def test_fifty_questions_are_fitted(tool):
    questions = sorted((CLOZE / "training").iterdir())[:50]
    exact = {"qa": {"dropout": 0, "shuffle_entities": False}}
    schedule = {"train": {"epochs": 60, "batch": 10, "validation": 0}}
    tool("ac-qa-train", "-c", CONFIGS / "babi.yaml", *questions, "-o", "fit", **exact, **schedule)
    assert tool("ac-eval", "-m", "fit", *questions)["accuracy"] == 1
