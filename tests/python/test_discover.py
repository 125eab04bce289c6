"""ac-discover and stepwise codes, on samples whose atoms are known."""

import itertools
import json
import subprocess

import numpy as np
import pytest
from safetensors.numpy import load_file


def planted(atoms=32, cols=24, rows=1500, k=3, skew=0.0, noise=0.1, positive=False, tied=0, seed=0):
    random = np.random.default_rng(seed)
    truth = random.normal(size=(atoms, cols))
    truth = np.maximum(truth, 0) ** 2 if positive else truth
    truth /= np.linalg.norm(truth, axis=1, keepdims=True)
    keys = random.gumbel(size=(rows, atoms)) - skew * np.log(np.arange(1, atoms + 1))
    used = keys >= np.sort(keys)[:, [-k]]
    if tied:
        used[:, :tied] |= used[:, -tied:]
    signs = 1 if positive else random.choice([-1, 1], used.shape)
    codes = used * signs * random.uniform(0.5, 1.5, used.shape)
    deviation = noise * (codes @ truth).std()
    return truth, codes, codes @ truth + deviation * random.normal(size=(rows, cols)), deviation


def discover(rows, *arguments, status=0):
    """The stored tensors, the report and the messages."""
    np.save("x.npy", rows.astype(np.float32))
    command = ["ac-discover", "-j1", "x.npy", "-o", "d.safetensors", "--json", *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    if status:
        return None, None, done.stderr
    return load_file("d.safetensors"), json.loads(done.stdout), done.stderr


def found(truth, atoms):
    return (np.abs(truth @ atoms.T).max(axis=1) >= 0.95).mean()


pytestmark = pytest.mark.usefixtures("tool")


@pytest.mark.parametrize(
    "regime",
    [
        {},
        {"skew": 1},
        {"atoms": 64, "cols": 48, "rows": 2500, "k": 4, "skew": 1, "noise": 0.4},
        {"atoms": 10, "cols": 40, "k": 4, "skew": 1},
        {"atoms": 6, "cols": 400, "rows": 150, "k": 2},
    ],
    ids=["even", "uneven", "noisy", "common atoms", "fewer rows than columns"],
)
def test_the_atoms_their_number_and_the_noise_are_found(regime):
    truth, codes, rows, deviation = planted(**regime)
    stored, report, messages = discover(rows, "-s", "discover.restarts=3")
    assert found(truth, stored["atoms"]) >= 0.95 and abs(report["atoms"] - len(truth)) <= 1
    assert report["noise"] == pytest.approx(deviation, rel=0.1)
    assert found(stored["atoms"][stored["stability"] >= 0.8], truth) >= 0.95
    assert report["stable_atoms"] >= 0.8 * len(truth) and "recur" not in messages
    assert report["mean_nonzeros"] == pytest.approx((codes != 0).sum(axis=1).mean(), rel=0.15)


def test_each_atom_is_stored_with_its_uses_and_its_nearest_neighbour():
    truth, codes, rows, _ = planted(skew=0.5)
    stored, report, _ = discover(rows, "-s", "discover.restarts=1")
    assert "stability" not in stored and "stable_atoms" not in report
    cosines = np.abs(stored["atoms"] @ stored["atoms"].T) - np.eye(report["atoms"])
    np.testing.assert_array_equal(stored["nearest"], cosines.argmax(axis=1))
    np.testing.assert_allclose(stored["nearest_cosine"], cosines.max(axis=1), atol=1e-5)
    partners = np.abs(stored["atoms"] @ truth.T).argmax(axis=1)
    np.testing.assert_allclose(stored["uses"], (codes != 0).sum(axis=0)[partners], rtol=0.15)
    assert (np.diff(stored["uses"]) <= 0).all()


@pytest.mark.parametrize(
    "scale, noise", [(1e-6, 0.1), (1e6, 0.1), (1e-33, 0.1), (1e33, 0.1), (1, 0)]
)
def test_the_scale_does_not_matter_and_neither_does_a_lack_of_noise(scale, noise):
    truth, _, rows, deviation = planted(noise=noise)
    stored, report, _ = discover(scale * rows, "-s", "discover.restarts=1")
    assert report["atoms"] == 32 and found(truth, stored["atoms"]) == 1
    assert report["noise"] / scale == pytest.approx(deviation, rel=0.1, abs=2e-3)


def test_repeated_and_zero_rows_do_not_become_atoms():
    truth, _, rows, _ = planted()
    padded = np.concatenate([rows, np.repeat(rows[:5], 100, axis=0), np.zeros((2000, 24))])
    stored, report, messages = discover(padded, "-s", "discover.restarts=1")
    assert report["atoms"] == 32 and found(truth, stored["atoms"]) == 1
    assert "500 rows repeat" in messages


def test_one_huge_row_does_not_hide_the_others():
    truth, _, rows, deviation = planted()
    rows[7] = 1e6 * np.random.default_rng(1).normal(size=24)
    stored, report, _ = discover(rows, "-s", "discover.restarts=1")
    assert report["atoms"] == 32 and found(truth, stored["atoms"]) == 1
    assert report["noise"] == pytest.approx(deviation, rel=0.1)


def test_a_given_number_a_tau_and_signs_are_kept(coherence):
    truth, _, rows, _ = planted()
    once = "-s", "discover.restarts=1"
    stored, _, _ = discover(rows, *once, "-s", "dictionary.atoms=20")
    assert len(stored["atoms"]) == 20
    stored, _, messages = discover(rows, *once, "-s", "dictionary.atoms=40", "--tau", "0.45")
    assert len(stored["atoms"]) == 40 and "supports only 32" in messages
    assert coherence(stored["atoms"]) <= 0.45 + 1e-6 and found(truth, stored["atoms"]) >= 0.9

    truth, _, rows, _ = planted(atoms=16, cols=48, positive=True)
    signs = "-s", "dictionary.nonnegative=true", "-s", "coding.nonnegative=true"
    stored, _, _ = discover(rows, *once, *signs)
    assert stored["atoms"].min() >= 0 and found(truth, stored["atoms"]) == 1
    subprocess.run(["ac-encode", "-m", "d.safetensors", "x.npy", "-o", "a.npy"], check=True)
    assert np.load("a.npy").min() == 0


def test_it_says_when_the_data_has_no_such_answer():
    random = np.random.default_rng(0)
    noise = random.normal(size=(1000, 24))
    assert "pure noise" in discover(noise, status=1)[2]
    assert "recur" in discover(noise @ random.normal(size=(24, 24)))[2]
    assert (
        "not sparse" in discover(noise[:, :5] @ random.normal(size=(5, 24)) + 0.1 * noise[::-1])[2]
    )
    assert "no parts" in discover(noise + 3)[2]
    once = "-s", "discover.restarts=1"
    _, report, messages = discover(planted()[2], *once, "-s", "discover.max_atoms=10")
    assert report["reached_limit"] and "limit of 10 atoms" in messages
    _, report, messages = discover(planted(cols=48, tied=4)[2], *once)
    assert 1 <= report["tied_atoms"] <= 4 and "without one other atom" in messages


def stepwise(tool, atoms, rows, **settings):
    np.save("w.npy", atoms.astype(np.float32))
    np.save("x.npy", rows.astype(np.float32))
    arguments = "-m", "w.npy", "x.npy", "-o", "a.npy"
    report = tool("ac-encode", *arguments, coding__method="stepwise", **settings)
    return np.load("a.npy").astype(np.float64), report


def test_stepwise_codes_are_nearly_always_the_best_of_all_subsets(tool):
    atoms, _, rows, deviation = planted(atoms=10, cols=20, rows=200, noise=0.5)
    codes, _ = stepwise(tool, atoms, rows, coding__noise=deviation)
    price = 4 + 2 * np.log(0.7 / 0.3)  # a code is taken to have 3 of the 10 atoms
    best = (rows**2).sum(axis=1) / deviation**2
    for size in range(1, 7):
        for subset in map(list, itertools.combinations(range(10), size)):
            errors = np.linalg.lstsq(atoms[subset].T, rows.T, rcond=None)[1]
            best = np.minimum(best, errors / deviation**2 + size * price)
    residuals = rows - codes @ atoms
    costs = (residuals**2).sum(axis=1) / deviation**2 + price * (codes != 0).sum(axis=1)
    assert (costs <= best + 1e-3).mean() >= 0.95
    assert np.abs((residuals @ atoms.T)[codes != 0]).max() < 1e-4  # least squares on the support


@pytest.mark.parametrize("noise", [0.01, 0.1, 0.4])
@pytest.mark.parametrize("atom_count", [64, 4200], ids=["gram", "no gram"])
def test_stepwise_codes_estimate_the_noise_and_find_the_support(tool, noise, atom_count):
    atoms, truth, rows, deviation = planted(atom_count, cols=96, rows=200, noise=noise)
    codes, report = stepwise(tool, atoms, rows)
    assert report["noise"] == pytest.approx(deviation, rel=0.1)
    assert ((codes != 0) == (truth != 0)).all(axis=1).mean() >= 0.7


def test_stepwise_codes_take_missing_values_candidates_and_any_thread_count(tool):
    atoms, truth, rows, deviation = planted(cols=64, rows=2500)
    rows[np.random.default_rng(1).random(rows.shape) < 0.3] = np.nan
    codes, report = stepwise(tool, atoms, rows, input__missing="mask")
    assert report["noise"] == pytest.approx(deviation, rel=0.1)
    assert np.abs(codes - truth).max(axis=1).mean() < 0.1
    settings = {"coding__method": "stepwise", "input__missing": "mask"}
    tool("ac-encode", "-j3", "-m", "w.npy", "x.npy", "-o", "b.npy", **settings)
    np.testing.assert_array_equal(np.load("b.npy"), codes)

    allowed = np.random.default_rng(2).random(truth.shape) < 0.5
    np.save("allowed.npy", allowed)
    codes, _ = stepwise(tool, atoms, np.nan_to_num(rows), coding__candidates="allowed.npy")
    assert not codes[~allowed].any() and codes[allowed].any()
