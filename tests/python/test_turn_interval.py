"""diversity.every in the trainers: what validation and saved models see, and earlier runs."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file

TAU = 0.25
FIXTURES = Path(__file__).parents[1] / "fixtures"
TRAIN = f"ac-mlp-train --tau {TAU} -s mlp.hidden=160 x.npy --labels y.npy".split()


@pytest.fixture(autouse=True)
def data(tool):
    samples = np.random.default_rng(0).normal(size=(800, 100)).astype(np.float32)
    np.save("x.npy", samples)
    np.save("y.npy", samples[:, :3].argmax(1))


@pytest.mark.parametrize("every", [None, 7, 1000])
def test_validation_and_the_best_epoch_see_weights_under_tau(tool, coherence, every):
    settings = {"epochs": 6, "batch": 32, "patience": 2, "lr": 0.1}
    report = tool(*TRAIN, "-o", "mlp", "--log", "log", train=settings, diversity__every=every)
    epochs = [json.loads(line) for line in Path("log").read_text().splitlines()]
    assert all(TAU - 0.001 < e["matrices"][0]["coherence"] < TAU + 0.00101 for e in epochs)
    assert coherence(load_file("mlp")["layers.0.weight"]) <= TAU + 1e-6
    best = epochs[report["best_epoch"] - 1]["validation"]["loss"]
    assert report["validation"]["loss"] == pytest.approx(best, rel=0.01)


@pytest.mark.parametrize("solver, is_same", [("dual", False), ("admm", True)])
def test_only_the_dual_solver_waits(tool, solver, is_same):
    for every in "null", "1":
        settings = f"diversity={{solver: {solver}, every: {every}}}", "train={epochs: 1, batch: 32}"
        tool(*TRAIN, "-s", settings[0], "-s", settings[1], "-o", every)
    assert np.array_equal(*(load_file(n)["layers.0.weight"] for n in ("null", "1"))) == is_same


def test_admm_says_that_it_ignores_the_key():
    command = [
        *TRAIN,
        "-s",
        "diversity={solver: admm, every: 4}",
        "-s",
        "train.epochs=0",
        "-o",
        "m",
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "diversity.every has no effect" in done.stderr


@pytest.mark.parametrize("given", [{}, {"diversity__every": 1}])
def test_an_earlier_checkpoint_goes_on_with_a_turn_on_every_step(tool, given):
    shutil.copy(FIXTURES / "v1/mlp-checkpoint.safetensors", "state")
    resume = "ac-mlp-train", "-c", FIXTURES / "v1/mlp.yaml", FIXTURES / "v1/frames.acs", "-o", "mlp"
    resume += "--checkpoint", "state", "--resume"
    assert "diversity.every" in tool(*resume, status=2, diversity__every=4)
    for _ in range(2):  # the second time from a checkpoint that this release has written
        tool(*resume, **given)
        with safe_open("mlp", "numpy") as model:
            assert json.loads(model.metadata()["config"])["diversity"]["every"] == 1


def test_a_run_with_a_turn_on_every_step_resumes_without_the_key(tool):
    run = *TRAIN, "-s", "train.epochs=1", "--checkpoint", "state", "--resume"
    tool(*run, "-o", "first", diversity__every=1)
    tool(*run, "-o", "second")
    assert Path("first").read_bytes() == Path("second").read_bytes()
