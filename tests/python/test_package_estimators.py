"""aclsm.sklearn, against scikit-learn's checks and its own estimators."""

import inspect

import numpy as np
import pytest
from sklearn import decomposition
from sklearn.datasets import load_digits
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import estimator_checks_generator, parametrize_with_checks

import aclsm
from aclsm.sklearn import DictionaryLearning, MiniBatchDictionaryLearning, SparseCoder

pytestmark = pytest.mark.filterwarnings("ignore::aclsm.AclsmWarning")


def units(count, cols, seed=0):
    rows = np.random.default_rng(seed).normal(size=(count, cols))
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


@parametrize_with_checks(
    [
        DictionaryLearning(max_iter=3),
        DictionaryLearning(max_iter=3, tau=0.9, transform_algorithm="lasso_lars", split_sign=True),
        MiniBatchDictionaryLearning(max_iter=3, batch_size=10),
    ]
)
def test_learning_passes_the_estimator_checks(estimator, check):
    check(estimator)


# A dictionary fixes the number of features, and each check has its own. scikit-learn also gives its
# SparseCoder a dictionary for each check.
FEATURES = {
    "check_array_api_input": 10,
    "check_dtype_object": 10,
    "check_estimators_dtypes": 5,
    "check_estimators_fit_returns_self": 2,
    "check_estimators_overwrite_params": 2,
    "check_fit2d_1feature": 1,
    "check_fit2d_1sample": 10,
    "check_fit_check_is_fitted": 2,
    "check_fit_idempotent": 2,
    "check_n_features_in": 2,
    "check_n_features_in_after_fitting": 4,
    "check_positive_only_tag_during_fit": 4,
    "check_readonly_memmap_input": 2,
    "check_transformers_unfitted_stateless": 5,
}
CODER_CHECKS = [check for _, check in estimator_checks_generator(SparseCoder(units(5, 3)))]


@pytest.mark.parametrize("check", CODER_CHECKS, ids=lambda check: check.func.__name__)
def test_the_coder_passes_the_estimator_checks(check):
    features = FEATURES.get(check.func.__name__, 3)
    check(SparseCoder(units(5, features), tau=0.9 if features > 1 else 1))


@pytest.mark.parametrize("ours", [DictionaryLearning, MiniBatchDictionaryLearning, SparseCoder])
def test_the_parameters_have_scikit_learns_names(ours):
    theirs = inspect.signature(getattr(decomposition, ours.__name__)).parameters
    lacking = theirs.keys() - inspect.signature(ours).parameters.keys()
    assert lacking == ({"callback"} if ours is DictionaryLearning else set())


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"transform_n_nonzero_coefs": 4, "split_sign": True},
        {"transform_algorithm": "lasso_lars"},
        {"transform_algorithm": "lars", "transform_n_nonzero_coefs": 4},
        {"transform_algorithm": "lasso_cd", "transform_alpha": 0.3, "positive_code": True},
        {"transform_algorithm": "threshold", "transform_alpha": 0.5},
        {"transform_algorithm": "threshold", "positive_code": True},
    ],
)
def test_codes_equal_scikit_learns(options):
    atoms, rows = units(30, 25), 4 * units(40, 25, seed=1)
    expected = decomposition.SparseCoder(atoms, **options).transform(rows)
    assert np.count_nonzero(expected) > len(rows)
    # Their coordinate descent stops early.
    tolerance = 1e-3 if options.get("transform_algorithm") == "lasso_cd" else 1e-4
    codes = SparseCoder(atoms, **options).transform(rows)
    np.testing.assert_allclose(codes, expected, atol=tolerance)
    coder = SparseCoder(atoms, sparse_output=True, **options).fit(rows)
    codes = coder.transform(rows)
    np.testing.assert_allclose(codes.toarray(), expected, atol=tolerance)
    signed = expected[:, :30] - expected[:, 30:] if coder.split_sign else expected
    np.testing.assert_allclose(coder.inverse_transform(codes), signed @ atoms, atol=tolerance)
    assert len(coder.get_feature_names_out()) == expected.shape[1]


def test_long_atoms_and_positive_greedy_codes():
    atoms, rows = units(30, 25), units(40, 25, seed=1)
    lengths = np.arange(1, 31)
    codes = SparseCoder(atoms * lengths[:, None]).transform(rows)
    np.testing.assert_allclose(codes * lengths, SparseCoder(atoms).transform(rows), atol=1e-5)
    fitted = DictionaryLearning(8, alpha=0.1, max_iter=5, positive_code=True, positive_dict=True)
    codes = fitted.fit_transform(np.abs(rows))
    assert codes.min() == 0 < codes.max() and fitted.components_.min() >= 0


def test_the_coder_follows_a_new_dictionary_or_tau(coherence):
    rows = units(20, 8, seed=1)
    coder = SparseCoder(units(12, 8), tau=0.4).fit(rows)
    assert coherence(coder.components_) <= 0.4 + 1e-6
    for change in {"tau": 0.5}, {"dictionary": units(10, 8, seed=2)}:
        expected = SparseCoder(**coder.get_params() | change).transform(rows)
        np.testing.assert_array_equal(coder.set_params(**change).transform(rows), expected)


def test_fitting_is_learn_under_other_names():
    rows, start = units(200, 8).astype(np.float32), units(12, 8, seed=1)
    fitted = DictionaryLearning(
        alpha=0.2, tau=0.5, max_iter=9, batch_size=50, dict_init=start, random_state=4
    ).fit(rows)
    expected = aclsm.learn(rows, start, lam=0.2, tau=0.5, steps=9, batch=50, seed=4)
    np.testing.assert_array_equal(fitted.components_, expected)
    assert fitted.coherence_ == pytest.approx(0.5, abs=1e-3)


@pytest.mark.parametrize("step", ["dictionarylearning", "sparsecoder"])
def test_a_grid_search_over_tau_in_a_pipeline(coherence, step):
    digits, labels = load_digits(return_X_y=True)
    coding = {"transform_algorithm": "lasso_lars", "transform_alpha": 0.05, "sparse_output": True}
    if step == "sparsecoder":
        coder = SparseCoder(Normalizer().transform(digits[-48:]), **coding)
    else:
        coder = DictionaryLearning(48, alpha=0.1, max_iter=20, random_state=0, **coding)
    pipeline = make_pipeline(Normalizer(), coder, LinearSVC())
    search = GridSearchCV(pipeline, {f"{step}__tau": [0.6, 0.8]}, cv=2, error_score="raise")
    search.fit(digits[:600], labels[:600])
    assert search.score(digits[600:1000], labels[600:1000]) > 0.8
    best = search.best_estimator_[step]
    assert coherence(best.components_) <= best.tau + 1e-6
