"""aclsm.sklearn.MiniBatchDictionaryLearning."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import as_rows
from ._estimators import FLOAT_TYPES, LearningEstimator, validate_data
from ._learning import Learner
from ._library import Step

# No rule stops fitting before this many passes, or this many steps if that is sooner. It is four
# times scikit-learn's wait, after which a few unlucky batches often end a fit that is still rough.
WARM_UP_PASSES, WARM_UP_STEPS = 4, 400


def require_count(name: str, value: object, least: int) -> None:
    if not isinstance(value, numbers.Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")


class Plateau:
    """Counts the steps since a running mean of the batches' objective was at its lowest."""

    def __init__(self, samples: int) -> None:
        self.samples = samples
        self.mean: float | None = None
        self.lowest = math.inf
        self.length = 0

    def add(self, objective: float, rows: int) -> None:
        share = rows / (self.samples + 1)
        self.mean = objective if self.mean is None else self.mean + share * (objective - self.mean)
        self.length = 0 if self.mean < self.lowest else self.length + 1
        self.lowest = min(self.lowest, self.mean)


class MiniBatchDictionaryLearning(LearningEstimator):
    """Learns atoms of length 1 with |cos| <= tau from mini-batches, and codes rows with them.

    It minimizes the mean of 0.5 |x - a W|^2 + alpha |a|_1. The parameters that are not listed here
    are those of DictionaryLearning.

    Parameters
    ----------
    max_iter : The most passes over the data.
    batch_size : The rows in a mini-batch.
    shuffle : Whether each pass takes the rows in a new random order.
    tol : Fitting stops once a step changes the atoms by at most `tol * n_components` in the
        Frobenius norm; 0 turns that off.
    max_no_improvement : Fitting stops after this many steps in which the running mean of the
        objective has not fallen; None turns that off. Neither rule acts in the first 4 passes or
        400 steps, whichever is less.
    callback : Called after each step with a dict of `self`, `i` (the step, from 0), `n_steps`,
        `X_batch`, `batch_cost` and `dictionary`.
    verbose : Whether to print each step's objective.
    repair : Whether duplicate and useless atoms move to what is still unexplained.

    Attributes
    ----------
    components_ : The atoms, as rows.
    coherence_ : Their largest |cos|.
    n_iter_ : The passes that fit() began.
    n_steps_ : The mini-batches so far.
    """

    __module__ = "aclsm.sklearn"  # where pickles look for it

    def __init__(
        self,
        n_components: int | None = None,
        *,
        alpha: float = 1.0,
        tau: float = 1.0,
        max_iter: int = 1000,
        fit_algorithm: str = "lars",
        n_jobs: int | None = None,
        batch_size: int = 256,
        shuffle: bool = True,
        dict_init: ArrayLike | None = None,
        transform_algorithm: str = "omp",
        transform_n_nonzero_coefs: int | None = None,
        transform_alpha: float | None = None,
        verbose: bool | int = False,
        split_sign: bool = False,
        random_state: int | np.random.RandomState | None = None,
        positive_code: bool = False,
        positive_dict: bool = False,
        transform_max_iter: int = 1000,
        callback: Callable[[dict[str, Any]], object] | None = None,
        tol: float = 1e-3,
        max_no_improvement: int | None = 10,
        repair: bool = True,
        sparse_output: bool = False,
    ) -> None:
        self.n_components = n_components
        self.alpha = alpha
        self.tau = tau
        self.max_iter = max_iter
        self.fit_algorithm = fit_algorithm
        self.n_jobs = n_jobs
        self.batch_size = batch_size
        self.shuffle = shuffle
        self.dict_init = dict_init
        self.transform_algorithm = transform_algorithm
        self.transform_n_nonzero_coefs = transform_n_nonzero_coefs
        self.transform_alpha = transform_alpha
        self.verbose = verbose
        self.split_sign = split_sign
        self.random_state = random_state
        self.positive_code = positive_code
        self.positive_dict = positive_dict
        self.transform_max_iter = transform_max_iter
        self.callback = callback
        self.tol = tol
        self.max_no_improvement = max_no_improvement
        self.repair = repair
        self.sparse_output = sparse_output

    def _new_learner(self, rows: NDArray[Any], seed: int) -> Learner:
        count, start = self._start(rows.shape[1])
        learner = Learner(
            count if start is None else start,
            tau=self.tau,
            seed=seed,
            nonnegative_atoms=self.positive_dict,
            settings=None if self.repair else {"dictionary.repair": False},
            threads=self._threads(),
            **self._fit_coding(count, rows.shape[1]),  # type: ignore[misc]
        )
        learner._begin(as_rows(rows, "X"))
        return learner

    def _batches(self, rows: NDArray[Any], seed: int) -> Iterator[NDArray[Any]]:
        random = np.random.default_rng(seed)
        for _ in range(self.max_iter):
            order = random.permutation(len(rows)) if self.shuffle else np.arange(len(rows))
            for first in range(0, len(rows), self.batch_size):
                yield rows[order[first : first + self.batch_size]]

    def _has_converged(self, step: Step, plateau: Plateau, atom_count: int) -> bool:
        limit = self.max_no_improvement
        is_still = self.tol > 0 and step.change <= self.tol * atom_count
        return bool(is_still or (limit is not None and plateau.length >= limit))

    def fit(self, X: ArrayLike, y: object = None) -> MiniBatchDictionaryLearning:
        """Learns the atoms from the rows of X. Raises aclsm.TauError if tau cannot be met."""
        rows = validate_data(self, X, dtype=FLOAT_TYPES)
        require_count("max_iter", self.max_iter, 0)
        require_count("batch_size", self.batch_size, 1)
        seed, count = self._seed(), self._start(rows.shape[1])[0]
        learner = self._new_learner(rows, seed)
        steps_in_pass = math.ceil(len(rows) / self.batch_size)
        most_steps = self.max_iter * steps_in_pass
        warm_up = min(WARM_UP_STEPS, WARM_UP_PASSES * steps_in_pass)
        step, plateau = Step(), Plateau(len(rows))
        for i, batch in enumerate(self._batches(rows, seed)):
            learner._step(batch, step)
            if self.verbose:
                print(f"Step {i + 1} of at most {most_steps}: objective {step.objective:g}")
            if i >= warm_up:
                plateau.add(step.objective, len(batch))
                if self._has_converged(step, plateau, count):
                    break
            if self.callback is not None:
                state = {"self": self, "i": i, "n_steps": most_steps, "X_batch": batch}
                self.callback(state | {"batch_cost": step.objective, "dictionary": learner.atoms})
        self._keep(learner.dictionary().atoms, rows.dtype)
        self._learner, self.n_steps_ = learner, learner.steps
        self.n_iter_ = math.ceil(self.n_steps_ / steps_in_pass)
        return self

    def partial_fit(self, X: ArrayLike, y: object = None) -> MiniBatchDictionaryLearning:
        """Takes one step with all of X as the mini-batch. It goes on from any earlier fitting."""
        is_first = not hasattr(self, "_learner")
        rows = validate_data(self, X, dtype=FLOAT_TYPES, reset=is_first)
        if is_first:
            self._learner = self._new_learner(rows, self._seed())
        self._keep(self._learner.update(rows).atoms, rows.dtype)
        self.n_steps_ = self._learner.steps
        return self
