"""Learning atoms, in one call or batch by batch."""

from __future__ import annotations

import operator
import tempfile
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Floats, as_rows, as_vector, matrix_arguments, pointer, require_width
from ._files import Dictionary, path_argument
from ._library import Error, LearnerSummary, OwnedLearner, Step, call_interruptibly, library
from ._names import Names, column_names, match_columns, row_names
from ._settings import LearningOptions, Settings, StreamOptions, as_yaml, settings_from
from ._turns import Turns

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Start:
    """The arguments `atoms` and `weights`, checked and copied."""

    def __init__(self, atoms: int | ArrayLike, weights: ArrayLike | None) -> None:
        self.atoms: Floats | None = None
        if isinstance(atoms, int | np.integer):
            self.count = operator.index(atoms)
        else:
            self.atoms = as_rows(atoms, "atoms, unless it is a whole number,").copy()
            self.count = len(self.atoms)
        if self.count < 1:
            raise ValueError(f"there must be at least 1 atom, not {self.count}")
        self.atom_names, self.feature_names = row_names(atoms), column_names(atoms)
        self.weights: Floats | None = None
        if weights is not None:
            weights = match_columns(weights, self.atom_names, "weights", "atom")
            self.weights = as_vector(weights, "weights", self.count, "atoms").copy()

    def arguments(self, samples: Floats, settings: Settings) -> tuple[object, ...]:
        """The library's arguments, from the samples to the weights."""
        if self.atoms is not None:
            require_width(samples, self.atoms.shape[1])
        optional = pointer(self.atoms), pointer(self.weights)
        return *matrix_arguments(samples), as_yaml(settings), *optional


def learn(
    x: ArrayLike,
    atoms: int | ArrayLike = 256,
    *,
    weights: ArrayLike | None = None,
    threads: int | None = None,
    **options: Unpack[LearningOptions],
) -> Floats:
    """Learns atoms from the rows of `x`, and returns them as rows with |cos| <= tau + 1e-6.

    `atoms` is their number, or a matrix of atoms to start from. The options are config keys of
    ac-sc-train with the same defaults, and `settings` takes any other key by its full name.
    The lasso multiplies each atom's lambda by its entry of `weights`.
    """
    samples = as_rows(x, "x")
    # The result has no names, so its columns must be those of x.
    start = Start(match_columns(atoms, column_names(x), "atoms"), weights)
    arguments = start.arguments(samples, settings_from(options, LearningOptions))
    learned = np.empty((start.count, samples.shape[1]), np.float32)
    call_interruptibly(
        library.aclsm_learn_from, *arguments, pointer(learned), start.count, threads=threads
    )
    return learned


class Learner:
    """Learns atoms from one batch after another, in memory that does not grow.

    The arguments are those of aclsm.learn, without `steps` and `batch`. Unless `atoms` is a matrix,
    the first atoms come from the first batch. A learner can be pickled, and then goes on bit for
    bit.
    """

    def __init__(
        self,
        atoms: int | ArrayLike = 256,
        *,
        weights: ArrayLike | None = None,
        threads: int | None = None,
        **options: Unpack[StreamOptions],
    ) -> None:
        self._start = Start(atoms, weights)
        self._settings = settings_from(options, StreamOptions)
        self._threads = threads
        self._features: Names = self._start.feature_names
        self._turns = Turns()
        self._handle = OwnedLearner()  # NULL until the first batch gives the number of columns

    def __repr__(self) -> str:
        return f"<aclsm.Learner of {self._start.count} atoms, after {self.steps} steps>"

    def update(self, batch: ArrayLike) -> Learner:
        """Takes one step on the rows of `batch`. Batches should be random draws from the data."""
        self._step(batch, None)
        return self

    @property
    def atoms(self) -> Floats:
        """A copy of the present atoms, with |cos| <= tau + 1e-6. Reading it changes no step."""
        self._require_start()
        atoms = np.empty((self._start.count, self._summary().cols), np.float32)
        self._call(library.aclsm_learner_atoms, pointer(atoms))
        return atoms

    @property
    def steps(self) -> int:
        """The number of batches so far."""
        return int(self._summary().steps)

    @property
    def samples(self) -> int:
        """The number of rows in those batches."""
        return int(self._summary().samples)

    @property
    def moved_atoms(self) -> int:
        """How many times dictionary.repair has moved an atom."""
        return int(self._summary().moved_atoms)

    def dictionary(self) -> Dictionary:
        """The present atoms with their settings and names. It gives the warnings of aclsm.learn."""
        made = Dictionary(
            self.atoms,
            weights=self._start.weights,
            feature_names=self._features,
            atom_names=self._start.atom_names,
        )
        made.settings = dict(self._settings)
        self._call(library.aclsm_learner_check)
        return made

    def _begin(self, samples: Floats) -> None:
        """Takes the first atoms from these samples, unless there are atoms already."""
        arguments = self._start.arguments(samples, self._settings)

        def begin_once(handle: OwnedLearner, error: Error) -> int:
            if handle:
                return 0
            return int(library.aclsm_learner_new(handle, *arguments, self._start.count, error))

        self._call(begin_once)

    def _step(self, batch: ArrayLike, step: Step | None) -> None:
        rows = as_rows(match_columns(batch, self._features, "batch"), "batch")
        if not self._handle:
            self._begin(rows)
            self._features = self._features or column_names(batch)
        require_width(rows, self._summary().cols)
        self._call(library.aclsm_learner_update, pointer(rows), len(rows), step)

    def _require_start(self) -> None:
        if not self._handle:
            raise ValueError("the learner has no atoms before its first batch")

    def _summary(self) -> LearnerSummary:
        summary = LearnerSummary()
        with self._turns.lock:
            if self._handle:
                library.aclsm_learner_describe(self._handle, summary)
        return summary

    def _call(self, function: Any, *arguments: object) -> None:
        if self._turns.was_cut:
            raise RuntimeError("the process was forked while another thread used this learner")

        def in_turn(error: Error) -> int:
            with self._turns.lock:
                return int(function(self._handle, *arguments, error))

        call_interruptibly(in_turn, threads=self._threads)

    def __getstate__(self) -> dict[str, Any]:
        state = vars(self) | {"_turns": None, "_handle": None}
        if self._handle:
            with tempfile.TemporaryDirectory() as folder:
                path = f"{folder}/learner"
                self._call(library.aclsm_learner_save, path_argument(path))
                with open(path, "rb") as file:
                    state["_handle"] = file.read()
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _turns=Turns(), _handle=OwnedLearner())
        if state["_handle"]:
            with tempfile.NamedTemporaryFile() as file:
                file.write(state["_handle"])
                file.flush()
                self._call(library.aclsm_learner_load, path_argument(file.name))
