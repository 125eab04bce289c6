"""Turns what users pass into the contiguous float32 that the library reads."""

import ctypes
import math
from types import SimpleNamespace
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import DTypeLike, NDArray

Floats = NDArray[np.float32]


def as_numbers(values: Any, name: str) -> NDArray[Any]:
    """A dense array of real numbers, in the type that they came in. Masked values become NaN."""
    if scipy.sparse.issparse(values):
        values = values.toarray()
    if isinstance(values, np.ma.MaskedArray):
        values = np.where(np.ma.getmaskarray(values), np.nan, values.data)
    try:
        array = np.asarray(values)
        if array.dtype == object:
            array = array.astype(np.float64)
    except (TypeError, ValueError) as cause:
        raise ValueError(f"{name} is not an array of numbers: {cause}") from cause
    if not np.can_cast(array.dtype, np.float32, "same_kind"):
        raise ValueError(f"{name} must hold real numbers, not {array.dtype}")
    return array


def as_floats(values: Any, name: str) -> Floats:
    try:
        with np.errstate(over="raise", under="ignore"):
            return np.require(as_numbers(values, name), np.float32, ["C", "A", "E"])
    except FloatingPointError:
        raise ValueError(f"{name} has values too large for float32; rescale it") from None


def as_rows(values: Any, name: str) -> Floats:
    """A matrix with a row for each index of the first axis. It may be the caller's own memory."""
    array = as_floats(values, name)
    if array.ndim < 2:
        raise ValueError(
            f"{name} must be a matrix, but its shape is {array.shape}; "
            f"for a single row, pass {name}.reshape(1, -1)"
        )
    return array.reshape(len(array), math.prod(array.shape[1:]))


def as_vector(values: Any, name: str, size: int, things: str) -> Floats:
    array = as_floats(values, name)
    if array.shape not in ((size,), (1, size)):
        raise ValueError(
            f"{name} must have one value for each of {size} {things}, not the shape {array.shape}"
        )
    return array.reshape(size)


def require_width(rows: Floats, cols: int) -> None:
    if rows.shape[1] != cols:
        raise ValueError(
            f"each sample has {rows.shape[1]} values, but each atom has {cols}; "
            "both samples and atoms must be rows"
        )


def pointer(array: NDArray[Any] | None) -> ctypes.c_void_p | None:
    """The array's address. The result keeps the array alive."""
    return None if array is None else array.ctypes.data_as(ctypes.c_void_p)


def matrix_arguments(rows: Floats) -> tuple[ctypes.c_void_p | None, int, int]:
    return pointer(rows), rows.shape[0], rows.shape[1]


def adopted(owner: object, address: int | None, dtype: DTypeLike, *shape: int) -> NDArray[Any]:
    """An array over the library's memory, which keeps the owner of that memory alive."""
    if 0 in shape:
        return np.empty(shape, dtype)
    layout = {"data": (address, False), "shape": shape, "typestr": np.dtype(dtype).str}
    return np.asarray(SimpleNamespace(owner=owner, __array_interface__=layout | {"version": 3}))
