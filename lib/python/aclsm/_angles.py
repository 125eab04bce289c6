"""Measuring the angles between rows, and moving rows so that tau holds."""

from typing import Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import Floats, as_numbers, as_rows, matrix_arguments
from ._library import MeasuredAngles, call_interruptibly, library

# In the order of aclsm_type.
PRECISIONS = ("float32", "float16", "bfloat16")

# A row's largest value must leave float32 its full precision for the smaller ones.
SMALLEST_ROW = 1e-30


class Angles(TypedDict):
    """An entry of `matrices` in the tools' reports, without its name."""

    rows: int
    cols: int
    coherence: float
    tau: float | None
    tight_pairs: int
    pairs: int
    mean_abs_cosine: float
    welch_bound: float


def as_directions(weights: ArrayLike) -> Floats:
    """Refuses a row whose direction float32 would lose, since a zero row obeys any tau."""
    given = as_numbers(weights, "weights")
    rows = as_rows(given, "weights")
    if given.itemsize > rows.itemsize:
        is_tiny = np.abs(rows).max(axis=1, initial=0) < SMALLEST_ROW
        if given[is_tiny].any():
            raise ValueError("weights has rows too short for float32; rescale it")
    return rows


def measure(weights: ArrayLike, tau: float | None = None, *, threads: int | None = None) -> Angles:
    """The angles between the rows. A pair is tight if its |cos| is at least tau - 0.001."""
    rows = as_directions(weights)
    found = MeasuredAngles()
    limit = 1.0 if tau is None else float(tau)
    call_interruptibly(
        library.aclsm_measure, *matrix_arguments(rows), limit, found, threads=threads
    )
    return Angles(
        rows=rows.shape[0],
        cols=rows.shape[1],
        coherence=found.coherence,
        tau=None if tau is None else limit,
        tight_pairs=found.tight_pairs,
        pairs=found.pairs,
        mean_abs_cosine=found.mean_abs_cosine,
        welch_bound=found.welch_bound,
    )


def coherence(weights: ArrayLike, *, threads: int | None = None) -> float:
    """The largest |cos| between two rows."""
    return measure(weights, threads=threads)["coherence"]


def project(
    weights: ArrayLike, tau: float, *, precision: str | None = None, threads: int | None = None
) -> NDArray[Any]:
    """The nearest array whose rows keep their lengths and have |cos| <= tau + 1e-6.

    A row is everything under one index of the first axis. The result has the shape of `weights`,
    and its type if that is a floating-point one. Rows that need not move keep their bits.
    `precision` names a 16-bit type, float16 or bfloat16, in which wider values will be stored: the
    result then holds only values of that type. Raises TauError if tau cannot be met.
    """
    given = as_numbers(weights, "weights")
    if given.dtype.name in PRECISIONS[1:]:
        if precision not in (None, given.dtype.name):
            raise ValueError(f"weights in {given.dtype.name} cannot hold a result in {precision}")
        precision = given.dtype.name
    precision = precision or "float32"
    if precision not in PRECISIONS:
        raise ValueError(f"precision must be one of {', '.join(PRECISIONS)}, not {precision!r}")
    before = as_directions(given)
    after = before.copy()
    call_interruptibly(
        library.aclsm_project_as,
        *matrix_arguments(after),
        float(tau),
        PRECISIONS.index(precision),
        threads=threads,
    )
    if given.dtype.kind in "biu":
        return after.reshape(given.shape)
    result = after.reshape(given.shape).astype(given.dtype, copy=False)
    if given.itemsize > after.itemsize and precision == "float32":
        unmoved = (after == before).all(axis=1)
        result[unmoved] = given[unmoved]
    return result
