"""aclsm.Learner, and the estimator that is built on it."""

import ctypes
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn import decomposition
from sklearn.datasets import load_digits, load_sample_image
from sklearn.feature_extraction.image import extract_patches_2d

import aclsm
from aclsm._library import OwnedLearner, call, library
from aclsm.sklearn import MiniBatchDictionaryLearning, SparseCoder

FIXTURES = Path(__file__).parents[1] / "fixtures"

pytestmark = pytest.mark.filterwarnings("ignore:::sklearn")


def objective(rows, atoms, lam, nonnegative=False):
    codes = aclsm.encode(rows, atoms, lam=lam, nonnegative=nonnegative, dense=True)
    return (np.square(rows - codes @ atoms).sum() / 2 + lam * np.abs(codes).sum()) / len(rows)


@pytest.fixture(scope="module")
def photo():
    """A grey photo from scikit-learn, at a quarter of its width."""
    pixels = load_sample_image("china.jpg")[:424].mean(axis=2) / 255
    return pixels.reshape(106, 4, 160, 4).mean(axis=(1, 3))


def patches_of(image):
    return extract_patches_2d(image, (7, 7)).reshape(-1, 49)


@pytest.mark.parametrize("tau", [1, 0.6])
def test_partial_fit_pickled_halfway_reaches_the_objective_of_one_call(photo, coherence, tau):
    rows = np.random.default_rng(0).permutation(patches_of(photo))
    rows -= rows.mean(axis=1, keepdims=True)
    held_out, batches = rows[:2600], np.split(rows[2600:], 50) * 4
    at_once = aclsm.learn(rows[2600:], 48, lam=0.1, tau=tau, steps=200, batch=256)
    unbroken = aclsm.Learner(48, lam=0.1, tau=tau, seed=0)
    model = MiniBatchDictionaryLearning(48, alpha=0.1, tau=tau, random_state=0)
    for step, batch in enumerate(batches):
        unbroken.update(batch)
        model.partial_fit(batch)
        if step == 100:
            model = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(model.components_, unbroken.atoms)
    assert (model.n_steps_, unbroken.samples) == (200, 200 * 256)
    assert coherence(model.components_) <= tau + 1e-6
    assert objective(held_out, model.components_, 0.1) < 1.005 * objective(held_out, at_once, 0.1)


def test_memory_does_not_grow_with_the_stream():
    program = """
import resource, numpy as np, aclsm
random, learner, peaks = np.random.default_rng(0), aclsm.Learner(8, lam=2, tau=0.2), []
batch = random.standard_normal((256, 64), np.float32)
for steps in 100, 500:  # the second part is 33 MB of rows
    for _ in range(steps):
        learner.update(batch.copy()).atoms
    peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
assert peaks[1] - peaks[0] < 2000, peaks
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_learner_keeps_its_weights_and_mask_through_a_pickle():
    random = np.random.default_rng(0)
    rows = np.where(random.random((400, 8)) < 0.2, np.nan, random.normal(size=(400, 8)))
    learner = aclsm.Learner(4, weights=[1, 2, 3, 4], missing="mask")
    learner = pickle.loads(pickle.dumps(learner)).update(rows)
    copy = pickle.loads(pickle.dumps(learner))
    np.testing.assert_array_equal(copy.update(rows).atoms, learner.update(rows).atoms)
    assert copy.dictionary().weights.tolist() == [1, 2, 3, 4]


def test_a_refused_batch_changes_nothing():
    rows = np.random.default_rng(0).normal(size=(50, 8))
    learner = aclsm.Learner(4)
    with pytest.raises(ValueError, match="before its first batch"):
        learner.dictionary()
    with pytest.raises(ValueError, match="row 1, column 1: NaN"):
        learner.update(rows * np.nan)
    learner.update(rows)
    for batch, message in (rows[:0], "empty"), (rows.T, "50 values"), (rows * np.inf, "infinity"):
        with pytest.raises(ValueError, match=message):
            learner.update(batch)
    expected = aclsm.Learner(4).update(rows).update(rows)
    np.testing.assert_array_equal(learner.update(rows).atoms, expected.atoms)
    with pytest.raises(aclsm.TauError):
        aclsm.Learner(40, tau=0.1).update(rows)
    with pytest.raises(ValueError, match="use ac-discover"):
        aclsm.Learner(4, method="stepwise", noise_model="counts").update(np.abs(rows))


def test_a_stored_learner_opens_and_other_files_do_not():
    handle, atoms = OwnedLearner(), np.empty((3, 4), np.float32)
    call(library.aclsm_learner_load, handle, bytes(FIXTURES / "v3" / "learner.safetensors"))
    axes = np.eye(4, dtype=np.float32)[:3]
    call(library.aclsm_learner_update, handle, axes.ctypes.data, 3, None)
    call(library.aclsm_learner_atoms, handle, atoms.ctypes.data)
    np.testing.assert_allclose(np.abs(atoms @ axes.T).max(axis=0), 1, atol=1e-5)
    with pytest.raises(ValueError, match="not a saved learner"):
        other = bytes(FIXTURES / "v1" / "svm.safetensors")
        call(library.aclsm_learner_load, ctypes.c_void_p(), other)


def test_max_iter_counts_passes_and_the_callback_sees_each_batch():
    rows, seen = np.random.default_rng(0).normal(size=(25, 6)), []
    options = {"max_iter": 3, "batch_size": 10, "tol": 0, "max_no_improvement": None}
    theirs = decomposition.MiniBatchDictionaryLearning(4, **options).fit(rows)
    ours = MiniBatchDictionaryLearning(4, shuffle=False, callback=seen.append, **options).fit(rows)
    assert (ours.n_iter_, ours.n_steps_) == (theirs.n_iter_, theirs.n_steps_) == (3, 9)
    np.testing.assert_array_equal(np.vstack([state["X_batch"] for state in seen]), [*rows] * 3)
    cost = objective(seen[1]["X_batch"], seen[0]["dictionary"], 1)
    assert seen[1]["batch_cost"] == pytest.approx(cost, rel=1e-5)
    assert ours.partial_fit(rows).n_steps_ == 10

    seen.clear()
    ours.set_params(shuffle=True).fit(rows)
    first_pass = np.vstack([state["X_batch"] for state in seen[:3]])
    assert sorted(first_pass[:, 0]) == sorted(rows[:, 0]) and (first_pass != rows).any()


@pytest.mark.parametrize("rule", [{"tol": 0}, {"max_no_improvement": None}])
def test_each_rule_stops_early(rule):
    rows = np.random.default_rng(0).normal(size=(100, 6))
    assert 1 < MiniBatchDictionaryLearning(4, random_state=0, **rule).fit(rows).n_iter_ < 1000


# The rest makes the calls of scikit-learn's three examples of dictionaries, on other data.


def ricker_atoms(width, count, size=512):
    offsets = (np.arange(size) - np.linspace(0, size - 1, count)[:, None]) / width
    atoms = (1 - offsets**2) * np.exp(-(offsets**2) / 2)
    return atoms / np.linalg.norm(atoms, axis=1, keepdims=True)


@pytest.mark.parametrize("widths", [[50], [5, 25, 50, 250, 500]])
@pytest.mark.parametrize(
    ("algorithm", "alpha", "nonzeros"), [("omp", None, 15), ("lasso_lars", 2, None)]
)
def test_coding_a_step_with_wavelets(widths, algorithm, alpha, nonzeros):
    atoms = np.vstack([ricker_atoms(width, 170 // len(widths)) for width in widths])
    signal = np.where(np.arange(512) < 128, 3.0, -1.0).reshape(1, -1)

    def cost(coder):
        code = coder(
            dictionary=atoms,
            transform_algorithm=algorithm,
            transform_alpha=alpha,
            transform_n_nonzero_coefs=nonzeros,
        ).transform(signal)
        assert nonzeros is None or np.count_nonzero(code) <= nonzeros
        return np.square(signal - code @ atoms).sum() / 2 + (alpha or 0) * np.abs(code).sum()

    assert cost(SparseCoder) <= 1.0001 * cost(decomposition.SparseCoder)


@pytest.mark.filterwarnings("ignore:.*near-copies")
def test_denoising_a_photo(photo):
    rows = patches_of(photo[:, :80])[::10]
    rows = (rows - rows.mean(axis=0)) / rows.std(axis=0)
    options = {"n_components": 50, "batch_size": 200, "alpha": 1.0, "max_iter": 10}
    ours = MiniBatchDictionaryLearning(random_state=0, **options).fit(rows)
    theirs = decomposition.MiniBatchDictionaryLearning(random_state=0, **options).fit(rows)
    assert objective(rows, ours.components_, 1) <= objective(rows, theirs.components_, 1)

    clean = patches_of(photo[:, 80:])[::40]
    noisy = clean + 0.075 * np.random.default_rng(0).normal(size=clean.shape)
    centre = noisy.mean(axis=0)

    def error(model, algorithm, count):
        model.set_params(transform_algorithm=algorithm, transform_n_nonzero_coefs=count)
        codes = model.transform(noisy - centre)
        assert np.count_nonzero(codes, axis=1).max() == count
        return np.linalg.norm(codes @ model.components_ + centre - clean)

    # These codes are not what either dictionary was fitted for, so either may be a little better.
    for coding in ("omp", 1), ("omp", 2):
        assert error(ours, *coding) < 1.05 * error(theirs, *coding)
    assert error(ours, "lars", 4) < 0.5 * np.linalg.norm(clean - centre)


@pytest.mark.parametrize("positive_dict", [False, True])
@pytest.mark.parametrize("positive_code", [False, True])
def test_decomposing_pictures(positive_dict, positive_code):
    rows = load_digits().data[:400] / 16
    rows -= rows.mean(axis=0)
    rows -= rows.mean(axis=1, keepdims=True)
    options = {"n_components": 6, "alpha": 0.1, "max_iter": 50, "batch_size": 3}
    options |= {"positive_dict": positive_dict, "positive_code": positive_code}
    options["fit_algorithm"] = "cd" if positive_code else "lars"

    def fitted(estimator):
        model = estimator(random_state=np.random.RandomState(0), **options).fit(rows)
        assert not positive_dict or model.components_.min() >= 0
        return objective(rows, model.components_, 0.1, positive_code)

    assert fitted(MiniBatchDictionaryLearning) <= fitted(decomposition.MiniBatchDictionaryLearning)
