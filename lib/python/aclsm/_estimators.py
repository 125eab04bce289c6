"""What the estimators of aclsm.sklearn share."""

from __future__ import annotations

import numbers
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike, NDArray

try:
    from joblib import effective_n_jobs
    from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
    from sklearn.decomposition import sparse_encode
    from sklearn.utils import check_array, check_random_state
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as cause:
    raise ImportError("aclsm.sklearn needs scikit-learn 1.6 or later") from cause

from ._angles import coherence
from ._coding import encode
from ._settings import CodingOptions

__all__ = [
    "FLOAT_TYPES",
    "CodingEstimator",
    "LearningEstimator",
    "check_array",
    "validate_data",
]

FLOAT_TYPES = [np.float64, np.float32]

# scikit-learn's ways to solve the lasso all have one answer, which our one solver gives.
FIT_METHODS = {"lars": "lasso", "cd": "lasso", "lasso": "lasso", "omp": "omp", "ormp": "ormp"}
TRANSFORM_METHODS = {
    "lasso_lars": "lasso",
    "lasso_cd": "lasso",
    "lasso": "lasso",
    "omp": "omp",
    "ormp": "ormp",
    "lars": "lars",
    "threshold": "threshold",
}


def method_named(parameter: str, name: object, methods: dict[str, str]) -> Any:
    if not isinstance(name, str) or name not in methods:
        raise ValueError(f"{parameter} must be one of {', '.join(methods)}, not {name!r}")
    return methods[name]


class CodingEstimator(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Codes with the atoms that a subclass supplies."""

    def _atoms(self) -> NDArray[Any]:
        raise NotImplementedError

    def _transform_alpha(self) -> float:
        return 1.0 if self.transform_alpha is None else float(self.transform_alpha)

    def _threads(self) -> int | None:
        return None if self.n_jobs is None else int(effective_n_jobs(self.n_jobs))

    def _coding(self, method: Any, alpha: float, shape: tuple[int, ...]) -> CodingOptions:
        options = CodingOptions(method=method, nonnegative=self.positive_code)
        if method == "lasso":
            options["lam"] = alpha
        elif self.transform_n_nonzero_coefs is None:
            options["k"] = min(max(shape[1] // 10, 1), shape[0])
        else:
            options["k"] = self.transform_n_nonzero_coefs
        return options

    def _transform_method(self) -> Any:
        return method_named("transform_algorithm", self.transform_algorithm, TRANSFORM_METHODS)

    def transform(self, X: ArrayLike) -> Any:
        """A code for each row of X, in its type if that is float32, and else in float64."""
        check_is_fitted(self)
        atoms, method, alpha = self._atoms(), self._transform_method(), self._transform_alpha()
        rows = validate_data(self, X, reset=False, dtype=FLOAT_TYPES)
        if method == "threshold":
            products = rows @ atoms.T.astype(rows.dtype)
            codes = products - products.clip(-np.inf if self.positive_code else -alpha, alpha)
        elif method == "lars":
            # Its k steps solve no problem that the library has a solver for.
            codes = sparse_encode(
                rows,
                atoms.astype(rows.dtype, copy=False),
                algorithm="lars",
                n_nonzero_coefs=self.transform_n_nonzero_coefs,
                positive=self.positive_code,
                n_jobs=self.n_jobs,
            )
        else:
            options = self._coding(method, alpha, atoms.shape)
            codes = encode(rows, atoms, threads=self._threads(), **options)
        codes = scipy.sparse.csr_array(codes, dtype=rows.dtype)
        if self.split_sign:
            codes = scipy.sparse.hstack([codes.maximum(0), (-codes).maximum(0)], format="csr")
        return codes if self.sparse_output else codes.toarray()

    def inverse_transform(self, X: ArrayLike) -> NDArray[Any]:
        """The rows that the codes X stand for."""
        check_is_fitted(self)
        atoms, codes = self._atoms(), check_array(X, accept_sparse="csr")
        if self.split_sign:
            atoms = np.vstack([atoms, -atoms])
        if codes.shape[1] != len(atoms):
            raise ValueError(f"each code has {codes.shape[1]} values, but {len(atoms)} are needed")
        return np.asarray(codes @ atoms)

    @property
    def _n_features_out(self) -> int:
        return len(self.components_) * (2 if self.split_sign else 1)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class LearningEstimator(CodingEstimator):
    """Codes with the atoms that it has learned."""

    def _atoms(self) -> NDArray[Any]:
        return np.asarray(self.components_)

    def _transform_alpha(self) -> float:
        return float(self.alpha if self.transform_alpha is None else self.transform_alpha)

    def _start(self, features: int) -> tuple[int, NDArray[Any] | None]:
        """The number of atoms, and those to start from."""
        count = self.n_components
        if count is not None and not (isinstance(count, numbers.Integral) and int(count) >= 1):
            raise ValueError(f"n_components must be a whole number above 0, not {count!r}")
        if self.dict_init is None:
            return int(count or features), None
        start = check_array(self.dict_init, input_name="dict_init")
        if count not in (None, len(start)):
            raise ValueError(f"n_components is {count}, but dict_init has {len(start)} atoms")
        return len(start), start

    def _seed(self) -> int:
        if isinstance(self.random_state, int | np.integer):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31))

    def _fit_coding(self, count: int, features: int) -> CodingOptions:
        """Also checks transform_algorithm, so that a mistake shows before the work."""
        self._transform_method()
        method = method_named("fit_algorithm", self.fit_algorithm, FIT_METHODS)
        return self._coding(method, self.alpha, (count, features))

    def _keep(self, atoms: NDArray[Any], dtype: Any) -> None:
        self.components_, self.n_components_ = atoms.astype(dtype, copy=False), len(atoms)
        self.coherence_ = coherence(atoms, threads=self._threads())
