"""Estimators that take the place of those in sklearn.decomposition, and add tau."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._angles import project
from ._estimators import FLOAT_TYPES, CodingEstimator, LearningEstimator, check_array, validate_data
from ._learning import learn
from ._minibatch import MiniBatchDictionaryLearning

__all__ = ["DictionaryLearning", "MiniBatchDictionaryLearning", "SparseCoder"]


class SparseCoder(CodingEstimator):
    """Codes rows with a given dictionary, whose rows are the atoms. It needs no fitting.

    With a `tau` below 1, the atoms are first turned as little as possible to obey it. After fit(),
    `components_` holds the atoms in use. The other parameters are as in DictionaryLearning.
    """

    def __init__(
        self,
        dictionary: ArrayLike,
        *,
        tau: float = 1.0,
        transform_algorithm: str = "omp",
        transform_n_nonzero_coefs: int | None = None,
        transform_alpha: float | None = None,
        split_sign: bool = False,
        n_jobs: int | None = None,
        positive_code: bool = False,
        transform_max_iter: int = 1000,
        sparse_output: bool = False,
    ) -> None:
        self.dictionary = dictionary
        self.tau = tau
        self.transform_algorithm = transform_algorithm
        self.transform_n_nonzero_coefs = transform_n_nonzero_coefs
        self.transform_alpha = transform_alpha
        self.split_sign = split_sign
        self.n_jobs = n_jobs
        self.positive_code = positive_code
        self.transform_max_iter = transform_max_iter
        self.sparse_output = sparse_output

    def _projected(self) -> NDArray[Any]:
        atoms = check_array(self.dictionary, dtype=FLOAT_TYPES, input_name="dictionary")
        return project(atoms, self.tau, threads=self._threads())

    def _atoms(self) -> NDArray[Any]:
        # As in scikit-learn, a dictionary that is set after fit() applies at once.
        source = getattr(self, "_source", None)
        is_current = source is not None and source[0] is self.dictionary and source[1] == self.tau
        return self.components_ if is_current else self._projected()

    def fit(self, X: ArrayLike, y: object = None) -> SparseCoder:
        """Checks X against the dictionary, and projects that to tau once for all later calls."""
        rows = validate_data(self, X, dtype=FLOAT_TYPES)
        self._transform_method()
        atoms = self._projected()
        if rows.shape[1] != atoms.shape[1]:
            raise ValueError(
                f"X has {rows.shape[1]} features, but the dictionary has {atoms.shape[1]}"
            )
        self.components_, self.n_components_ = atoms, len(atoms)
        self._source = (self.dictionary, self.tau)
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags


class DictionaryLearning(LearningEstimator):
    """Learns atoms of length 1 with |cos| <= tau, and codes rows with them.

    It minimizes the mean of 0.5 |x - a W|^2 + alpha |a|_1 online, over exactly `max_iter`
    mini-batches of `batch_size` rows. It starts from random samples and moves no duplicate atoms;
    MiniBatchDictionaryLearning does better on both counts.

    Parameters
    ----------
    n_components : The number of atoms; None is that of `dict_init`, or else of the features.
    alpha : The weight of the L1 norm in fitting.
    tau : The largest |cos| between two atoms; 1 is no constraint.
    fit_algorithm : "lars", "cd" and "lasso" are the exact lasso. "omp" and "ormp" fit with greedy
        codes of `transform_n_nonzero_coefs` atoms.
    transform_algorithm : "lasso_lars", "lasso_cd" and "lasso" are the exact lasso; the others are
        "omp", "ormp", "threshold", and "lars", which scikit-learn computes.
    transform_n_nonzero_coefs : The atoms in a greedy code; None is a tenth of the features.
    transform_alpha : The weight of the L1 norm, or the threshold, in transform(); None is `alpha`.
    n_jobs : The number of threads; None is all CPUs, or OMP_NUM_THREADS, which joblib sets.
    dict_init : Atoms to start from; None is random samples.
    split_sign : Whether a code's positive and negative parts get columns of their own.
    positive_code, positive_dict : Whether codes, and atoms, have no negative value.
    sparse_output : Whether transform() gives a csr_array.
    tol, code_init, verbose, transform_max_iter : Accepted, and without effect.

    Attributes
    ----------
    components_ : The atoms, as rows.
    coherence_ : Their largest |cos|.
    n_iter_ : The number of mini-batches.
    """

    def __init__(
        self,
        n_components: int | None = None,
        *,
        alpha: float = 1.0,
        tau: float = 1.0,
        max_iter: int = 400,
        batch_size: int = 1024,
        tol: float | None = None,
        fit_algorithm: str = "lars",
        transform_algorithm: str = "omp",
        transform_n_nonzero_coefs: int | None = None,
        transform_alpha: float | None = None,
        n_jobs: int | None = None,
        code_init: ArrayLike | None = None,
        dict_init: ArrayLike | None = None,
        verbose: bool | int = False,
        split_sign: bool = False,
        random_state: int | np.random.RandomState | None = None,
        positive_code: bool = False,
        positive_dict: bool = False,
        transform_max_iter: int = 1000,
        sparse_output: bool = False,
    ) -> None:
        self.n_components = n_components
        self.alpha = alpha
        self.tau = tau
        self.max_iter = max_iter
        self.batch_size = batch_size
        self.tol = tol
        self.fit_algorithm = fit_algorithm
        self.transform_algorithm = transform_algorithm
        self.transform_n_nonzero_coefs = transform_n_nonzero_coefs
        self.transform_alpha = transform_alpha
        self.n_jobs = n_jobs
        self.code_init = code_init
        self.dict_init = dict_init
        self.verbose = verbose
        self.split_sign = split_sign
        self.random_state = random_state
        self.positive_code = positive_code
        self.positive_dict = positive_dict
        self.transform_max_iter = transform_max_iter
        self.sparse_output = sparse_output

    def fit(self, X: ArrayLike, y: object = None) -> DictionaryLearning:
        """Learns the atoms from the rows of X. Raises aclsm.TauError if tau cannot be met."""
        rows = validate_data(self, X, dtype=FLOAT_TYPES)
        count, start = self._start(rows.shape[1])
        options = self._fit_coding(count, rows.shape[1])
        # This estimator gives the atoms that it always has.
        options["settings"] = {"dictionary.repair": False, "dictionary.start": "samples"}
        atoms = learn(
            rows,
            count if start is None else start,
            tau=self.tau,
            steps=self.max_iter,
            batch=self.batch_size,
            seed=self._seed(),
            nonnegative_atoms=self.positive_dict,
            threads=self._threads(),
            **options,
        )
        self._keep(atoms, rows.dtype)
        self.n_iter_ = self.max_iter
        return self
