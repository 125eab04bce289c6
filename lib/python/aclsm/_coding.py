"""Finding sparse codes with given atoms."""

from __future__ import annotations

import copy
import ctypes
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from ._arrays import Floats, adopted, as_floats, as_rows, pointer, require_width
from ._files import Dictionary
from ._library import (
    Codes,
    Error,
    OwnedCoder,
    OwnedCodes,
    WarningHandler,
    call_interruptibly,
    failure_of,
    give_warnings,
    library,
)
from ._names import Names, as_frame, atom_labels, is_pandas, match_columns, match_rows, row_names
from ._settings import CodingOptions, as_yaml, settings_from
from ._turns import Turns

if TYPE_CHECKING:
    from typing_extensions import Unpack

# A short call runs on the caller's thread, where Ctrl-C must wait for it. It has at most this many
# rows, which the library codes without OpenMP, and this many rows x atoms x columns.
SHORT_ROWS, SHORT_WORK = 64, 1 << 22

FLOAT32, INT32, BOOL = np.dtype(np.float32), np.dtype(np.int32), np.dtype(bool)

# This takes an array's address several times as fast as `array.ctypes`, but needs it writable.
view_of: Any = (ctypes.c_char * 0).from_buffer


class Coder:
    """Does the work that depends on the atoms alone, once, for many calls of encode().

    It keeps a copy of the atoms, can be pickled, and serves threads one after another.
    """

    def __init__(
        self,
        atoms: ArrayLike | Dictionary,
        *,
        threads: int | None = None,
        **options: Unpack[CodingOptions],
    ) -> None:
        dictionary = atoms if isinstance(atoms, Dictionary) else Dictionary(atoms)
        self._dictionary = copy.deepcopy(dictionary)
        self._settings = settings_from(options, CodingOptions)
        self._threads = threads
        self._open()

    def __getstate__(self) -> tuple[Any, ...]:
        return self._dictionary, self._settings, self._threads

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._dictionary, self._settings, self._threads = state
        self._open()

    def _open(self) -> None:
        stored, extras = self._dictionary._stored()
        handle = OwnedCoder()
        arguments = (handle, stored, extras, as_yaml(self._settings))
        call_interruptibly(library.aclsm_coder_with, *arguments, threads=self._threads)
        self._count, self._cols = stored.count, stored.cols
        self._short_rows = min(SHORT_ROWS, SHORT_WORK // (stored.count * stored.cols))
        self._empty_row = csr_array((1, stored.count), dtype=FLOAT32)
        # Only the holder of the lock uses these.
        messages: list[bytes] = []
        self._messages, self._error = messages, Error()
        self._handler = WarningHandler(lambda message, _: messages.append(message))
        library.aclsm_coder_set_warning_handler(handle, self._handler, None)
        self._handle, self._turns = handle, Turns()

    @property
    def noise(self) -> float | None:
        """The noise's deviation, or for counts the dispersion, in the last stepwise codes."""
        return float(library.aclsm_coder_noise(self._handle)) or None

    @overload
    def encode(
        self,
        x: ArrayLike,
        weights: ArrayLike | None = ...,
        *,
        candidates: ArrayLike | None = ...,
        dense: Literal[False] = ...,
    ) -> csr_array: ...

    @overload
    def encode(
        self,
        x: ArrayLike,
        weights: ArrayLike | None = ...,
        *,
        candidates: ArrayLike | None = ...,
        dense: bool,
    ) -> Any: ...

    def encode(
        self,
        x: ArrayLike,
        weights: ArrayLike | None = None,
        *,
        candidates: ArrayLike | None = None,
        dense: bool = False,
    ) -> Any:
        """A code for each row of `x`. The other arguments are as in aclsm.encode."""
        if self._turns.was_cut:
            self._handle.value = None  # it may be half changed, so it is not even freed
            self._open()
        if type(x) is np.ndarray and weights is None and candidates is None:
            shape = x.shape
            if len(shape) == 2 and shape[0] <= self._short_rows and shape[1] == self._cols:
                if dense:
                    return self._encode_few(x)
                if shape[0] == 1:
                    return self._as_sparse_row(self._encode_few(x)[0])
        samples = as_rows(match_columns(x, self._dictionary.feature_names, "x"), "x")
        require_width(samples, self._cols)
        names = None if weights is None and candidates is None else row_names(x)
        by_atom = (
            self._by_atom(weights, "weights", len(samples), names),
            self._by_atom(candidates, "candidates", len(samples), names),
        )
        if not dense:
            codes = OwnedCodes()
            self._run(library.aclsm_encode_sparse, samples, codes, *by_atom)
            return as_csr(codes, self._count)
        values = np.empty((len(samples), self._count), FLOAT32)
        self._run(library.aclsm_encode, samples, pointer(values), *by_atom)
        if not is_pandas(x, "DataFrame"):
            return values
        labels = atom_labels(self._dictionary.atom_names, self._count)
        return as_frame(values, x.index, labels)  # type: ignore[union-attr]

    def _encode_few(self, x: Any) -> Floats:
        """Dense codes by one call of the library, since a row takes only microseconds there."""
        if x.dtype is not FLOAT32 or not x.flags.carray:
            x = as_floats(x, "x").copy()
        count = len(x)
        codes = np.empty((count, self._count), FLOAT32)
        with self._turns.lock:
            error = self._error
            status = library.aclsm_encode(self._handle, view_of(x), count, view_of(codes), error)
            if not (status or self._messages):
                return codes
            messages = self._take_messages()
            if status:
                raise failure_of(status, error)
        give_warnings(messages)
        return codes

    def _as_sparse_row(self, code: Floats) -> csr_array:
        """Fills in a shallow copy of an empty row. The constructor's checks would take longer than
        the coding, and so would copy.copy()."""
        row = csr_array.__new__(csr_array)
        row.__dict__.update(self._empty_row.__dict__)
        (atoms,) = code.astype(BOOL).nonzero()
        row.data = code[atoms]
        row.indices = atoms.astype(INT32)
        row.indptr = np.array((0, len(atoms)), INT32)
        return row

    def _take_messages(self) -> list[bytes]:
        messages = self._messages.copy()
        self._messages.clear()
        return messages

    def _by_atom(self, values: Any, name: str, count: int, samples: Names) -> Floats | None:
        """Weights or candidates, as one row or as a row for each of `count` samples."""
        if values is None:
            return None
        values = match_columns(values, self._dictionary.atom_names, name, "atom")
        if is_pandas(values, "DataFrame") and len(values) > 1:
            values = match_rows(values, samples, name)
        rows = np.atleast_2d(as_floats(values, name))
        if rows.shape not in ((1, self._count), (count, self._count)):
            raise ValueError(
                f"{name} must have a value for each of {self._count} atoms, in one row or in "
                f"a row for each of {count} samples, not the shape {rows.shape}"
            )
        return rows if rows.size else None

    def _run(
        self,
        function: Any,
        samples: Floats,
        codes: object,
        weights: Floats | None,
        candidates: Floats | None,
    ) -> None:
        setters = (
            (library.aclsm_coder_set_weights, weights),
            (library.aclsm_coder_set_candidates, candidates),
        )
        given = [(setter, rows) for setter, rows in setters if rows is not None]
        messages: list[bytes] = []

        def in_turn(error: Error) -> int:
            with self._turns.lock:
                try:
                    for setter, rows in given:
                        if status := setter(self._handle, pointer(rows), len(rows), error):
                            return int(status)
                    return int(function(self._handle, pointer(samples), len(samples), codes, error))
                finally:
                    for setter, _ in given:
                        setter(self._handle, None, 0, None)
                    messages.extend(self._take_messages())

        if len(samples) > self._short_rows:
            call_interruptibly(in_turn, threads=self._threads)
        elif status := in_turn(error := Error()):
            raise failure_of(status, error)
        give_warnings(messages)


def as_csr(codes: Codes, atom_count: int) -> csr_array:
    starts = adopted(codes, codes.starts, np.intp, codes.count + 1)
    entries = int(starts[-1])
    if entries <= np.iinfo(np.int32).max:  # parts of scikit-learn refuse wider indices
        starts = starts.astype(np.int32)
    atoms = adopted(codes, codes.atoms, np.int32, entries)
    values = adopted(codes, codes.values, np.float32, entries)
    return csr_array((values, atoms, starts), shape=(codes.count, atom_count))


@overload
def encode(
    x: ArrayLike,
    atoms: ArrayLike | Dictionary,
    *,
    weights: ArrayLike | None = ...,
    candidates: ArrayLike | None = ...,
    dense: Literal[False] = ...,
    threads: int | None = ...,
    **options: Unpack[CodingOptions],
) -> csr_array: ...


@overload
def encode(
    x: ArrayLike,
    atoms: ArrayLike | Dictionary,
    *,
    weights: ArrayLike | None = ...,
    candidates: ArrayLike | None = ...,
    dense: bool,
    threads: int | None = ...,
    **options: Unpack[CodingOptions],
) -> Any: ...


def encode(
    x: ArrayLike,
    atoms: ArrayLike | Dictionary,
    *,
    weights: ArrayLike | None = None,
    candidates: ArrayLike | None = None,
    dense: bool = False,
    threads: int | None = None,
    **options: Unpack[CodingOptions],
) -> Any:
    """A sparse code for each row of `x`, such that `codes @ atoms` is near `x`.

    The options are config keys of ac-encode with the same defaults. A Dictionary brings its own
    settings and normalization, which the options override. The lasso multiplies each atom's lambda
    by its entry of `weights`, and stepwise codes use only the atoms whose entry of `candidates` is
    true. Each has one row for all samples or a row for each.

    The result is a csr_array. With `dense` it is an ndarray, or for a DataFrame a DataFrame with
    the names of the samples and the atoms.
    """
    coder = Coder(atoms, threads=threads, **options)
    return coder.encode(x, weights, candidates=candidates, dense=dense)
